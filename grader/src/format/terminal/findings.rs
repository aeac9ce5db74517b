//! Verdicts with their evidence.

use std::mem;

use super::stages;
use crate::course::{Kind, Layout, Side};
use crate::format::paths::Paths;
use crate::format::schema::{CheckReport, ExerciseReport, Finding, Status};
use crate::format::style::{self, ACCENT, BAD, MIXED, QUIET, STRONG, paint, style_of};
use crate::format::text::{counted, indented, one_line, printable, wrapped};
use crate::format::{comparison, lanes, stands, timeline, wording};
use crate::report::{Subject, Traced};
use crate::verdict::Location;

/// How much of a trace a failure shows without being asked.
const LAST_ROWS: usize = 6;
const FIRST_WARNINGS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// An exercise's later failures are only counted, since most follow from the first.
    FirstFailure,
    /// Not even that one, which has been shown already.
    Remainder,
    Everything,
}

/// Where the files that a verdict names really are.
struct Place<'a> {
    paths: &'a Paths,
    exercise: &'a str,
    folder: &'a str,
}

/// What is wrong with one exercise, if anything is.
pub fn findings(exercise: &ExerciseReport, paths: &Paths, detail: Detail) -> String {
    let place = Place { paths, exercise: &exercise.name, folder: &exercise.folder };
    let mut out = String::new();
    match &exercise.stopped {
        Some(Finding { status: Status::Untouched | Status::Missing, .. }) => {}
        Some(reason) => {
            out += &format!("{} {}\n", heading(reason.status), paint(STRONG, &exercise.name));
            out += &place.finding(reason, LAST_ROWS);
            out += "\n";
        }
        None if detail == Detail::Everything => out += &place.every_failure(exercise),
        None if detail == Detail::Remainder => out += &further_failures(exercise),
        None => out += &(place.first_failure(exercise) + &further_failures(exercise)),
    }
    if detail == Detail::Everything {
        out += &place.printed_in_passes(exercise, usize::MAX);
    } else if exercise.status == Status::Passed {
        out += &place.printed_in_passes(exercise, 1);
    }
    for note in &exercise.notes {
        out += &wrapped(&format!("note on {}: {}", exercise.name, one_line(note)), 0);
    }
    out
}

/// The compiler's and clippy's remarks on an answer that has passed.
pub fn advice(clippy: &str, exercise: &ExerciseReport, paths: &Paths) -> String {
    let place = Place { paths, exercise: &exercise.name, folder: &exercise.folder };
    let remarks = place.compiler_text(&format!("{}{clippy}", exercise.warnings));
    if remarks.is_empty() {
        return remarks;
    }
    format!("\n{}\n{remarks}", paint(ACCENT, "Advice, which costs no marks:"))
}

/// One check or demo with the whole of its trace.
pub fn traced(traced: &Traced, paths: &Paths) -> String {
    let Traced { exercise, folder, subject, .. } = traced;
    let mut finding = wording::traced(traced);
    let name = format!("{exercise}::{}", paint(STRONG, traced.name()));
    let headline = match (subject, finding.status) {
        (Subject::Demo, Status::Passed) => name,
        (_, status) => format!("{} {name}", heading(status)),
    };
    let place = Place { paths, exercise, folder };
    if let Subject::Demo = subject {
        // A demo's lines are named from the exercise's folder, and not from the answer's.
        let root = Layout::of(exercise).folder(Side::Visible);
        let path_of = |file: &str| paths.of_file(&format!("{root}/{file}"), exercise, folder);
        let stands = stands::draw(&mem::take(&mut finding.stands), &path_of);
        return format!("{headline}\n{}{stands}", place.finding(&finding, usize::MAX));
    }
    let is_blank =
        traced.result.is_ok() && finding.evidence.as_ref().is_none_or(|e| e.trace.is_empty());
    let blank = if is_blank { "  There is no step to draw.\n" } else { "" };
    format!("{headline}\n{}{blank}", place.finding(&finding, usize::MAX))
}

/// A finding with all of its evidence and no colour, for a file or another format.
pub fn plain_finding(finding: &Finding) -> String {
    let place = Place { paths: &Paths::default(), exercise: "", folder: "src" };
    style::strip(&place.finding(finding, LAST_ROWS))
}

/// The first failure of a report that is not yet whole.
pub fn first_failure(exercise: &ExerciseReport, paths: &Paths) -> String {
    Place { paths, exercise: &exercise.name, folder: &exercise.folder }.first_failure(exercise)
}

fn further_failures(exercise: &ExerciseReport) -> String {
    let later = exercise.failures().skip(1).count();
    if later == 0 {
        return String::new();
    }
    let text =
        format!("{} did not pass either. Mend this one first.", counted(later, "later check"));
    paint(QUIET, text) + "\n\n"
}

