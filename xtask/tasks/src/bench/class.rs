//! Grading a class in which no two answers are the same.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use fs_err as fs;
use wakelab::{Exercise, Side, Sources};

use super::edits::Edit;
use super::table::{Table, Target};
use super::workshop::{Workshop, milliseconds_since, time};

/// An assignment: one exercise on `std` alone, and one on tokio.
pub const ASSIGNMENT: &[&str] = &["09_oneshot", "22_backpressure"];

pub fn beside_a_script(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercises = workshop.sample(ASSIGNMENT);
    // The script starts warm too.
    time(&mut workshop.xtask(&["prepare"]))?;
    let small = make_class(workshop, &exercises, 30)?;
    let out = workshop.scratch("out-30")?;
    let (first, _) = grade(workshop, &exercises, &small, &out)?;
    let [again] = workshop.medians(|_| Ok([grade(workshop, &exercises, &small, &out)?.0]))?;

    let mut script = 0.0;
    for exercise in &exercises {
        workshop.cargo_test(exercise, &exercise.reference()?, Edit::Right)?;
        for student in fs::read_dir(&small)? {
            let answer = Sources::read(&student?.path().join(exercise.answer_folder()))?;
            script += workshop.cargo_test(exercise, &answer, Edit::Right)?.context("it passed")?;
        }
    }
    table.compare("class of 30, and a cargo script", [first, script], "ms", Target::FasterBy(5.0));
    table.compare(
        "class of 30 again, and its first run",
        [again, first],
        "ms",
        Target::FasterBy(50.0),
    );
    Ok(())
}

pub fn tenfold(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercises = workshop.sample(ASSIGNMENT);
    time(&mut workshop.xtask(&["prepare"]))?;
    let small = make_class(workshop, &exercises, 30)?;
    let (first, first_memory) = grade(workshop, &exercises, &small, &workshop.scratch("out-30")?)?;
    let large = make_class(workshop, &exercises, 300)?;
    let out = workshop.scratch("out-300")?;
    let (large_time, memory) = grade(workshop, &exercises, &large, &out)?;
    table.compare("class of 300, and of 30", [large_time, first], "ms", Target::AtMostTimes(10.5));
    table.compare(
        "  the grader's peak memory",
        [memory, first_memory],
        "KiB",
        Target::AtMostTimes(1.5),
    );
    let mut merge = workshop.xtask(&["merge", "--out"]);
    table.time("`merge` of 300", time(merge.arg(workshop.scratch("merged")?).arg(out))?);
    Ok(())
}

pub fn make_class(
    workshop: &Workshop<'_>,
    exercises: &[&Exercise],
    size: usize,
) -> Result<PathBuf> {
    let class = workshop.scratch(&format!("class-{size}"))?;
    for student in 0..size {
        for exercise in exercises {
            let answer = workshop.editor.answer(exercise, Edit::Right, student)?;
            let folder = class.join(format!("student-{student}"));
            workshop.save(&folder, Side::Visible, exercise, &answer)?;
        }
    }
    Ok(class)
}

/// Gives the time, and the grader's own peak memory.
fn grade(
    workshop: &Workshop<'_>,
    exercises: &[&Exercise],
    class: &Path,
    out: &Path,
) -> Result<(f64, f64)> {
    let mut command = workshop.xtask(&["class"]);
    command.arg(class).arg("--out").arg(out).stdout(Stdio::null());
    command.args(exercises.iter().map(|exercise| format!("--exercise={}", exercise.name)));
    let start = Instant::now();
    let mut grader = command.spawn()?;
    let mut peak = 0.0;
    while grader.try_wait()?.is_none() {
        // Cargo becomes the grader by `exec`, which starts this figure afresh.
        peak = peak_memory(grader.id()).unwrap_or(peak);
        thread::sleep((start.elapsed() / 200).min(Duration::from_millis(20)));
    }
    let elapsed = milliseconds_since(start);

    let gradebook = fs::read_to_string(out.join("gradebook.csv"))?;
    let full_marks = |row: &str| row.split(',').nth(1) == row.split(',').nth(2);
    ensure!(
        grader.wait()?.success() && gradebook.lines().skip(1).all(full_marks),
        "not all passed"
    );
    Ok((elapsed, peak))
}

fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
