//! `index.html`: the teacher's view of the class, in one file that loads nothing.
//!
//! Every piece of text that is not ours goes through `markup`.

mod copies;
mod html;
mod scores;
mod statistics;
mod students;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use self::html::{link, name, prose, searchable};
use super::history::Change;
use super::pairs::Copies;
use super::row::Row;
use super::run::Run;
use super::summary::Summary;
use crate::assignment::Assignment;
use crate::error::Result;
use crate::format::text::{counted, markup};

const HOW_TO_RELEASE: &str = "These have no score yet. Put the files right and run `class` again, or \
                              give each exercise that is in doubt a mark in the adjustments.";

pub struct Results<'a> {
    pub run: &'a Run,
    pub summary: &'a Summary,
    pub changes: &'a [Change],
    pub copies: &'a Copies,
    pub root: &'a Path,
}

pub fn write(out: impl Write, results: &Results<'_>) -> Result<()> {
    let (out, summary) = (&mut BufWriter::new(out), results.summary);
    head(out, results)?;
    for notice in &summary.notices {
        writeln!(out, "<p class=\"notice\">{}</p>", prose(notice))?;
    }
    attention(out, "Held back", HOW_TO_RELEASE, results, Row::is_open)?;
    attention(out, "Needs attention", "", results, |row| !row.is_open())?;
    changes(out, results.changes)?;
    scores::table(out, results)?;
    statistics::spread(out, summary)?;
    statistics::pass_rates(out, summary)?;
    statistics::mistakes(out, summary)?;
    copies::section(out, results)?;
    students::section(out, results)?;
    writeln!(out, "<script>\n{}</script>", include_str!("../../../templates/class.js"))?;
    Ok(out.flush()?)
}

fn head(out: &mut impl Write, Results { run, summary, .. }: &Results<'_>) -> io::Result<()> {
    let (by, assignment) = (&run.produced_by, run.assignment.as_ref());
    let title = markup(assignment.map_or("Class results", |assignment| &assignment.title));
    let terms = assignment.and_then(Assignment::terms).unwrap_or_default();
    let produced =
        format!("{}, {}, course {}, sandbox: {}", by.grader, by.toolchain, by.course, by.sandbox);
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n<h1><bdi>{title}</bdi></h1>\n<p>{}. {terms}</p>\n\
         <p class=\"quiet\">For staff only: this page can quote hidden checks.<br>{}</p>\n\
         <nav><input id=\"search\" type=\"search\" dir=\"auto\" placeholder=\"Find a student\" \
         aria-label=\"Find a student\"> <output id=\"found\"></output> <span><a href=\"#scores\">Scores</a> \
         <a href=\"#checks\">Checks</a> <a href=\"#copies\">Copies</a> <a href=\"#work\">Work</a></span></nav>",
        include_str!("../../../templates/class.css"),
        counted(summary.students().count(), "student"),
        markup(&produced),
    )
}

/// A section for those of the flagged students who `belong` in it, if there are any.
fn attention(
    out: &mut impl Write,
    heading: &str,
    about: &str,
    results: &Results<'_>,
    belongs: impl Fn(&Row) -> bool,
) -> io::Result<()> {
    let mut items = String::new();
    for row in results.summary.students().filter(|row| !row.attention.is_empty() && belongs(row)) {
        let (keys, what) = (searchable(&[row], results.run), prose(&row.attention.join(" ")));
        items += &format!("<li {keys}>{}: {what}</li>\n", link(&row.student));
    }
    if items.is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>{heading}</h2>\n<p class=\"quiet\">{}</p>\n<ul>\n{items}</ul>", prose(about))
}

/// Of the last run that changed anything. `changes.csv` has them all.
fn changes(out: &mut impl Write, changes: &[Change]) -> io::Result<()> {
    let Some(last) = changes.last() else { return Ok(()) };
    writeln!(out, "<h2>Changed by the last regrade</h2>\n<ul>")?;
    for change in changes.iter().filter(|change| change.regrade == last.regrade) {
        let (keys, causes) = (markup(&change.student), markup(&change.causes.join("; ")));
        let (who, step) = (name(&change.student), change.step());
        writeln!(
            out,
            "<li data-search=\"{keys}\">{who}: {step} <span class=\"quiet\">{causes}</span></li>"
        )?;
    }
    writeln!(out, "</ul>")
}
