//! The pieces that the page's sections share.

use std::io::{self, Write};

use crate::class::row::Row;
use crate::class::run::Run;
use crate::class::student::Student;
use crate::files::Sources;
use crate::format::text::{cut, markup};

/// A student chooses how long an answer is, and the page has to stay one that opens.
const MOST_LINES: usize = 2_000;
const MOST_COLUMNS: usize = 300;

/// Text in which backticks mark code.
pub fn prose(text: &str) -> String {
    let piece = |(index, piece)| match index % 2 {
        0 => markup(piece),
        _ => format!("<code><bdi>{}</bdi></code>", markup(piece)),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// Kept apart, so that a right-to-left name does not reorder the numbers beside it.
pub fn name(name: &str) -> String {
    format!("<bdi>{}</bdi>", markup(name))
}

pub fn anchor(student: &Student) -> String {
    format!("student-{}", markup(&student.file))
}

pub fn link(student: &Student) -> String {
    format!("<a href=\"#{}\">{}</a>", anchor(student), name(&student.name))
}

/// The attribute that shows an element only while the search fits one of `rows`.
pub fn searchable(rows: &[&Row], run: &Run) -> String {
    let mut keys = Vec::new();
    for Row { student, partner, .. } in rows {
        keys.extend([student.name.as_str(), &student.id]);
        keys.extend(student.sent_as.iter().map(|sent_as| sent_as.login()));
        keys.extend(
            run.person(student).iter().flat_map(|person| &person.aliases).map(String::as_str),
        );
        keys.extend(
            partner.iter().filter(|other| other.is_a_group()).map(|group| group.name.as_str()),
        );
    }
    format!("data-search=\"{}\"", markup(&keys.join(" ")))
}

/// Each file of `answer`. `class_of` picks out lines, by their file's name and their number.
pub fn listing(
    out: &mut impl Write,
    answer: &Sources,
    class_of: impl Fn(&str, u32) -> Option<&'static str>,
) -> io::Result<()> {
    let mut room = MOST_LINES;
    for (file, text) in &answer.0 {
        let (lines, shown) = (text.lines().count(), room.min(text.lines().count()));
        writeln!(out, "<p class=\"file\">{}</p>", name(file))?;
        numbered(out, (1..).zip(text.lines().take(shown)), |line| class_of(file, line))?;
        if shown < lines {
            writeln!(
                out,
                "<p class=\"quiet\">{} more lines are in <code>answers/</code>.</p>",
                lines - shown
            )?;
        }
        room -= shown;
    }
    Ok(())
}

pub fn numbered<'a>(
    out: &mut impl Write,
    lines: impl Iterator<Item = (u32, &'a str)>,
    class_of: impl Fn(u32) -> Option<&'static str>,
) -> io::Result<()> {
    write!(out, "<pre class=\"code\" tabindex=\"0\">")?;
    for (number, line) in lines {
        let line = markup(&cut(line, MOST_COLUMNS));
        match class_of(number) {
            Some(class) => writeln!(out, "<mark class=\"{class}\"><i>{number}</i>{line}</mark>")?,
            None => writeln!(out, "<i>{number}</i>{line}")?,
        }
    }
    writeln!(out, "</pre>")
}
