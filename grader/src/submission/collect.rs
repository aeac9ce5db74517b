//! Sorting a submission's files into answers, within the limits.

use super::answer::{Answer, Submission};
use super::copy::{Copies, Copy, choose};
use super::fault::Damage;
use super::names::{is_rust, is_skipped, is_zip};
use crate::course::{Exercise, Side};
use crate::error::Result;
use crate::files::{self, Sources};

pub const MOST_FILE_BYTES: u64 = 1 << 20;
const MOST_ANSWER_BYTES: usize = 4 << 20;
const MOST_FILES: usize = 100;
pub const MOST_DEPTH: usize = 8;
const MOST_COPIES: usize = 8;

pub struct Collector<'a> {
    exercises: &'a [Exercise],
    /// For each exercise.
    copies: Vec<Copies>,
    upload: usize,
    /// The top folders of this upload that hold an answer with no `src/` around it.
    without_src: Vec<String>,
    problems: Vec<String>,
    /// Some of the submission could not be read, so what is missing may be there.
    damaged: bool,
}

impl<'a> Collector<'a> {
    pub fn new(exercises: &'a [Exercise]) -> Self {
        let copies = exercises.iter().map(|_| Copies::new()).collect();
        Self {
            exercises,
            copies,
            upload: 0,
            without_src: Vec::new(),
            problems: Vec::new(),
            damaged: false,
        }
    }

    /// The files from here on are of another folder or zip.
    pub fn next_upload(&mut self) {
        self.upload += 1;
        self.without_src.clear();
    }

    pub fn is_top_exercise_folder(&self, path: &[&str]) -> bool {
        matches!(path, [folder] if self.exercise_named(folder).is_some())
    }

    pub fn expect_no_src_in(&mut self, top_folder: &str) {
        self.without_src.push(top_folder.to_owned());
    }

    pub fn note(&mut self, problem: String) {
        if self.problems.len() < 10 {
            self.problems.push(problem);
        }
    }

    pub fn note_damage(&mut self, problem: String) {
        self.damaged = true;
        self.note(problem);
    }

    /// Whether `path` is some exercise's `src/`.
    pub fn is_answer_folder(&self, path: &[&str]) -> bool {
        self.place_by_name(path).is_some_and(|(_, start)| start == path.len())
    }

    /// Refuses the answer that `path` is in.
    pub fn refuse(&mut self, path: &[&str], reason: String) {
        if let Some((copy, _)) = self.copy_for(path) {
            copy.refusal.get_or_insert(reason);
        }
    }

    /// Refuses the answer that `path` is in, if that is too far down in it.
    pub fn check_depth(&mut self, path: &[&str]) {
        if self.copy_for(path).is_some_and(|(_, inside)| inside.len() > MOST_DEPTH) {
            self.refuse(
                path,
                format!("`src/` is nested deeper than the limit of {MOST_DEPTH} levels."),
            );
        }
    }

    /// Takes the regular file at `path` if it is part of an answer.
    pub fn offer(
        &mut self,
        path: &[&str],
        read: impl FnOnce(u64) -> Result<Result<Vec<u8>, Damage>>,
    ) -> Result<()> {
        if !path.last().is_some_and(|name| is_rust(name)) {
            return Ok(());
        }
        self.check_depth(path);
        let Some((copy, inside)) = self.copy_for(path) else { return Ok(()) };
        let name = inside.join("/");
        let refusal = if copy.refusal.is_some() || inside.is_empty() {
            return Ok(());
        } else if copy.files.0.len() >= MOST_FILES {
            format!("`src/` has more than the limit of {MOST_FILES} Rust files.")
        } else if !copy.can_store(inside) {
            format!("`src/{name}` is not a name that a file can have here.")
        } else {
            match read(MOST_FILE_BYTES + 1)? {
                Err(error) => format!("`src/{name}` could not be read: {error}."),
                Ok(bytes) if bytes.len() as u64 > MOST_FILE_BYTES => {
                    format!(
                        "`src/{name}` is larger than the limit of {} MiB.",
                        MOST_FILE_BYTES >> 20
                    )
                }
                Ok(bytes) => {
                    copy.files.0.insert(name, files::decode(&bytes));
                    if copy.files.0.values().map(String::len).sum::<usize>() <= MOST_ANSWER_BYTES {
                        return Ok(());
                    }
                    format!("`src/` is larger than the limit of {} MiB.", MOST_ANSWER_BYTES >> 20)
                }
            }
        };
        copy.refusal = Some(refusal);
        copy.files = Sources::default();
        Ok(())
    }

