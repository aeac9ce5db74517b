//! The copies of one exercise that a submission holds, and which of them counts.

use std::collections::BTreeMap;

use super::answer::{Answer, Taken};
use crate::course::Exercise;
use crate::files::Sources;

/// The longest name that file systems store.
const MOST_NAME_BYTES: usize = 255;

/// By the number of the upload, and the folder in it.
pub type Copies = BTreeMap<(usize, String), Copy>;

#[derive(Default)]
pub struct Copy {
    pub files: Sources,
    /// Whether it is in `EXERCISE/src/`. Any other copy counts only if there is no such one.
    pub named: bool,
    pub refusal: Option<String>,
    pub notes: Vec<String>,
}

impl Copy {
    /// A zip can hold names that no folder can, such as a file inside a file.
    pub fn can_store(&self, path: &[&str]) -> bool {
        let name = path.join("/").to_lowercase();
        let nested = |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/'));
        let clashes = |other: String| nested(&name, &other) || nested(&other, &name);
        path.iter().all(|part| part.to_lowercase().len().max(part.len()) <= MOST_NAME_BYTES)
            && !name.contains(['\0', '\\', ':'])
            && !self.files.0.keys().map(|other| other.to_lowercase()).any(clashes)
    }

    fn into_taken(mut self, folder: String) -> Taken {
        // Where it was written, `mod timer;` may well have found `Timer.rs`.
        for (name, text) in self.files.0.clone() {
            self.files.0.entry(name.to_lowercase()).or_insert(text);
        }
        let answer = match self.refusal {
            Some(reason) => Answer::Refused(reason),
            None if self.files.0.contains_key("lib.rs") => {
                let mut files = self.files;
                files.0.retain(|name, _| name == "lib.rs" || !name.eq_ignore_ascii_case("lib.rs"));
                Answer::Files(files)
            }
            None => Answer::Missing,
        };
        Taken { answer, folder, notes: self.notes }
    }
}

/// Picks the copy to grade, and never guesses between two that are equally likely.
pub fn choose(exercise: &Exercise, copies: Copies) -> Taken {
    let untouched = Answer::Files(exercise.starter.clone());
    let any_named = copies.values().any(|copy| copy.named);
    let copies = copies.into_iter().filter(|(_, copy)| copy.named || !any_named);
    let mut copies: Vec<_> = copies.map(|((_, folder), copy)| copy.into_taken(folder)).collect();
    let has_work = |copy: &Taken| copy.answer != untouched && copy.answer != Answer::Missing;
    let depth = |copy: &Taken| copy.folder.split('/').count();
    copies.sort_by_key(|copy| (!has_work(copy), copy.answer == Answer::Missing, depth(copy)));

    let mut copies = copies.into_iter();
    let Some(mut best) = copies.next() else {
        return Taken {
            answer: Answer::Missing,
            folder: exercise.answer_folder(),
            notes: Vec::new(),
        };
    };
    if let Some(rival) = copies.find(|copy| has_work(copy) && copy.answer != best.answer) {
        let both = format!("`{}` and `{}` hold different answers.", best.folder, rival.folder);
        if depth(&rival) == depth(&best) {
            best.answer = Answer::Refused(format!("{both} Remove one of them."));
        } else {
            best.notes.push(format!("{both} The first was graded."));
        }
    }
    best
}
