//! Telling the names that an author could change from those that belong to others.

use std::collections::HashSet;

use super::known::Known;
use crate::tokens::{Kind, Token, tokens};

#[rustfmt::skip]
const PRELUDE: &[&str] = &[
    "Some", "None", "Ok", "Err", "Option", "Result", "Box", "Vec", "String", "Default", "drop",
];

pub struct Vocabulary {
    /// What the exercise's known code imports.
    imported: HashSet<String>,
    /// What its starter defines.
    given: HashSet<String>,
}

impl Vocabulary {
    pub fn of(known: &Known) -> Self {
        let mut names: HashSet<_> = PRELUDE.iter().map(|&name| name.to_owned()).collect();
        let public = known.public.iter().flat_map(|(_, answer)| answer.0.values());
        for source in public.chain(known.starter.0.values()).chain(&known.given) {
            let (mut is_import, mut previous) = (false, "");
            for Token { kind, text, .. } in tokens(source) {
                is_import = text == "use" || (is_import && text != ";");
                if is_import && kind == Kind::Word && previous != "as" {
                    names.insert(text.to_owned());
                }
                previous = text;
            }
        }
        let mut given = HashSet::new();
        for source in known.starter.0.values() {
            let starter: Vec<_> = tokens(source).collect();
            given.extend(defined_in(&starter).into_iter().map(str::to_owned));
        }
        Self { imported: names, given }
    }

    pub fn is_imported(&self, name: &str) -> bool {
        self.imported.contains(name)
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains(name)
    }
}

/// The types and functions whose names were chosen here. A trait chooses those of its methods.
pub fn defined_in<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let (mut depth, mut in_header, mut trait_impl_at) = (0_usize, false, None);
    for pair in tokens.windows(2) {
        match pair[0].text {
            "impl" => in_header = true,
            "for" if in_header => trait_impl_at = trait_impl_at.or(Some(depth)),
            ";" => in_header = false,
            "{" => (depth, in_header) = (depth + 1, false),
            "}" => {
                depth = depth.saturating_sub(1);
                trait_impl_at = trait_impl_at.filter(|&start| start < depth);
            }
            "fn" | "struct" | "enum" | "trait" | "type" if trait_impl_at.is_none() => {
                names.insert(pair[1].text);
            }
            _ => {}
        }
    }
    names
}
