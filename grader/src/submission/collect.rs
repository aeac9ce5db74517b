//! Gathering a submission's Rust files, within the limits.

use std::collections::BTreeMap;

use super::catalogue::Catalogue;
use super::copy::{Copy, can_store};
use super::fault::Damage;
use super::names::{holds_rust, is_rust, is_skipped, may_hold_work};
use super::strays::Stray;
use crate::course::Side;
use crate::error::Result;
use crate::files::{self, Sources};

pub const MOST_FILE_BYTES: u64 = 1 << 20;
/// For one answer, and for all the strays together.
const MOST_ANSWER_BYTES: usize = 4 << 20;
const MOST_FILES: usize = 100;
pub const MOST_DEPTH: usize = 8;
const MOST_COPIES: usize = 8;
const MOST_PROBLEMS: usize = 10;

pub struct Collector<'c, 'a> {
    pub catalogue: &'c Catalogue<'a>,
    pub found: Found,
    /// The number and the name of the one that is being searched.
    upload: (usize, String),
    /// The top folders of this upload that hold an answer with no `src/` around it.
    without_src: Vec<String>,
    /// How many files have been met that may hold work, read or not.
    pub files_met: usize,
}

#[derive(Default)]
pub struct Found {
    /// By the exercise's index, the upload's number, and the folder.
    pub in_place: BTreeMap<(usize, usize, String), Copy>,
    pub strays: Vec<Stray>,
    /// The paths of what may hold work, and was not read.
    pub unread: Vec<String>,
    pub problems: Vec<String>,
    /// Some of the submission could not be read, so what is missing may be there.
    pub damaged: bool,
    /// It has hidden checks, so its `solutions/` is ours and not a student's own.
    pub is_a_full_course: bool,
}

impl<'c, 'a> Collector<'c, 'a> {
    pub fn new(catalogue: &'c Catalogue<'a>) -> Self {
        let (found, upload, without_src, files_met) = Default::default();
        Self { catalogue, found, upload, without_src, files_met }
    }

    /// The files from here on are of another folder or archive.
    pub fn next_upload(&mut self, name: &str) {
        self.upload = (self.upload.0 + 1, name.to_owned());
        self.without_src.clear();
    }

    pub fn expect_no_src_in(&mut self, top_folder: &str) {
        self.without_src.push(top_folder.to_owned());
    }

    pub fn note(&mut self, problem: String) {
        if self.found.problems.len() < MOST_PROBLEMS && !self.found.problems.contains(&problem) {
            self.found.problems.push(problem);
        }
    }

    pub fn note_damage(&mut self, problem: String) {
        self.found.damaged = true;
        self.note(problem);
    }

    /// Whether `path` is some exercise's `src/`.
    pub fn is_answer_folder(&self, path: &[&str]) -> bool {
        self.place_of(path).is_some_and(|(_, start)| start == path.len())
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

    /// Takes the regular file at `path` if it may be part of an answer.
    pub fn offer(
        &mut self,
        path: &[&str],
        read: impl FnOnce(u64) -> Result<Result<Vec<u8>, Damage>>,
    ) -> Result<()> {
        let name = path[path.len() - 1];
        if !may_hold_work(name) {
            return Ok(());
        }
        self.files_met += 1;
        if is_rust(name) && self.place_of(path).is_some() {
            return self.add_to_copy(path, read);
        }
        let secret_checks =
            |parts: &[&str]| parts[0] == Side::Hidden.top_folder() && parts[2] == "tests";
        self.found.is_a_full_course |= path.windows(3).any(secret_checks);
        if path.iter().any(|part| is_skipped(part)) || self.catalogue.is_of_the_course(path)? {
            return Ok(());
        }
        let strays = &mut self.found.strays;
        let room = MOST_ANSWER_BYTES - strays.iter().map(|stray| stray.text.len()).sum::<usize>();
        if holds_rust(name)
            && strays.len() < MOST_FILES
            && let Ok(bytes) = read(MOST_FILE_BYTES + 1)?
            && bytes.len() as u64 <= MOST_FILE_BYTES
            && let text = files::decode(&bytes)
            && text.len() <= room
        {
            strays.push(Stray { upload: self.upload.1.clone(), path: path.join("/"), text });
        } else {
            self.found.unread.push(path.join("/"));
        }
        Ok(())
    }

    fn add_to_copy(
        &mut self,
        path: &[&str],
        read: impl FnOnce(u64) -> Result<Result<Vec<u8>, Damage>>,
    ) -> Result<()> {
        self.check_depth(path);
        let Some((copy, inside)) = self.copy_for(path) else { return Ok(()) };
        let name = inside.join("/");
        let refusal = if copy.refusal.is_some() || inside.is_empty() {
            return Ok(());
        } else if copy.files.0.len() >= MOST_FILES {
            format!("`src/` has more than the limit of {MOST_FILES} Rust files.")
        } else if !can_store(&copy.files, inside) {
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
                    copy.paths.push(path.join("/"));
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
        let names_an_exercise = |part: &&str| self.catalogue.called(part).is_some();
        let may_be_work = self.is_answer_folder(path) || may_hold_work(path[path.len() - 1]);
        if may_be_work && !path.iter().any(|part| is_skipped(part)) {
            self.found.unread.push(path.join("/"));
        }
        if self.place_of(path).is_some() {
            if let Some((copy, _)) = self.copy_for(path).filter(|copy| copy.0.notes.len() < 3) {
                copy.notes.push(note);
            }
        } else if path.iter().rev().take(2).any(names_an_exercise)
            || path.ends_with(&[Side::Visible.top_folder()])
        {
            self.note(note);
        }
    }

    /// The exercise whose `src/` holds `path`, and how many of its parts lead there.
    fn place_of(&self, path: &[&str]) -> Option<(usize, usize)> {
        if self.without_src.iter().any(|folder| path.first() == Some(&folder.as_str())) {
            return Some((self.catalogue.called(path[0])?, 1));
        }
        let (exercise, start) = path.windows(2).enumerate().find_map(|(index, parts)| {
            let in_src = parts[1].eq_ignore_ascii_case("src");
            Some((in_src.then(|| self.catalogue.called(parts[0]))??, index + 2))
        })?;
        // A clone of the whole course has our references there.
        let is_secret =
            matches!(path[..start], [.., top, _, _] if top == Side::Hidden.top_folder());
        (!is_secret).then_some((exercise, start))
    }

    fn copy_for<'p>(&mut self, path: &'p [&'p str]) -> Option<(&mut Copy, &'p [&'p str])> {
        let (exercise, start) = self.place_of(path)?;
        let (folder, inside) = path.split_at(start);
        if folder.iter().any(|part| is_skipped(part)) || inside.iter().any(|p| p.starts_with('.')) {
            return None;
        }
        let (copies, folder) = (&mut self.found.in_place, folder.join("/"));
        let key = (exercise, self.upload.0, folder.clone());
        let count = copies.keys().filter(|other| other.0 == exercise).count();
        if count >= MOST_COPIES && !copies.contains_key(&key) {
            let refusal = format!("There are more than the limit of {MOST_COPIES} copies of it.");
            for (_, copy) in copies.iter_mut().filter(|(other, _)| other.0 == exercise) {
                copy.refusal = Some(refusal.clone());
            }
            return None;
        }
        Some((copies.entry(key).or_insert_with(|| Copy { folder, ..Copy::default() }), inside))
    }
}
