//! A trace for a terminal.
//!
//! ```text
//!     check sleep
//!   1 │     ●     sleep: poll(w1) → Pending  lib.rs:31
//!   4 │     ●     sleep: poll(w2) → Pending
//!   6 ○─────◆     sleep: w1, from an earlier poll, woken by the check: STALE, the latest is w2
//! ```

use anstyle::Style;

use super::columns::{Columns, legend};
use super::rows::{Mark, Row, Tone, rows};
use crate::format::schema::Status;
use crate::format::style::{ACCENT, BAD, GOOD, QUIET, paint};
use crate::format::text::{WIDTH, cut, one_line};
use crate::trace::Step;

/// How much of the width the lanes may take, leaving the rest for words.
const LANES_WIDTH: usize = 30;
const NUMBER_WIDTH: usize = 5;

/// Draws the last `most_rows` rows of `steps`. `status` is that of the check.
pub fn draw(steps: &[Step], most_rows: usize, status: Status) -> String {
    let rows = rows(steps, status);
    let rows = &rows[rows.len().saturating_sub(most_rows)..];
    let Some(first) = rows.first() else { return String::new() };
    let columns = Columns::of(rows);
    let (headings, widths) = headings(&columns.names);
    let rails = |symbol| widths.iter().map(|&width| format!("{symbol:width$}")).collect::<String>();

    let mut out: String = headings.iter().map(|line| numbered("", &paint(QUIET, line))).collect();
    if first.number > 1 {
        out += &numbered("…", &paint(QUIET, rails('│').trim_end()));
    }
    let room = WIDTH.saturating_sub(NUMBER_WIDTH + 2 + widths.iter().sum::<usize>()).max(20);
    for row in rows {
        let picture = match row.mark {
            Mark::Skip => rails(row.mark.symbol()),
            mark => picture(&widths, columns.ends_of(row), mark.symbol()),
        };
        for (index, line) in words_of(row, room).iter().enumerate() {
            out += &match index {
                0 => numbered(&row.number.to_string(), &format!("{picture} {line}")),
                _ => numbered("", &format!("{} {line}", rails('│'))),
            };
        }
    }
    if status != Status::Passed {
        out += &numbered("✗", &format!("{} {}", rails('│'), paint(BAD, "it failed here")));
    }
    let legend = legend(rows).iter().map(|entry| entry.replace(' ', "\u{a0}")).collect::<Vec<_>>();
    for line in textwrap::wrap(&legend.join("   "), WIDTH - NUMBER_WIDTH - 1) {
        out += &numbered("", &paint(QUIET, line.replace('\u{a0}', " ")));
    }
    out
}

fn numbered(number: &str, text: &str) -> String {
    format!("{} {text}\n", paint(QUIET, format!("{number:>NUMBER_WIDTH$}")))
}

/// The lines above the lanes, and each lane's width. Names that do not fit side by side are stacked.
fn headings(names: &[&str]) -> (Vec<String>, Vec<usize>) {
    let names: Vec<_> = names.iter().map(|name| cut(&one_line(name), LANES_WIDTH - 1)).collect();
    let widths: Vec<_> = names.iter().map(|name| name.chars().count().max(1) + 1).collect();
    if widths.iter().sum::<usize>() <= LANES_WIDTH {
        return (vec![names.join(" ")], widths);
    }
    let stacked = names.iter().enumerate().map(|(place, name)| "│  ".repeat(place) + name);
    (stacked.collect(), vec![3; names.len()])
}

fn words_of(row: &Row<'_>, room: usize) -> Vec<String> {
    let style = match row.tone {
        Tone::Plain => Style::new(),
        Tone::Quiet => QUIET,
        Tone::Lively => ACCENT,
        Tone::Good => GOOD,
        Tone::Bad => BAD,
    };
    let place = row.at.map(|at| format!("  {}", paint(QUIET, one_line(&at.place()))));
    let text = one_line(&row.text);
    let mut lines: Vec<_> =
        textwrap::wrap(&text, room).into_iter().map(|line| paint(style, line)).collect();
    match (place, lines.last_mut()) {
        (Some(place), Some(last)) if fits(last, &place, room) => *last += &place,
        (place, _) => lines.extend(place),
    }
    lines
}

fn fits(line: &str, more: &str, room: usize) -> bool {
    textwrap::core::display_width(line) + textwrap::core::display_width(more) <= room
}

fn picture(widths: &[usize], (from, to): (Option<usize>, Option<usize>), symbol: char) -> String {
    let arrow = from.zip(to).map(|(from, to)| from.min(to)..from.max(to));
    let mut picture = String::new();
    for (column, width) in widths.iter().enumerate() {
        let is_crossed = arrow.as_ref().is_some_and(|arrow| arrow.contains(&column));
        picture.push(match Some(column) {
            here if here == to => symbol,
            here if here == from => '○',
            _ if is_crossed => '┼',
            _ => '│',
        });
        picture.extend(std::iter::repeat_n(if is_crossed { '─' } else { ' ' }, width - 1));
    }
    picture
}
