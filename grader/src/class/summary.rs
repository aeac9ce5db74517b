//! The class at a glance: a small row for each student, and how each check went.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::adjustments;
use super::record::Record;
use super::row::Row;
use super::run::Run;
use super::student::Student;
use crate::error::Result;
use crate::format::schema::{CheckReport, Status};
use crate::format::text::counted;

#[derive(Default)]
pub struct Summary {
    pub rows: Vec<Row>,
    /// What the exercises are worth now. Absent if no record says so.
    pub max_score: Option<u32>,
    /// The exercises that allow `unsafe`.
    pub forgeable: BTreeSet<String>,
    /// How many students got each diagnosis first, by exercise and text.
    pub mistakes: BTreeMap<(String, String), usize>,
    /// By exercise, in the order of its report.
    pub checks: BTreeMap<String, Vec<PassRate>>,
    /// What the teacher should know, and is of no one student.
    pub notices: Vec<String>,
}

pub struct PassRate {
    pub check: String,
    pub passed: usize,
    /// The answers that got as far as the checks.
    pub tried: usize,
}

impl Summary {
    /// Reads the records one at a time, so that memory does not grow with their evidence.
    pub fn gather(run: &Run, results: &Path) -> Result<Self> {
        let (mut summary, all_terms) = (Self::default(), adjustments::terms(run)?);
        for (index, student) in run.students.iter().enumerate().filter(|(_, s)| run.owns(s)) {
            let lineage = adjustments::lineage(index, &all_terms);
            let terms: Vec<_> = lineage.iter().map(|&index| &all_terms[index]).collect();
            let sender = &run.students[lineage[lineage.len() - 1]];
            let mut row = Row::new(student, (lineage.len() > 1).then_some(sender), &terms);
            match record_of(sender, run, results) {
                _ if !run.owns(sender) => row.hold_back("The work is in another shard."),
                Ok(record) => {
                    if row.partner.is_none() {
                        summary.count(&record, run);
                    }
                    row.fill(record, &terms, run);
                }
                Err(fault) if sender.sent_something => row.note_fault(fault),
                Err(_) => {}
            }
            let has_own_points =
                || record_of(student, run, results).is_ok_and(|own| own.report.score > 0);
            if row.partner.is_some() && has_own_points() {
                row.attention.push(format!("Their own work gives way to that of {}.", sender.name));
            }
            if !sender.sent_something && !row.mark.is_by_hand() {
                row.attention.push("No submission.".into());
            }
            let cell = run.person(student).and_then(|person| person.grade.as_ref());
            if cell.is_some_and(|cell| cell.fixed) {
                row.attention.push("The sheet's grade is excused or locked, so it stays.".into());
            }
            summary.rows.push(row);
        }
        summary.note_unknown_times();
        Ok(summary)
    }

    /// The rows of people. A group's counts through its members.
    pub fn students(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.student.is_a_group())
    }

    fn count(&mut self, record: &Record, run: &Run) {
        if record.report.produced_by == run.produced_by {
            self.max_score = Some(record.report.max_score);
        }
        for exercise in &record.report.exercises {
            if exercise.forgeable {
                self.forgeable.insert(exercise.name.clone());
            }
            if exercise.stopped.is_none() {
                self.count_checks(&exercise.name, &exercise.checks);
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

    fn count_checks(&mut self, exercise: &str, checks: &[CheckReport]) {
        let rates = self.checks.entry(exercise.to_owned()).or_default();
        for CheckReport { name, finding, .. } in checks {
            let index = rates.iter().position(|rate| rate.check == *name).unwrap_or_else(|| {
                rates.push(PassRate { check: name.clone(), passed: 0, tried: 0 });
                rates.len() - 1
            });
            rates[index].tried += 1;
            rates[index].passed += usize::from(finding.status == Status::Passed);
        }
    }

    /// It is news of a student only where the others' times are known.
    fn note_unknown_times(&mut self) {
        let any_is_known = self.rows.iter().any(|row| row.mark.lateness.sent.is_some());
        let mut unknown: Vec<_> = self.rows.iter_mut().filter(|row| row.lacks_a_time()).collect();
        if any_is_known {
            let note = "When this came is not known, so no late policy was applied.";
            unknown.iter_mut().for_each(|row| row.attention.push(note.into()));
        } else if !unknown.is_empty() {
            self.notices.push(format!(
                "No late policy was applied to {}, since only `collect` and Moodle's worksheet, in \
                 English, say when work came.",
                counted(unknown.len(), "submission")
            ));
        }
    }
}

/// The student's record, or why they have none.
fn record_of(student: &Student, run: &Run, results: &Path) -> Result<Record, String> {
    if let Some(fault) = run.faults.get(&student.file) {
        return Err(fault.clone());
    }
    let record = Record::read(results, student).map_err(|error| error.to_string())?;
    let path = student.record_path();
    record.ok_or_else(|| format!("`{path}` is missing or damaged, as after a killed run"))
}
