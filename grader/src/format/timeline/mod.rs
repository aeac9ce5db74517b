//! Drawing a trace: a lane for each task, and a row for each step.
//!
//! ```text
//!     check  sleep
//!   1   │      ●    sleep: poll(w1) → Pending
//!   3   │      ●    sleep: poll(w2) → Pending
//!   5   ○──────▶    sleep: w1 woken by the check: STALE, the latest is w2
//! ```

mod rows;

use self::rows::{Lane, rows};
use super::style::{BAD, QUIET, paint};
use super::text::{WIDTH, cut, one_line};
use crate::format::schema::Status;
use crate::trace::Step;

/// How much of the width the lanes may take, leaving the rest for words.
const LANES_WIDTH: usize = 30;
const NUMBER_WIDTH: usize = 5;

/// Draws the last `most_rows` rows of `steps`, and then, for a failed check,
/// which tasks were left waiting.
pub fn draw(steps: &[Step], most_rows: usize, status: Status) -> String {
    let (rows, states) = rows(steps);
    let rows = &rows[rows.len().saturating_sub(most_rows)..];
    let Some(first) = rows.first() else { return String::new() };
    let mut lanes: Vec<&str> = Vec::new();
    for lane in rows.iter().flat_map(|row| row.from.into_iter().chain([row.lane])) {
        if !lanes.contains(&lane) {
            lanes.push(lane);
        }
    }
    // Only the longest names are cut, and only as far as they must be.
    let names_within = |most| lanes.iter().map(move |lane| cut(&heading(lane), most));
    let fits = |&most: &usize| {
        names_within(most).map(|name| name.chars().count() + 1).sum::<usize>() <= LANES_WIDTH
    };
    let names: Vec<String> = names_within((2..LANES_WIDTH).rfind(fits).unwrap_or(1)).collect();
    let widths: Vec<usize> = names.iter().map(|name| name.chars().count().max(1) + 1).collect();

    let headings: String =
        names.iter().zip(&widths).map(|(name, &w)| format!("{name:w$}")).collect();
    let mut out = format!("{:NUMBER_WIDTH$} {}\n", "", paint(QUIET, headings.trim_end()));
    let rails = draw_lanes(&widths, None, None);
    if first.number > 1 {
        out +=
            &format!("{}\n", paint(QUIET, format!("{:>NUMBER_WIDTH$} {}", "…", rails.trim_end())));
    }
    let column = |lane| lanes.iter().position(|&known| known == lane);
    let room = WIDTH.saturating_sub(NUMBER_WIDTH + 2 + widths.iter().sum::<usize>()).max(20);
    let mut add = |number: &str, picture: &str, style, text: &str| {
        for (index, line) in textwrap::wrap(&one_line(text), room).into_iter().enumerate() {
            let (number, picture) = if index == 0 { (number, picture) } else { ("", &*rails) };
            let number = paint(QUIET, format!("{number:>NUMBER_WIDTH$}"));
            out += &format!("{number} {picture} {}\n", paint(style, line));
        }
    };
    for row in rows {
        let target = column(row.lane).map(|column| (column, row.mark));
        let picture = draw_lanes(&widths, target, row.from.and_then(column));
        let times = if row.repeats > 1 { format!(" (×{})", row.repeats) } else { String::new() };
        add(&row.number.to_string(), &picture, row.style, &format!("{}{times}", row.text));
    }
    if status != Status::Passed {
        let asleep = |lane: &&str| states.get(*lane).is_some_and(Lane::is_asleep);
        let asleep: Vec<_> = lanes.iter().copied().filter(asleep).collect();
        let mut text = "the check failed here".to_owned();
        if !asleep.is_empty() {
            text += &format!("; pending and not woken: {}", asleep.join(", "));
        }
        add("✗", &rails, BAD, &text);
    }
    out
}

fn heading(lane: &str) -> String {
    one_line(lane.strip_prefix("another ").unwrap_or(lane))
}

fn draw_lanes(widths: &[usize], target: Option<(usize, char)>, from: Option<usize>) -> String {
    let arrow = target.zip(from).map(|((to, _), from)| from.min(to)..from.max(to));
    let mut picture = String::new();
    for (column, width) in widths.iter().enumerate() {
        let crossed = arrow.as_ref().is_some_and(|arrow| arrow.contains(&column));
        picture.push(match target {
            Some((to, _)) if to == column && from.is_some_and(|from| from < to) => '▶',
            Some((to, _)) if to == column && from.is_some_and(|from| from > to) => '◀',
            Some((to, mark)) if to == column => mark,
            _ if from == Some(column) => '○',
            _ if crossed => '┼',
            _ => '│',
        });
        picture.extend(std::iter::repeat_n(if crossed { '─' } else { ' ' }, width - 1));
    }
    picture
}
