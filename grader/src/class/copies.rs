//! Recognising our own reference in a submission.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::digest::digest;
use crate::files::Sources;

/// The same for two answers that differ only in layout, comments, attributes
/// and a consistent choice of names.
///
/// This runs unconfined, so it only splits the text into tokens, which takes no
/// recursion. A parser of Rust's grammar could be made to overflow the stack.
pub fn fingerprint(answer: &Sources) -> String {
    let mut names = HashMap::new();
    let mut shape = String::new();
    for source in answer.0.values() {
        let tokens: TokenStream = source.parse().unwrap_or_default();
        // A stack of our own, since a stranger chooses how deep this goes.
        let mut open = vec![tokens.into_iter()];
        let mut in_attribute = false;
        while let Some(group) = open.last_mut() {
            match group.next() {
                None => {
                    open.pop();
                    shape.push(')');
                }
                Some(TokenTree::Punct(mark)) if mark.as_char() == '#' => in_attribute = true,
                Some(TokenTree::Group(group)) if in_attribute => {
                    in_attribute = group.delimiter() != Delimiter::Bracket;
                }
                Some(_) if in_attribute => {}
                // rustfmt adds and removes these.
                Some(TokenTree::Punct(mark)) if mark.as_char() == ',' => {}
                Some(TokenTree::Group(group)) => {
                    shape.push('(');
                    open.push(group.stream().into_iter());
                }
                Some(TokenTree::Ident(name)) => {
                    let next = names.len();
                    shape += &format!("n{} ", names.entry(name.to_string()).or_insert(next));
                }
                Some(other) => shape += &format!("{other} "),
            }
        }
    }
    digest(shape)
}
