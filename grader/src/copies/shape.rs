//! What is left of some code once all that is easy to change has been taken out.

use std::collections::HashSet;

use super::vocabulary::{Vocabulary, defined_in};
use crate::tokens::{Kind, Token, length_of_item, tokens};

/// In tokens. Shorter runs recur by chance, and longer ones are broken by small edits.
const RUN: usize = 10;
/// These stand for any name that the author chose, and for any literal.
const NAME: &str = "n";
const LITERAL: &str = "0";

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "as", "async", "await", "break", "continue", "else", "false", "fn", "for", "if", "in", "let",
    "loop", "match", "move", "return", "self", "true", "unsafe", "while", "_",
];

pub struct Run {
    pub hash: u32,
    /// Of its first token, and of its last.
    pub lines: [u32; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Each function's body by itself, so that the order of items makes no difference.
    Bodies,
    /// For a fragment, which may have no function around it.
    Everything,
}

pub fn runs(source: &str, vocabulary: &Vocabulary, scope: Scope) -> Vec<Run> {
    let code = without_trimmings(&tokens(source).collect::<Vec<_>>());
    let names = Names { vocabulary, own: defined_in(&code) };
    let pieces = if scope == Scope::Bodies { bodies(&code) } else { vec![&code[..]] };
    let mut runs = Vec::new();
    for piece in pieces {
        let shape = names.shape_of(piece);
        let hashes: Vec<_> = shape.iter().map(|token| hash(token.text)).collect();
        for start in 0..(shape.len() + 1).saturating_sub(RUN) {
            let lines = [shape[start].line, shape[start + RUN - 1].line];
            runs.push(Run { hash: combined(&hashes[start..start + RUN]), lines });
        }
    }
    runs
}

/// Without attributes, imports, test modules and prints, and the marks that rustfmt or a warning may add.
fn without_trimmings<'a>(mut rest: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut code = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let starts_with = |texts: &[&str]| {
            after.iter().map(|t| t.text).take(texts.len()).eq(texts.iter().copied())
        };
        let skipped = match first.text {
            "#" if starts_with(&["[", "cfg", "(", "test", ")"]) => length_of_item(rest),
            "#" if starts_with(&["["]) || starts_with(&["!", "["]) => {
                after.iter().take_while(|token| token.text != "]").count() + 2
            }
            "use" if !starts_with(&["<"]) => {
                after.iter().take_while(|token| token.text != ";").count() + 2
            }
            "println" | "eprintln" | "dbg" | "debug_assert" if starts_with(&["!"]) => {
                length_of_item(rest)
            }
            "mut" | "pub" | "ref" => 1,
            _ => 0,
        };
        if skipped == 0 {
            code.push(*first);
        }
        rest = &rest[skipped.clamp(1, rest.len())..];
    }
    code
}

/// Of the functions and macros. One inside another is a part of that one.
fn bodies<'c, 'a>(mut rest: &'c [Token<'a>]) -> Vec<&'c [Token<'a>]> {
    let mut bodies = Vec::new();
    while let Some(start) = rest.windows(2).position(starts_a_function) {
        let (item, after) = rest[start..].split_at(length_of_item(&rest[start..]));
        if let Some(brace) = item.iter().position(|token| token.text == "{") {
            bodies.push(&item[brace..]);
        }
        rest = after;
    }
    bodies
}

fn starts_a_function(pair: &[Token<'_>]) -> bool {
    (pair[0].text == "fn" && pair[1].kind == Kind::Word) || pair[0].text == "macro_rules"
}

struct Names<'a> {
    vocabulary: &'a Vocabulary,
    /// Those that this file defines.
    own: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn shape_of(&self, code: &[Token<'a>]) -> Vec<Token<'a>> {
        let text_at = |index: usize| code.get(index).map_or("", |token| token.text);
        let mut shape: Vec<Token<'a>> = Vec::with_capacity(code.len());
        for (index, token) in code.iter().enumerate() {
            let (before, after) = (text_at(index.wrapping_sub(1)), text_at(index + 1));
            let text = match token.kind {
                // Whether a path is written out or imported makes no difference.
                Kind::Word
                    if after == "::" && is_a_module(token.text, before, text_at(index + 2)) =>
                {
                    continue;
                }
                Kind::Mark if token.text == "::" && !is_a_type(before) => continue,
                // The two sides of `Task { waker: waker }` count as one.
                Kind::Word if before == ":" && matches!(after, "," | "}") => {
                    shape.pop();
                    continue;
                }
                Kind::Mark if matches!(token.text, "," | ";") => continue,
                Kind::Literal if text_at(index.wrapping_sub(2)) == "expect" => continue,
                Kind::Word => self.word(token.text, before, after),
                Kind::Lifetime => NAME,
                Kind::Literal => LITERAL,
                Kind::Mark => token.text,
            };
            shape.push(Token { text, ..*token });
        }
        shape
    }

    fn word(&self, word: &'a str, before: &str, after: &str) -> &'a str {
        let is_called = matches!(after, "(" | "::");
        let belongs_to_others = match before {
            _ if KEYWORDS.contains(&word) => true,
            "." if word == "expect" => return "unwrap",
            _ if !is_called && !is_a_type(word) => false,
            _ if self.own.contains(word) => self.vocabulary.is_given(word),
            "." | "::" if !is_a_type(word) => true,
            _ => self.vocabulary.is_imported(word) || self.vocabulary.is_given(word),
        };
        if belongs_to_others { word } else { NAME }
    }
}

fn is_a_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether `name`, which stands before a `::`, is no type and no function with a turbofish.
fn is_a_module(name: &str, before: &str, next: &str) -> bool {
    !is_a_type(name) && before != "." && next != "<"
}

/// FNV-1a. A collision can only make two answers look a little more alike.
fn hash(text: &str) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for &byte in text.as_bytes() {
        hash = mixed(hash, byte.into());
    }
    hash
}

fn combined(hashes: &[u64]) -> u32 {
    let mut hash = 0;
    for &next in hashes {
        hash = mixed(hash, next);
    }
    (hash >> 32) as u32
}

fn mixed(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(0x0100_0000_01b3)
}
