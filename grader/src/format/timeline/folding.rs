//! Shortening a trace: of a stretch that repeats, only the first and the last round stay.

use std::collections::HashMap;

use super::rows::Row;

/// In a trace this short, a fold would save little, and might hide the one number that differs.
const SHOWN_WHOLE: usize = 24;
const LONGEST_ROUND: usize = 24;
/// With fewer, the row that tells of the fold would save nothing.
const FEWEST_ROUNDS: usize = 4;

/// Folds twice, for a loop inside a loop.
pub fn folded(rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    if rows.len() <= SHOWN_WHOLE { rows } else { fold(fold(rows)) }
}

fn fold(rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let shapes = shapes_of(&rows);
    let (mut rows, mut kept, mut start) = (rows.into_iter(), Vec::new(), 0);
    while start < shapes.len() {
        let Some((length, rounds)) = best_repeat(&shapes[start..]) else {
            kept.extend(rows.next());
            start += 1;
            continue;
        };
        kept.extend(rows.by_ref().take(length));
        let hidden: Vec<_> = rows.by_ref().take(length * (rounds - 2)).collect();
        kept.push(in_place_of(hidden, &kept[kept.len() - length..]));
        kept.extend(rows.by_ref().take(length));
        start += length * rounds;
    }
    kept
}

/// Rows that differ only in a count, such as "send 1" and "send 2", get the same number.
fn shapes_of(rows: &[Row<'_>]) -> Vec<usize> {
    let mut known = HashMap::new();
    let shape = |row: &Row<'_>| {
        let words: String = row.text.chars().filter(|c| !c.is_ascii_digit()).collect();
        let (lane, line) = (row.lane.map(family_of), row.at.map(|at| at.line));
        let next = known.len();
        *known.entry((words, lane.map(str::to_owned), line)).or_insert(next)
    };
    rows.iter().map(shape).collect()
}

/// The `task@40` of `task@40#2`.
pub fn family_of(lane: &str) -> &str {
    lane.rsplit_once('#').map_or(lane, |(family, _)| family)
}

/// The length of the round with which `shapes` starts, and how often it comes.
fn best_repeat(shapes: &[usize]) -> Option<(usize, usize)> {
    let rounds_of = |length: usize| {
        let rounds = shapes.chunks_exact(length).take_while(|round| *round == &shapes[..length]);
        (length, rounds.count())
    };
    let repeats = (1..=LONGEST_ROUND).rev().map(rounds_of);
    repeats.filter(|&(_, rounds)| rounds >= FEWEST_ROUNDS).max_by_key(|(length, n)| length * n)
}

fn in_place_of<'a>(hidden: Vec<Row<'a>>, first_round: &[Row<'a>]) -> Row<'a> {
    let mut pairs = hidden.iter().zip(first_round.iter().cycle());
    let is_exact = pairs.all(|(row, first)| row.text == first.text);
    let what = match (first_round.len(), is_exact) {
        (1, true) => "the row above".to_owned(),
        (1, false) => "much like the row above".to_owned(),
        (length, true) => format!("the {length} rows above"),
        (length, false) => format!("much like the {length} rows above"),
    };
    let times = hidden.len() / first_round.len();
    let mut row = Row::skip(hidden[0].number, format!("{what}, {times} more times"));
    let changes: HashMap<_, _> = hidden.into_iter().flat_map(|row| row.changes).collect();
    row.changes = changes.into_iter().collect();
    row.changes.sort_by_key(|&(lane, _)| lane);
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(number: usize, text: &str) -> Row<'static> {
        Row { lane: Some("task"), ..Row::skip(number as u64, text.to_owned()) }
    }

    #[test]
    fn a_row_that_comes_once_is_never_folded_away() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let round: Vec<_> = (0..rng.usize(1..9)).map(|_| rng.lowercase().to_string()).collect();
            let mut texts: Vec<_> = round.iter().cycle().take(900).map(String::as_str).collect();
            texts.insert(rng.usize(..900), "the signal");
            let rows = folded(texts.iter().enumerate().map(|(n, text)| row(n, text)).collect());
            assert!(rows.iter().any(|row| row.text == "the signal"));
            assert!(rows.len() < 80, "{} rows are left of {round:?}", rows.len());
            assert!(rows.is_sorted_by_key(|row| row.number));
            assert_eq!(rows.last().unwrap().number, 900);
        }
    }
}
