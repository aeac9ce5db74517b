//! Each student's code, beside its failures and its `unsafe` blocks.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use super::Results;
use super::html::{anchor, link, listing, name, numbered, prose, searchable};
use crate::class::pairs::stored_answer;
use crate::class::record::Record;
use crate::class::row::Row;
use crate::error::Result;
use crate::files::Sources;
use crate::format::paths::Paths;
use crate::format::schema::ExerciseReport;
use crate::format::style;
use crate::format::terminal::{Detail, findings};
use crate::format::text::{counted, markup};
use crate::tokens::{length_of_item, tokens};

const MOST_UNSAFE_LINES: usize = 500;

pub fn section(out: &mut impl Write, results: &Results<'_>) -> Result<()> {
    writeln!(out, "<h2 id=\"work\">Work by student</h2>")?;
    for row in &results.summary.rows {
        let Row { student, mark, .. } = row;
        let score =
            row.score().map_or("not graded".into(), |score| format!("{score}/{}", mark.out_of));
        let (id, keys, who) =
            (anchor(student), searchable(&[row], results.run), name(&student.name));
        writeln!(
            out,
            "<details id=\"{id}\" {keys}><summary>{who} <span class=\"quiet\">{score}</span></summary>"
        )?;
        let account = if row.score().is_some() { mark.account() } else { Vec::new() };
        let sentences = [account, row.comments.clone(), row.attention.clone()].concat();
        writeln!(out, "<p>{}</p>", prose(&sentences.join(" ")))?;
        if let Some(partner) = &row.partner {
            writeln!(out, "<p>This is the mark for the work of {}.</p>", link(partner))?;
        } else if let Some(fault) = row.fault() {
            writeln!(out, "<pre>{}</pre>", markup(fault))?;
        } else if let Some(record) = Record::read(results.root, student)? {
            for report in record.report.exercises.into_iter().filter(|_| student.sent_something) {
                let answer = stored_answer(results.root, student, &report.name)?;
                exercise(out, report, &answer)?;
            }
            let commit = student
                .commit()
                .map_or(String::new(), |commit| format!(", commit {}", commit.hash));
            writeln!(
                out,
                "<p class=\"quiet\">{}{}</p>",
                name(&student.record_path()),
                markup(&commit)
            )?;
        }
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn exercise(out: &mut impl Write, mut report: ExerciseReport, answer: &Sources) -> io::Result<()> {
    let (title, status) = (markup(&report.name), report.status.label());
    if answer.0.is_empty() {
        return writeln!(out, "<h3>{title} <span class=\"quiet\">{status}</span></h3>");
    }
    let (score, most) = (report.score, report.max_score);
    writeln!(out, "<h3>{title} <span class=\"quiet\">{score}/{most}, {status}</span></h3>")?;
    // Traces depend on timing. The student's record has them.
    let evidence = report.checks.iter_mut().filter_map(|check| check.finding.evidence.as_mut());
    evidence.for_each(|evidence| evidence.trace.clear());

    writeln!(out, "<div class=\"beside\"><div>")?;
    failures(out, &report)?;
    let blocks = unsafe_blocks(answer);
    excerpts(out, answer, &blocks)?;
    writeln!(out, "</div><div>")?;
    let shown = report.findings().into_iter().map(|(_, finding)| finding);
    let placed = shown.map(|finding| report.place_of(finding)).filter(|place| place.line > 1);
    let places: Vec<_> = placed.collect();
    listing(out, answer, |file, line| {
        let path = || format!("{}/{file}", report.folder);
        if places.iter().any(|place| place.line == line as usize && place.file == path()) {
            return Some("bad");
        }
        let after = blocks.partition_point(|(own, lines)| (*own, *lines.start()) <= (file, line));
        let (own, lines) = blocks.get(after.checked_sub(1)?)?;
        (*own == file && lines.contains(&line)).then_some("mixed")
    })?;
    writeln!(out, "</div></div>")
}

fn failures(out: &mut impl Write, report: &ExerciseReport) -> io::Result<()> {
    let first = style::strip(&findings(report, &Paths::default(), Detail::FirstFailure));
    if first.is_empty() {
        return writeln!(out, "<p class=\"quiet\">Every check passed.</p>");
    }
    writeln!(out, "<pre tabindex=\"0\">{}</pre><ul>", markup(first.trim_end()))?;
    for check in report.failures().skip(1).filter(|_| report.stopped.is_none()) {
        writeln!(
            out,
            "<li><code>{}</code>: {}</li>",
            markup(&check.name),
            prose(&check.finding.message)
        )?;
    }
    writeln!(out, "</ul>")
}

/// Each with its file, in order. One inside another is a part of that one.
fn unsafe_blocks(answer: &Sources) -> Vec<(&str, RangeInclusive<u32>)> {
    let mut blocks = Vec::new();
    for (file, text) in answer.0.iter().filter(|(_, text)| text.contains("unsafe")) {
        let all: Vec<_> = tokens(text).collect();
        let mut rest = &all[..];
        while let Some(start) = rest.iter().position(|token| token.text == "unsafe") {
            let (block, after) = rest[start..].split_at(length_of_item(&rest[start..]));
            blocks.push((file.as_str(), block[0].line..=block[block.len() - 1].line));
            rest = after;
        }
    }
    blocks
}

fn excerpts(
    out: &mut impl Write,
    answer: &Sources,
    blocks: &[(&str, RangeInclusive<u32>)],
) -> io::Result<()> {
    if !blocks.is_empty() {
        writeln!(out, "<h4>{}</h4>", counted(blocks.len(), "<code>unsafe</code> block"))?;
    }
    let (mut room, mut previous) = (MOST_UNSAFE_LINES, "");
    for (file, lines) in blocks {
        let length = (lines.end() - lines.start() + 1) as usize;
        if std::mem::replace(&mut previous, file) != *file && answer.0.len() > 1 {
            writeln!(out, "<p class=\"file\">{}</p>", name(file))?;
        }
        let text = answer.0[*file].lines().skip(*lines.start() as usize - 1);
        numbered(out, lines.clone().zip(text).take(room), |_| None)?;
        if length >= room {
            return writeln!(out, "<p class=\"quiet\">The rest is in <code>answers/</code>.</p>");
        }
        room -= length;
    }
    Ok(())
}
