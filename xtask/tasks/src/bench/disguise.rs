//! Disguising an answer as a copier would. It shares no code with the finder, and its results
//! need not compile.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, anyhow};
use fastrand::Rng;
use proc_macro2::{Delimiter, Group, Ident, Literal, TokenStream, TokenTree};

/// Each has those before it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Effort {
    /// New names, strings, layout and order of items, and no comments.
    Renamed,
    /// A needless statement in each function, and a needless function.
    Padded,
}

const DEFINING: [&str; 9] =
    ["let", "mut", "fn", "struct", "enum", "type", "const", "static", "for"];
const NOT_NAMES: [&str; 9] = ["self", "Self", "mut", "fn", "Some", "Ok", "Err", "_", "move"];

pub fn disguised(answer: &str, starter: &str, effort: Effort, rng: &mut Rng) -> Result<String> {
    let parse = |text: &str| text.parse::<TokenStream>().map_err(|error| anyhow!("{error}"));
    let (answer, mut names) = (parse(answer)?, Names::default());
    names.find(answer.clone(), false);
    // The API has to stay, and so do the methods of traits.
    let mut of_the_api = Names::default();
    of_the_api.find(parse(starter)?, false);
    let is_free =
        |name: &&String| !of_the_api.items.contains(*name) && !names.of_traits.contains(*name);
    let own = names.items.iter().chain(&names.values).filter(is_free);
    let new_name = |name: &String| {
        let start = if name.starts_with(char::is_uppercase) { 'T' } else { 'v' };
        (name.clone(), format!("{start}{}", rng.u32(..)))
    };
    let new_names = own.map(new_name).collect();
    let mut disguise = Disguise { new_names, items: &names.items, effort, rng };
    let mut text = disguise.shuffled(answer).to_string();
    if effort == Effort::Padded {
        text += "fn spare(all: &[u64]) -> u64 { all.iter().rev().skip(2).fold(1, |a, b| a ^ (b << 3)) }";
    }
    Ok(text)
}

#[derive(Default)]
struct Names {
    items: BTreeSet<String>,
    /// Variables, parameters and fields.
    values: BTreeSet<String>,
    of_traits: BTreeSet<String>,
}

impl Names {
    fn find(&mut self, stream: TokenStream, in_a_trait_impl: bool) {
        let trees: Vec<_> = stream.into_iter().collect();
        let mut header = Vec::new();
        for (index, tree) in trees.iter().enumerate() {
            let (before, name) = (text_at(&trees, index.wrapping_sub(1)), text_at(&trees, index));
            let is_declared =
                text_at(&trees, index + 1) == ":" && text_at(&trees, index + 2) != ":";
            let is_in_bars = before == "|" && text_at(&trees, index + 1) == "|";
            match tree {
                TokenTree::Group(group) => {
                    let has = |word: &str| header.iter().any(|own| own == word);
                    self.find(group.stream(), has("impl") && has("for"));
                    if has("enum") {
                        self.find_variants(group);
                    }
                    if group.delimiter() == Delimiter::Brace {
                        header.clear();
                    }
                }
                TokenTree::Ident(_) if NOT_NAMES.contains(&name.as_str()) => {}
                TokenTree::Ident(_)
                    if in_a_trait_impl && ["fn", "type"].contains(&before.as_str()) =>
                {
                    self.of_traits.insert(name.clone());
                }
                TokenTree::Ident(_) if DEFINING[2..8].contains(&before.as_str()) => {
                    self.items.insert(name.clone());
                }
                TokenTree::Ident(_)
                    if name.starts_with(char::is_lowercase)
                        && (is_declared || is_in_bars || DEFINING.contains(&before.as_str())) =>
                {
                    self.values.insert(name.clone());
                }
                _ => {}
            }
            header.push(name);
        }
    }

