//! Drawing a race: a lane for each thread, with the answer's lines in the order they ran.

use super::style::{ACCENT, BAD, QUIET, STRONG, paint};
use super::text::{cut, one_line, wrapped};
use crate::race::{Act, Line, Move};

/// Lanes overlap, since a line of source needs most of the width.
const LANE_WIDTH: usize = 20;
const LONGEST_SOURCE: usize = 72;

const ON_ORDERINGS: &str = "A load may overtake its thread's earlier store, so two threads can \
    each miss the other's. Make those stores and loads `SeqCst`, put a `fence(SeqCst)` between \
    them in both threads, or use one lock.";

pub fn draw(moves: &[Move]) -> String {
    let Some(lanes) = moves.iter().map(|step| step.lane + 1).max() else { return String::new() };
    let mut out = format!("\n  {}\n\n", paint(ACCENT, "It goes wrong in this order:"));
    let heading = |lane| format!("{:LANE_WIDTH$}", cut(&name_of(lane, moves), LANE_WIDTH - 1));
    out +=
        &format!("  {}\n", paint(STRONG, (0..lanes).map(heading).collect::<String>().trim_end()));

    let mut held_up = vec![false; lanes];
    for step in moves {
        held_up[step.lane] = step.act == Act::Pauses;
        let bar = |lane: usize| if held_up[lane] { '┆' } else { '│' };
        let passed: String =
            (0..step.lane).map(|lane| format!("{:LANE_WIDTH$}", bar(lane))).collect();
        out += &format!("  {}{}\n", paint(QUIET, passed), row(step));
    }
    if moves.iter().any(|step| step.act == Act::LoadsOld) {
        out += "\n";
        out += &wrapped(ON_ORDERINGS, 2);
    }
    out
}

fn name_of(lane: usize, moves: &[Move]) -> String {
    let party = moves.iter().filter(|step| step.lane == lane).find_map(|step| step.party.as_ref());
    party.map_or_else(|| format!("thread {}", lane + 1), |name| one_line(name))
}

fn row(Move { act, at, .. }: &Move) -> String {
    let remark = match act {
        Act::Runs => String::new(),
        Act::Unlocks => paint(QUIET, "  (unlocks)"),
        Act::Waits => paint(QUIET, "  (waits)"),
        Act::StoresUnseen => paint(BAD, "  (not yet seen by others)"),
        Act::LoadsOld => paint(BAD, "  (reads the old value)"),
        Act::Acts => paint(QUIET, "● does its part"),
        Act::Pauses => paint(BAD, "┆ held up here"),
    };
    let Some(Line { file, line, text }) = at else { return remark };
    let place = paint(ACCENT, one_line(&format!("{file}:{line}")));
    format!("● {place}  {}{remark}", cut(&one_line(text), LONGEST_SOURCE))
}
