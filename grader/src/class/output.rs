//! The folder of results.
//!
//! ```text
//! run.json        what was graded, and by what
//! reports/        a record for each student, with all the evidence
//! answers/        the answers that were taken; starter/ and known.json, the course's own code
//! history.json    the marks that earlier runs gave, and the grades that they exported
//! feedback/       each record without secrets, and the mark. It is safe to hand back
//! gradebook.csv   import.csv   feedback.zip   changes.csv   copies.csv   index.html
//! kept/           what had to make way, and may not be lost
//! ```

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::folder::{self, Folder, Kept};
use super::history::{Change, History};
use super::ledger::{Found, Ledger};
use super::members::{self, Member, Origin};
use super::pairs::{Copies, KnownCode};
use super::record::Record;
use super::run::Run;
use super::shard::Shard;
use super::student::Student;
use super::summary::Summary;
use super::{adjustments, feedback, gradebook, import, page, returns};
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::format::json;
use crate::submission::{STORED_ANSWERS, is_rust};

pub const STARTERS: &str = "starter";
const IMPORT: &str = "import.csv";
const RETURNS: &str = "feedback.zip";

pub struct Output {
    pub root: PathBuf,
    pub run: Run,
    earlier: Option<Run>,
    pub(super) history: History,
    folder: Folder,
}

pub struct Finished {
    pub summary: Summary,
    /// Those of this run.
    pub changes: Vec<Change>,
    pub copies: usize,
    pub kept: Kept,
}

impl Output {
    /// Claims `root`, which must be new or hold results that `run` can be added to.
    pub fn open(root: &Path, mut run: Run) -> Result<Self> {
        let root = folder::resolve(root)?;
        // Once before the lock, which must not be put in a stranger's folder.
        earlier_run(&root, &run)?;
        let folder = Folder::lock(&root)?;
        let earlier = earlier_run(&root, &run)?;
        run.roster = run.roster.or_else(|| earlier.as_ref()?.roster.clone());
        run.assignment = run.assignment.or_else(|| earlier.as_ref()?.assignment.clone());
        run.adjustments = run.adjustments.or_else(|| earlier.as_ref()?.adjustments.clone());
        let mut history = History::read(&root, earlier.as_ref())?;
        if let Some(sheet) = earlier.as_ref().and_then(Run::sheet)
            && matches!(folder.ledger().look_at(IMPORT)?, Found::Edited | Found::Foreign)
        {
            history.exports.note_edits(sheet, &root.join(IMPORT))?;
        }
        Ok(Self { root, run, earlier, history, folder })
    }

    pub fn earlier_students(&self) -> &[Student] {
        self.earlier.as_ref().map_or(&[], |earlier| &earlier.students)
    }

    /// Adds `batch` to the class, and gives the members that this shard grades.
    pub fn enrol<W>(&mut self, batch: Vec<(Student, W)>) -> Result<Vec<Member<W>>> {
        let mut earlier = Vec::new();
        for student in self.earlier_students() {
            if !self.was_struck_off(student)? {
                earlier.push(student.clone());
            }
        }
        let mut members = members::enrol(batch, &earlier, self.run.roster.as_ref(), self.run.shard);
        self.run.students = members.iter().map(|member| member.student.clone()).collect();
        // Before anything is written, so that a refused sheet changes nothing.
        adjustments::terms(&self.run)?;
        members.retain(|member| self.run.owns(&member.student));
        if let Some(earlier) = self.earlier.take() {
            self.folder.write(History::FILE, json(&self.history))?;
            self.carry_over(earlier, &members)?;
        }
        self.folder.write(Run::FILE, json(&self.run))?;
        self.folder.keep_out_of_git()?;
        Ok(members)
    }

    /// A teacher drops a row by deleting all of its files.
    fn was_struck_off(&self, student: &Student) -> Result<bool> {
        let has_files = student.has_files_in(&self.root)?;
        let had_files = |earlier: &Run| earlier.finished && earlier.shard == Shard::WHOLE;
        Ok(!has_files && self.earlier.as_ref().is_some_and(had_files))
    }