    fn find_variants(&mut self, body: &Group) {
        let names = body.stream().into_iter().filter(|tree| matches!(tree, TokenTree::Ident(_)));
        self.values.extend(names.map(|name| name.to_string()));
    }
}

struct Disguise<'a> {
    new_names: HashMap<String, String>,
    items: &'a BTreeSet<String>,
    effort: Effort,
    rng: &'a mut Rng,
}

impl Disguise<'_> {
    /// For a file, or the body of an `impl`.
    fn shuffled(&mut self, stream: TokenStream) -> TokenStream {
        let trees: Vec<_> = self.changed(stream).into_iter().collect();
        let is_the_end = |tree: &TokenTree| match tree {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            other => other.to_string() == ";",
        };
        let mut items: Vec<Vec<_>> = Vec::new();
        for piece in trees.split_inclusive(is_the_end) {
            // `use a::{b, c};` goes on after its brace.
            match (items.last_mut(), text_at(piece, 0).as_str()) {
                (Some(last), ";") => last.extend_from_slice(piece),
                _ => items.push(piece.to_vec()),
            }
        }
        self.rng.shuffle(&mut items);
        items.concat().into_iter().collect()
    }

    fn changed(&mut self, stream: TokenStream) -> TokenStream {
        let trees: Vec<_> = stream.into_iter().collect();
        let (mut changed, mut opened_by) = (Vec::new(), None);
        for (index, tree) in trees.iter().enumerate() {
            let (name, before, after) = (
                text_at(&trees, index),
                text_at(&trees, index.wrapping_sub(1)),
                text_at(&trees, index + 1),
            );
            opened_by = opened_by.or(["impl", "fn", "use"].into_iter().find(|word| *word == name));
            changed.push(match tree {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    self.block(group, opened_by.take())
                }
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.changed(group.stream())).into()
                }
                TokenTree::Literal(_) if name.starts_with('"') => {
                    Literal::string(&self.rng.u32(..).to_string()).into()
                }
                TokenTree::Ident(ident) => {
                    // `context.waker()` and `thread::spawn` stay, though a variable has that name.
                    let is_a_call = (after == "("
                        && [".", ":"].contains(&before.as_str())
                        && name.starts_with(char::is_lowercase))
                        || after == "!";
                    let is_a_module = after == ":" && text_at(&trees, index + 2) == ":";
                    let is_of_others = (is_a_call || is_a_module) && !self.items.contains(&name);
                    let is_of_poll = text_at(&trees, index.wrapping_sub(3)) == "Poll";
                    let new = self.new_names.get(&name).filter(|_| !is_of_others && !is_of_poll);
                    new.map_or(tree.clone(), |new| Ident::new(new, ident.span()).into())
                }
                _ => tree.clone(),
            });
            opened_by = opened_by.filter(|_| name != ";");
        }
        changed.into_iter().collect()
    }

    fn block(&mut self, block: &Group, opened_by: Option<&str>) -> TokenTree {
        let stream = match opened_by {
            Some("impl") => self.shuffled(block.stream()),
            Some("fn") if self.effort == Effort::Padded => {
                let mut trees: Vec<_> = self.changed(block.stream()).into_iter().collect();
                let places =
                    (0..trees.len()).filter(|&at| at == 0 || text_at(&trees, at - 1) == ";");
                let place = self.rng.choice(places.collect::<Vec<_>>()).unwrap_or(0);
                let needless: TokenStream = "let _spare = 0;".parse().expect("this is Rust");
                trees.splice(place..place, needless);
                trees.into_iter().collect()
            }
            _ => self.changed(block.stream()),
        };
        Group::new(Delimiter::Brace, stream).into()
    }
}

/// A group stands for its opening bracket.
fn text_at(trees: &[TokenTree], index: usize) -> String {
    match trees.get(index) {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => "(".into(),
        Some(TokenTree::Group(_)) => "{".into(),
        other => other.map(ToString::to_string).unwrap_or_default(),
    }
}
