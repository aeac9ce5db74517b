//! A line for each exercise, and the total.

use crate::format::schema::{ExerciseReport, Report, Status};
use crate::format::style::{GOOD, QUIET, STRONG, paint, style_of};
use crate::format::text::{WIDTH, counted, cut};

pub fn scores(report: &Report) -> String {
    let width = name_width(&report.exercises);
    let lines: String = report.exercises.iter().map(|e| score_line(e, width) + "\n").collect();
    lines + &total(report)
}

/// The course's contents. `parts` names the part that each exercise is in.
pub fn contents(report: &Report, parts: &[&str]) -> String {
    let width = name_width(&report.exercises);
    let mut out = String::new();
    for (index, exercise) in report.exercises.iter().enumerate() {
        if index == 0 || parts[index - 1] != parts[index] {
            out += &format!("{}\n", paint(STRONG, parts[index]));
        }
        let line = score_line(exercise, width);
        let room = WIDTH.saturating_sub(textwrap::core::display_width(&line) + 2);
        out += &format!("{line}  {}\n", paint(QUIET, cut(&exercise.title, room)));
    }
    out + &total(report)
}

pub fn name_width(exercises: &[ExerciseReport]) -> usize {
    exercises.iter().map(|exercise| exercise.name.len()).max().unwrap_or(0)
}

fn total(report: &Report) -> String {
    let style = if report.score == report.max_score { GOOD } else { STRONG };
    let total = paint(style, format!("{}/{}", report.score, report.max_score));
    let passed = report.exercises.iter().filter(|e| e.status == Status::Passed).count();
    let exercises = counted(report.exercises.len(), "exercise");
    let mut out =
        format!("{} {total}, with {passed} of {exercises} passed\n", paint(STRONG, "Score"));
    if !report.produced_by.hidden_checks {
        out += "These are the visible checks only. Hidden checks remain, and count too.\n";
    }
    out
}

pub fn score_line(exercise: &ExerciseReport, width: usize) -> String {
    let ExerciseReport { name, score, max_score, status, .. } = exercise;
    let label = paint(style_of(*status), format!("{:>12}", status.label()));
    let rest = format!("{name:width$} {score:>3}/{max_score}");
    format!("{label}  {}", if *status == Status::Untouched { paint(QUIET, rest) } else { rest })
}

pub fn short_score(ExerciseReport { score, max_score, status, .. }: &ExerciseReport) -> String {
    paint(style_of(*status), format!("{} {score}/{max_score}", status.label()))
}
