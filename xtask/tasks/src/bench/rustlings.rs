//! Beside rustlings, which runs the same answer and visible tests as one of its exercises.
//!
//! It is timed through `rustlings run`, which leaves out the delay that its own
//! watch mode adds after a save.

use std::io::{BufRead as _, BufReader, Write as _};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context as _, Result};
use fs_err as fs;
use wakelab::{Exercise, Side};

use super::table::{Table, Target};
use super::workshop::{
    Workshop, as_from_a_shell, cargo, copy_course, milliseconds_since, time, write_if_changed,
};

const FIRST_ON_TOKIO: &str = "14_join_timing";

pub fn from_a_fresh_clone(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercise = workshop.sample(&[FIRST_ON_TOKIO])[0];
    let answer = workshop.edited_reference(exercise, 0)?;
    let clone = workshop.scratch("fresh")?;
    copy_course(&workshop.original.root, &clone)?;
    workshop.save(&clone, Side::Visible, exercise, &answer)?;
    let own = time(cargo(&clone).args(["xtask", "grade", &exercise.name]))?;

    // The first install is only to download its crates.
    Rustlings::installed(workshop)?;
    let (rustlings, installing) = Rustlings::install(workshop)?;
    workshop.scratch("rustlings/project")?;
    let peer = installing + rustlings.run(workshop, exercise, &answer)?;
    table.compare("fresh clone to first verdict", [own, peer], "ms", Target::AtMostTimes(1.0));
    Ok(())
}

pub fn save_to_verdict(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let rustlings = Rustlings::installed(workshop)?;
    // Otherwise `watch` would begin by grading the rest of the course.
    time(&mut workshop.xtask(&["list"]))?;
    let [middle, _worst] = table.over_exercises(&workshop.exercises, |exercise| {
        let mut watch = workshop.xtask(&["watch", &exercise.name]);
        let mut watch = watch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(watch.stdout.take().context("it is piped")?).lines();
        let (sender, verdicts) = std::sync::mpsc::channel();
        thread::spawn(move || {
            while let Some(Ok(line)) = lines.next() {
                if line.starts_with("passed") {
                    let _ = sender.send(());
                }
            }
        });

        let medians = workshop.medians(|run| {
            // Clippy follows a pass, and should be out of the way of both.
            let quiet = || while verdicts.recv_timeout(Duration::from_millis(700)).is_ok() {};
            let answer = workshop.edited_reference(exercise, run)?;
            quiet();
            let start = Instant::now();
            workshop.save(&workshop.root, Side::Visible, exercise, &answer)?;
            verdicts.recv_timeout(Duration::from_secs(120)).context("`watch` reported no pass")?;
            let own = milliseconds_since(start);
            quiet();
            Ok([own, rustlings.run(workshop, exercise, &answer)?])
        });
        watch.stdin.take().context("it is piped")?.write_all(b"q\n")?;
        watch.wait()?;
        medians
    })?;
    table.compare("save to verdict, median exercise", middle, "ms", Target::FasterBy(3.0));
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
    fn run(&self, workshop: &Workshop<'_>, exercise: &Exercise, answer: &str) -> Result<f64> {
        let project = workshop.folder.join("rustlings/project");
        let name = &exercise.crate_name;
        let tests = workshop.root.join(exercise.layout().tests_file(Side::Visible));
        let source = format!(
            "{answer}\nfn main() {{}}\n#[cfg(test)]\nextern crate self as {name};\n\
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
        for (module, text) in exercise.reference()?.0.iter().filter(|file| file.0 != "lib.rs") {
            write_if_changed(&project.join("exercises").join(module), text.as_bytes())?;
        }
        if !project.join("Cargo.lock").exists() {
            fs::copy(workshop.root.join("Cargo.lock"), project.join("Cargo.lock"))?;
        }
        let mut rustlings = as_from_a_shell(&self.program, &project);
        // The project lies inside the course, whose configuration names another folder.
        time(rustlings.env("CARGO_TARGET_DIR", project.join("target")).args(["run", name]))
    }
}
