//! The copy of the course that is timed, and the edits made to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use fs_err as fs;
use wakelab::{Course, Exercise, Side, Sources};
use walkdir::WalkDir;

use super::edits::{Edit, Editor};
use super::peer::Peer;
use super::table::median;

/// How many runs may go without a result for each that has one.
const MISSES: usize = 4;

pub struct Workshop<'a> {
    /// Holds the copy, and whatever else a part needs.
    pub folder: PathBuf,
    pub original: &'a Course,
    pub root: PathBuf,
    /// Of the original course, whose references are never edited.
    pub exercises: Vec<Exercise>,
    pub editor: Editor,
    runs: usize,
}

impl<'a> Workshop<'a> {
    pub fn open(course: &'a Course, exercises: &[String], runs: usize) -> Result<Self> {
        course.require_solutions()?;
        let folder = course.root.join("target/bench");
        let root = folder.join("course");
        copy_course(&course.root, &root)?;
        let (exercises, editor) = (course.select(exercises)?, Editor::new()?);
        let workshop = Self { folder, original: course, root, exercises, editor, runs };
        time(&mut workshop.xtask(&["--version"]))?;
        Ok(workshop)
    }

    /// Those of `names` that were chosen, or else all that were.
    pub fn sample(&self, names: &[&str]) -> Vec<&Exercise> {
        let is_named = |exercise: &&Exercise| names.contains(&exercise.name.as_str());
        let named: Vec<_> = self.exercises.iter().filter(is_named).collect();
        if named.is_empty() { self.exercises.iter().collect() } else { named }
    }

    pub fn xtask(&self, arguments: &[&str]) -> Command {
        let mut cargo = cargo(&self.root);
        cargo.arg("xtask").args(arguments);
        cargo
    }

    /// Times the checks on `answer`, which takes the reference's place for as long as they run.
    pub fn cargo_test(
        &self,
        exercise: &Exercise,
        answer: &Sources,
        edit: Edit,
    ) -> Result<Option<f64>> {
        self.save(&self.root, Side::Hidden, exercise, answer)?;
        let folder = self.root.join(exercise.layout().folder(Side::Hidden));
        let mut cargo = Peer::new("cargo".as_ref(), &folder, edit);
        // Those are tests of the key-value server's reference, and no checks.
        cargo.command.args(["test", "--test", "checks", "--", "--skip", "real_clients::"]);
        let time = cargo.time(101);
        // The grader tries the reference on any check that an answer fails.
        self.save(&self.root, Side::Hidden, exercise, &exercise.reference()?)?;
        time
    }

    /// Saves `answer` into that side under `root`.
    pub fn save(
        &self,
        root: &Path,
        side: Side,
        exercise: &Exercise,
        answer: &Sources,
    ) -> Result<()> {
        let folder = root.join(exercise.layout().folder(side)).join("src");
        for (name, text) in &answer.0 {
            write_if_changed(&folder.join(name), text.as_bytes())?;
        }
        Ok(())
    }

    /// The median of each of `measure`'s results, after one run to warm up.
    pub fn medians<const N: usize>(
        &self,
        mut measure: impl FnMut(usize) -> Result<[f64; N]>,
    ) -> Result<[f64; N]> {
        self.medians_of_some(|run| measure(run).map(Some))
    }

    /// The same, where a run with no result makes way for the next.
    pub fn medians_of_some<const N: usize>(
        &self,
        measure: impl FnMut(usize) -> Result<Option<[f64; N]>>,
    ) -> Result<[f64; N]> {
        let wanted = 1 + self.runs;
        let results = (0..wanted * (1 + MISSES)).map(measure).filter_map(Result::transpose);
        let runs = results.take(wanted).collect::<Result<Vec<_>>>()?;
        ensure!(runs.len() == wanted, "the peer gave too few true verdicts");
        Ok(std::array::from_fn(|index| median(runs[1..].iter().map(|run| run[index]))))
    }

    /// A new, empty folder beside the copy.
    pub fn scratch(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

/// Cargo as a user's shell would start it, not as cargo's own child.
pub fn cargo(folder: &Path) -> Command {
    as_from_a_shell("cargo".as_ref(), folder)
}

pub fn as_from_a_shell(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null());
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO") && text != "CARGO_HOME" || text == "LD_LIBRARY_PATH" {
            command.env_remove(name);
        }
    }
    command
}

/// How many milliseconds `command` takes to succeed.
pub fn time(command: &mut Command) -> Result<f64> {
    time_to_exit(command, 0)
}

pub fn time_to_exit(command: &mut Command, code: i32) -> Result<f64> {
    Ok(time_to_any_exit(command, &[code])?.0)
}

/// Also gives which of `codes` it exited with.
pub fn time_to_any_exit(command: &mut Command, codes: &[i32]) -> Result<(f64, i32)> {
    let start = Instant::now();
    let output = command.output().with_context(|| format!("could not run {command:?}"))?;
    let elapsed = milliseconds_since(start);
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let code = output.status.code().filter(|code| codes.contains(code));
    let code = code
        .with_context(|| format!("{command:?} did not exit with {codes:?}:\n{stdout}{stderr}"))?;
    Ok((elapsed, code))
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// Makes the sources in `to` the same as those in `from`.
pub fn copy_course(from: &Path, to: &Path) -> Result<()> {
    let wanted = sources_in(from)?;
    for name in &wanted {
        write_if_changed(&to.join(name), &fs::read(from.join(name))?)?;
    }
    Ok(sources_in(to)?.difference(&wanted).try_for_each(|stale| fs::remove_file(to.join(stale)))?)
}

fn sources_in(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let is_source =
        |entry: &walkdir::DirEntry| entry.file_name() != "target" && entry.file_name() != ".git";
    let mut names = BTreeSet::new();
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_source) {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.insert(entry.path().strip_prefix(root)?.to_owned());
        }
    }
    Ok(names)
}

/// Leaves an equal file's time alone, so that cargo stays warm.
pub fn write_if_changed(path: &Path, contents: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == contents) {
        fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
        fs::write(path, contents)?;
    }
    Ok(())
}
