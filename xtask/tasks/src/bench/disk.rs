//! What the build folder of a learner grows to.

use std::process::Command;

use anyhow::{Context as _, Result};
use wakelab::Side;

use super::edits::Edit;
use super::table::Table;
use super::workshop::{Workshop, time_to_exit};

const EXERCISES: &str = "1-28";
const MOST_MIB: u64 = 512;

pub fn after_a_course(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let build = workshop.scratch("disk")?;
    for exercise in &workshop.original.select(&[EXERCISES.into()])? {
        // A failure has the reference built too.
        for edit in [Edit::Wrong, Edit::Right] {
            let answer = workshop.editor.answer(exercise, edit, 0)?;
            workshop.save(&workshop.root, Side::Visible, exercise, &answer)?;
            let mut grade = workshop.xtask(&["grade", &exercise.name, "--build-dir"]);
            time_to_exit(grade.arg(&build), edit.exit_code(1))?;
        }
    }
    // It counts a file once, however many links it has.
    let usage = Command::new("du").arg("-sm").arg(&build).output().context("could not run `du`")?;
    let usage = String::from_utf8(usage.stdout)?;
    let mib: u64 = usage.split_whitespace().next().context("`du` printed no size")?.parse()?;
    let what = format!("the build folder, for {EXERCISES}");
    table.hold(&what, format!("{mib} MiB"), &format!("≤ {MOST_MIB} MiB"), mib <= MOST_MIB);
    Ok(())
}
