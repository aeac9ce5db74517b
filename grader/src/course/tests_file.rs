//! Finding the functions marked `#[check]`.
//!
//! This reads tokens, so a comment or a string is never taken for a check. A
//! whole parser would take three times as long, on every save.

use std::time::Duration;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::cfg;
use super::check::{Check, Method, Test, parse_number};
use super::layout::Side;
use crate::syntax::{self, is_mark};

/// Such as `probe::check(points = 2)`.
struct Attribute {
    path: String,
    arguments: Vec<Vec<TokenTree>>,
}

pub fn parse(source: &str, side: Side) -> Result<Vec<Check>, String> {
    checks_in(source.parse().map_err(|_| "this is not valid Rust")?, side)
}

fn checks_in(module: TokenStream, side: Side) -> Result<Vec<Check>, String> {
    let mut tokens = module.into_iter().peekable();
    let mut checks = Vec::new();
    let mut attributes = Vec::new();
    while let Some(token) = tokens.next() {
        if is_mark(&token, '#') {
            let is_of_the_module = tokens.next_if(|token| is_mark(token, '!')).is_some();
            let Some(TokenTree::Group(brackets)) = tokens.next() else { continue };
            let found = applied(&Vec::from_iter(brackets.stream()))?;
            if !is_of_the_module {
                attributes.extend(found);
            } else if !is_compiled(&found)? {
                break;
            }
            continue;
        }
        let item = rest_of_item(token, &mut tokens);
        let attributes = std::mem::take(&mut attributes);
        if let Some(function) = name_after("fn", &item) {
            let stage = checks.last().map_or(1, |last: &Check| last.stage);
            checks.extend(as_check(function, &attributes, side, stage)?);
        } else if let Some(name) = name_after("mod", &item)
            && let Some(TokenTree::Group(body)) = item.last()
            && is_compiled(&attributes)?
            && !checks_in(body.stream(), side)?.is_empty()
        {
            return Err(format!("move the checks in `mod {name}` to the top level"));
        }
    }
    Ok(checks)
}

/// An item ends with a semicolon or with its body.
fn rest_of_item(first: TokenTree, tokens: &mut impl Iterator<Item = TokenTree>) -> Vec<TokenTree> {
    let is_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        token => is_mark(token, ';'),
    };
    let mut item = vec![first];
    while !item.last().is_some_and(is_end)
        && let Some(token) = tokens.next()
    {
        item.push(token);
    }
    item
}

/// What an attribute comes to: a `cfg_attr` stands for its attributes, or for none.
fn applied(tokens: &[TokenTree]) -> Result<Vec<Attribute>, String> {
    let (path, arguments) = match tokens {
        [path @ .., TokenTree::Group(group)] => (path, syntax::arguments(group.stream())),
        path => (path, Vec::new()),
    };
    let path = text(path);
    let mut attributes = Vec::new();
    match arguments.split_first() {
        Some((condition, rest)) if path == "cfg_attr" => {
            if cfg::holds(condition)? {
                for attribute in rest {
                    attributes.extend(applied(attribute)?);
                }
            }
        }
        _ => attributes.push(Attribute { path, arguments }),
    }
    Ok(attributes)
}

fn is_compiled(attributes: &[Attribute]) -> Result<bool, String> {
    let conditions = attributes.iter().filter(|attribute| attribute.path == "cfg");
    for condition in conditions.flat_map(|attribute| &attribute.arguments) {
        if !cfg::holds(condition)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn as_check(
    name: String,
    attributes: &[Attribute],
    side: Side,
    stage: usize,
) -> Result<Option<Check>, String> {
    for Attribute { path, arguments } in attributes {
        match path.trim_start_matches("::") {
            "check" | "probe::check" if is_compiled(attributes)? => {
                let check = test(&name, side, stage, arguments);
                return check.map(Some).map_err(|problem| format!("`{name}`: {problem}"));
            }
            // Beside the visible checks, such a test is a learner's own.
            "test" | "tokio::test" if side == Side::Hidden && is_compiled(attributes)? => {
                return Err(format!("`{name}` would not be scored; mark it `#[check]`"));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// `stage` is that of the check before it.
fn test(
    name: &str,
    side: Side,
    mut stage: usize,
    arguments: &[Vec<TokenTree>],
) -> Result<Check, String> {
    let (mut points, mut guard, mut seconds) = (1, false, 2);
    for argument in arguments.iter().map(|tokens| text(tokens)) {
        match argument.split_once('=') {
            None if argument == "guard" => guard = true,
            // That is for the kit's macro.
            None if argument == "in_turns" => {}
            Some(("points", value)) => points = parse_number("points", value)?,
            Some(("stage", value)) => stage = parse_number("stage", value)?.into(),
            Some(("seconds", value)) => seconds = parse_number("seconds", value)?,
            _ => {
                return Err(format!(
                    "`{argument}` is not `points = N`, `stage = N`, `seconds = N`, `in_turns` or `guard`"
                ));
            }
        }
    }
    let method = Method::Test(Test { time_limit: Duration::from_secs(seconds.into()) });
    Ok(Check { name: name.to_owned(), side, stage, points, guard, method })
}

fn name_after(keyword: &str, item: &[TokenTree]) -> Option<String> {
    item.windows(2).find_map(|pair| match pair {
        [TokenTree::Ident(word), TokenTree::Ident(name)] if word == keyword => {
            Some(name.to_string())
        }
        _ => None,
    })
}

/// With no spaces.
fn text(tokens: &[TokenTree]) -> String {
    tokens.iter().map(ToString::to_string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_functions_that_are_marked_and_compiled_are_checks() {
        let source = r##"
            // #[check] fn in_a_comment() {}
            const TEXT: &str = "#[check] fn in_a_string() {}";
            #[cfg(test)] #[check] fn configured_out() {}
            #[check] fn plain() {}
            /// Documented.
            #[probe::check(points = 3, seconds = 9, guard)] async fn full() {}
            fn helper() {}
        "##;
        let checks = parse(source, Side::Hidden).unwrap();
        let settings = checks.iter().map(|check| {
            (
                check.name.as_str(),
                check.points,
                check.guard,
                check.test().unwrap().time_limit.as_secs(),
            )
        });
        assert_eq!(Vec::from_iter(settings), [("plain", 1, false, 2), ("full", 3, true, 9)]);
    }
}
