//! A trace to step through, as one page that loads nothing.
//!
//! The page's script gets the trace as JSON, and only ever shows its strings as text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::columns::{Columns, legend};
use super::rows::{Mark, Row, Tone, rows};
use super::standing::Told;
use crate::format::schema::{Finding, Status};
use crate::format::text::{markup, one_line, printable};
use crate::format::{lanes, wording};
use crate::race::{Act, Move};
use crate::report::Traced;

#[derive(Serialize)]
struct Film<'a> {
    columns: Vec<String>,
    legend: Vec<String>,
    frames: Vec<Frame<'a>>,
    /// The lines of each file that some frame points into.
    files: BTreeMap<&'a str, Vec<String>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    from: Option<usize>,
    to: Option<usize>,
    symbol: char,
    tone: Tone,
    text: String,
    at: Option<(&'a str, usize)>,
    changes: Vec<(String, &'a Told)>,
}

pub fn render(traced: &Traced) -> String {
    let finding = wording::traced(traced);
    let evidence = finding.evidence.clone().unwrap_or_default();
    let parties = lanes::names(&finding.race);
    let (rows, legend) = if finding.race.is_empty() {
        let rows = rows(&evidence.trace, finding.status);
        let legend = legend(&rows);
        (rows, legend)
    } else {
        (race_rows(&finding.race, &parties), vec!["● a line is run".into(), "□ at no line".into()])
    };
    let film = serde_json::to_string(&film(&rows, legend, traced)).expect("a film is plain data");

    let printed = printable(&format!("{}{}", evidence.compiler_output, evidence.output));
    format!(
        include_str!("../../../templates/trace.html"),
        title = markup(&format!("{}: {}", traced.exercise, traced.name())),
        verdict = markup(&verdict(traced, &finding)),
        printed = markup(&printed),
        style = include_str!("../../../templates/trace.css"),
        // Inside a script element, only this character can begin markup.
        film = film.replace('<', "\\u003c"),
        script = include_str!("../../../templates/trace.js"),
    )
}

fn verdict(traced: &Traced, finding: &Finding) -> String {
    match finding.status {
        Status::Passed => wording::success(&traced.subject).into(),
        status => format!("{}: {}", status.label(), finding.message),
    }
}

fn film<'a>(rows: &'a [Row<'a>], legend: Vec<String>, traced: &'a Traced) -> Film<'a> {
    let columns = Columns::of(rows);
    let (mut frames, mut files) = (Vec::new(), BTreeMap::new());
    for row in rows {
        let text_of = |file| traced.sources.0.get(file);
        let shown = row.at.and_then(|at| Some((at, text_of(&at.file)?)));
        if let Some((at, text)) = shown {
            files.entry(at.file.as_str()).or_insert_with(|| text.lines().map(one_line).collect());
        }
        let (from, to) = columns.ends_of(row);
        frames.push(Frame {
            from,
            to,
            symbol: row.mark.symbol(),
            tone: row.tone,
            text: one_line(&row.text),
            at: shown.map(|(at, _)| (at.file.as_str(), at.line)),
            changes: row.changes.iter().map(|(lane, told)| (one_line(lane), told)).collect(),
        });
    }
    Film { columns: columns.names.into_iter().map(one_line).collect(), legend, frames, files }
}

fn race_rows<'a>(moves: &'a [Move], parties: &'a [String]) -> Vec<Row<'a>> {
    let row = |(number, Move { lane, act, at, .. }): (u64, &'a Move)| {
        let lane = parties[*lane].as_str();
        let (state, tone) = match act {
            Act::Pauses => ("held up", Tone::Bad),
            Act::Waits => ("waiting", Tone::Quiet),
            Act::StoresUnseen | Act::LoadsOld => ("running", Tone::Bad),
            Act::Runs | Act::Unlocks | Act::Acts => ("running", Tone::Plain),
        };
        let source = at.as_ref().map(|at| at.text.as_str());
        let words: Vec<_> = source.into_iter().chain(lanes::remark(*act)).collect();
        Row {
            number,
            lane: Some(lane),
            from: None,
            mark: if at.is_some() { Mark::Poll } else { Mark::Note },
            tone,
            text: format!("{lane}: {}", words.join("  ")),
            at: at.as_ref(),
            changes: vec![(lane, Told { state, wakers: Vec::new() })],
        }
    };
    (1..).zip(moves).map(row).collect()
}
