//! Beside rustlings, which runs the same answer and visible tests as one of its exercises.
//!
//! It is timed through `rustlings run`, which leaves out the delay that its own
//! watch mode adds after a save.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result};
use fs_err as fs;
use wakelab::{Exercise, Side, Sources};

use super::edits::Edit;
use super::peer::Peer;
use super::table::{Table, Target};
use super::watch::Watch;
use super::workshop::{Workshop, cargo, copy_course, milliseconds_since, time, write_if_changed};

const FIRST_ON_TOKIO: &str = "14_join_timing";

pub fn from_a_fresh_clone(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercise = workshop.sample(&[FIRST_ON_TOKIO])[0];
    let answer = workshop.editor.answer(exercise, Edit::Right, 0)?;
    let clone = workshop.scratch("fresh")?;
    copy_course(&workshop.original.root, &clone)?;
    workshop.save(&clone, Side::Visible, exercise, &answer)?;
    let own = time(cargo(&clone).args(["xtask", "grade", &exercise.name]))?;

    // The first install is only to download its crates.
    Rustlings::installed(workshop)?;
    let (rustlings, installing) = Rustlings::install(workshop)?;
    workshop.scratch("rustlings/project")?;
    let first = rustlings.run(workshop, exercise, &answer, Edit::Right)?;
    let peer = installing + first.context("it passed")?;
    table.compare("fresh clone to first verdict", [own, peer], "ms", Target::FasterBy(2.0));
    Ok(())
}

pub fn save_to_verdict(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let rustlings = Rustlings::installed(workshop)?;
    // rustlings has no kind of exercise in which the answer is tests.
    let is_tests = |exercise: &Exercise| exercise.dependencies.contains_key("probe-suite");
    let exercises = Vec::from_iter(workshop.exercises.iter().filter(|own| !is_tests(own)));
    for edit in Edit::BOTH {
        let [middle, _worst] = table.over_exercises(exercises.iter().copied(), |exercise| {
            let mut watch = Watch::start(workshop, exercise)?;
            workshop.medians_of_some(|run| {
                let answer = workshop.editor.answer(exercise, edit, run)?;
                let start = Instant::now();
                workshop.save(&workshop.root, Side::Visible, exercise, &answer)?;
                watch.await_news()?;
                let own = milliseconds_since(start);
                watch.await_quiet()?;
                Ok(rustlings.run(workshop, exercise, &answer, edit)?.map(|peer| [own, peer]))
            })
        })?;
        let what = format!("{} in `watch`, median exercise", edit.name());
        table.compare(&what, middle, "ms", Target::FasterBy(4.0));
    }
    Ok(())
}

struct Rustlings {
    program: PathBuf,
}

impl Rustlings {
    fn at(workshop: &Workshop<'_>) -> Self {
        let program = format!("rustlings/bin/rustlings{}", env::consts::EXE_SUFFIX);
        Self { program: workshop.folder.join(program) }
    }

    fn installed(workshop: &Workshop<'_>) -> Result<Self> {
        let rustlings = Self::at(workshop);
        if rustlings.program.exists() { Ok(rustlings) } else { Ok(Self::install(workshop)?.0) }
    }

    fn install(workshop: &Workshop<'_>) -> Result<(Self, f64)> {
        let mut install = cargo(&env::temp_dir());
        install.args(["install", "rustlings", "--locked", "--force", "--root"]);
        Ok((Self::at(workshop), time(install.arg(workshop.folder.join("rustlings")))?))
    }

    /// Saves `answer` as an exercise of a rustlings project, and times its verdict.
    fn run(
        &self,
        workshop: &Workshop<'_>,
        exercise: &Exercise,
        answer: &Sources,
        edit: Edit,
    ) -> Result<Option<f64>> {
        let project = workshop.folder.join("rustlings/project");
        let name = &exercise.crate_name;
        let tests = workshop.root.join(exercise.layout().tests_file(Side::Visible));
        let lib = &answer.0["lib.rs"];
        let source = format!(
            "{lib}\nfn main() {{}}\n#[cfg(test)]\nextern crate self as {name};\n\
             #[cfg(test)]\n#[path = {tests:?}]\nmod visible;\n"
        );
        let mut manifest = format!(
            "bin = [{{ name = \"{name}\", path = \"exercises/{name}.rs\" }}]\n[workspace]\n\
             [package]\nname = \"exercises\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\n"
        );
        for (dependency, settings) in &exercise.dependencies {
            manifest += &format!("[dependencies.{dependency}]\n{settings}");
        }
        let info = format!("format_version = 1\n[[exercises]]\nname = \"{name}\"\nhint = \"\"\n");
        write_if_changed(&project.join("Cargo.toml"), manifest.as_bytes())?;
        write_if_changed(&project.join("info.toml"), info.as_bytes())?;
        write_if_changed(&project.join(format!("exercises/{name}.rs")), source.as_bytes())?;
        for (module, text) in answer.0.iter().filter(|file| file.0 != "lib.rs") {
            write_if_changed(&project.join("exercises").join(module), text.as_bytes())?;
        }
        if !project.join("Cargo.lock").exists() {
            fs::copy(workshop.root.join("Cargo.lock"), project.join("Cargo.lock"))?;
        }
        let mut rustlings = Peer::new(&self.program, &project, edit);
        // The project lies inside the course, whose configuration names another folder.
        rustlings.command.env("CARGO_TARGET_DIR", project.join("target")).args(["run", name]);
        rustlings.time(1)
    }
}
