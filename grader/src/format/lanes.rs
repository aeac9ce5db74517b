//! Drawing a race: a lane for each thread, with the answer's lines in the order they ran.

use super::style::{ACCENT, BAD, QUIET, STRONG, paint};
use super::text::{cut, one_line, source_line, wrapped};
use crate::race::{Act, Line, Move};

/// Lanes overlap, since a line of source needs most of the width.
const LANE_WIDTH: usize = 20;

const ON_ORDERINGS: &str = "A load may overtake its thread's earlier store, so two threads can \
    each miss the other's. Make those stores and loads `SeqCst`, put a `fence(SeqCst)` between \
    them in both threads, or use one lock.";

pub fn draw(moves: &[Move]) -> String {
    if moves.is_empty() {
        return String::new();
    }
    let names = names(moves);
    let mut out = format!("\n  {}\n\n", paint(ACCENT, "It goes wrong in this order:"));
    let heading = |name: &String| format!("{:LANE_WIDTH$}", cut(name, LANE_WIDTH - 1));
    out +=
        &format!("  {}\n", paint(STRONG, names.iter().map(heading).collect::<String>().trim_end()));

    let mut held_up = vec![false; names.len()];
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

/// The name of each lane.
pub fn names(moves: &[Move]) -> Vec<String> {
    let name_of = |lane: usize| {
        let party =
            moves.iter().filter(|step| step.lane == lane).find_map(|step| step.party.as_ref());
        party.map_or_else(|| format!("thread {}", lane + 1), |name| one_line(name))
    };
    (0..moves.iter().map(|step| step.lane + 1).max().unwrap_or(0)).map(name_of).collect()
}

pub fn remark(act: Act) -> Option<&'static str> {
    Some(match act {
        Act::Runs => return None,
        Act::Unlocks => "(unlocks)",
        Act::Waits => "(waits)",
        Act::StoresUnseen => "(not yet seen by others)",
        Act::LoadsOld => "(reads the old value)",
        Act::Acts => "does its part",
        Act::Pauses => "held up here",
    })
}

fn row(Move { act, at, .. }: &Move) -> String {
    let is_the_cause = matches!(act, Act::StoresUnseen | Act::LoadsOld | Act::Pauses);
    let style = if is_the_cause { BAD } else { QUIET };
    let Some(Line { file, line, text }) = at else {
        let mark = if *act == Act::Pauses { '┆' } else { '●' };
        return paint(style, format!("{mark} {}", remark(*act).unwrap_or_default()));
    };
    let place = paint(ACCENT, one_line(&format!("{file}:{line}")));
    let remark = remark(*act).map(|remark| paint(style, format!("  {remark}"))).unwrap_or_default();
    format!("● {place}  {}{remark}", source_line(text))
}
