//! What the teacher has decided by hand: marks, extensions and partners.
//!
//! The grader only ever reads the sheet. It is applied to the records anew in each run.

mod directory;
mod reading;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::directory::Directory;
use super::points::Points;
use super::run::Run;
use super::sheet::is_a_label_of_totals;
use crate::assignment::Time;
use crate::error::{Error, Result};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustments {
    pub path: PathBuf,
    pub rows: Vec<Adjustment>,
}

/// One row of the sheet.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub line: usize,
    pub student: String,
    /// What `score` is for. Without it, the whole assignment.
    pub exercise: Option<String>,
    pub score: Option<Points>,
    pub due: Option<Time>,
    pub partner: Option<String>,
    pub comment: Option<String>,
}

/// All that the rows say of one student.
#[derive(Clone, Default)]
pub struct Terms {
    /// By exercise.
    pub marks: BTreeMap<String, Points>,
    pub whole_mark: Option<Points>,
    pub due: Option<Time>,
    /// Whose work counts as theirs: an index into the run's students.
    pub partner: Option<usize>,
    pub comments: Vec<String>,
}

/// The terms of each of the run's students. It fails with every row that cannot be applied.
pub fn terms(run: &Run) -> Result<Vec<Terms>> {
    let mut terms = vec![Terms::default(); run.students.len()];
    if let Some(adjustments) = &run.adjustments {
        let directory = Directory::of(&run.students, run.roster.as_ref());
        let mut problems = Vec::new();
        for row in adjustments.of_people(&directory) {
            if let Err(problem) = apply(row, &directory, &mut terms) {
                problems.push(format!("line {}: {problem}", row.line));
            }
        }
        if let Some(circling) = (0..terms.len()).find(|&s| lineage(s, &terms).len() > terms.len()) {
            let name = &run.students[circling].name;
            problems.push(format!(
                "the partners of `{name}` lead in a circle; leave the cell empty for the one who submits"
            ));
        }
        adjustments.refuse_if_any(problems)?;
    }
    for (group, row) in run.students.iter().enumerate().filter(|(_, row)| row.is_a_group()) {
        for (index, student) in run.students.iter().enumerate() {
            let is_a_member = student.on_roster.is_some_and(|person| row.members.contains(&person));
            if is_a_member && !student.sent_something && !lineage(group, &terms).contains(&index) {
                terms[index].partner.get_or_insert(group);
            }
        }
    }
    // One submission has one deadline, so an extension is for all who share it.
    for student in 0..terms.len() {
        let sender = lineage(student, &terms).pop().unwrap_or(student);
        terms[sender].due = terms[sender].due.max(terms[student].due);
    }
    Ok(terms)
}

/// The student, their partner, and so on to the one whose work counts.
pub fn lineage(student: usize, terms: &[Terms]) -> Vec<usize> {
    let lineage = std::iter::successors(Some(student), |&student| terms[student].partner);
    lineage.take(terms.len() + 1).collect()
}

impl Adjustments {
    /// The rows, less any that sums up the others.
    pub fn of_people(&self, directory: &Directory<'_>) -> impl Iterator<Item = &Adjustment> {
        let is_a_total = |name| is_a_label_of_totals(name) && directory.find(name).is_err();
        self.rows.iter().filter(move |row| !is_a_total(&row.student))
    }

    pub fn refuse_if_any(&self, problems: Vec<String>) -> Result<()> {
        if problems.is_empty() { Ok(()) } else { Err(Error::file(&self.path, problems.join("\n"))) }
    }
}

fn apply(row: &Adjustment, directory: &Directory<'_>, all: &mut [Terms]) -> Result<(), String> {
    let partner = row.partner.as_ref().map(|name| directory.find(name)).transpose()?;
    for student in directory.find(&row.student)? {
        let terms = &mut all[student];
        let mut mark = match &row.exercise {
            Some(exercise) => terms.marks.get(exercise).copied(),
            None => terms.whole_mark,
        };
        settle(&mut mark, row.score, "score")?;
        match &row.exercise {
            Some(exercise) => terms.marks.extend(mark.map(|mark| (exercise.clone(), mark))),
            None => terms.whole_mark = mark,
        }
        settle(&mut terms.due, row.due, "deadline")?;
        settle(&mut terms.partner, partner.as_ref().map(|rows| rows[0]), "partner")?;
        terms.comments.extend(row.comment.clone());
    }
    Ok(())
}

/// Two rows may say the same, and may not disagree.
fn settle<T: PartialEq>(old: &mut Option<T>, new: Option<T>, what: &str) -> Result<(), String> {
    match (&old, new) {
        (Some(old), Some(new)) if *old != new => {
            return Err(format!("an earlier row gives this student another {what}"));
        }
        (_, Some(new)) => *old = Some(new),
        (_, None) => {}
    }
    Ok(())
}
