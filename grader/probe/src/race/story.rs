//! Telling a run in the few lines of the answer that matter.

use probe_scheduler::{Deed, Op, Sight};

use crate::frames::Frames;
use crate::protocol::{Act, Move};

/// How many lines tell of one stretch of a thread: up to its pause, or otherwise.
const LINES_TO_A_PAUSE: usize = 3;
const LINES_IN_A_STRETCH: usize = 4;
const MOST_STRETCHES: usize = 7;

struct Row {
    told: Move,
    is_contested: bool,
}

/// The story of a replay, where the answer's files are those in `folder`. It is
/// empty if no thread was held up.
pub(super) fn tell(sights: Vec<Sight>, folder: &str) -> Vec<Move> {
    let parties: Vec<_> =
        sights.iter().filter_map(|sight| sight.party.and(Some(sight.thread))).collect();
    let mut rows: Vec<Row> = Vec::new();
    for Sight { thread, is_the_scenes, party, deed, is_contested, backtrace } in sights {
        let is_set_up = party.is_none() && parties.contains(&thread);
        if is_set_up && matches!(deed, Deed::Took(_)) && !has_paused(&rows) {
            continue;
        }
        let frames = Frames::find(&backtrace, folder);
        let by_a_party = party.is_some_and(|name| !name.is_empty()).then_some(Act::Acts);
        let Some(act) = act_of(deed, frames.as_ref()).or(by_a_party) else { continue };
        let place =
            frames.filter(|_| act != Act::Acts).map(|mut frames| frames.places.swap_remove(0));
        let party = party.or((is_the_scenes && !parties.contains(&thread)).then_some("the check"));
        let (party, (file, line)) = (party.unwrap_or_default().into(), place.unwrap_or_default());
        rows.push(Row { told: Move { lane: thread, party, act, file, line }, is_contested });
    }
    // A party that runs none of the answer is still worth one row.
    let mut told_of: Vec<_> =
        rows.iter().filter(|row| row.told.act != Act::Acts).map(|row| row.told.lane).collect();
    let mut is_past_a_pause = false;
    rows.retain(|Row { told, .. }| {
        is_past_a_pause |= told.act == Act::Pauses;
        let is_news = is_past_a_pause && !told_of.contains(&told.lane);
        told_of.extend(is_news.then_some(told.lane));
        told.act != Act::Acts || is_news
    });
    with_lanes_in_order(shorten(rows))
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

/// From the stretch of one thread that ends in the first pause, the main rows of each stretch.
fn shorten(mut rows: Vec<Row>) -> Vec<Move> {
    rows.dedup_by(|later, row| {
        let (next, told) = (&later.told, &mut row.told);
        let is_repeat = (told.lane, &told.file, told.line) == (next.lane, &next.file, next.line)
            && next.act != Act::Pauses;
        // A line that locks and unlocks has simply been run.
        if is_repeat && !matches!(next.act, Act::Runs | Act::Unlocks) {
            told.act = next.act;
        }
        row.is_contested |= is_repeat && later.is_contested;
        is_repeat
    });
    let stretches = rows.chunk_by(|row, next| row.told.lane == next.told.lane);
    let from_the_pause = stretches.skip_while(|stretch| !has_paused(stretch));
    from_the_pause.take(MOST_STRETCHES).flat_map(highlights).collect()
}

fn has_paused(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.told.act == Act::Pauses)
}

fn highlights(stretch: &[Row]) -> Vec<Move> {
    let pause = stretch.iter().position(|row| row.told.act == Act::Pauses);
    let is_needed = |index: usize| match stretch[index].told.act {
        Act::Pauses | Act::StoresUnseen | Act::LoadsOld => true,
        Act::Waits if index == stretch.len() - 1 => true,
        _ => pause.is_some_and(|pause| (index..=index + LINES_TO_A_PAUSE).contains(&pause)),
    };
    let is_optional = |&index: &usize| {
        !is_needed(index) && pause < Some(index) && stretch[index].told.act != Act::Unlocks
    };
    let mut kept: Vec<_> = (0..stretch.len()).filter(is_optional).collect();
    kept.sort_by_key(|&index| !stretch[index].is_contested);
    kept.truncate(LINES_IN_A_STRETCH);
    let is_kept = |index: &usize| is_needed(*index) || kept.contains(index);
    (0..stretch.len()).filter(is_kept).map(|index| stretch[index].told.clone()).collect()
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
