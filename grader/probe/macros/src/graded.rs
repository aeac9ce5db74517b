//! Listing the tests of a module.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::{code, is_word, join};

const UNLISTED: &str = "The grader cannot find a test inside a macro or a function. Write each \
    as a function of its module, and let them share a helper.";

/// What the attributes before an item have said.
#[derive(Default)]
struct Attributes {
    kind: Option<Kind>,
    /// The expression for `Test::should_panic`.
    should_panic: Option<String>,
    is_ignored: bool,
    /// Each `#[cfg(…)]`, which the item's entry needs too.
    conditions: String,
}

enum Kind {
    Plain,
    /// With the calls that set up its runtime.
    OnTokio(String),
}

/// `items` with each attribute of a test made conditional, and the statements that list them.
pub fn listing(items: TokenStream) -> (TokenStream, String) {
    let tokens: Vec<TokenTree> = items.into_iter().collect();
    let (mut kept, mut entries) = (TokenStream::new(), String::new());
    let (mut rest, mut attributes) = (&tokens[..], Attributes::default());
    let mut has_unlisted = false;
    while !rest.is_empty() {
        let taken = match rest {
            [TokenTree::Punct(hash), TokenTree::Group(inside), ..] if hash.as_char() == '#' => {
                kept.extend(attributes.read(inside.stream()).unwrap_or_else(|| copy(&rest[..2])));
                rest = &rest[2..];
                continue;
            }
            [keyword, name, TokenTree::Group(body), ..] if is_word(keyword, "mod") => {
                kept.extend([keyword.clone(), name.clone(), with_a_list(body)]);
                entries += &format!("{} tests.extend({name}::graded());", attributes.conditions);
                (rest, attributes) = (&rest[3..], Attributes::default());
                continue;
            }
            [keyword, name, ..] if is_word(keyword, "fn") => {
                entries.extend(std::mem::take(&mut attributes).entry(&name.to_string()));
                2
            }
            [TokenTree::Group(group), ..] if group.delimiter() != Delimiter::Parenthesis => {
                has_unlisted |= has_a_test(group.stream());
                attributes = Attributes::default();
                1
            }
            [TokenTree::Punct(end), ..] if end.as_char() == ';' => {
                attributes = Attributes::default();
                1
            }
            _ => 1,
        };
        kept.extend(copy(&rest[..taken]));
        rest = &rest[taken..];
    }
    if has_unlisted {
        kept.extend(code(&format!("compile_error!({UNLISTED:?});")));
    }
    (kept, entries)
}

fn has_a_test(tokens: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(place, token)| {
        let TokenTree::Group(group) = token else { return false };
        let is_an_attribute = place > 0 && tokens[place - 1].to_string() == "#";
        let is_a_test = || matches!(&*parts_of(&group.stream()).0, "test" | "tokio::test");
        (is_an_attribute && is_a_test()) || has_a_test(group.stream())
    })
}

fn with_a_list(body: &Group) -> TokenTree {
    let (items, entries) = listing(body.stream());
    let list = code(&format!(
        "/// This module's tests, for the grader.
        #[cfg(not(test))]
        #[allow(unused_mut, clippy::vec_init_then_push)]
        pub fn graded() -> ::std::vec::Vec<::probe_suite::Test> {{
            let mut tests = ::std::vec::Vec::new(); {entries} tests
        }}"
    ));
    let mut listed = Group::new(body.delimiter(), join([items, list]));
    listed.set_span(body.span());
    listed.into()
}

fn copy(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

impl Attributes {
    /// Takes note of one attribute. Gives what is to stand in its place, if it cannot stay.
    fn read(&mut self, attribute: TokenStream) -> Option<TokenStream> {
        let (path, arguments) = parts_of(&attribute);
        match path.as_str() {
            "test" => self.kind = Some(Kind::Plain),
            "tokio::test" => self.kind = Some(Kind::OnTokio(calls_from(&arguments))),
            "should_panic" => {
                let expected = arguments.last().map_or("\"\"".into(), ToString::to_string);
                self.should_panic = Some(format!("Some({expected})"));
            }
            "ignore" => self.is_ignored = true,
            // All that is in the module is for tests, however it is built.
            "cfg" if matches!(&arguments[..], [only] if is_word(only, "test")) => {
                return Some(TokenStream::new());
            }
            "cfg" => {
                self.conditions += &format!("#[{attribute}]");
                return None;
            }
            _ => return None,
        }
        let arguments = Group::new(Delimiter::Parenthesis, join([code("test,"), attribute]));
        let conditional = join([code("cfg_attr"), TokenTree::from(arguments).into()]);
        let conditional = TokenTree::from(Group::new(Delimiter::Bracket, conditional));
        Some(join([code("#[allow(dead_code)] #"), conditional.into()]))
    }

    fn entry(self, name: &str) -> Option<String> {
        let body = match self.kind.filter(|_| !self.is_ignored)? {
            Kind::Plain => format!("Plain(|| ::probe_suite::is_success(self::{name}()))"),
            Kind::OnTokio(calls) => format!(
                "OnTokio(::probe_suite::Runtime::default(){calls}, || ::std::boxed::Box::pin(
                    async {{ ::probe_suite::is_success(self::{name}().await) }}
                ))"
            ),
        };
        Some(format!(
            "{} tests.push(::probe_suite::Test {{
                name: {name:?}, body: ::probe_suite::Body::{body}, should_panic: {}
            }});",
            self.conditions,
            self.should_panic.as_deref().unwrap_or("None"),
        ))
    }
}

/// The `tokio::test` of `tokio::test(a = 1)`, and the tokens of `a = 1`.
fn parts_of(attribute: &TokenStream) -> (String, Vec<TokenTree>) {
    let (mut path, mut tokens) = (String::new(), attribute.clone().into_iter());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(arguments) => return (path, arguments.stream().into_iter().collect()),
            TokenTree::Punct(sign) if sign.as_char() == '=' => return (path, tokens.collect()),
            TokenTree::Punct(_) if path.is_empty() => {}
            word => path += &word.to_string(),
        }
    }
    (path, Vec::new())
}

/// From `a = 1, b = 2`, makes `.a(1).b(2)`.
fn calls_from(arguments: &[TokenTree]) -> String {
    let call = |argument: &[TokenTree]| match argument {
        [name, _, value, ..] => Some(format!(".{name}({value})")),
        _ => None,
    };
    arguments.chunks(4).filter_map(call).collect()
}
