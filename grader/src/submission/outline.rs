//! What the tokens of an answer say of it: its public names, and the files that it needs.

use std::collections::BTreeSet;

use crate::files::Sources;
use crate::tokens::{Kind, Token, tokens};

const ITEMS: [&str; 6] = ["fn", "struct", "enum", "trait", "type", "static"];

/// The names of the public items and methods.
#[derive(Default)]
pub struct Api(BTreeSet<String>);

impl Api {
    pub fn of<'a>(sources: impl IntoIterator<Item = &'a String>) -> Self {
        let mut names = BTreeSet::new();
        for source in sources {
            let (mut is_public, mut previous) = (false, "");
            for Token { kind, text, .. } in tokens(source) {
                if is_public && kind == Kind::Word && ITEMS.contains(&previous) {
                    names.insert(text.to_owned());
                }
                is_public = text == "pub" || (is_public && kind == Kind::Word);
                previous = text;
            }
        }
        Self(names)
    }

    /// How far this is the `starter`'s, up to 1. Nothing if it lacks much of that.
    pub fn likeness_to(&self, starter: &Self) -> Option<f64> {
        let shared = self.0.intersection(&starter.0).count();
        let all = self.0.len() + starter.0.len() - shared;
        (shared * 2 > starter.0.len()).then(|| shared as f64 / all as f64)
    }
}

/// The files that some sources ask for.
#[derive(Default)]
struct Needs(BTreeSet<String>);

impl Needs {
    fn add(&mut self, source: &str) {
        let mut before = ["", ""];
        for Token { kind, text, .. } in tokens(source) {
            if text == ";" && before[0] == "mod" {
                self.0.insert(before[1].to_lowercase());
            } else if let (Kind::Literal, Some(path)) = (kind, text.strip_suffix(".rs\"")) {
                // As in `#[path = "…"]` and `include!("…")`.
                self.0.insert(module_of(path.trim_start_matches('"')));
            }
            before = [before[1], text];
        }
    }

    fn has(&self, path: &str) -> bool {
        self.0.contains(&module_of(path))
    }
}

/// The `b` of `a/b.rs` and of `b/mod.rs`.
fn module_of(path: &str) -> String {
    let path = path.to_lowercase();
    let path = path.trim_end_matches(".rs").trim_end_matches("/mod");
    path.rsplit('/').next().unwrap_or(path).to_owned()
}

/// Takes the files that `root` needs, at any remove, out of `pool`.
pub fn take_modules(root: &str, pool: &mut Sources) -> Sources {
    let (mut needs, mut modules) = (Needs::default(), Sources::default());
    needs.add(root);
    while let Some(name) = pool.0.keys().find(|name| needs.has(name)).cloned() {
        let text = pool.0.remove(&name).unwrap_or_default();
        needs.add(&text);
        modules.0.insert(name, text);
    }
    modules
}

/// The files of an answer that no build of it reads.
pub fn spare_files(answer: &Sources) -> Sources {
    let mut spare = answer.clone();
    spare.0.retain(|name, _| !name.eq_ignore_ascii_case("lib.rs"));
    let root = answer.0.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("lib.rs"));
    if let Some((_, root)) = root.filter(|_| !spare.0.is_empty()) {
        take_modules(root, &mut spare);
    }
    spare
}

/// Whether two answers differ in no more than comments and layout.
pub fn is_the_same_code(a: &Sources, b: &Sources) -> bool {
    fn code(sources: &Sources) -> impl Iterator<Item = &str> {
        let all = sources.0.values().flat_map(|text| tokens(text));
        all.map(|token| token.text).filter(|text| *text != ",")
    }
    a == b || code(a).eq(code(b))
}
