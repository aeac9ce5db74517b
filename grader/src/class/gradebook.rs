//! `gradebook.csv`: a row for each student, and a column for each exercise.

use std::io;

use super::run::Run;
use super::summary::Summary;
use crate::error::Result;
use crate::format::text::one_line;

pub fn write(out: impl io::Write, run: &Run, summary: &Summary) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let exercises = run.exercises.iter().map(String::as_str);
    let headings = ["student", "score", "max_score"].into_iter().chain(exercises);
    csv.write_record(headings.chain(["id", "late", "attention"])).map_err(io::Error::from)?;

    let number = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    for row in &summary.rows {
        let student = &row.student;
        let points = row.score().map(|score| score.points);
        let out_of = row.score().map(|score| score.out_of).or(summary.max_score);
        let mut cells = vec![text(&student.name), number(points), number(out_of)];
        for index in 0..run.exercises.len() {
            cells.push(number(row.score_for(index).map(|score| score.points)));
        }
        let late = if student.late { "late" } else { "" };
        cells.extend([&student.id, late, &row.attention.join(" ")].map(text));
        csv.write_record(cells).map_err(io::Error::from)?;
    }
    Ok(csv.flush()?)
}

/// A cell that no spreadsheet will run as a formula.
fn text(text: &str) -> String {
    let starts_formula = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let guard = if text.trim_start().starts_with(starts_formula) { "'" } else { "" };
    // Where `;` separates cells, a formula could start after one too.
    let text = starts_formula.iter().fold(one_line(text), |text, start| {
        text.replace(&format!(";{start}"), &format!(";'{start}"))
    });
    format!("{guard}{text}")
}