    /// Takes over what still holds of the `earlier` run, and clears away what does not.
    fn carry_over<W>(&mut self, mut earlier: Run, members: &[Member<W>]) -> Result<()> {
        for member in members.iter().filter(|m| matches!(m.origin, Origin::EarlierBatch)) {
            self.run.faults.extend(earlier.faults.remove_entry(&member.student.file));
        }
        let stems: HashSet<_> = members.iter().map(|member| &member.student.file).collect();
        for student in earlier.own_students().filter(|student| !stems.contains(&student.file)) {
            if student.sent_something {
                self.set_aside(student)?;
            } else {
                self.folder.remove(&student.record_path())?;
                self.folder.remove(&student.feedback_path())?;
                let _ = fs::remove_dir(self.root.join(student.answers_path()));
            }
        }
        if earlier.sheet().is_some() && self.run.sheet().is_none() {
            self.folder.set_aside(IMPORT)?;
        }
        Ok(())
    }

    /// Moves all of the student's files to `kept/`.
    pub fn set_aside(&mut self, student: &Student) -> Result<()> {
        student.paths().iter().try_for_each(|path| self.folder.set_aside(path))
    }

    /// With these, `merge` finds copies without a course.
    pub fn write_known(&mut self, known: &KnownCode) -> Result<()> {
        self.folder.write(KnownCode::FILE, json(known))?;
        let starters = known.0.iter().map(|(exercise, code)| (exercise.as_str(), &code.starter));
        self.write_answers(STARTERS, &starters.collect::<Vec<_>>())
    }

    pub fn store(
        &mut self,
        student: &Student,
        record: &Record,
        answers: &[(&str, &Sources)],
    ) -> Result<()> {
        match Record::read(&self.root, student)? {
            // The first release keeps no ledger, but a record says what its feedback was.
            Some(earlier) if earlier.is_of_the_first_release() => self
                .folder
                .adopt(&student.feedback_path(), &feedback::of_the_first_release(&earlier))?,
            Some(_) => {}
            // A damaged record is no edit that could stay.
            None => self.folder.remove(&student.record_path())?,
        }
        self.write_answers(&student.answers_path(), answers)?;
        // The record comes last, so it vouches for the rest.
        self.folder.write(&student.record_path(), json(record))
    }

    /// Takes back a mark that is not known to be of the student's latest work.
    pub fn withdraw(&mut self, student: &Student) -> Result<()> {
        self.folder.remove(&student.record_path())?;
        self.folder.write(&student.feedback_path(), feedback::not_graded(&student.name))
    }

    /// Leaves the student with no mark, and with the reason.
    pub fn give_up_on(&mut self, student: &Student, mut reason: String) {
        if let Err(error) = self.withdraw(student) {
            reason += &format!("\nTheir feedback may be out of date: {error}");
        }
        self.run.faults.insert(student.file.clone(), reason);
    }

    fn write_answers(&mut self, folder: &str, answers: &[(&str, &Sources)]) -> Result<()> {
        let mut wanted = Vec::new();
        for (exercise, answer) in answers {
            for (name, text) in &answer.0 {
                wanted.push((format!("{folder}/{exercise}/{name}"), text));
            }
        }
        self.make_room(folder, |path| wanted.iter().any(|(wanted, _)| wanted == path))?;
        wanted.iter().try_for_each(|(path, text)| self.folder.write(path, text))
    }

    /// Clears `folder` of each Rust file that would pass for a part of the new answers.
    fn make_room(&mut self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        fs::create_dir_all(self.root.join(folder))?;
        for name in files::list(&self.root.join(folder), |_| false)? {
            let path = format!("{folder}/{name}");
            if is_rust(&path) && !is_wanted(&path) {
                self.folder.remove(&path)?;
            }
        }
        Ok(())
    }

    /// Makes the answers in `to` those that a shard has in `from`.
    pub fn copy_folder(&mut self, shard: &Ledger, from: &str, to: &str) -> Result<()> {
        let source = shard.folder().join(from);
        // An archive of a shard leaves out a folder with nothing in it.
        let names =
            if files::is_folder(&source)? { files::list(&source, |_| false)? } else { Vec::new() };
        let wanted: Vec<_> = names.iter().map(|name| format!("{to}/{name}")).collect();
        self.make_room(to, |path| wanted.iter().any(|wanted| wanted == path))?;
        for (name, path) in names.iter().zip(&wanted) {
            self.copy_file(shard, &format!("{from}/{name}"), path)?;
        }
        Ok(())
    }

