//! Telling a run in the few lines of the answer that matter.

use probe_scheduler::{Deed, Op, Sight};

use crate::frames::Frames;
use crate::protocol::{Act, Move};

/// How many lines tell of one stretch of a thread: up to its pause, or otherwise.
const LINES_TO_A_PAUSE: usize = 3;
const LINES_IN_A_STRETCH: usize = 4;
const MOST_STRETCHES: usize = 7;

/// The story of a replay, where the answer's files are those in `folder`. It is
/// empty if no thread was held up.
///
/// There is none if the run rests on a library's load missing a store. A library
/// may know its processor better than the language does, so that proves nothing.
pub(super) fn tell(sights: Vec<Sight>, folder: &str) -> Option<Vec<Move>> {
    let parties: Vec<_> =
        sights.iter().filter_map(|sight| sight.party.and(Some(sight.thread))).collect();
    let mut moves = Vec::new();
    for Sight { thread, party, deed, backtrace } in sights {
        let is_set_up = party.is_none() && parties.contains(&thread);
        if is_set_up && matches!(deed, Deed::Took(_)) && !has_paused(&moves) {
            continue;
        }
        let frame = Frames::find(&backtrace, folder);
        if deed == Deed::LoadedOld && !frame.as_ref().is_some_and(Frames::is_plain_atomic) {
            return None;
        }
        let Some(act) = act_of(deed, frame.as_ref()) else { continue };
        let (file, line) = frame.map(|mut frame| frame.places.swap_remove(0)).unwrap_or_default();
        moves.push(Move { lane: thread, party: party.unwrap_or_default().into(), act, file, line });
    }
    Some(with_lanes_in_order(shorten(moves)))
}

/// Nothing for a step that would only be noise.
fn act_of(deed: Deed, frame: Option<&Frames>) -> Option<Act> {
    Some(match (deed, frame) {
        (Deed::Paused, _) => Act::Pauses,
        (_, None) | (Deed::Took(Op::Resume), _) => return None,
        (Deed::StoredUnseen, _) => Act::StoresUnseen,
        (Deed::LoadedOld, _) => Act::LoadsOld,
        (Deed::Took(Op::Wait), _) => Act::Waits,
        (Deed::Took(Op::Count | Op::Fence), Some(frame)) if frame.counts_references() => {
            return None;
        }
        (_, Some(frame)) if frame.calls(&["Guard", "drop"]) => Act::Unlocks,
        _ => Act::Runs,
    })
}

/// From the stretch that ends in the first pause, to the one after the last thread goes on.
fn shorten(mut rows: Vec<Move>) -> Vec<Move> {
    rows.dedup_by(|later, row| {
        let is_same_line = (row.lane, &row.file, row.line) == (later.lane, &later.file, later.line);
        // A line that locks and unlocks has simply been run.
        if is_same_line && !matches!(later.act, Act::Runs | Act::Unlocks) {
            row.act = later.act;
        }
        is_same_line && later.act != Act::Pauses
    });
    let mut stretches: Vec<Vec<Move>> = Vec::new();
    for row in rows {
        match stretches.last_mut().filter(|stretch| stretch[0].lane == row.lane) {
            Some(stretch) => stretch.push(row),
            None => stretches.push(vec![row]),
        }
    }
    let first = stretches.iter().position(|stretch| has_paused(stretch)).unwrap_or(stretches.len());
    stretches.into_iter().skip(first).take(MOST_STRETCHES).flat_map(highlights).collect()
}

fn has_paused(moves: &[Move]) -> bool {
    moves.iter().any(|row| row.act == Act::Pauses)
}

fn highlights(stretch: Vec<Move>) -> Vec<Move> {
    let pause = stretch.iter().position(|row| row.act == Act::Pauses);
    let last = stretch.len() - 1;
    let mut ordinary = 0;
    let is_kept = |(index, row): &(usize, Move)| match (row.act, pause) {
        (Act::Pauses | Act::StoresUnseen | Act::LoadsOld, _) => true,
        (Act::Waits, _) if *index == last => true,
        (_, Some(pause)) if *index < pause => pause - index <= LINES_TO_A_PAUSE,
        (Act::Unlocks, _) => false,
        _ => {
            ordinary += 1;
            ordinary <= LINES_IN_A_STRETCH
        }
    };
    stretch.into_iter().enumerate().filter(is_kept).map(|(_, row)| row).collect()
}

fn with_lanes_in_order(mut moves: Vec<Move>) -> Vec<Move> {
    let mut threads = Vec::new();
    for Move { lane, .. } in &mut moves {
        *lane = threads.iter().position(|known| known == lane).unwrap_or_else(|| {
            threads.push(*lane);
            threads.len() - 1
        });
    }
    moves
}
