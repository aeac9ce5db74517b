//! The total of a term: one row for each student, and a column for each assignment.

mod people;

use std::path::{Path, PathBuf};

use self::people::{Appearance, Names};
use super::decision::{self, Decision, Grade};
use super::folder::resolve;
use super::history::History;
use super::person::is_an_excuse;
use super::points::Points;
use super::roster::Roster;
use super::row::Row;
use super::run::Run;
use super::shard::Shard;
use super::sheet::{self, number, text};
use super::summary::Summary;
use crate::error::{Error, Result};
use crate::files;

pub struct Term {
    columns: Vec<Column>,
    totals: Vec<Total>,
    /// Each starts with a student's name.
    pub attention: Vec<String>,
}

/// The results of one assignment.
struct Column {
    heading: String,
    run: Run,
    summary: Summary,
    /// For each person on the platform's sheet, if there is one.
    decisions: Vec<Option<Decision>>,
}

struct Total {
    name: String,
    cells: Vec<Cell>,
    out_of: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Score(Points),
    /// It counts as 0.
    Nothing,
    /// It counts for neither the score nor the maximum.
    Excused,
    /// There is no total until the teacher has settled it.
    Open,
}

impl Term {
    /// `roster` may say which names are one person's, where the results do not.
    pub fn gather(folders: &[PathBuf], roster: Option<&Roster>) -> Result<Self> {
        let mut columns: Vec<Column> = Vec::new();
        for folder in folders {
            let column = Column::read(folder)?;
            if columns.iter().any(|other| other.heading == column.heading) {
                return Err(Error::file(folder, format!("`{}` is given twice", column.heading)));
            }
            columns.push(column);
        }
        let mut appearances = Vec::new();
        for (index, Column { run, summary, .. }) in columns.iter().enumerate() {
            let mut rows: Vec<_> = summary.students().collect();
            rows.sort_by_key(|row| row.student.on_roster);
            let is_one_person = |a: &&Row, b: &&Row| {
                a.student.on_roster.is_some() && a.student.on_roster == b.student.on_roster
            };
            for rows in rows.chunk_by(is_one_person) {
                let names = Names::of(&rows[0].student, run);
                appearances.push(Appearance { list: index, names, rows: rows.to_vec() });
            }
        }
        for person in roster.iter().flat_map(|roster| &roster.people) {
            appearances.push(Appearance {
                list: columns.len(),
                names: Names::on_a_list(person),
                rows: Vec::new(),
            });
        }

        let (mut totals, mut attention) = (Vec::new(), Vec::new());
        for person in people::join(appearances) {
            totals.push(Total::of(&person, &columns, &mut attention));
        }
        totals.sort_by_cached_key(|total| total.name.to_lowercase());
        attention.sort();
        Ok(Self { columns, totals, attention })
    }

    pub fn students(&self) -> usize {
        self.totals.len()
    }

    /// Gives where an earlier file at `path` has gone, if it had something else in it.
    pub fn write(&self, path: &Path) -> Result<Option<PathBuf>> {
        let headings = self.columns.iter().map(|column| column.heading.as_str());
        let headings = ["student", "score", "max_score"].into_iter().chain(headings).map(text);
        let mut csv = Vec::new();
        sheet::write(
            &mut csv,
            [headings.collect()].into_iter().chain(self.totals.iter().map(Total::cells)),
        )?;

        let earlier = files::if_present(fs_err::read(path))?.filter(|earlier| *earlier != csv);
        let mut kept = None;
        if let Some(earlier) = earlier {
            let mut places = (1..).map(|number| path.with_extension(format!("{number}.csv")));
            kept = places.find(|place| place.symlink_metadata().is_err());
            kept.iter().try_for_each(|place| files::write(place, &earlier))?;
        }
        files::write_atomically(path, csv)?;
        Ok(kept)
    }
}

