//! A report in words and numbers, which every format lays out. As JSON it is a
//! contract, and a class's results are stored in it: see `docs/reports.md`.

use serde::{Deserialize, Serialize};

use crate::course::{Kind, Layout, Part};
use crate::race::{Act, Move};
use crate::report::Provenance;
use crate::stand::Stand;
use crate::trace::Step;
use crate::verdict::{Location, Values};

pub const SCHEMA: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub score: u32,
    pub max_score: u32,
    pub produced_by: Provenance,
    pub exercises: Vec<ExerciseReport>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ExerciseReport {
    pub name: String,
    pub title: String,
    pub status: Status,
    pub score: u32,
    pub max_score: u32,
    pub folder: String,
    pub forgeable: bool,
    /// Their titles.
    #[serde(default)]
    pub stages: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warnings: String,
    pub checks: Vec<CheckReport>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckReport {
    pub name: String,
    pub kind: Kind,
    #[serde(default = "first_stage")]
    pub stage: usize,
    pub points: u32,
    pub max_points: u32,
    #[serde(flatten)]
    pub finding: Finding,
}

/// A verdict, or the reason that no check ran, in words.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub status: Status,
    pub message: String,
    /// The check's own part of the message, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// Stands for a message that quotes the evidence, where the evidence is shown too.
    #[serde(skip)]
    pub lead: Option<String>,
    /// What the compiler's errors mean here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// These two hold the answer's own lines, so they are no part of the evidence, which may be secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub race: Vec<Move>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stands: Vec<Stand>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Partial,
    Failed,
    BuildError,
    TimeLimit,
    ResourceLimit,
    Crashed,
    Missing,
    Untouched,
    Refused,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub secret: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Values>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub compiler_output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Step>,
}

fn first_stage() -> usize {
    1
}

impl Report {
    pub fn new(produced_by: Provenance, exercises: Vec<ExerciseReport>) -> Self {
        Self {
            schema: SCHEMA,
            score: exercises.iter().map(|exercise| exercise.score).sum(),
            max_score: exercises.iter().map(|exercise| exercise.max_score).sum(),
            produced_by,
            exercises,
        }
    }

    pub fn begun(&self) -> impl Iterator<Item = &ExerciseReport> {
        self.exercises.iter().filter(|exercise| exercise.status != Status::Untouched)
    }

    /// The report that may go back to a learner in a class.
    pub fn without_secrets(mut self) -> Self {
        for check in self.exercises.iter_mut().flat_map(|exercise| &mut exercise.checks) {
            if check.finding.evidence.take_if(|evidence| evidence.secret).is_some() {
                // The parties' names are the check's words.
                check.finding.race.iter_mut().for_each(|step| step.party = None);
            }
        }
        self
    }
}

impl ExerciseReport {
    pub fn failures(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| check.finding.status != Status::Passed)
    }

    /// Everything that went wrong, by its full name: the answer as a whole, or each check.
    pub fn findings(&self) -> Vec<(String, &Finding)> {
        match &self.stopped {
            Some(reason) => vec![(self.name.clone(), reason)],
            None => self.failures().map(|check| (self.name_of(check), &check.finding)).collect(),
        }
    }

    /// Such as `06_sleep::wakes_the_latest_waker`.
    pub fn name_of(&self, check: &CheckReport) -> String {
        format!("{}::{}", self.name, check.name)
    }

    /// A check's finding, with the evidence on the whole answer if no check ran.
    pub fn finding_on<'a>(&'a self, check: &'a CheckReport) -> &'a Finding {
        let is_first = self.checks.first().is_some_and(|first| first.name == check.name);
        self.stopped.as_ref().filter(|_| is_first).unwrap_or(&check.finding)
    }

    /// The line of the answer that `finding` is about, as far as that is known. The
    /// file is from the submission's root.
    pub fn place_of(&self, finding: &Finding) -> Location {
        let at = |file: &str, line, column| Location {
            file: format!("{}/{file}", self.folder),
            line,
            column,
        };
        let before_the_pause = finding.race.iter().take_while(|step| step.act != Act::Pauses);
        let in_a_race = before_the_pause.filter_map(|step| step.at.as_ref()).last();
        let stand = finding.stands.first().and_then(|stand| stand.at.first());
        let of_the_compiler = finding.evidence.as_ref().and_then(|evidence| {
            let Location { file, line, column } = evidence.location.as_ref()?;
            let Part::Answer(file) = Layout::classify(file)?.part else { return None };
            Some(at(file, *line, *column))
        });
        let of_a_thread = in_a_race.or(stand).map(|line| at(&line.file, line.line, 1));
        of_the_compiler.or(of_a_thread).unwrap_or_else(|| at("lib.rs", 1, 1))
    }

    pub fn answer_file(&self) -> String {
        format!("{}/lib.rs", self.folder)
    }
}

impl Finding {
    pub fn shows_the_answers_lines(&self) -> bool {
        !self.race.is_empty() || !self.stands.is_empty()
    }
}

impl Evidence {
    /// Whether there is anything to show, besides a trace.
    pub fn has_text(&self) -> bool {
        let Self { detail, values, location, compiler_output, output, .. } = self;
        let has_any = [detail, compiler_output, output].iter().any(|text| !text.is_empty());
        has_any || values.is_some() || location.is_some()
    }
}

impl CheckReport {
    pub fn has_full_marks(&self) -> bool {
        self.points == self.max_points
    }
}

impl Status {
    /// Whether it is a limit or a crash, which another run may not repeat.
    pub fn is_doubtful(self) -> bool {
        matches!(self, Self::TimeLimit | Self::ResourceLimit | Self::Crashed)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Partial => "partial",
            Self::Failed => "failed",
            Self::BuildError => "build error",
            Self::TimeLimit => "time limit",
            Self::ResourceLimit => "resource limit",
            Self::Crashed => "crashed",
            Self::Missing => "missing",
            Self::Untouched => "not started",
            Self::Refused => "refused",
        }
    }
}