    /// Notes a link or a special file, which is never opened.
    pub fn pass_over(&mut self, path: &[&str]) {
        let note = format!("`{}` is a link or a special file, so it was not read.", path.join("/"));
        let names_an_exercise = |part: &&str| self.exercise_named(part).is_some();
        if self.place_by_name(path).is_some() {
            if let Some((copy, _)) = self.copy_for(path).filter(|copy| copy.0.notes.len() < 3) {
                copy.notes.push(note);
            }
        } else if path.iter().rev().take(2).any(names_an_exercise)
            || path.ends_with(&[Side::Visible.top_folder()])
        {
            self.note(note);
        }
    }

    fn exercise_named(&self, folder: &str) -> Option<usize> {
        let folder = folder.trim().replace(['-', ' '], "_");
        self.exercises.iter().position(|exercise| exercise.name.eq_ignore_ascii_case(&folder))
    }

    /// The exercise that `path` belongs to, and how many of its parts lead to `src/`.
    fn place_by_name(&self, path: &[&str]) -> Option<(usize, usize)> {
        if self.is_without_src(path)
            && let Some(exercise) = self.exercise_named(path[0])
        {
            return Some((exercise, 1));
        }
        path.windows(2).enumerate().find_map(|(index, parts)| {
            let in_src = parts[1].eq_ignore_ascii_case("src");
            Some((in_src.then(|| self.exercise_named(parts[0]))??, index + 2))
        })
    }

    fn is_without_src(&self, path: &[&str]) -> bool {
        self.without_src.iter().any(|folder| path.first() == Some(&folder.as_str()))
    }

    /// With one exercise to grade, a bare `lib.rs` or `src/` can only be for it.
    fn place_by_default(&self, path: &[&str]) -> Option<(usize, usize)> {
        let top = path.iter().rposition(|part| is_zip(part.as_ref())).map_or(0, |zip| zip + 1);
        match path[top..] {
            _ if self.exercises.len() > 1 => None,
            [_file] => Some((0, top)),
            [src, ..] if src.eq_ignore_ascii_case("src") => Some((0, top + 1)),
            _ => None,
        }
    }

    fn copy_for<'p>(&mut self, path: &'p [&'p str]) -> Option<(&mut Copy, &'p [&'p str])> {
        let by_name = self.place_by_name(path);
        let (exercise, start) = by_name.or_else(|| self.place_by_default(path))?;
        let (folder, inside) = path.split_at(start);
        // A clone of the whole course has our references in it.
        let is_reference = matches!(folder, [.., top, _, _] if *top == Side::Hidden.top_folder());
        if is_reference
            || folder.iter().any(|part| is_skipped(part))
            || inside.iter().any(|p| p.starts_with('.'))
        {
            return None;
        }
        let named = by_name.is_some() && !self.is_without_src(path);
        let copies = &mut self.copies[exercise];
        let key = (self.upload, if folder.is_empty() { ".".into() } else { folder.join("/") });
        if copies.len() >= MOST_COPIES && !copies.contains_key(&key) {
            let refusal = format!("There are more than the limit of {MOST_COPIES} copies of it.");
            copies.values_mut().for_each(|copy| copy.refusal = Some(refusal.clone()));
            return None;
        }
        let new = || Copy { named, ..Copy::default() };
        Some((copies.entry(key).or_insert_with(new), inside))
    }

    pub fn finish(self) -> Submission<'a> {
        let mut answers = Vec::new();
        for (exercise, copies) in self.exercises.iter().zip(self.copies) {
            let mut taken = choose(exercise, copies);
            if self.damaged && taken.answer == Answer::Missing {
                taken.answer = Answer::Refused(self.problems.join(" "));
            }
            answers.push((exercise, taken));
        }
        Submission { answers, problems: self.problems }
    }
}
