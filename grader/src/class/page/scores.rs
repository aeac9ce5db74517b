//! The table of scores, which the page's script sorts.

use std::io::{self, Write};

use super::Results;
use super::html::{link, searchable};
use crate::class::points::Points;
use crate::class::row::Row;
use crate::format::text::markup;

pub fn table(out: &mut impl Write, Results { run, summary, .. }: &Results<'_>) -> io::Result<()> {
    writeln!(
        out,
        "<h2 id=\"scores\">Scores</h2>\n<div class=\"scroll\"><table id=\"students\"><thead><tr>"
    )?;
    let total = summary.max_score.map_or("score".into(), |max| format!("of {max}"));
    write!(out, "<th><button>student</button></th><th><button>{total}</button></th>")?;
    for exercise in &run.exercises {
        let mark = if summary.forgeable.contains(exercise) { " †" } else { "" };
        write!(out, "<th class=\"exercise\"><button>{}{mark}</button></th>", markup(exercise))?;
    }
    writeln!(out, "<td></td></tr></thead><tbody>")?;
    for row in summary.students() {
        write!(out, "<tr {}><td>{}</td>", searchable(&[row], run), link(&row.student))?;
        cell(out, "number", row.score(), row.mark.out_of)?;
        for index in 0..run.exercises.len() {
            let out_of = row.mark.exercises.get(index).map_or(0, |exercise| exercise.out_of);
            cell(out, "exercise", row.score_for(index), out_of)?;
        }
        writeln!(out, "<td class=\"quiet\">{}</td></tr>", tags(row).join(", "))?;
    }
    writeln!(out, "</tbody></table></div>")?;
    if !summary.forgeable.is_empty() {
        let note = "† This exercise allows <code>unsafe</code>, so a mark in it could be forged.";
        writeln!(out, "<p class=\"quiet\">{note}</p>")?;
    }
    Ok(())
}

fn tags(row: &Row) -> Vec<String> {
    let mut tags = Vec::new();
    if row.is_open() {
        tags.push("held back".into());
    } else if row.mark.penalty > Points::ZERO {
        tags.push(format!("late −{}", row.mark.penalty));
    } else if row.mark.lateness.is_late() {
        tags.push("late".into());
    }
    if row.mark.is_by_hand() {
        tags.push(format!("by hand {:+}", row.mark.adjustment).replace('-', "−"));
    }
    tags.extend(row.partner.iter().map(|partner| format!("with {}", link(partner))));
    tags
}

fn cell(out: &mut impl Write, class: &str, score: Option<Points>, out_of: u32) -> io::Result<()> {
    let Some(score) = score else {
        return write!(out, "<td class=\"{class}\" data-value=\"-1\">–</td>");
    };
    let colour = match score {
        Points::ZERO => "bad",
        _ if score < out_of.into() => "mixed",
        _ => "good",
    };
    write!(out, "<td class=\"{class} {colour}\" data-value=\"{score}\">{score}</td>")
}
