//! JUnit XML: a suite for each exercise, and a case for each check.

use std::fmt::Write as _;

use super::schema::{CheckReport, ExerciseReport, Report};
use super::terminal::plain_finding;
use super::text::{markup, unwrapped};

pub fn render(report: &Report) -> String {
    let suites: String = report.exercises.iter().map(suite).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites name=\"wakelab\" time=\"0\">\n{suites}</testsuites>\n"
    )
}

// Readers require `time`. A report holds none, so that equal answers give equal reports.
fn suite(exercise: &ExerciseReport) -> String {
    let (name, file) = (attribute(&exercise.name), attribute(&exercise.answer_file()));
    let tests = exercise.checks.len();
    let failures = exercise.checks.iter().filter(|check| !check.has_full_marks()).count();
    let mut out = format!(
        "  <testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" \
         skipped=\"0\" time=\"0\">\n"
    );
    for check in &exercise.checks {
        let _ = writeln!(
            out,
            "    <testcase classname=\"{name}\" name=\"{}\" file=\"{file}\" time=\"0\">{}</testcase>",
            attribute(&check.name),
            failure(exercise, check),
        );
    }
    out + "  </testsuite>\n"
}

fn failure(exercise: &ExerciseReport, check: &CheckReport) -> String {
    if check.has_full_marks() {
        return String::new();
    }
    let finding = exercise.finding_on(check);
    // GitLab reads only the element's text, and would turn this into a link.
    let text = plain_finding(finding).replace("[[ATTACHMENT", "[ [ATTACHMENT");
    let (kind, message) = (finding.status.label(), attribute(&finding.message));
    format!("<failure type=\"{kind}\" message=\"{message}\">{}</failure>", markup(&text))
}

fn attribute(text: &str) -> String {
    markup(&unwrapped(text))
}
