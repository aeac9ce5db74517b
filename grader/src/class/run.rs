//! `run.json`: what the results are of, and who is in them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::adjustments::Adjustments;
use super::identity::is_no_stem;
use super::names::folded;
use super::pairs::KnownCode;
use super::person::Person;
use super::roster::Roster;
use super::shard::Shard;
use super::student::{SentAs, Student};
use crate::assignment::Assignment;
use crate::course::Exercise;
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files;
use crate::format::schema::SCHEMA;
use crate::report::Provenance;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub schema: u32,
    pub shard: Shard,
    /// False until every file has been written.
    pub finished: bool,
    /// Of the latest batch. Each record has its own.
    pub produced_by: Provenance,
    pub exercises: Vec<String>,
    /// For each exercise, a digest of the code that copies are looked for in.
    pub references: BTreeMap<String, String>,
    /// The whole class, not only this shard's part.
    pub students: Vec<Student>,
    pub roster: Option<Roster>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignment: Option<Assignment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustments: Option<Adjustments>,
    /// Why a student could not be graded, by the stem of their files. It can quote hidden checks.
    #[serde(default)]
    pub faults: BTreeMap<String, String>,
}

impl Run {
    pub const FILE: &str = "run.json";

    /// A run with no students, roster, assignment or adjustments yet.
    pub fn new(
        produced_by: Provenance,
        exercises: &[Exercise],
        known: &KnownCode,
        shard: Shard,
    ) -> Self {
        Self {
            schema: SCHEMA,
            shard,
            finished: false,
            produced_by,
            exercises: exercises.iter().map(|exercise| exercise.name.clone()).collect(),
            references: known.0.iter().map(|(name, code)| (name.clone(), digest(code))).collect(),
            students: Vec::new(),
            roster: None,
            assignment: None,
            adjustments: None,
            faults: BTreeMap::new(),
        }
    }

    /// The run whose results are in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::FILE);
        let mut run: Self = files::read_json(&path)?;
        if run.schema > SCHEMA {
            return Err(Error::file(path, "a later version of the grader wrote this"));
        }
        // The first release left accents as they came.
        for person in run.roster.iter_mut().flat_map(|roster| &mut roster.people) {
            person.aliases.iter_mut().for_each(|alias| *alias = folded(alias));
        }
        for (index, student) in run.students.iter_mut().enumerate() {
            // Files are replaced by this stem, so it must not lead anywhere else.
            if is_no_stem(&student.file) {
                return Err(Error::file(path, format!("`{}` is no file's stem", student.file)));
            }
            // The first release notes neither of these.
            if student.shard == 0 {
                student.shard = run.shard.number_for(index);
                student.sent_as = deduce_sender(student, run.roster.as_ref());
            }
        }
        Ok(run)
    }

    /// The students that this shard grades.
    pub fn own_students(&self) -> impl Iterator<Item = &Student> {
        self.students.iter().filter(|student| self.owns(student))
    }

    pub fn owns(&self, student: &Student) -> bool {
        student.shard == self.shard.number
    }

    /// The student's line of the roster.
    pub fn person(&self, student: &Student) -> Option<&Person> {
        self.roster.as_ref()?.people.get(student.on_roster?)
    }

    /// The sheet to fill in. Part of a class must not be imported as if it were all of it.
    pub fn sheet(&self) -> Option<&Roster> {
        self.roster.as_ref().filter(|roster| roster.takes_grades() && self.shard == Shard::WHOLE)
    }

    /// What keeps marks by `other` from being compared with this run's, if anything does.
    pub fn difference_from(&self, other: &Provenance) -> Option<&'static str> {
        let own = &self.produced_by;
        first_difference([
            // Another grader may also digest the same course differently.
            ("grader", own.grader == other.grader),
            ("course", own.course == other.course),
            ("toolchain", own.toolchain == other.toolchain),
            ("sandbox", own.sandbox == other.sandbox),
        ])
    }

    /// What keeps `other` from being a shard of the same run, if anything does.
    pub fn difference_from_shard(&self, other: &Self) -> Option<&'static str> {
        let by = self.difference_from(&other.produced_by);
        first_difference([
            ("number of shards", self.shard.count == other.shard.count),
            ("set of exercises", self.exercises == other.exercises),
            (by.unwrap_or_default(), by.is_none()),
            ("course", self.references == other.references),
            ("roster", self.roster == other.roster),
            ("assignment", self.assignment == other.assignment),
            (
                "sheet of adjustments",
                self.adjustments.as_ref().map(|own| &own.rows)
                    == other.adjustments.as_ref().map(|own| &own.rows),
            ),
            ("set of submissions", self.students == other.students),
        ])
    }
}

fn first_difference<const N: usize>(comparisons: [(&str, bool); N]) -> Option<&str> {
    comparisons.into_iter().find(|(_, same)| !same).map(|(what, _)| what)
}

/// A sender who matches the roster as `student` did.
fn deduce_sender(student: &Student, roster: Option<&Roster>) -> Option<SentAs> {
    let Student { mut name, id, attention: mut notes, sent_something, .. } = student.clone();
    if let Some((roster, index)) = roster.zip(student.on_roster)
        && let Some(person) = roster.people.get(index).filter(|person| person.id.is_empty())
    {
        name = roster.sure_name_of(person).to_owned();
    }
    // Matching them again says so again.
    notes.retain(|note| !note.ends_with(" on the roster."));
    sent_something.then(|| SentAs { name, id, notes, ..SentAs::default() })
}
