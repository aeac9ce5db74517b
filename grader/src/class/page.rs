//! `index.html`: the teacher's view of the class, in one file that loads nothing.
//!
//! Every piece of text that is not ours goes through `markup`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::person::Score;
use super::record::Record;
use super::run::Run;
use super::summary::{Row, Summary};
use crate::error::Result;
use crate::format::paths::Paths;
use crate::format::schema::Status;
use crate::format::style;
use crate::format::terminal::{Detail, findings};
use crate::format::text::{counted, markup};

const MOST_MISTAKES: usize = 15;

pub fn write(out: impl Write, run: &Run, summary: &Summary, results: &Path) -> Result<()> {
    let out = &mut BufWriter::new(out);
    head(out, run, summary)?;
    let attention = |row: &Row| row.attention.join(" ");
    remarks(out, "Needs attention", "", summary, attention)?;
    table(out, run, summary)?;
    spread(out, summary)?;
    mistakes(out, summary)?;
    let about =
        "The same code apart from names, comments and layout. A short answer can be so by chance.";
    remarks(out, "Copies of the reference", about, summary, |row| {
        row.copies_of_reference.join(", ")
    })?;
    writeln!(out, "<h2>Failures by student</h2>")?;
    for (index, row) in summary.rows.iter().enumerate() {
        failures(out, index, row, results)?;
    }
    writeln!(out, "<script>\n{}</script>", include_str!("../../templates/class.js"))?;
    Ok(out.flush()?)
}

fn head(out: &mut impl Write, run: &Run, summary: &Summary) -> io::Result<()> {
    let by = &run.produced_by;
    let produced =
        format!("{}, {}, course {}, sandbox: {}", by.grader, by.toolchain, by.course, by.sandbox);
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>Class results</title>\n<style>\n{}</style>\n<h1>Class results</h1>\n\
         <p class=\"quiet\">{}. For staff only: this page can quote hidden checks.<br>{}</p>",
        include_str!("../../templates/class.css"),
        counted(summary.rows.len(), "student"),
        markup(&produced),
    )
}

