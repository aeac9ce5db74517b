//! `gradebook.csv`: a row for each student, and a column for each exercise.

use std::io;

use super::row::Row;
use super::run::Run;
use super::sheet::{self, number, text};
use super::summary::Summary;
use crate::assignment::written;
use crate::error::Result;

/// How each mark came about. Only a run with an assignment or adjustments has more to it than the checks.
const ACCOUNT: [&str; 7] =
    ["earned", "adjustment", "penalty", "partner", "submitted", "commit", "comment"];

pub fn write(out: impl io::Write, run: &Run, summary: &Summary) -> Result<()> {
    let has_commits = summary.rows.iter().any(|row| row.student.commit().is_some());
    let has_accounts = run.assignment.is_some() || run.adjustments.is_some() || has_commits;
    let mut headings = vec!["student", "score", "max_score"];
    headings.extend(run.exercises.iter().map(String::as_str).chain(["id", "late"]));
    headings.extend(ACCOUNT.into_iter().filter(|_| has_accounts).chain(["attention"]));

    let cells = |row: &Row| {
        let out_of = row.score().map(|_| row.mark.out_of).or(summary.max_score);
        let mut cells = vec![text(&row.student.name), number(row.score()), number(out_of)];
        cells.extend((0..run.exercises.len()).map(|index| number(row.score_for(index))));
        let is_late = row.mark.lateness.is_late() || row.sender().late;
        cells.extend([row.student.id.as_str(), if is_late { "late" } else { "" }].map(text));
        cells.extend(account(row).into_iter().filter(|_| has_accounts));
        cells.push(text(&row.attention.join(" ")));
        cells
    };
    let headings = headings.into_iter().map(text).collect();
    sheet::write(out, [headings].into_iter().chain(summary.students().map(cells)))
}

fn account(row: &Row) -> [String; ACCOUNT.len()] {
    let of_a_score = |points| number(row.score().and(Some(points)));
    [
        of_a_score(row.mark.earned),
        of_a_score(row.mark.adjustment),
        of_a_score(row.mark.penalty),
        text(row.partner.as_ref().map_or("", |partner| &partner.name)),
        row.mark.lateness.sent.map(written).unwrap_or_default(),
        text(row.sender().commit().map_or("", |commit| &commit.hash)),
        text(&row.comments.join(" ")),
    ]
}
