//! Which lane is drawn in which column, and what the marks mean.

use super::folding::family_of;
use super::rows::{Mark, Row};

/// More than this would leave no room for words.
const MOST_COLUMNS: usize = 10;
const THE_REST: &str = "others";

pub struct Columns<'a> {
    pub names: Vec<&'a str>,
}

impl<'a> Columns<'a> {
    /// One for each lane. If those are too many, namesakes share one, and then the last do.
    pub fn of(rows: &[Row<'a>]) -> Self {
        let mut names = distinct(lanes_of(rows));
        if names.len() > MOST_COLUMNS {
            names = distinct(lanes_of(rows).map(family_of));
        }
        if names.len() > MOST_COLUMNS {
            names[MOST_COLUMNS - 1] = THE_REST;
            names.truncate(MOST_COLUMNS);
        }
        Self { names }
    }

    pub fn place_of(&self, lane: &str) -> usize {
        let find = |name| self.names.iter().position(|&known| known == name);
        find(lane).or_else(|| find(family_of(lane))).unwrap_or(self.names.len().saturating_sub(1))
    }

    /// The columns that `row` goes from and to.
    pub fn ends_of(&self, row: &Row<'_>) -> (Option<usize>, Option<usize>) {
        let to = row.lane.map(|lane| self.place_of(lane));
        (row.from.map(|lane| self.place_of(lane)).filter(|&from| Some(from) != to), to)
    }
}

impl Mark {
    pub fn symbol(self) -> char {
        match self {
            Self::Poll => '●',
            Self::Wake => '◆',
            Self::Drop => '×',
            Self::Note => '□',
            Self::Skip => '┊',
        }
    }
}

/// An entry for each mark and each kind of name that `rows` use.
pub fn legend(rows: &[Row<'_>]) -> Vec<String> {
    let meanings = [
        (Mark::Poll, "a poll"),
        (Mark::Wake, "a wake"),
        (Mark::Drop, "a drop"),
        (Mark::Note, "a note"),
        (Mark::Skip, "steps left out"),
    ];
    let marks = meanings.iter().filter(|(mark, _)| rows.iter().any(|row| row.mark == *mark));
    let mut entries: Vec<_> =
        marks.map(|(mark, meaning)| format!("{} {meaning}", mark.symbol())).collect();

    let if_any = |is_used: bool, entry: &str| is_used.then(|| entry.to_owned());
    let has_wakers = rows.iter().any(|row| matches!(row.mark, Mark::Poll | Mark::Wake));
    entries.extend(if_any(rows.iter().any(|row| row.from.is_some()), "○─ who did it"));
    entries.extend(if_any(has_wakers, "wN a waker"));
    entries.extend(if_any(lanes_of(rows).any(|lane| lane.contains('@')), "@N spawned at line N"));
    entries.extend(if_any(lanes_of(rows).any(|lane| lane.contains('#')), "#N one of several"));
    entries
}

fn lanes_of<'a>(rows: &[Row<'a>]) -> impl Iterator<Item = &'a str> {
    rows.iter().flat_map(|row| row.from.into_iter().chain(row.lane))
}

/// It stops at one more than fit.
fn distinct<'a>(lanes: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for lane in lanes {
        if names.len() <= MOST_COLUMNS && !names.contains(&lane) {
            names.push(lane);
        }
    }
    names
}
