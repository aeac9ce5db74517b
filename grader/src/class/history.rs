//! `history.json`: the marks that the last run gave, so that the next can say what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::exports::Exports;
use super::points::Points;
use super::row::Row;
use super::run::Run;
use super::sheet::{self, number, text};
use super::summary::Summary;
use crate::error::Result;
use crate::files;

const MOST_CHECKS_NAMED: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// By the stem of the student's files.
    marks: BTreeMap<String, Snapshot>,
    /// The earliest first.
    pub changes: Vec<Change>,
    pub exports: Exports,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    score: Option<Points>,
    /// The marks given by hand, in words.
    by_hand: String,
    percent_lost: f64,
    partner: Option<String>,
    work: Option<String>,
    points: BTreeMap<String, u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    /// Counts the runs that changed something, from 1.
    pub regrade: usize,
    pub student: String,
    pub from: Option<Points>,
    pub to: Option<Points>,
    pub causes: Vec<String>,
}

impl History {
    pub const FILE: &str = "history.json";

    /// The first release keeps none, so there it follows from the `earlier` run's records.
    pub fn read(results: &Path, earlier: Option<&Run>) -> Result<Self> {
        let path = results.join(Self::FILE);
        if files::is_file(&path)? {
            return files::read_json(&path);
        }
        let mut history = Self::default();
        if let Some(run) = earlier.filter(|run| run.finished) {
            let summary = Summary::gather(run, results)?;
            history.take_in(&summary);
            run.sheet().inspect(|sheet| history.exports.note_all(sheet, &summary));
        }
        Ok(history)
    }

    /// Remembers the marks, and gives those that differ from the last.
    pub fn take_in(&mut self, summary: &Summary) -> Vec<Change> {
        let regrade = self.changes.last().map_or(1, |change| change.regrade + 1);
        let (mut earlier, mut changes) = (std::mem::take(&mut self.marks), Vec::new());
        for row in summary.students() {
            let (now, before) = (Snapshot::of(row), earlier.remove(&row.student.file));
            let now = match before {
                // A fault is no mark, so the next one is held against the last real one.
                Some(before) if row.fault().is_some() => before,
                Some(before) => {
                    let causes = now.causes_since(&before);
                    let has_a_score = now.score.is_some();
                    if now.score != before.score || (has_a_score && now.points != before.points) {
                        let (student, from, to) =
                            (row.student.name.clone(), before.score, now.score);
                        changes.push(Change { regrade, student, from, to, causes });
                    }
                    now
                }
                None if row.fault().is_some() => continue,
                None => now,
            };
            self.marks.insert(row.student.file.clone(), now);
        }
        self.changes.extend_from_slice(&changes);
        changes
    }

    pub fn write_changes(&self, out: impl io::Write) -> Result<()> {
        let headings = ["regrade", "student", "from", "to", "through"].map(text).to_vec();
        let cells = |Change { regrade, student, from, to, causes }: &Change| {
            vec![
                regrade.to_string(),
                text(student),
                number(*from),
                number(*to),
                text(&causes.join("; ")),
            ]
        };
        sheet::write(out, [headings].into_iter().chain(self.changes.iter().map(cells)))
    }
}

impl Snapshot {
    fn of(row: &Row) -> Self {
        let mut by_hand =
            Vec::from_iter(row.mark.whole_by_hand.map(|mark| format!("{mark} in all")));
        for exercise in &row.mark.exercises {
            by_hand.extend(exercise.by_hand.map(|mark| format!("{mark} for {}", exercise.name)));
        }
        Self {
            score: row.score(),
            by_hand: by_hand.join(", "),
            percent_lost: row.mark.lateness.percent_lost,
            partner: row.partner.as_ref().map(|partner| partner.name.clone()),
            work: row.work.clone(),
            points: row.points.clone(),
        }
    }

    fn by_exercise(&self) -> BTreeMap<String, u32> {
        let mut totals = BTreeMap::new();
        for (check, points) in &self.points {
            *totals.entry(check.split("::").next().unwrap_or(check).to_owned()).or_default() +=
                points;
        }
        totals
    }

    fn causes_since(&self, before: &Self) -> Vec<String> {
        let mut causes = Vec::new();
        if self.partner != before.partner {
            causes.push(
                self.partner
                    .as_ref()
                    .map_or("no partner".into(), |name| format!("partner of {name}")),
            );
        } else if before.work.is_some() && self.work != before.work {
            causes.push("a new submission".into());
        }
        if self.score.is_some() && before.score.is_some() {
            // Other work may change every check, which is better told by exercise.
            let is_other_work = !causes.is_empty();
            let in_detail = differences(&before.points, &self.points);
            let is_long = is_other_work && in_detail.len() > MOST_CHECKS_NAMED;
            causes.extend(if is_long {
                differences(&before.by_exercise(), &self.by_exercise())
            } else {
                in_detail
            });
        }
        if self.by_hand != before.by_hand {
            let marks = Some(&self.by_hand).filter(|marks| !marks.is_empty());
            causes.push(format!("by hand: {}", or_none(marks)));
        }
        if self.percent_lost != before.percent_lost {
            causes.push(format!("late penalty {}% → {}%", before.percent_lost, self.percent_lost));
        }
        if causes.is_empty() {
            causes.push(
                if self.score.is_some() { "no longer held back" } else { "held back" }.into(),
            );
        }
        causes
    }
}

impl Change {
    /// Such as `8 → 10`.
    pub fn step(&self) -> String {
        format!("{} → {}", or_none(self.from), or_none(self.to))
    }
}

fn differences(before: &BTreeMap<String, u32>, now: &BTreeMap<String, u32>) -> Vec<String> {
    let names: BTreeSet<_> = before.keys().chain(now.keys()).collect();
    let changed = names.into_iter().filter(|&name| before.get(name) != now.get(name));
    changed
        .map(|name| format!("{name} {} → {}", or_none(before.get(name)), or_none(now.get(name))))
        .collect()
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}
