//! When a student's work came, and what that costs.

use chrono::TimeDelta;

use super::dates;
use super::person::Participant;
use super::run::Run;
use super::sender::Platform;
use super::student::Student;
use crate::assignment::{Time, days_late};

#[derive(Clone, Default)]
pub struct Lateness {
    /// The student's own deadline.
    pub due: Option<Time>,
    pub sent: Option<Time>,
    /// Days begun since `due`, where both are known.
    pub days: i64,
    pub percent_lost: f64,
    /// What the platform says, whatever our own deadline is.
    pub by_the_platform: bool,
    /// Moodle's status says the opposite, as when its time zone is not that of `due`.
    pub is_disputed: bool,
}

impl Lateness {
    /// Of what `sender` sent, for someone who may have an `extension`.
    pub fn of(sender: &Student, extension: Option<Time>, run: &Run) -> Self {
        let is_in_moodle = sender.sent_something
            && sender.commit().is_none()
            && sender.platform() != Some(Platform::Canvas);
        let participant = participant_of(sender, run).filter(|_| is_in_moodle);
        let overdue = participant.and_then(|participant| overdue_by(&participant.status));
        let by_the_platform = sender.late || overdue.is_some();
        let mut sent = sender.commit().and_then(|commit| commit.changed);
        let Some((assignment, usual)) = run.assignment.as_ref().and_then(|a| Some((a, a.due?)))
        else {
            return Self { sent, by_the_platform, ..Self::default() };
        };

        let mut due = usual;
        if let Some(Participant { status, submitted, .. }) = participant {
            let read = |text: &str| dates::read(text, *usual.offset()).ok();
            let granted = status.split_once("Extension granted until:");
            due =
                granted.and_then(|(_, rest)| read(rest.split(" - ").next()?.trim())).unwrap_or(due);
            sent = read(submitted).or_else(|| due.checked_add_signed(overdue?));
        }
        let due = extension.unwrap_or(due);
        let days = sent.map_or(0, |sent| days_late(due, sent));
        let has_a_verdict = sent.is_some() && participant.is_some_and(|own| !own.status.is_empty());
        Self {
            due: Some(due),
            sent: sent.map(|sent| sent.with_timezone(usual.offset())),
            days,
            percent_lost: assignment.percent_lost(days),
            is_disputed: has_a_verdict && extension.is_none() && overdue.is_some() != (days > 0),
            // An extension of ours settles it, where the time is known.
            by_the_platform: by_the_platform && (extension.is_none() || sent.is_none()),
        }
    }

    pub fn is_late(&self) -> bool {
        self.days > 0 || self.by_the_platform
    }
}

/// Moodle repeats a group's time in each member's row.
fn participant_of<'a>(sender: &Student, run: &'a Run) -> Option<&'a Participant> {
    let person = sender.on_roster.or(sender.members.first().copied())?;
    run.roster.as_ref()?.people[person].participant.as_ref()
}

/// Of `Submitted for grading - 2 days 3 hours late`.
fn overdue_by(status: &str) -> Option<TimeDelta> {
    let words: Vec<_> = status.split_whitespace().collect();
    let late = words.iter().position(|word| *word == "late")?;
    let mut seconds = 0;
    for pair in words[..late].rchunks_exact(2) {
        let Ok(count) = pair[0].parse::<u16>() else { break };
        seconds += i64::from(count)
            * match pair[1].trim_end_matches('s') {
                "year" => 365 * 24 * 60 * 60,
                "day" => 24 * 60 * 60,
                "hour" => 60 * 60,
                "min" | "minute" => 60,
                _ => 1,
            };
    }
    Some(TimeDelta::seconds(seconds.max(1)))
}