/// rustc offers to silence an unused future, which would keep the mistake.
fn without_bad_help(warning: &str) -> &str {
    let parts = warning.split_once("help: use `let _ = ...`");
    parts.filter(|(text, _)| text.contains("`.await`")).map_or(warning, |(text, _)| text)
}

fn heading(status: Status) -> String {
    paint(style_of(status), format!("{}:", status.label()))
}

impl Place<'_> {
    fn first_failure(&self, exercise: &ExerciseReport) -> String {
        let Some(check) = exercise.failures().next() else { return String::new() };
        stages::so_far(exercise) + &self.failure(check) + &self.warnings(exercise, FIRST_WARNINGS)
    }

    fn every_failure(&self, exercise: &ExerciseReport) -> String {
        let failures: String = exercise.failures().map(|check| self.failure(check)).collect();
        if failures.is_empty() {
            return failures;
        }
        stages::so_far(exercise) + &failures + &self.warnings(exercise, usize::MAX)
    }

    fn failure(&self, check: &CheckReport) -> String {
        let kind = match check.kind {
            Kind::Visible => "visible test",
            Kind::Hidden => "hidden test",
            Kind::CompileFail => "must not compile",
            Kind::CompilePass => "must compile",
        };
        let (heading, name) = (heading(check.finding.status), paint(STRONG, &check.name));
        let finding = self.finding(&check.finding, LAST_ROWS);
        format!("{heading} {}::{name} ({kind})\n{finding}\n", self.exercise)
    }

    /// A warning often names the very mistake, such as a future that is never awaited.
    fn warnings(&self, exercise: &ExerciseReport, most: usize) -> String {
        let warnings = exercise.warnings.split_inclusive("\n\n").take(most);
        warnings.map(|warning| self.compiler_text(without_bad_help(warning)) + "\n").collect()
    }

    fn finding(&self, finding: &Finding, trace_rows: usize) -> String {
        let lead = finding.lead.as_ref().filter(|_| finding.evidence.is_some());
        let mut out = wrapped(lead.unwrap_or(&finding.message), 2) + &lanes::draw(&finding.race);
        let path_of = |file: &str| self.paths.in_submission(&format!("{}/{file}", self.folder));
        out += &stands::draw(&finding.stands, &path_of);
        let note = finding.note.as_ref().map(|note| wrapped(&format!("What it means: {note}"), 2));
        let Some(evidence) = &finding.evidence else { return out + &note.unwrap_or_default() };
        // A race tells the same story in the learner's own terms.
        let is_told = !finding.race.is_empty() && trace_rows == LAST_ROWS;
        let draws_the_trace = !is_told && !evidence.trace.is_empty();
        if finding.shows_the_answers_lines() && (evidence.has_text() || draws_the_trace) {
            out += "\n";
        }
        out += &indented(&evidence.detail, 2);
        out.extend(evidence.values.as_ref().map(comparison::values));
        out += &self.compiler_text(&evidence.compiler_output);
        out.extend(note.map(|note| format!("\n{note}")));
        if let Some(Location { file, line, column }) = &evidence.location
            && evidence.compiler_output.is_empty()
        {
            let file = self.paths.of_file(file, self.exercise, self.folder);
            out += &format!("  {} {file}:{line}:{column}\n", paint(ACCENT, "-->"));
        }
        out += &self.output(&evidence.output);
        if !draws_the_trace {
            return out;
        }
        out + &timeline::draw(&evidence.trace, trace_rows, finding.status)
    }

    fn printed_in_passes(&self, exercise: &ExerciseReport, most: usize) -> String {
        let printed = |CheckReport { name, finding, .. }: &CheckReport| {
            let heading = paint(QUIET, format!("{}::{name} passed, and printed:", self.exercise));
            Some(format!("{heading}\n{}\n", self.output(&finding.evidence.as_ref()?.output)))
        };
        let passes = exercise.checks.iter().filter(|check| check.finding.status == Status::Passed);
        passes.filter_map(printed).take(most).collect()
    }

    fn output(&self, text: &str) -> String {
        let quoted = |line| format!("  {} {line}", paint(QUIET, "|")).trim_end().to_owned() + "\n";
        printable(&self.localise(text)).lines().map(quoted).collect()
    }

    /// rustc's own text, with its headlines coloured as rustc would.
    fn compiler_text(&self, text: &str) -> String {
        let colour = |line: &str| match line.split_once(": ") {
            Some((level, rest)) if level.starts_with("error") || level == "warning" => {
                let style = if level == "warning" { MIXED } else { BAD };
                format!("{}: {}\n", paint(style, level), paint(STRONG, rest))
            }
            _ => format!("{line}\n"),
        };
        printable(self.localise(text).trim_end()).lines().map(colour).collect()
    }

    fn localise(&self, text: &str) -> String {
        self.paths.localise(text, self.exercise, self.folder)
    }
}
