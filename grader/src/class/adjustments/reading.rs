//! Reading the sheet of adjustments, as a spreadsheet saved it.

use std::path::Path;

use super::{Adjustment, Adjustments};
use crate::assignment::{Assignment, Time, written};
use crate::class::dates;
use crate::class::points::Points;
use crate::class::sheet::{self, Row, Sheet, is_a_label_of_totals};
use crate::course::{Course, Exercise};
use crate::error::{Error, Result};
use crate::{files, report};

const HEADINGS: [&str; 7] =
    ["student", "assignment", "exercise", "score", "due", "partner", "comment"];
/// Headings that were surely meant for one of ours.
const OTHER_WORDS: [(&str, &str); 7] = [
    ("mark", "score"),
    ("grade", "score"),
    ("points", "score"),
    ("deadline", "due"),
    ("duedate", "due"),
    ("extension", "due"),
    ("task", "exercise"),
];

/// What the rows are held against.
struct Reader<'a> {
    course: &'a Course,
    exercises: &'a [Exercise],
    /// What each of those is worth.
    worth: Vec<u32>,
    assignment: Option<&'a Assignment>,
    headings: &'a Row,
}

impl Adjustments {
    pub fn read(
        path: &Path,
        course: &Course,
        exercises: &[Exercise],
        assignment: Option<&Assignment>,
    ) -> Result<Self> {
        let sheets = Sheet::readings(&sheet::read_text(path)?);
        let (headings, rows) = table_in(&sheets).map_err(|problem| Error::file(path, problem))?;
        let worth = exercises.iter().map(report::worth_of).collect::<Result<_>>()?;
        let reader = Reader { course, exercises, worth, assignment, headings };

        let mut adjustments = Self { path: files::canonical(path)?, rows: Vec::new() };
        let mut problems = Vec::new();
        for row in rows {
            match reader.adjustment(row) {
                // Only the class can tell whether `Sum` is a student.
                Ok(Some(own)) if is_a_label_of_totals(&own.student) => adjustments.rows.push(own),
                _ if row.is_a_total() => {}
                Ok(adjustment) => adjustments.rows.extend(adjustment),
                Err(problem) => problems.push(format!("line {}: {problem}", row.line)),
            }
        }
        adjustments.refuse_if_any(problems)?;
        Ok(adjustments)
    }
}

/// The headings, and the rows below them.
fn table_in(sheets: &[Sheet]) -> Result<(&Row, &[Row]), String> {
    let count = |row: &Row| HEADINGS.iter().filter(|name| row.column(&[name]).is_some()).count();
    let mut best: Option<(&Row, &[Row])> = None;
    for (row, below) in sheets.iter().flat_map(Sheet::tables) {
        if row.column(&["student"]).is_some() && best.is_none_or(|(b, _)| count(row) > count(b)) {
            best = Some((row, below));
        }
    }
    let expected = "the headings are `student,exercise,score,due,partner,comment`";
    let (headings, rows) = best.ok_or(format!("no column is headed `student`; {expected}"))?;
    for name in HEADINGS {
        let near = headings.cells.iter().find(|cell| is_meant_for(&cell.text, name));
        match (headings.columns(name).count(), near) {
            (0, Some(near)) => {
                return Err(format!("the heading `{}` should be `{name}`", near.text));
            }
            (0 | 1, _) => {}
            _ => return Err(format!("two columns are headed `{name}`")),
        }
    }
    if count(headings) == 1 && !rows.is_empty() {
        return Err(format!("no column adjusts anything; {expected}"));
    }
    Ok((headings, rows))
}

fn is_meant_for(heading: &str, name: &str) -> bool {
    let heading = heading.to_lowercase();
    let mut words = heading.split(|c: char| !c.is_alphanumeric());
    words.any(|word| {
        strsim::damerau_levenshtein(word, name) <= 1 || OTHER_WORDS.contains(&(word, name))
    })
}

impl Reader<'_> {
    /// Nothing for a row that adjusts nothing, or is of another assignment.
    fn adjustment(&self, row: &Row) -> Result<Option<Adjustment>, String> {
        let under = |heading| {
            let text = self.headings.column(&[heading]).map(|column| row.text(column));
            text.filter(|text| !text.is_empty())
        };
        let [student, assignment, exercise, score, due, partner, comment] = HEADINGS.map(under);
        if student.is_some_and(|student| student.eq_ignore_ascii_case("student"))
            || !self.is_of_this(assignment)?
        {
            return Ok(None);
        }
        if let Some(extra) =
            row.cells.iter().skip(self.headings.cells.len()).find(|c| !c.text.is_empty())
        {
            let extra = &extra.text;
            return Err(format!(
                "`{extra}` is under no heading; quote a cell that has a comma in it"
            ));
        }
        if [exercise, score, due, partner, comment].iter().all(Option::is_none) {
            return Ok(None);
        }
        let student = student.ok_or("this row names no student")?.to_owned();
        let exercise = exercise.map(|name| self.exercise(name)).transpose()?;
        if exercise.is_some() && score.is_none() && (due.is_some() || partner.is_some()) {
            return Err(
                "a deadline or a partner is for the whole assignment; leave `exercise` empty"
                    .into(),
            );
        }
        Ok(Some(Adjustment {
            line: row.line,
            student,
            exercise: exercise.map(|index| self.exercises[index].name.clone()),
            score: score.map(|score| self.score(score, exercise)).transpose()?,
            due: due.map(|due| self.due(due)).transpose()?,
            partner: partner.map(str::to_owned),
            comment: comment.map(str::to_owned),
        }))
    }

    /// One sheet may serve a whole term.
    fn is_of_this(&self, assignment: Option<&str>) -> Result<bool, String> {
        let Some(name) = assignment else { return Ok(true) };
        let own = self.assignment.ok_or("a row that names an assignment needs `--assignment`")?;
        if [&own.name, &own.title].iter().any(|own| own.eq_ignore_ascii_case(name)) {
            return Ok(true);
        }
        Assignment::load(self.course, name).map(|_| false).map_err(|error| error.to_string())
    }

    fn exercise(&self, name: &str) -> Result<usize, String> {
        let found = self.course.exercise(name.trim_end_matches(".0")).map_err(|e| e.to_string())?;
        let index = self.exercises.iter().position(|exercise| exercise.name == found.name);
        index.ok_or_else(|| format!("{} is not in this assignment", found.name))
    }

    fn score(&self, text: &str, exercise: Option<usize>) -> Result<Points, String> {
        let most = exercise.map_or(self.worth.iter().sum(), |index| self.worth[index]);
        let is_plain = text.matches(['.', ',', ' ']).count() <= 1 && !text.contains(' ');
        let score = Points::read(text).filter(|&score| is_plain && score <= most.into());
        score.ok_or_else(|| format!("the score `{text}` is not a number from 0 to {most}"))
    }

    fn due(&self, text: &str) -> Result<Time, String> {
        let usual = self.assignment.and_then(|assignment| assignment.due);
        let usual = usual.ok_or("an extension needs `--assignment`, and a `due` in its file")?;
        let due = dates::read(text, *usual.offset())?;
        if due < usual {
            return Err(format!(
                "`{text}` is before the assignment's own `due`, {}",
                written(usual)
            ));
        }
        Ok(due)
    }
}
