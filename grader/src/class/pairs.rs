//! The copies in a class, found from the answers that its results hold.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::thread;

use serde::{Deserialize, Serialize};

use super::output::STARTERS;
use super::row::Row;
use super::run::Run;
use super::sheet::{self, text};
use super::student::Student;
use super::summary::Summary;
use crate::copies::{Finder, Known, Original, Pair};
use crate::course::Exercise;
use crate::error::Result;
use crate::files::{self, Sources};
use crate::parallel;

/// By exercise.
#[derive(Default, Serialize, Deserialize)]
pub struct KnownCode(pub BTreeMap<String, Known>);

pub struct Copies(pub Vec<Compared>);

/// The answers to one exercise. An index in a pair is into the summary's rows.
pub struct Compared {
    pub exercise: String,
    pub known: Known,
    pub finder: Finder,
    pub pairs: Vec<Pair>,
    pub answers: usize,
    pub too_short: usize,
}

impl KnownCode {
    pub const FILE: &str = "known.json";

    pub fn of(exercises: &[Exercise]) -> Result<Self> {
        let known =
            exercises.iter().map(|exercise| Ok((exercise.name.clone(), Known::of(exercise)?)));
        known.collect::<Result<_>>().map(Self)
    }
}

impl Copies {
    pub fn find(run: &Run, summary: &Summary, results: &Path) -> Result<Self> {
        let path = results.join(KnownCode::FILE);
        let known =
            if files::is_file(&path)? { files::read_json(&path)? } else { KnownCode::default() };
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let compared = parallel::map(&run.exercises, cores, |exercise| {
            let known = match known.0.get(exercise) {
                Some(known) => known.clone(),
                // The first release kept only the starter.
                None => Known {
                    starter: Sources::read_if_any(&results.join(STARTERS).join(exercise))?,
                    ..Known::default()
                },
            };
            Compared::new(exercise, known, &summary.rows, results)
        });
        compared.map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|compared| compared.pairs.len()).sum()
    }

    pub fn write(&self, out: impl io::Write, summary: &Summary) -> Result<()> {
        let mut rows = vec![["exercise", "student", "like", "percent"].map(text).to_vec()];
        for compared in &self.0 {
            for Pair { answer, original, percent } in &compared.pairs {
                let names = [
                    &compared.exercise,
                    &summary.rows[*answer].student.name,
                    compared.name_of(*original, summary),
                ];
                rows.push(names.map(text).into_iter().chain([percent.to_string()]).collect());
            }
        }
        sheet::write(out, rows)
    }
}

impl Compared {
    fn new(exercise: &str, known: Known, rows: &[Row], results: &Path) -> Result<Self> {
        let finder = Finder::new(&known);
        let (mut prints, mut answers) = (Vec::new(), 0);
        for row in rows {
            let answer = stored_answer(results, &row.student, exercise)?;
            answers += usize::from(!answer.0.is_empty());
            prints.push(finder.print(&answer));
        }
        let too_short = finder.count_too_short(&prints) - (rows.len() - answers);
        let mut pairs = finder.pairs(&prints, |a, b| may_share_work(&rows[a], &rows[b]));
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.percent));
        Ok(Self { exercise: exercise.to_owned(), known, finder, pairs, answers, too_short })
    }

    pub fn name_of<'a>(&'a self, original: Original, summary: &'a Summary) -> &'a str {
        match original {
            Original::Public(index) => &self.known.public[index].0,
            Original::Classmate(index) => &summary.rows[index].student.name,
        }
    }
}

/// Partners do, and so do two uploads of one student.
fn may_share_work(a: &Row, b: &Row) -> bool {
    a.sender().file == b.sender().file || a.student.likeness() == b.student.likeness()
}

/// It has no files if the student did no work on the exercise.
pub fn stored_answer(results: &Path, student: &Student, exercise: &str) -> Result<Sources> {
    Sources::read_if_any(&results.join(student.answers_path()).join(exercise))
}
