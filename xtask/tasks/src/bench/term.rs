//! A teacher's commands before and after `class`.

use std::path::Path;

use anyhow::Result;
use fs_err as fs;

use super::class::{ASSIGNMENT, make_class};
use super::table::{Table, Target};
use super::workshop::{Workshop, as_from_a_shell, time};

pub fn from_collect_to_totals(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercises = workshop.sample(ASSIGNMENT);
    let chosen = Vec::from_iter(exercises.iter().map(|own| format!("--exercise={}", own.name)));
    let (mut repositories, mut list) = (Vec::new(), String::new());
    for student in fs::read_dir(make_class(workshop, &exercises, 30)?)? {
        let student = student?;
        commit_all(&student.path())?;
        list += &format!("{} {}\n", student.file_name().display(), student.path().display());
        repositories.push(student.path());
    }
    let list_file = workshop.folder.join("repositories.txt");
    fs::write(&list_file, list)?;

    let times = workshop.medians(|_| {
        let mut collect = workshop.xtask(&["collect"]);
        collect.arg(&list_file).args(&chosen).arg("--out").arg(workshop.scratch("collected")?);
        let (clones, mut peer) = (workshop.scratch("clones")?, 0.0);
        for repository in &repositories {
            peer += time(as_from_a_shell("git".as_ref(), &clones).arg("clone").arg(repository))?;
        }
        Ok([time(&mut collect)?, peer])
    })?;
    table.compare(
        "`collect` of 30, and `git clone` of each",
        times,
        "ms",
        Target::AtMostTimes(3.0),
    );

    let results = workshop.scratch("results")?;
    let mut class = workshop.xtask(&["class"]);
    time(class.arg(workshop.folder.join("collected")).args(&chosen).arg("--out").arg(&results))?;
    let [totals] = workshop.medians(|_| {
        let sheet = workshop.scratch("term")?.join("term.csv");
        Ok([time(workshop.xtask(&["term"]).arg(&results).arg("--out").arg(sheet))?])
    })?;
    table.time("`term` of 30", totals);
    Ok(())
}

fn commit_all(folder: &Path) -> Result<()> {
    let author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
    for step in [&["init"][..], &["add", "."], &["commit", "--message=Answers"]] {
        time(as_from_a_shell("git".as_ref(), folder).args(author).args(step))?;
    }
    Ok(())
}
