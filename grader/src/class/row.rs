//! One student's row of the results: their mark, or why they have none, and what to look at.

use std::collections::BTreeMap;

use super::adjustments::Terms;
use super::lateness::Lateness;
use super::mark::Mark;
use super::person::GradeCell;
use super::points::Points;
use super::record::Record;
use super::run::Run;
use super::sender::Platform;
use super::student::Student;
use crate::assignment::written;

const SEND_AGAIN: &str = "Run `class` on this submission again.";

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

impl Row {
    pub fn new(student: &Student, partner: Option<&Student>, terms: &[&Terms]) -> Self {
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
        }
    }

    pub fn fill(&mut self, record: Record, terms: &[&Terms], run: &Run) {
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
        self.sender().platform() == Some(Platform::Canvas)
    }

    pub fn lacks_a_time(&self) -> bool {
        let Lateness { due, sent, .. } = self.mark.lateness;
        let has_none = self.is_from_canvas() || self.sender().commit().is_some();
        let counts = self.score().is_some() && self.mark.whole_by_hand.is_none();
        due.is_some() && sent.is_none() && self.sender().sent_something && counts && !has_none
    }

    pub fn hold_back(&mut self, why: &str) {
        self.attention.push(format!("Held back: {why}"));
        self.standing = Standing::HeldBack;
    }

    pub fn note_fault(&mut self, fault: String) {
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

    /// The score, scaled to the maximum of the platform's `cell`.
    pub fn grade_for(&self, cell: &GradeCell) -> Option<Points> {
        Some(cell.scaled(self.score()?, self.mark.out_of))
    }

    pub fn fault(&self) -> Option<&str> {
        if let Standing::Fault(fault) = &self.standing { Some(fault) } else { None }
    }

    /// Whether a score is still to come.
    pub fn is_open(&self) -> bool {
        matches!(self.standing, Standing::HeldBack | Standing::Fault(_))
    }
}
