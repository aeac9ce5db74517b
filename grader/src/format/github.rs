//! GitHub Actions: annotations for the log, and a job summary.

use std::fmt::Write as _;

use super::schema::{ExerciseReport, Finding, Report, Status};
use super::terminal::plain_finding;
use super::text::{printable, unwrapped};
use crate::verdict::Location;

/// GitHub shows this many errors for a step, and cuts each message here.
const MOST_ANNOTATIONS: usize = 10;
const MOST_MESSAGE_CHARS: usize = 4000;
/// GitHub drops a summary over 1 MiB whole.
const MOST_SUMMARY_BYTES: usize = 900 * 1024;

/// Each exercise's first finding comes before any exercise's second.
pub fn annotations(report: &Report) -> String {
    let mut findings = Vec::new();
    for exercise in report.begun() {
        findings.extend(exercise.findings().into_iter().enumerate().map(|found| (found, exercise)));
    }
    findings.sort_by_key(|((rank, _), _)| *rank);
    let shown = findings.into_iter().take(MOST_ANNOTATIONS);
    shown.map(|((_, (name, finding)), exercise)| annotation(exercise, &name, finding)).collect()
}

fn annotation(exercise: &ExerciseReport, name: &str, finding: &Finding) -> String {
    let Location { file, line, column } = exercise.place_of(finding);
    let message: String = plain_finding(finding).trim().chars().take(MOST_MESSAGE_CHARS).collect();
    format!(
        "::error file={},line={line},col={column},title={}::{}\n",
        property(&file),
        property(name),
        data(&message)
    )
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn summary(report: &Report) -> String {
    let mut out = format!("## wakelab: {}/{}\n\n", report.score, report.max_score);
    if !report.produced_by.hidden_checks {
        out += "These are the visible checks only. Hidden checks remain.\n\n";
    }
    out += "| exercise | status | score |\n|---|---|--:|\n";
    for ExerciseReport { name, status, score, max_score, .. } in &report.exercises {
        let _ = writeln!(out, "| {} | {} | {score}/{max_score} |", markdown(name), status.label());
    }
    for exercise in report.begun().filter(|exercise| exercise.status != Status::Passed) {
        let mut section = format!("\n### {}\n\n", markdown(&exercise.name));
        for (name, finding) in exercise.findings() {
            let _ = writeln!(section, "- **{}**: {}", markdown(&name), markdown(&finding.message));
        }
        if out.len() + section.len() > MOST_SUMMARY_BYTES {
            return out + "\nThe log has the rest.\n";
        }
        out += &section;
    }
    out
}

/// Markdown reads a character reference as the character, and never as syntax.
fn markdown(text: &str) -> String {
    let text = unwrapped(text);
    let in_a_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric)
    };
    let escape = |(at, c): (usize, char)| match c {
        '_' if in_a_word(at) => c.to_string(),
        _ if "\\`*_[]<>&|#~$@!:".contains(c) => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    text.char_indices().map(escape).collect()
}