    pub fn copy_file(&mut self, shard: &Ledger, from: &str, to: &str) -> Result<()> {
        let read = || fs::read(shard.folder().join(from));
        match shard.look_at(from)? {
            Found::Nothing => self.folder.remove(to),
            Found::Ours(_) => self.folder.write(to, read()?),
            Found::Edited | Found::Foreign => {
                self.folder.write_foreign(to, &read()?, shard.checksums(from))
            }
        }
    }

    /// Writes what follows from the records.
    pub fn finish(self) -> Result<Finished> {
        let Self { root, mut run, mut history, mut folder, .. } = self;
        let mut summary = Summary::gather(&run, &root)?;
        let import =
            run.sheet().map(|sheet| import::fill(sheet, &mut summary, &mut history.exports));
        let changes = history.take_in(&summary);
        // First, so that no grade is ever exported that a later run would take for a person's.
        folder.write(History::FILE, json(&history))?;

        folder.stream("gradebook.csv", |file| gradebook::write(file, &run, &summary))?;
        if let Some(import) = import {
            folder.write(IMPORT, import)?;
        }
        if !history.changes.is_empty() {
            folder.stream("changes.csv", |file| history.write_changes(file))?;
        }
        for row in &summary.rows {
            if let Some(feedback) = feedback::due_to(row, &run, &root)? {
                folder.write(&row.student.feedback_path(), feedback)?;
            }
        }
        match returns::zipped(&run, &summary, &root)? {
            Some(zip) => folder.write(RETURNS, zip)?,
            None if folder.ledger().knows(RETURNS) => folder.remove(RETURNS)?,
            None => {}
        }
        let copies = Copies::find(&run, &summary, &root)?;
        folder.stream("copies.csv", |file| copies.write(file, &summary))?;
        let results = page::Results {
            run: &run,
            summary: &summary,
            changes: &history.changes,
            copies: &copies,
            root: &root,
        };
        folder.stream("index.html", |file| page::write(file, &results))?;
        run.finished = true;
        folder.write(Run::FILE, json(&run))?;

        let mut kept = folder.close()?;
        // The first release wrote such files with no ledger, so they are no news.
        let usual: HashSet<_> = run.own_students().flat_map(Student::paths).collect();
        kept.foreign.retain(|path| !usual.contains(path) && !is_stored_source(path));
        Ok(Finished { summary, changes, copies: copies.count(), kept })
    }
}

/// The run whose results are in `root`, if any are. It fails unless `run` can be added to them.
fn earlier_run(root: &Path, run: &Run) -> Result<Option<Run>> {
    if Folder::is_unused(root)? {
        return Ok(None);
    }
    let refusal = |what: String| Error::file(root, format!("this holds {what}; name a new folder"));
    if !files::is_file(&root.join(Run::FILE))? {
        return Err(refusal("other files".into()));
    }
    let earlier = Run::read(root).map_err(|error| match error {
        Error::File { problem, .. } => refusal(format!("other files ({}: {problem})", Run::FILE)),
        fault => fault,
    })?;
    if earlier.exercises != run.exercises {
        return Err(refusal(format!(
            "results of other exercises: {}",
            earlier.exercises.join(", ")
        )));
    }
    if let (Some(theirs), Some(ours)) = (&earlier.assignment, &run.assignment)
        && theirs.name != ours.name
    {
        return Err(refusal(format!("results of the assignment `{}`", theirs.name)));
    }
    if earlier.shard != run.shard {
        return Err(refusal(format!("results of shard {}", earlier.shard)));
    }
    Ok(Some(earlier))
}

fn is_stored_source(path: &str) -> bool {
    let is_in = |folder| Path::new(path).starts_with(folder);
    is_rust(path) && (is_in(STORED_ANSWERS) || is_in(STARTERS))
}
