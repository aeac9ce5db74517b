//! Verdicts with their evidence.

use crate::course::Kind;
use crate::format::paths::Paths;
use crate::format::schema::{CheckReport, ExerciseReport, Finding, Status};
use crate::format::style::{self, ACCENT, BAD, MIXED, QUIET, STRONG, paint, style_of};
use crate::format::text::{indented, one_line, printable, wrapped};
use crate::format::{comparison, lanes, timeline, wording};
use crate::report::Traced;
use crate::verdict::Location;

/// How much of a trace a failure shows without being asked.
const LAST_ROWS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// An exercise's later failures get their diagnosis and diff alone.
    FirstFailure,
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
        None => out += &place.failures(exercise, detail),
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

/// One check with the whole of its trace.
pub fn traced(Traced { exercise, folder, check, result }: &Traced, paths: &Paths) -> String {
    let place = Place { paths, exercise, folder };
    let finding = &result.as_ref().map_or_else(wording::stop, wording::verdict);
    let mut out = format!("{} {exercise}::{}\n", heading(finding.status), paint(STRONG, check));
    out += &place.finding(finding, usize::MAX);
    let evidence = finding.evidence.as_ref();
    if finding.status != Status::BuildError && evidence.is_none_or(|e| e.trace.is_empty()) {
        out += "  Nothing was traced: no future was polled through the probe kit.\n";
    }
    out
}

/// A finding with all of its evidence and no colour, for a file or another format.
pub fn plain_finding(finding: &Finding) -> String {
    let place = Place { paths: &Paths::default(), exercise: "", folder: "" };
    style::strip(&place.finding(finding, LAST_ROWS))
}

fn heading(status: Status) -> String {
    paint(style_of(status), format!("{}:", status.label()))
}

impl Place<'_> {
    fn failures(&self, exercise: &ExerciseReport, detail: Detail) -> String {
        let mut failures: Vec<&CheckReport> = exercise.failures().collect();
        let mut out = String::new();
        while !failures.is_empty() {
            let check = failures.remove(0);
            let kind = match check.kind {
                Kind::Visible => "visible test",
                Kind::Hidden => "hidden test",
                Kind::CompileFail => "must not compile",
                Kind::CompilePass => "must compile",
            };
            let in_full = out.is_empty() || detail == Detail::Everything;
            let name = paint(STRONG, &check.name);
            out +=
                &format!("{} {}::{name} ({kind})\n", heading(check.finding.status), self.exercise);
            if in_full {
                out += &self.finding(&check.finding, LAST_ROWS);
            } else {
                out += &wrapped(&check.finding.message, 2);
                let values = check.finding.evidence.as_ref().and_then(|e| e.values.as_ref());
                out.extend(values.map(comparison::values));
            }
            if detail == Detail::FirstFailure {
                let alike =
                    failures.extract_if(.., |other| other.finding.message == check.finding.message);
                let alike: Vec<_> = alike.map(|other| other.name.as_str()).collect();
                if !alike.is_empty() {
                    let text = wrapped(&format!("The same for: {}", alike.join(", ")), 2);
                    out += &format!("{}\n", paint(QUIET, text.trim_end()));
                }
            }
            out += "\n";
        }
        out
    }

    fn finding(&self, finding: &Finding, trace_rows: usize) -> String {
        let lead = finding.lead.as_ref().filter(|_| finding.evidence.is_some());
        let mut out = wrapped(lead.unwrap_or(&finding.message), 2) + &lanes::draw(&finding.race);
        let Some(evidence) = &finding.evidence else { return out };
        if !finding.race.is_empty() && evidence.has_text() {
            out += "\n";
        }
        out += &indented(&evidence.detail, 2);
        out.extend(evidence.values.as_ref().map(comparison::values));
        out += &self.compiler_text(&evidence.compiler_output);
        if let Some(Location { file, line, column }) = &evidence.location
            && evidence.compiler_output.is_empty()
        {
            let file = self.paths.of_file(file, self.exercise, self.folder);
            out += &format!("  {} {file}:{line}:{column}\n", paint(ACCENT, "-->"));
        }
        for line in printable(&self.localise(&evidence.output)).lines() {
            out += format!("  {} {line}", paint(QUIET, "|")).trim_end();
            out += "\n";
        }
        // The race tells the same story in the learner's own terms.
        if !finding.race.is_empty() && trace_rows == LAST_ROWS {
            return out;
        }
        out + &timeline::draw(&evidence.trace, trace_rows, finding.status)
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
