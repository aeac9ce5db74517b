//! What a learner waits for after an edit.

use std::process::Command;

use anyhow::{Result, ensure};
use wakelab::{Side, Sources};

use super::edits::Edit;
use super::table::{Table, Target, median};
use super::workshop::{Workshop, as_from_a_shell, cargo, time, time_to_exit};

pub fn through_cargo(workshop: &Workshop<'_>, table: &mut Table, edit: Edit) -> Result<()> {
    let what = format!("{} to verdict", edit.name());
    beside_cargo_test(workshop, table, &what, edit, &|| workshop.xtask(&[]))
}

pub fn through_an_installed_binary(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let root = workshop.folder.join("installed");
    let mut install = cargo(&workshop.root);
    time(install.args(["install", "--locked", "--force", "--path=grader", "--root"]).arg(&root))?;
    let wakelab = || as_from_a_shell(&root.join("bin/wakelab"), &workshop.root);
    beside_cargo_test(workshop, table, "installed `wakelab`", Edit::Right, &wakelab)
}

fn beside_cargo_test(
    workshop: &Workshop<'_>,
    table: &mut Table,
    what: &str,
    edit: Edit,
    grader: &dyn Fn() -> Command,
) -> Result<()> {
    let [middle, worst] = table.over_exercises(&workshop.exercises, |exercise| {
        workshop.medians_of_some(|run| {
            let edited = workshop.editor.answer(exercise, edit, run)?;
            workshop.save(&workshop.root, Side::Visible, exercise, &edited)?;
            let own = time_to_exit(grader().args(["grade", &exercise.name]), edit.exit_code(1))?;
            Ok(workshop.cargo_test(exercise, &edited, edit)?.map(|peer| [own, peer]))
        })
    })?;
    table.compare(&format!("{what}, median exercise"), middle, "ms", Target::FasterBy(4.0));
    table.compare(&format!("{what}, worst exercise"), worst, "ms", Target::FasterBy(2.0));
    Ok(())
}

pub fn cost_of_confinement(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let submission = workshop.scratch("submission")?;
    // Each has a build folder of its own, so that the two can take turns and stay warm.
    let unconfined_build = workshop.folder.join("unconfined");
    let (mut confined, mut unconfined) = (Vec::new(), Vec::new());
    for exercise in &workshop.exercises {
        let [with, without] = workshop.medians(|run| {
            let answer = workshop.editor.answer(exercise, Edit::Right, run)?;
            workshop.save(&submission, Side::Visible, exercise, &answer)?;
            let mut grade = workshop.xtask(&["grade", &exercise.name, "--submission"]);
            let with = time(grade.arg(&submission))?;
            Ok([with, time(grade.args(["--unconfined", "--build-dir"]).arg(&unconfined_build))?])
        })?;
        confined.push(with);
        unconfined.push(without);
    }
    let medians = [confined, unconfined].map(median);
    table.compare("edit to verdict, confined and not", medians, "ms", Target::AtMostTimes(1.1));
    Ok(())
}

pub fn forgotten_waker(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercise = &workshop.original.exercise("sleep")?;
    for (what, wake) in [
        ("a waker that is not kept, and a right one", "context.waker().wake_by_ref();"),
        ("a waker kept and not woken, and a right one", "waker.wake();"),
    ] {
        let medians = workshop.medians(|run| {
            let grade = |answer: &str, code| {
                workshop.save(
                    &workshop.root,
                    Side::Visible,
                    exercise,
                    &Sources::of_lib(answer.into()),
                )?;
                time_to_exit(&mut workshop.xtask(&["grade", &exercise.name]), code)
            };
            let right = &workshop.editor.answer(exercise, Edit::Right, run)?.0["lib.rs"];
            ensure!(right.contains(wake), "the reference no longer says `{wake}`");
            Ok([grade(&right.replace(wake, ""), 1)?, grade(right, 0)?])
        })?;
        table.compare(what, medians, "ms", Target::AtMostMore(1000.0));
    }
    Ok(())
}
