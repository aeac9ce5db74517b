//! `import.csv`: the platform's own sheet with our grades in it, and none of a person's lost.

use std::ops::Range;

use super::decision::{self, Decision, Grade};
use super::exports::{Exported, Exports};
use super::person::Person;
use super::points::Points;
use super::roster::Roster;
use super::row::Row;
use super::summary::Summary;
use super::{feedback, layout};
use crate::digest::digest;

/// Some bytes of the sheet, and what takes their place.
type Edit = (Range<usize>, String);

/// Gives the sheet's new text, and flags each row whose grade does not go into it.
pub fn fill(roster: &Roster, summary: &mut Summary, exports: &mut Exports) -> String {
    let sheet = digest(&roster.text);
    let (mut edits, mut has_regrades) = (Vec::new(), false);
    for (person, decision) in roster.people.iter().zip(decision::decide(roster, summary, exports)) {
        let (Some(cell), Some(Decision { rows, is_final, grade })) = (&person.grade, decision)
        else {
            continue;
        };
        let exported = exports.of(person);
        if is_final {
            exported.forget_edit();
        }
        match grade {
            Grade::Theirs { text, in_place_of } => {
                if text != roster.cell(&cell.bytes) {
                    edits.push((cell.bytes.clone(), quoted(&text)));
                }
                for row in rows {
                    summary.rows[row].attention.push(note_on_keeping(&text, in_place_of));
                }
                // Our comment would tell of another grade.
                continue;
            }
            Grade::Ours(grade) => {
                has_regrades |= exported.has_other_than(grade, &sheet);
                exported.note(grade, &sheet);
                edits.push((cell.bytes.clone(), cell.text(grade)));
            }
            Grade::Blank => edits.push((cell.bytes.clone(), String::new())),
            Grade::AsItIs => {}
        }
        if let [only] = rows[..] {
            edits.extend(comment_on(&summary.rows[only], person, roster, exported));
        }
    }
    summary.notices.extend(notice_on(roster, has_regrades));

    // Canvas would take another assignment's old grades for changes.
    let mut not_in_moodle = roster.people.iter().filter(|person| person.participant.is_none());
    let any_cell = not_in_moodle.find_map(|person| person.grade.as_ref());
    let others = any_cell.and_then(|cell| layout::other_cells_of_canvas(&roster.text, cell));
    edits.extend(others.into_iter().flatten().map(|bytes| (bytes, String::new())));
    edited(&roster.text, edits)
}

/// No two of the `edits` overlap.
fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut edited, mut copied_to) = (String::new(), 0);
    for (bytes, new) in edits {
        edited.extend([&text[copied_to..bytes.start], &new]);
        copied_to = bytes.end;
    }
    edited + &text[copied_to..]
}

/// Moodle takes a comment as HTML. One that a person wrote stays.
fn comment_on(
    row: &Row,
    person: &Person,
    roster: &Roster,
    exported: &mut Exported,
) -> Option<Edit> {
    let (bytes, comment) =
        (person.participant.as_ref()?.comment.clone()?, feedback::in_brief(row)?);
    let old = roster.cell(&bytes);
    if !old.is_empty() && !exported.has_comment(&html_escape::decode_html_entities(&old)) {
        return None;
    }
    let cell = quoted(&html_escape::encode_text(&comment));
    exported.note_comment(comment);
    Some((bytes, cell))
}

fn note_on_keeping(theirs: &str, ours: Option<Points>) -> String {
    let ours = ours.map_or(String::new(), |grade| format!(" in place of {grade}"));
    format!(
        "The sheet has the grade {theirs}, which is not from here. It is kept{ours}, until the \
         adjustments give a mark for the whole assignment."
    )
}

fn notice_on(roster: &Roster, has_regrades: bool) -> Option<String> {
    let lacks_a_maximum =
        |person: &Person| person.grade.as_ref().is_some_and(|cell| cell.maximum.is_empty());
    if roster.people.iter().any(lacks_a_maximum) {
        return Some(
            "The sheet has no `Points Possible` row, so the grades in import.csv are not scaled."
                .into(),
        );
    }
    (has_regrades && roster.is_a_worksheet()).then(|| {
        "Moodle skips a grade that it has imported since this worksheet was downloaded. Pass a fresh \
         one as `--roster`, or tick \"Allow updating records that have been modified more recently\"."
            .into()
    })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
