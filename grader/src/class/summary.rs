//! The class at a glance: a small row for each student, and the common mistakes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::person::{Grade, Score};
use super::record::Record;
use super::run::Run;
use super::student::Student;
use crate::format::schema::{CheckReport, Status};

#[derive(Default)]
pub struct Summary {
    pub rows: Vec<Row>,
    /// What the exercises are worth now. Absent if no record says so.
    pub max_score: Option<u32>,
    /// The exercises that allow `unsafe`.
    pub forgeable: BTreeSet<String>,
    /// How many students got each diagnosis first, by exercise and text.
    pub mistakes: BTreeMap<(String, String), usize>,
}

pub struct Row {
    pub student: Student,
    pub standing: Standing,
    pub attention: Vec<String>,
    pub copies_of_reference: Vec<String>,
}

pub enum Standing {
    /// With a score for each exercise.
    Graded(Vec<Score>),
    /// Some answer was refused, so the score may not go to a platform unseen.
    PartlyGraded(Vec<Score>),
    /// This is not a zero.
    NothingToGrade,
    /// With the whole of the error, which can quote hidden checks.
    Fault(String),
}

impl Summary {
    /// Reads the records one at a time, so that memory does not grow with them.
    pub fn gather(run: &Run, results: &Path) -> Self {
        let mut summary = Self::default();
        for student in run.own_students() {
            let mut row = Row {
                student: student.clone(),
                standing: Standing::NothingToGrade,
                attention: student.attention.clone(),
                copies_of_reference: Vec::new(),
            };
            match record_of(student, run, results) {
                Ok(record) => {
                    summary.count(&record, run);
                    row.fill(record, run);
                }
                Err(fault) if student.sent_something => {
                    let cause =
                        fault.lines().next().unwrap_or_default().trim_end_matches(['.', ':']);
                    row.attention.push(format!("Not graded: {cause}. {SEND_AGAIN}"));
                    row.standing = Standing::Fault(fault);
                }
                Err(_) => {}
            }
            if !student.sent_something {
                row.attention.push("No submission.".into());
            }
            if has_a_fixed_grade(student, run) {
                row.attention.push("The sheet's grade is excused or locked, so it stays.".into());
            }
            summary.rows.push(row);
        }
        summary
    }

    /// The grade for the roster's `person`, whose rows have to agree on it.
    pub fn grade_of(&self, person: usize) -> Grade {
        let rows = self.rows.iter().filter(|row| row.student.on_roster == Some(person));
        let grades: Vec<_> = rows.map(Row::grade).collect();
        match grades[..] {
            _ if grades.contains(&Grade::Blank) => Grade::Blank,
            [first, ..] if grades.iter().all(|grade| *grade == first) => first,
            _ => Grade::AsItWas,
        }
    }

    fn count(&mut self, record: &Record, run: &Run) {
        if record.report.produced_by == run.produced_by {
            self.max_score = Some(record.report.max_score);
        }
        for exercise in &record.report.exercises {
            if exercise.forgeable {
                self.forgeable.insert(exercise.name.clone());
            }
            let diagnosis = match (exercise.status, exercise.failures().next()) {
                (Status::BuildError, _) => "The answer does not compile.",
                // Later failures mostly follow from the first. One mistake can end a check
                // in several ways, so its diagnosis counts where it has one.
                (Status::Partial | Status::Failed, Some(CheckReport { finding, .. })) => {
                    finding.diagnosis.as_ref().unwrap_or(&finding.message)
                }
                _ => continue,
            };
            *self.mistakes.entry((exercise.name.clone(), diagnosis.to_owned())).or_default() += 1;
        }
    }
}

const SEND_AGAIN: &str = "Run `class` on this submission again.";

/// The student's record, or why they have none.
fn record_of(student: &Student, run: &Run, results: &Path) -> Result<Record, String> {
    if let Some(fault) = run.faults.get(&student.file) {
        return Err(fault.clone());
    }
    let record = Record::read(results, student).map_err(|error| error.to_string())?;
    let path = student.record_path();
    record.ok_or_else(|| format!("`{path}` is missing or damaged, as after a killed run"))
}

fn has_a_fixed_grade(student: &Student, run: &Run) -> bool {
    let Some((roster, index)) = run.roster.as_ref().zip(student.on_roster) else { return false };
    roster.people[index].grade.as_ref().is_some_and(|cell| cell.fixed)
}

impl Row {
    fn fill(&mut self, record: Record, run: &Run) {
        if self.student.sent_something {
            self.attention.extend(record.remarks());
        }
        if !record.has_a_score() {
            return;
        }
        if let Some(what) = run.difference_from(&record.report.produced_by) {
            self.attention.push(format!("This mark is from a different {what}. {SEND_AGAIN}"));
        }
        let exercises = record.report.exercises.iter();
        let scores = exercises.map(|e| Score { points: e.score, out_of: e.max_score }).collect();
        self.standing = match record.exercises_that_are(Status::Refused).next() {
            None => Standing::Graded(scores),
            Some(_) => Standing::PartlyGraded(scores),
        };
        self.copies_of_reference = record.copies_of_reference;
    }

    fn scores(&self) -> Option<&[Score]> {
        match &self.standing {
            Standing::Graded(scores) | Standing::PartlyGraded(scores) => Some(scores),
            Standing::NothingToGrade | Standing::Fault(_) => None,
        }
    }

    /// For the run's exercise at `index`.
    pub fn score_for(&self, index: usize) -> Option<Score> {
        self.scores()?.get(index).copied()
    }

    pub fn score(&self) -> Option<Score> {
        let scores = self.scores()?;
        Some(Score {
            points: scores.iter().map(|score| score.points).sum(),
            out_of: scores.iter().map(|score| score.out_of).sum(),
        })
    }

    pub fn fault(&self) -> Option<&str> {
        if let Standing::Fault(fault) = &self.standing { Some(fault) } else { None }
    }

    fn grade(&self) -> Grade {
        match (&self.standing, self.score()) {
            (Standing::Graded(_), Some(score)) => Grade::Score(score),
            (Standing::Fault(_), _) => Grade::Blank,
            _ => Grade::AsItWas,
        }
    }
}