impl Column {
    fn read(folder: &Path) -> Result<Self> {
        if !files::is_file(&folder.join(Run::FILE))? {
            return Err(Error::file(folder, "this is no `--out` folder of `class` or `merge`"));
        }
        let run = Run::read(folder)?;
        if !run.finished {
            return Err(Error::file(folder, "this run did not finish; run it again"));
        } else if run.shard != Shard::WHOLE {
            return Err(Error::file(folder, "this is one shard; `merge` them first"));
        }
        let summary = Summary::gather(&run, folder)?;
        let exports = History::read(folder, Some(&run))?.exports;
        let decide = |sheet| decision::decide(sheet, &summary, &exports);
        let decisions = run.sheet().map(decide).unwrap_or_default();
        let heading = match &run.assignment {
            Some(assignment) => assignment.name.clone(),
            None => resolve(folder)?.file_name().unwrap_or_default().to_string_lossy().into(),
        };
        Ok(Self { heading, run, summary, decisions })
    }

    /// The grade that a person gave in the platform, where it stands in place of ours.
    fn kept_grade(&self, row: &Row) -> Option<&str> {
        let decision = self.decisions.get(row.student.on_roster?)?.as_ref()?;
        if let Grade::Theirs { text, .. } = &decision.grade { Some(text) } else { None }
    }

    /// For one person's `rows`, with anything that the teacher should know of it.
    fn cell(&self, rows: &[&Row]) -> (Cell, Option<String>) {
        let heading = &self.heading;
        let Some(row) = rows.first() else {
            return (
                Cell::Nothing,
                Some(format!("nobody of this name is in {heading}, which counts as 0")),
            );
        };
        let listed = self.run.roster.as_ref().zip(self.run.person(&row.student));
        let in_the_sheet = listed.and_then(|(roster, person)| roster.grade_of(person));
        if in_the_sheet.is_some_and(|grade| is_an_excuse(&grade)) {
            return (Cell::Excused, None);
        }
        if rows.iter().any(|other| other.is_open() || other.score() != row.score()) {
            return (
                Cell::Open,
                Some(format!("{heading} has no settled score, so there is no total")),
            );
        }
        let note = match (self.kept_grade(row), row.score()) {
            (Some(theirs), _) => Some(format!(
                "the platform has {theirs} for {heading}, which counts only once it is in the adjustments"
            )),
            (None, None) if row.sender().sent_something => {
                Some(format!("no answer was found in {heading}, which counts as 0"))
            }
            (None, _) => None,
        };
        (row.score().map_or(Cell::Nothing, Cell::Score), note)
    }
}

impl Total {
    fn of(person: &[Appearance<'_>], columns: &[Column], attention: &mut Vec<String>) -> Self {
        // A roster's name is better than a login, and the one given for the term is the best.
        let named =
            person.iter().rev().max_by_key(|own| (own.rows.is_empty(), own.names.is_from_a_roster));
        let name = named.map(|own| own.names.name.clone()).unwrap_or_default();
        let mut total = Self { name, cells: Vec::new(), out_of: 0 };
        for (index, column) in columns.iter().enumerate() {
            let rows = person.iter().find(|own| own.list == index).map_or(&[][..], |own| &own.rows);
            let (cell, note) = column.cell(rows);
            attention.extend(note.map(|note| format!("{}: {note}", total.name)));
            total.out_of += match cell {
                Cell::Score(_) => rows[0].mark.out_of,
                Cell::Nothing | Cell::Open => column.summary.max_score.unwrap_or(0),
                Cell::Excused => 0,
            };
            total.cells.push(cell);
        }
        total
    }

    fn cells(&self) -> Vec<String> {
        let (mut score, mut cells) = (Some(Points::ZERO), Vec::new());
        for &cell in &self.cells {
            cells.push(match cell {
                Cell::Score(points) => {
                    score = score.map(|score| score + points);
                    points.to_string()
                }
                Cell::Open => {
                    score = None;
                    String::new()
                }
                Cell::Nothing => String::new(),
                Cell::Excused => "EX".into(),
            });
        }
        [vec![text(&self.name), number(score), self.out_of.to_string()], cells].concat()
    }
}
