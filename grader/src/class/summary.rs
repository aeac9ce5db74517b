//! The class at a glance: a small row for each student, and how each check went.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::adjustments::{self, Terms};
use super::lateness::Lateness;
use super::mark::Mark;
use super::names::Platform;
use super::points::Points;
use super::record::Record;
use super::run::Run;
use super::student::Student;
use crate::assignment::written;
use crate::error::Result;
use crate::format::schema::{CheckReport, Status};
use crate::format::text::counted;

const SEND_AGAIN: &str = "Run `class` on this submission again.";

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

pub struct Row {
    pub student: Student,
    /// Whose work counts, where that is a partner's or a group's.
    pub partner: Option<Student>,
    pub standing: Standing,
    /// It is a score only if `standing` says so.
    pub mark: Mark,
    pub attention: Vec<String>,
    pub comments: Vec<String>,
    /// The points for each `exercise::check`, and the digest of the work that got them.
    pub points: BTreeMap<String, u32>,
    pub work: Option<String>,
    pub copies_of_reference: Vec<String>,
    /// A person's grade in the platform's sheet, which stays there in place of ours.
    pub kept_grade: Option<String>,
}

pub enum Standing {
    Marked,
    /// The teacher has to act before there is a score.
    HeldBack,
    /// This is not a zero.
    NothingToGrade,
    /// With the whole of the error, which can quote hidden checks.
    Fault(String),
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
            if run
                .person(student)
                .and_then(|person| person.grade.as_ref())
                .is_some_and(|cell| cell.fixed)
            {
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

impl Row {
    fn new(student: &Student, partner: Option<&Student>, terms: &[&Terms]) -> Self {
        let mut attention = student.attention.clone();
        attention.extend(partner.iter().flat_map(|partner| partner.attention.clone()));
        // What is said of a group is said of its members. A partner's comments are their own.
        let of_the_group = terms.last().filter(|_| partner.is_some_and(Student::is_a_group));
        let comments = [&terms[0]].into_iter().chain(of_the_group);
        Self {
            student: student.clone(),
            partner: partner.cloned(),
            standing: Standing::NothingToGrade,
            mark: Mark::default(),
            attention,
            comments: comments.flat_map(|terms| terms.comments.clone()).collect(),
            points: BTreeMap::new(),
            work: None,
            copies_of_reference: Vec::new(),
            kept_grade: None,
        }
    }

    fn fill(&mut self, record: Record, terms: &[&Terms], run: &Run) {
        let extension = terms.last().and_then(|of_the_sender| of_the_sender.due);
        self.mark = Mark::new(&record, terms, Lateness::of(self.sender(), extension, run));
        if self.sender().sent_something {
            self.attention.extend(record.remarks());
        }
        if record.has_a_score()
            && let Some(what) = run.difference_from(&record.report.produced_by)
        {
            self.attention.push(format!("This mark is from a different {what}. {SEND_AGAIN}"));
        }
        let undecided = self.mark.undecided().join(", ");
        if self.mark.whole_by_hand.is_some() {
            self.standing = Standing::Marked;
        } else if self.has_work_to_collect(run) {
            let why =
                "The deadline now allows a later commit. Run `collect` with these adjustments.";
            self.hold_back(why);
        } else if !undecided.is_empty() {
            self.hold_back(&format!("There may be work on {undecided} that was not graded."));
        } else if record.has_a_score() || self.mark.is_by_hand() {
            self.standing = Standing::Marked;
            self.note_lateness(extension.is_some());
        }
        for exercise in &record.report.exercises {
            self.points.extend(exercise.checks.iter().map(|c| (exercise.name_of(c), c.points)));
        }
        (self.work, self.copies_of_reference) = (record.work, record.copies_of_reference);
    }

    fn has_work_to_collect(&self, run: &Run) -> bool {
        let later = self.sender().commit().and_then(|commit| commit.later);
        let Some((later, assignment)) = later.zip(run.assignment.as_ref()) else { return false };
        let last_chance = self.mark.lateness.due.and_then(|due| assignment.last_chance(due));
        last_chance.is_none_or(|last_chance| later <= last_chance)
    }

    fn note_lateness(&mut self, has_an_extension: bool) {
        let Lateness { sent, percent_lost, is_disputed, .. } = self.mark.lateness;
        let later = self.sender().commit().and_then(|commit| commit.later);
        let note = match (sent, later) {
            (Some(sent), _) if percent_lost >= 100.0 => {
                format!("It came {}, too late to earn anything.", written(sent))
            }
            (_, Some(later)) => {
                format!("Changes from {} on came too late to be taken.", written(later))
            }
            (Some(sent), _) if is_disputed => format!(
                "Moodle's status disagrees on whether this is late. Its time was read as {}.",
                written(sent)
            ),
            _ if has_an_extension && self.is_from_canvas() => {
                "Canvas applies its own late policy, so give the extension there.".into()
            }
            _ => return,
        };
        self.attention.push(note);
    }

    fn is_from_canvas(&self) -> bool {
        self.sender().sent_as.as_ref().is_some_and(|sent| sent.platform == Some(Platform::Canvas))
    }

    fn lacks_a_time(&self) -> bool {
        let Lateness { due, sent, .. } = self.mark.lateness;
        let has_none = self.is_from_canvas() || self.sender().commit().is_some();
        let counts = self.score().is_some() && self.mark.whole_by_hand.is_none();
        due.is_some() && sent.is_none() && self.sender().sent_something && counts && !has_none
    }

    fn hold_back(&mut self, why: &str) {
        self.attention.push(format!("Held back: {why}"));
        self.standing = Standing::HeldBack;
    }

    fn note_fault(&mut self, fault: String) {
        let cause = fault.lines().next().unwrap_or_default().trim_end_matches(['.', ':']);
        self.attention.push(format!("Not graded: {cause}. {SEND_AGAIN}"));
        self.standing = Standing::Fault(fault);
    }

    /// The student whose record and answers are this row's.
    pub fn sender(&self) -> &Student {
        self.partner.as_ref().unwrap_or(&self.student)
    }

    pub fn score(&self) -> Option<Points> {
        matches!(self.standing, Standing::Marked).then(|| self.mark.score())
    }

    /// For the run's exercise at `index`.
    pub fn score_for(&self, index: usize) -> Option<Points> {
        let has_any = matches!(self.standing, Standing::Marked | Standing::HeldBack);
        self.mark.exercises.get(index).filter(|_| has_any)?.points()
    }

    pub fn fault(&self) -> Option<&str> {
        if let Standing::Fault(fault) = &self.standing { Some(fault) } else { None }
    }

    /// Whether a score is still to come.
    pub fn is_open(&self) -> bool {
        matches!(self.standing, Standing::HeldBack | Standing::Fault(_))
    }
}
