//! The texts that an exercise's checks declare as diagnoses.
//!
//! Any other string in a hidden check is a secret. A text is declared by standing
//! where a diagnosis goes: in the kit's macros, in a `diagnosis` field, or as an
//! argument of type `&'static str`. It may get there through a `const` or a `let`.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::course::Exercise;
use crate::error::Result;
use crate::files::Sources;
use crate::protocol::NEVER_FINISHED;
use crate::syntax::is_mark;

/// The kit's ways to give a diagnosis, and which argument that is.
const KIT: [(&str, usize); 5] =
    [("fail", 0), ("if_stuck", 0), ("require", 1), ("require_eq", 2), ("waiting_for", 0)];

pub fn is_a_diagnosis_of(exercise: &Exercise, text: &str) -> Result<bool> {
    if text == NEVER_FINISHED || diagnoses_in(&exercise.check_sources).contains(text) {
        return Ok(true);
    }
    // The kit has diagnoses of its own. It is read only now, since that takes a while.
    for package in &exercise.local_packages {
        if diagnoses_in(&Sources::read(&package.folder.join("src"))?).contains(text) {
            return Ok(true);
        }
    }
    Ok(false)
}

type Tokens = Vec<TokenTree>;

#[derive(Default)]
struct Scan {
    /// Functions and macros, each with an argument that is a diagnosis.
    takers: HashSet<(String, usize)>,
    /// Every argument of every call, by the callee and the argument's place.
    arguments: Vec<((String, usize), Tokens)>,
    /// What each name is set to, anywhere.
    values: HashMap<String, Vec<Tokens>>,
}

fn diagnoses_in(sources: &Sources) -> HashSet<String> {
    let mut scan = Scan::default();
    scan.takers.extend(KIT.map(|(name, place)| (name.to_owned(), place)));
    sources.0.values().for_each(|source| scan.read(source.parse().unwrap_or_default()));

    let Scan { takers, arguments, mut values } = scan;
    let given = arguments.into_iter().filter(|(callee, _)| takers.contains(callee));
    let mut waiting: Tokens = given.flat_map(|(_, argument)| argument).collect();
    waiting.extend(values.remove("diagnosis").into_iter().flatten().flatten());
    let mut diagnoses = HashSet::new();
    while let Some(token) = waiting.pop() {
        match token {
            TokenTree::Group(group) => waiting.extend(group.stream()),
            TokenTree::Ident(name) => {
                waiting.extend(values.remove(&name.to_string()).into_iter().flatten().flatten());
            }
            TokenTree::Literal(literal) => {
                let text = litrs::StringLit::parse(literal.to_string());
                diagnoses.extend(text.map(|text| text.value().to_owned()));
            }
            TokenTree::Punct(_) => {}
        }
    }
    diagnoses
}

impl Scan {
    fn read(&mut self, stream: TokenStream) {
        let tokens: Tokens = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let rest = &tokens[index + 1..];
            match token {
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Ident(word) if word == "fn" => self.read_signature(rest),
                TokenTree::Ident(word) if word == "const" || word == "static" || word == "let" => {
                    let statement = until(';', rest);
                    if let Some(equals) = statement.iter().position(|token| is_mark(token, '=')) {
                        self.set(&statement[0], &statement[equals..]);
                    }
                }
                TokenTree::Ident(word)
                    if word == "diagnosis" && rest.first().is_some_and(|t| is_mark(t, ':')) =>
                {
                    self.set(token, until(',', rest));
                }
                TokenTree::Ident(callee) => {
                    let next = rest.iter().find(|token| !is_mark(token, '!'));
                    for (place, argument) in next.map(list_in).into_iter().flatten().enumerate() {
                        self.arguments.push(((callee.to_string(), place), argument));
                    }
                }
                _ => {}
            }
        }
    }

    fn read_signature(&mut self, signature: &[TokenTree]) {
        let Some(name) = signature.first() else { return };
        let parameters = signature.iter().map(list_in).find(|list| !list.is_empty());
        let texts = parameters
            .into_iter()
            .flatten()
            .map(|tokens| TokenStream::from_iter(tokens).to_string());
        for (place, parameter) in texts.filter(|text| !text.ends_with("self")).enumerate() {
            if parameter.ends_with("'static str") {
                self.takers.insert((name.to_string(), place));
            }
        }
    }

    fn set(&mut self, name: &TokenTree, value: &[TokenTree]) {
        self.values.entry(name.to_string()).or_default().push(value.to_vec());
    }
}

/// What stands between the commas, if `token` is a pair of parentheses.
fn list_in(token: &TokenTree) -> Vec<Tokens> {
    let TokenTree::Group(group) = token else { return Vec::new() };
    if group.delimiter() != Delimiter::Parenthesis {
        return Vec::new();
    }
    let tokens: Tokens = group.stream().into_iter().collect();
    tokens.split(|token| is_mark(token, ',')).map(Vec::from).collect()
}

fn until(end: char, tokens: &[TokenTree]) -> &[TokenTree] {
    tokens.split(|token| is_mark(token, end)).next().unwrap_or_default()
}
