//! The commands that have nothing to build, on a course in which every answer passes.

use anyhow::Result;
use wakelab::Side;

use super::table::{Table, Target};
use super::workshop::{Workshop, copy_course, time};

pub fn beside_help(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    for exercise in &workshop.original.select(&[])? {
        workshop.save(&workshop.root, Side::Visible, exercise, &exercise.reference()?)?;
    }
    let with_help = |arguments: &[&str]| {
        workshop.medians(|_| {
            Ok([time(&mut workshop.xtask(arguments))?, time(&mut workshop.xtask(&["--help"]))?])
        })
    };
    for command in ["grade", "list"] {
        let what = format!("`{command}`, nothing changed, and `--help`");
        table.compare(&what, with_help(&[command])?, "ms", Target::AtMostTimes(2.0));
    }

    let first = workshop.exercises[0].name.as_str();
    let others: [&[&str]; 6] = [
        &["hint"],
        &["solution", first],
        &["trace", first],
        &["run", first],
        &["verify", first],
        &["prepare"],
    ];
    for arguments in others {
        table.time(&format!("`{}`", arguments[0]), with_help(arguments)?[0]);
    }
    let [reset, undo] = workshop.medians(|_| {
        let mut reset = workshop.xtask(&["reset", first]);
        Ok([time(&mut reset)?, time(reset.arg("--undo"))?])
    })?;
    table.time("`reset`", reset);
    table.time("`reset --undo`", undo);
    packing(workshop, table)?;
    authoring(workshop, table)
}

/// On a copy, since `new` adds to the course.
fn authoring(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let copy = workshop.scratch("authored")?;
    copy_course(&workshop.original.root, &copy)?;
    let [new] = workshop.medians(|run| {
        let name = format!("{}_added_{run}", 40 + run);
        Ok([time(workshop.xtask(&["new", &name, "--course"]).arg(&copy))?])
    })?;
    table.time("`new`", new);
    Ok(())
}

fn packing(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let [packed] = workshop.medians(|_| {
        let zip = workshop.scratch("pack")?.join("answers.zip");
        Ok([time(workshop.xtask(&["pack", "--out"]).arg(zip))?])
    })?;
    table.time("`pack`", packed);
    for command in ["gradescope", "classroom50", "handout"] {
        let [packed] = workshop.medians(|_| {
            let output = workshop.scratch(command)?.join("output");
            Ok([time(workshop.xtask(&[command]).arg(output))?])
        })?;
        table.time(&format!("`{command}`"), packed);
    }
    // A handout that takes the whole course, with all that a handout leaves out.
    let mut update = workshop.xtask(&["update", "--course"]);
    update.arg(workshop.folder.join("handout/output")).arg(&workshop.root);
    table.time("`update`", time(&mut update)?);
    Ok(())
}
