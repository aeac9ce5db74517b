//! What to do next, for a learner or a teacher.

use crate::course::{Exercise, Layout, Stage};
use crate::format::paths::Paths;
use crate::format::schema::{Report, Status};
use crate::format::style::{ACCENT, paint};
use crate::format::text::{one_line, wrapped};

/// Which file a learner should open now.
pub fn next_step(report: &Report, paths: &Paths) -> String {
    let unfinished = || report.exercises.iter().filter(|e| e.status != Status::Passed);
    let begun = unfinished().find(|exercise| exercise.status != Status::Untouched);
    let Some(exercise) = begun.or(unfinished().next()) else { return String::new() };
    let (name, file) = (&exercise.name, paths.in_submission(&exercise.answer_file()));
    let step = match exercise.status {
        Status::Untouched => {
            let lesson = paths.in_course(&Layout::of(name).lesson());
            format!("read {lesson}\n      then edit {file}")
        }
        Status::Missing => {
            format!("{file} is missing\n      `cargo xtask reset {name}` brings it back")
        }
        _ => format!("edit {file}\n      `cargo xtask hint {name}` gives a hint"),
    };
    format!("{} {step}\n", paint(ACCENT, "Next:"))
}

pub fn hints(exercise: &Exercise, stage: &Stage, given: &[String]) -> String {
    let mut subject = exercise.name.clone();
    if exercise.stages.len() > 1 {
        subject += &format!(": {}", one_line(&stage.title));
    }
    let hint = |(number, text): (usize, &String)| {
        let heading = format!("Hint {number} of {} for {subject}", stage.hints.len());
        format!("{}\n{}", paint(ACCENT, heading), wrapped(text, 2))
    };
    (1..).zip(given).map(hint).collect()
}

/// For a teacher: the marks that rest on an answer which may use `unsafe`.
pub fn forgeable_marks(report: &Report) -> String {
    let scored = report.exercises.iter().filter(|e| e.forgeable && e.score > 0);
    let names: Vec<_> = scored.map(|exercise| exercise.name.as_str()).collect();
    if names.is_empty() {
        return String::new();
    }
    let names = names.join(", ");
    wrapped(&format!("`unsafe` is allowed in {names}, so a mark there could be forged."), 0)
}
