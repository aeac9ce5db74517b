//! From what the checks found to the mark: `score = earned + adjustment - penalty`.

use super::adjustments::Terms;
use super::lateness::Lateness;
use super::points::Points;
use super::record::Record;
use crate::assignment::written;
use crate::format::text::counted;

#[derive(Clone, Default)]
pub struct Mark {
    pub exercises: Vec<ExerciseMark>,
    /// By the checks.
    pub earned: Points,
    /// What the marks given by hand add to that.
    pub adjustment: Points,
    pub penalty: Points,
    pub out_of: u32,
    /// It stands for the whole assignment, and no penalty is taken from it.
    pub whole_by_hand: Option<Points>,
    pub lateness: Lateness,
}

#[derive(Clone)]
pub struct ExerciseMark {
    pub name: String,
    pub earned: u32,
    pub out_of: u32,
    pub by_hand: Option<Points>,
    /// It scored nothing, and there may be work on it that was not graded.
    pub in_doubt: bool,
}

impl Mark {
    /// `terms` are the student's own, and then those of each partner up to the `record`'s.
    pub fn new(record: &Record, terms: &[&Terms], lateness: Lateness) -> Self {
        let mut exercises = Vec::new();
        for report in &record.report.exercises {
            exercises.push(ExerciseMark {
                name: report.name.clone(),
                earned: report.score,
                out_of: report.max_score,
                by_hand: terms.iter().find_map(|terms| terms.marks.get(&report.name).copied()),
                in_doubt: record.holds_back(report),
            });
        }
        let nearest =
            terms.iter().find(|terms| terms.whole_mark.is_some() || !terms.marks.is_empty());
        let whole_by_hand = nearest.and_then(|terms| terms.whole_mark);
        let earned = exercises.iter().map(|exercise| Points::from(exercise.earned)).sum();
        let (marked, penalty) = match whole_by_hand {
            Some(mark) => (mark, Points::ZERO),
            None => {
                let marked: Points = exercises.iter().filter_map(ExerciseMark::points).sum();
                (marked, marked.share(lateness.percent_lost, 100.0))
            }
        };
        let out_of = exercises.iter().map(|exercise| exercise.out_of).sum();
        Self {
            exercises,
            earned,
            adjustment: marked - earned,
            penalty,
            out_of,
            whole_by_hand,
            lateness,
        }
    }

    pub fn score(&self) -> Points {
        self.earned + self.adjustment - self.penalty
    }

    pub fn is_by_hand(&self) -> bool {
        self.whole_by_hand.is_some() || self.exercises.iter().any(|e| e.by_hand.is_some())
    }

    /// The exercises that the teacher has yet to decide on.
    pub fn undecided(&self) -> Vec<&str> {
        let undecided = self.exercises.iter().filter(|exercise| exercise.points().is_none());
        undecided.filter(|_| self.whole_by_hand.is_none()).map(|e| e.name.as_str()).collect()
    }

    /// How the score came about, in sentences for the student. None if the checks say it all.
    pub fn account(&self) -> Vec<String> {
        let Lateness { due, sent, days, percent_lost, .. } = self.lateness;
        let mut account = Vec::new();
        if let Some(mark) = self.whole_by_hand {
            account.push(format!("The assignment was marked by hand: {mark}."));
        } else {
            for ExerciseMark { name, earned, by_hand, .. } in &self.exercises {
                let told =
                    |mark| format!("{name} was marked by hand: {mark} in place of {earned}.");
                account.extend(by_hand.map(told));
            }
            if let (Some(due), Some(sent), 1..) = (due, sent, days) {
                let (days, due, sent) =
                    (counted(days as usize, "day"), written(due), written(sent));
                let penalty = self.penalty;
                account.push(format!(
                    "It was due {due} and came {sent}, with {days} begun. That costs {percent_lost}%: {penalty}."
                ));
            }
        }
        if !account.is_empty() {
            account.insert(0, format!("The checks gave {}.", self.earned));
        }
        account
    }
}

impl ExerciseMark {
    /// Nothing while it is in doubt.
    pub fn points(&self) -> Option<Points> {
        self.by_hand.or((!self.in_doubt).then(|| self.earned.into()))
    }
}
