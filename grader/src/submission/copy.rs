//! The copies of one exercise that a submission holds, and which of them counts.

use super::answer::{Answer, Taken};
use super::outline::is_the_same_code;
use crate::course::Exercise;
use crate::files::Sources;

/// The longest name that file systems store.
const MOST_NAME_BYTES: usize = 255;

#[derive(Clone, Default)]
pub struct Copy {
    /// From the submission's root, like `paths`.
    pub folder: String,
    pub files: Sources,
    /// Where the files were. For a stray, its root comes first.
    pub paths: Vec<String>,
    pub standing: Standing,
    pub refusal: Option<String>,
    pub notes: Vec<String>,
}

/// Why a copy is taken for an answer, the best reason first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It is in `EXERCISE/src/`.
    #[default]
    InPlace,
    /// It has the exercise's API.
    Fits,
    Named,
}

pub struct Choice {
    pub taken: Taken,
    /// The paths of the copy that counts.
    pub used: Vec<String>,
    /// Those of the copies with other work in them.
    pub passed_over: Vec<String>,
}

/// A zip can hold names that no folder can, such as a file inside a file.
pub fn can_store(files: &Sources, path: &[&str]) -> bool {
    let name = path.join("/").to_lowercase();
    let nested = |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/'));
    let clashes = |other: String| nested(&name, &other) || nested(&other, &name);
    path.iter().all(|part| part.to_lowercase().len().max(part.len()) <= MOST_NAME_BYTES)
        && !name.contains(['\0', '\\', ':'])
        && !files.0.keys().map(|other| other.to_lowercase()).any(clashes)
}

impl Copy {
    pub fn answer(&self) -> Answer {
        let mut files = self.files.clone();
        // Where it was written, `mod timer;` may well have found `Timer.rs`.
        for (name, text) in &self.files.0 {
            files.0.entry(name.to_lowercase()).or_insert_with(|| text.clone());
        }
        files.0.retain(|name, _| name == "lib.rs" || !name.eq_ignore_ascii_case("lib.rs"));
        match &self.refusal {
            Some(reason) => Answer::Refused(reason.clone()),
            None if files.0.contains_key("lib.rs") => Answer::Files(files),
            None => Answer::Missing,
        }
    }

    pub fn has_work(&self, exercise: &Exercise) -> bool {
        match self.answer() {
            Answer::Files(files) => !is_the_same_code(&files, &exercise.starter),
            answer => answer != Answer::Missing,
        }
    }

    fn label(&self) -> &str {
        if self.standing == Standing::InPlace { &self.folder } else { &self.paths[0] }
    }

    /// The lesser of two is the likelier answer.
    fn rank(&self) -> (Standing, usize) {
        (self.standing, self.label().split('/').count())
    }
}

/// Picks the copy to grade, and never guesses between two that are equally likely.
pub fn choose(exercise: &Exercise, mut copies: Vec<Copy>) -> Choice {
    if copies.len() > 1 {
        copies.sort_by_cached_key(|copy| {
            let is_missing = copy.answer() == Answer::Missing;
            (!copy.has_work(exercise), is_missing, copy.rank(), copy.label().to_owned())
        });
    }
    let absent = Copy { folder: exercise.answer_folder(), ..Copy::default() };
    let (best, rest) = copies.split_first().unwrap_or((&absent, &[]));
    let (mut answer, mut notes) = (best.answer(), best.notes.clone());
    let differs = |copy: &&Copy| copy.has_work(exercise) && copy.answer() != answer;
    let rivals: Vec<_> = rest.iter().filter(differs).collect();

    if let Some(rival) = rivals.first() {
        let both = format!("`{}` and `{}` hold different answers.", best.label(), rival.label());
        if rival.rank() == best.rank() {
            answer = Answer::Refused(format!("{both} Remove one of them."));
        } else {
            notes.push(format!("{both} The first was graded."));
        }
    } else if best.standing != Standing::InPlace
        && let Some(in_place) = rest.iter().find(|copy| copy.standing == Standing::InPlace)
    {
        let (stray, folder) = (best.label(), &in_place.folder);
        notes.push(format!("`{stray}` was graded, since `{folder}/lib.rs` holds no work on it."));
    }
    let is_graded = matches!(answer, Answer::Files(_));
    let passed_over = rivals.iter().filter(|_| is_graded).flat_map(|copy| copy.paths.clone());
    Choice {
        passed_over: passed_over.collect(),
        used: best.paths.clone(),
        taken: Taken { answer, folder: best.folder.clone(), notes },
    }
}
