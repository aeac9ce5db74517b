//! The text that `watch` shows for a state.

use super::job::Headway;
use super::state::{Page, State};
use crate::format::paths::Paths;
use crate::format::schema::Status;
use crate::format::style::{ACCENT, GOOD, QUIET, STRONG, paint};
use crate::format::terminal::{self, Detail};
use crate::format::text::{counted, one_line};
use crate::format::wording;

const BAR_WIDTH: usize = 28;

pub fn header(state: &State<'_>, paths: &Paths) -> String {
    let exercise = &state.exercises[state.current];
    let lesson = paths.in_course(&exercise.layout().lesson());
    let answer = paths.in_course(&format!("{}/lib.rs", exercise.answer_folder()));
    let (name, title) = (paint(STRONG, &exercise.name), &exercise.settings.title);
    let routes = match &exercise.teaching.routes[..] {
        [] => String::new(),
        routes => paint(QUIET, format!("  ({})", one_line(&routes.join(", ")))),
    };
    format!(
        "{name}  {title}{routes}\n{} {lesson}\n{} {answer}\n\n",
        paint(QUIET, "lesson"),
        paint(QUIET, "edit  ")
    )
}

pub fn body(state: &State<'_>, paths: &Paths) -> String {
    match &state.page {
        Page::Verdict if !state.error.is_empty() => state.error.clone(),
        Page::Verdict => verdict(state, paths) + &state.advice + &state.hints,
        Page::List { selected } => list(state, *selected),
        Page::Trace(trace) if trace.is_empty() => "Tracing…\n".into(),
        Page::Demo(text) if text.is_empty() => "Running the demo…\n".into(),
        Page::Lesson { markdown, answers } => terminal::lesson(markdown, *answers),
        Page::Trace(text) | Page::Demo(text) | Page::Solution(text) | Page::Comparison(text) => {
            text.clone()
        }
    }
}

fn verdict(state: &State<'_>, paths: &Paths) -> String {
    let Some(report) = state.reports[state.current].as_ref().filter(|_| !state.is_grading()) else {
        return match state.headway {
            Headway::Dependencies => "Building this exercise's dependencies, once…\n".into(),
            Headway::Compiling => "Grading…\n".into(),
            Headway::Checking { done, total } => {
                let so_far = state.so_far.as_ref().map(wording::exercise);
                let failure = so_far.map(|report| terminal::first_failure(&report, paths));
                let checks = counted(total, "check");
                format!("Grading… {done} of {checks}\n\n{}", failure.unwrap_or_default())
            }
        };
    };
    let report = &wording::exercise(report);
    let score = terminal::short_score(report);
    let (passed, total) = passed_on_the_way(state);
    let rest = match report.status {
        Status::Untouched => "Read the lesson, then edit the file. Each save is graded.\n\n".into(),
        Status::Missing => format!("`cargo xtask reset {}` brings the file back.\n\n", report.name),
        Status::Passed if passed == total => {
            let way = if state.route.is_some() { "route" } else { "course" };
            format!("That was the last one. You have finished the {way}!\n")
        }
        Status::Passed if state.exercises[state.current].has_hidden_checks => {
            "Press n for the next exercise, or s for the debrief and the reference.\n".into()
        }
        Status::Passed => {
            "Hidden checks remain: mind each rule of the lesson. Press n to go on.\n".into()
        }
        _ => String::new(),
    };
    format!("{score}\n\n{}{rest}", terminal::findings(report, paths, Detail::FirstFailure))
}

/// The file, from the course's root, and the line that the first failure is about.
pub fn place_to_edit(state: &State<'_>) -> (String, usize) {
    let latest = state.so_far.as_ref().or(state.reports[state.current].as_ref());
    let place = latest
        .map(wording::exercise)
        .and_then(|report| report.findings().first().map(|(_, finding)| report.place_of(finding)));
    let top = || (format!("{}/lib.rs", state.exercises[state.current].answer_folder()), 1);
    place.map_or_else(top, |place| (place.file, place.line))
}

fn list(state: &State<'_>, selected: usize) -> String {
    let width = state.exercises.iter().map(|exercise| exercise.name.len()).max().unwrap_or(0);
    let line = |(index, report): (usize, &Option<_>)| {
        let pointer = if index == selected { paint(ACCENT, '>') } else { " ".into() };
        let waiting = || format!("{:>12}  {}", "…", state.exercises[index].name);
        let score = report
            .as_ref()
            .map_or_else(waiting, |report| terminal::score_line(&wording::exercise(report), width));
        let routes = one_line(&state.exercises[index].teaching.routes.join(", "));
        format!("{pointer}{score}  {}\n", paint(QUIET, routes))
    };
    state.reports.iter().enumerate().map(line).collect()
}

pub fn progress(state: &State<'_>) -> String {
    let (passed, total) = passed_on_the_way(state);
    let filled = BAR_WIDTH * passed / total;
    let bar = paint(GOOD, "█".repeat(filled)) + &paint(QUIET, "░".repeat(BAR_WIDTH - filled));
    let route = state.route.as_ref().map(|route| format!(" on the route {}", one_line(route.name)));
    format!("{bar} {passed} of {total} passed{}", route.unwrap_or_default())
}

/// How many exercises have passed, and of how many.
fn passed_on_the_way(state: &State<'_>) -> (usize, usize) {
    let way = (0..state.exercises.len()).filter(|&index| state.is_on_the_way(index));
    (way.clone().filter(|&index| state.has_passed(index)).count(), way.count())
}

pub fn keys(state: &State<'_>) -> String {
    let keys: &[_] = match state.page {
        Page::Verdict => &[
            // There is room for only one of these in 80 columns.
            if state.has_passed(state.current) { ("s", "solution") } else { ("h", "hint") },
            ("e", "edit"),
            ("m", "lesson"),
            ("n", "next"),
            ("l", "list"),
            ("t", "trace"),
            ("d", "demo"),
            ("r", "rerun"),
            ("q", "quit"),
        ],
        Page::List { .. } => &[("↑↓", "move"), ("enter", "go there"), ("l", "back"), ("q", "quit")],
        Page::Trace(_) => &[("↑↓", "scroll"), ("t", "back"), ("q", "quit")],
        Page::Demo(_) => &[("↑↓", "scroll"), ("d", "back"), ("q", "quit")],
        Page::Lesson { .. } => &[("↑↓", "scroll"), ("a", "answers"), ("m", "back"), ("q", "quit")],
        Page::Solution(_) => {
            &[("↑↓", "scroll"), ("c", "compare with yours"), ("s", "back"), ("q", "quit")]
        }
        Page::Comparison(_) => &[("↑↓", "scroll"), ("s", "debrief"), ("c", "back"), ("q", "quit")],
    };
    let keys = keys.iter().map(|(key, action)| format!("{} {action}", paint(STRONG, key)));
    keys.collect::<Vec<_>>().join("  ")
}