/// Text in which backticks mark code.
fn prose(text: &str) -> String {
    let piece = |(index, piece)| match index % 2 {
        0 => markup(piece),
        _ => format!("<code>{}</code>", markup(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

fn link(index: usize, row: &Row) -> String {
    format!("<a href=\"#student-{index}\">{}</a>", markup(&row.student.name))
}

/// A section that lists the students of whom `remark` has something to say.
fn remarks(
    out: &mut impl Write,
    heading: &str,
    about: &str,
    summary: &Summary,
    remark: impl Fn(&Row) -> String,
) -> io::Result<()> {
    let remarks =
        summary.rows.iter().enumerate().map(|(index, row)| (link(index, row), remark(row)));
    let item = |(who, what): (String, String)| format!("<li>{who}: {}</li>\n", prose(&what));
    let items: String = remarks.filter(|(_, what)| !what.is_empty()).map(item).collect();
    if items.is_empty() {
        return writeln!(out, "<h2>{heading}</h2>\n<p class=\"quiet\">None.</p>");
    }
    writeln!(out, "<h2>{heading}</h2>\n<p class=\"quiet\">{about}</p>\n<ul>\n{items}</ul>")
}

fn table(out: &mut impl Write, run: &Run, summary: &Summary) -> io::Result<()> {
    writeln!(out, "<h2>Scores</h2>\n<div class=\"scroll\"><table id=\"students\"><thead><tr>")?;
    let total = summary.max_score.map_or("score".into(), |max| format!("of {max}"));
    write!(out, "<th><button>student</button></th><th><button>{total}</button></th>")?;
    for exercise in &run.exercises {
        let mark = if summary.forgeable.contains(exercise) { " †" } else { "" };
        write!(out, "<th class=\"exercise\"><button>{}{mark}</button></th>", markup(exercise))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for (index, row) in summary.rows.iter().enumerate() {
        let late = if row.student.late { " <span class=\"quiet\">late</span>" } else { "" };
        write!(out, "<tr><td>{}{late}</td>", link(index, row))?;
        score_cell(out, "number", row.score())?;
        for position in 0..run.exercises.len() {
            score_cell(out, "exercise", row.score_for(position))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")?;
    if !summary.forgeable.is_empty() {
        let note = "† This exercise allows <code>unsafe</code>, so a mark in it could be forged.";
        writeln!(out, "<p class=\"quiet\">{note}</p>")?;
    }
    Ok(())
}

fn score_cell(out: &mut impl Write, class: &str, score: Option<Score>) -> io::Result<()> {
    let Some(Score { points: score, out_of }) = score else {
        return write!(out, "<td class=\"{class}\" data-value=\"-1\">–</td>");
    };
    let colour = match score {
        0 => "bad",
        _ if score < out_of => "mixed",
        _ => "good",
    };
    write!(out, "<td class=\"{class} {colour}\" data-value=\"{score}\">{score}</td>")
}

fn spread(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let mut scores: Vec<Score> = summary.rows.iter().filter_map(Row::score).collect();
    if scores.is_empty() {
        return Ok(());
    }
    scores.sort_by_key(|score| score.points);
    let count = scores.len();
    let (lowest, highest) = (scores[0].points, scores[count - 1].points);
    let median = f64::from(scores[(count - 1) / 2].points + scores[count / 2].points) / 2.0;
    let mut tenths = [0; 10];
    for score in scores {
        tenths[(u64::from(score.points) * 10 / u64::from(score.out_of.max(1))).min(9) as usize] +=
            1;
    }
    writeln!(out, "<h2>Spread of scores</h2>")?;
    writeln!(
        out,
        "<p>Lowest {lowest}, median {median}, highest {highest}.</p><div class=\"spread\">"
    )?;
    let tallest = tenths.into_iter().max().unwrap_or(1);
    for (tenth, students) in tenths.into_iter().enumerate() {
        let (height, from) = (120 * students / tallest, tenth * 10);
        let bar = format!("<div class=\"bar\" style=\"height: {height}px\"></div>");
        writeln!(out, "<div>{students}{bar}<span class=\"quiet\">{from}%+</span></div>")?;
    }
    writeln!(out, "</div>")
}

fn mistakes(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let mut mistakes: Vec<_> = summary.mistakes.iter().collect();
    mistakes.sort_by_key(|&(_, students)| std::cmp::Reverse(students));
    writeln!(out, "<h2>Most common mistakes</h2>")?;
    writeln!(out, "<table><tr><th>students</th><th>exercise</th><th>diagnosis</th></tr>")?;
    for ((exercise, diagnosis), students) in mistakes.into_iter().take(MOST_MISTAKES) {
        let (exercise, diagnosis) = (markup(exercise), prose(diagnosis));
        let cells =
            format!("<td class=\"number\">{students}</td><td class=\"name\">{exercise}</td>");
        writeln!(out, "<tr>{cells}<td>{diagnosis}</td></tr>")?;
    }
    writeln!(out, "</table>")
}

fn failures(out: &mut impl Write, index: usize, row: &Row, results: &Path) -> Result<()> {
    let score = row
        .score()
        .map_or("not graded".into(), |score| format!("{}/{}", score.points, score.out_of));
    let name = markup(&row.student.name);
    writeln!(
        out,
        "<details id=\"student-{index}\"><summary>{name} <span class=\"quiet\">{score}</span></summary>"
    )?;
    if let Some(fault) = row.fault() {
        return Ok(writeln!(out, "<pre>{}</pre></details>", markup(fault))?);
    }
    let record = Record::read(results, &row.student)?;
    let exercises = record.iter().flat_map(|record| &record.report.exercises);
    let not_begun = [Status::Untouched, Status::Missing];
    for exercise in exercises.filter(|exercise| !not_begun.contains(&exercise.status)) {
        let mut exercise = exercise.clone();
        // Traces depend on timing. The student's record has them, and every later failure.
        let evidence =
            exercise.checks.iter_mut().filter_map(|check| check.finding.evidence.as_mut());
        evidence.for_each(|evidence| evidence.trace.clear());
        let findings = style::strip(&findings(&exercise, &Paths::default(), Detail::FirstFailure));
        if !findings.is_empty() {
            writeln!(out, "<pre>{}</pre>", markup(findings.trim_end()))?;
        }
    }
    Ok(writeln!(out, "<p class=\"quiet\">{}</p></details>", markup(&row.student.record_path()))?)
}
