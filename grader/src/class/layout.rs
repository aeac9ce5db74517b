//! Finding the people and their grade cells in each platform's sheet.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::names::folded;
use super::person::{GradeCell, Participant, Person, is_an_excuse};
use super::points::Points;
use super::sheet::{Cell, Row, Sheet};

const NAMES: &[&str] = &["Student", "Full name", "Name", "Student name"];
/// Columns that hold something a folder or a zip may be named after.
#[rustfmt::skip]
const ALIASES: &[&str] = &[
    "ID", "SIS User ID", "SIS Login ID", "ID number", "Student ID", "Login", "Username", "GitHub",
    "Email", "Email address",
];

/// The columns by which Canvas knows a student.
#[rustfmt::skip]
const CANVAS_IDENTITY: &[&str] = &[
    "Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID",
    "Root Account", "Section",
];

#[derive(clap::Args, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    /// The roster's column to fill, where it has several or is not in English
    #[arg(long, value_name = "HEADING", requires = "roster")]
    grade_column: Option<String>,
    /// The column of identifiers in a Moodle worksheet that is not in English
    #[arg(long, value_name = "HEADING", requires = "grade_column")]
    id_column: Option<String>,
    /// The column of feedback comments in such a worksheet
    #[arg(long, value_name = "HEADING", requires = "id_column")]
    comment_column: Option<String>,
}

/// Which platform's sheet this is, with the column of its ids.
#[derive(Clone, Copy)]
enum Layout {
    Canvas { id: usize },
    Moodle { id: usize },
    Plain,
}

/// The part of a sheet from its headings down.
struct Table<'a> {
    layout: Layout,
    headings: &'a Row,
    rows: &'a [Row],
}

/// Whether the grades' cells are wanted, or only who is there.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Grades,
    Names,
}

pub fn people(text: &str, columns: &Columns, wanted: Wanted) -> Result<Vec<Person>, String> {
    let sheets = Sheet::readings(text);
    let Some(table) = sheets.iter().find_map(|sheet| Table::find(sheet, columns)) else {
        return Err(match &columns.id_column {
            Some(name) => format!("no column is headed `{name}`"),
            None => "no heading is `Student`, `Name`, `Login` or `Identifier`; for a Moodle \
                     worksheet in another language, pass `--id-column` and `--grade-column`"
                .into(),
        });
    };
    let grade_column = match wanted {
        Wanted::Grades => table.grade_column(columns.grade_column.as_deref())?,
        Wanted::Names => None,
    };
    let comments = columns.comment_column.as_deref();
    let comment_column = table.headings.column(&[comments.unwrap_or("Feedback comments")]);
    if let (Some(name), None) = (comments, comment_column) {
        return Err(format!("no column is headed `{name}`"));
    }
    if grade_column.is_some() && grade_column == comment_column {
        return Err("grades and comments need a column each".into());
    }
    let rows = table.rows.iter().filter(|row| table.is_a_person(row));
    let people = rows.map(|row| table.person(row, grade_column, comment_column));
    let people = people.collect::<Result<Vec<_>, _>>()?;
    if people.is_empty() { Err("the roster lists nobody".into()) } else { Ok(people) }
}

/// In Canvas's sheet, the cells of every column but the students' own and the one that has the
/// `grade`, each with a delimiter. Nothing for any other sheet.
pub fn other_cells_of_canvas(text: &str, grade: &GradeCell) -> Option<Vec<Range<usize>>> {
    let sheets = Sheet::readings(text);
    let table = sheets.iter().find_map(|sheet| Table::find(sheet, &Columns::default()))?;
    let Layout::Canvas { .. } = table.layout else { return None };
    let mut kept: Vec<_> =
        CANVAS_IDENTITY.iter().flat_map(|name| table.headings.columns(name)).collect();
    let is_the_grade = |cell: &Cell| cell.bytes.end == grade.bytes.end;
    kept.push(table.rows.iter().find_map(|row| row.cells.iter().position(is_the_grade))?);

    let mut others = Vec::new();
    for Row { cells, .. } in [table.headings].into_iter().chain(table.rows) {
        let first_kept = (0..cells.len()).find(|column| kept.contains(column)).unwrap_or(0);
        for column in (0..cells.len()).filter(|column| !kept.contains(column)) {
            let own = &cells[column].bytes;
            if column < first_kept {
                others.push(own.start..cells[column + 1].bytes.start);
            } else if column > first_kept {
                others.push(cells[column - 1].bytes.end..own.end);
            }
        }
    }
    Some(others)
}

impl Layout {
    fn of(headings: &Row, columns: &Columns) -> Option<Self> {
        if let Some(name) = &columns.id_column {
            return Some(Self::Moodle { id: headings.column(&[name])? });
        }
        if let Some(id) = headings.column(&["Identifier"]) {
            return Some(Self::Moodle { id });
        }
        let has = |names: &[&str]| headings.column(names).is_some();
        let is_canvas = has(&["Student", "LastName"]) && has(&["Section"]);
        if is_canvas && let Some(id) = headings.column(&["ID"]) {
            return Some(Self::Canvas { id });
        }
        (has(NAMES) || has(&["LastName", "Surname"]) || has(ALIASES)).then_some(Self::Plain)
    }
}

impl<'a> Table<'a> {
    fn find(sheet: &'a Sheet, columns: &Columns) -> Option<Self> {
        let mut plain = None;
        for (headings, rows) in sheet.tables() {
            let Some(layout) = Layout::of(headings, columns) else { continue };
            let table = Self { layout, headings, rows };
            if !matches!(layout, Layout::Plain) {
                return Some(table);
            }
            // A title of one word can look like a plain list's heading, so look further.
            plain.get_or_insert(table);
        }
        plain
    }

    fn grade_column(&self, wanted: Option<&str>) -> Result<Option<usize>, String> {
        let mut choices = match (self.layout, wanted) {
            (Layout::Plain, None) => return Ok(None),
            (Layout::Plain, Some(_)) => {
                return Err("this is neither Canvas's sheet nor Moodle's".into());
            }
            (Layout::Moodle { .. }, name) => {
                Vec::from_iter(self.headings.column(&[name.unwrap_or("Grade")]))
            }
            (Layout::Canvas { .. }, name) => self.assignments_called(name),
        };
        match choices[..] {
            [only] => return Ok(Some(only)),
            [] => choices.extend(0..self.headings.cells.len()),
            _ => {}
        }
        let choices: Vec<_> = choices.iter().map(|&column| self.headings.text(column)).collect();
        Err(format!("say which column to fill, with `--grade-column`: `{}`", choices.join("`, `")))
    }

    /// Canvas's columns with `name` as their heading or title. With no name, every assignment's.
    fn assignments_called(&self, name: Option<&str>) -> Vec<usize> {
        if let Some(exact) = name.and_then(|name| self.headings.column(&[name])) {
            return vec![exact];
        }
        let is_wanted = |title: &str| name.is_none_or(|name| title.eq_ignore_ascii_case(name));
        let mut found = Vec::new();
        for (column, heading) in self.headings.cells.iter().enumerate() {
            if assignment_title(&heading.text).is_some_and(is_wanted) {
                found.push(column);
            }
        }
        found
    }

    /// Not Canvas's rows of points and of posting policies, nor a row of totals.
    fn is_a_person(&self, row: &Row) -> bool {
        let lacks_its_id = matches!(self.layout, Layout::Moodle { .. }) && self.id(row).is_empty();
        !is_points_row(row) && !row.is_a_total() && !lacks_its_id && !self.name(row).is_empty()
    }

    fn person(
        &self,
        row: &Row,
        grade_column: Option<usize>,
        comment_column: Option<usize>,
    ) -> Result<Person, String> {
        let (name, id) = (self.name(row), self.id(row));
        let mut aliases: Vec<_> = self.aliases(row).collect();
        aliases.extend(self.aliases(row).filter_map(login_of_email));
        aliases.extend([id, &name]);
        aliases.retain(|alias| !alias.is_empty());
        Ok(Person {
            aliases: aliases.into_iter().map(folded).collect(),
            groups: self.groups(row),
            participant: self.participant(row, comment_column),
            grade: grade_column.map(|column| self.grade_cell(row, column)).transpose()?,
            id: id.to_owned(),
            name,
        })
    }

    fn groups(&self, row: &Row) -> Vec<String> {
        let mut groups = vec![self.under(&["Group", "Team"], row)];
        if let (Layout::Moodle { id }, None) = (self.layout, self.headings.column(&["Identifier"]))
        {
            // The heading is in another language, so it may be any after the name's.
            groups.extend(row.cells.iter().skip(id + 2).map(|cell| cell.text.as_str()));
        }
        groups.into_iter().filter(|group| !group.is_empty()).map(str::to_owned).collect()
    }

    fn participant(&self, row: &Row, comment_column: Option<usize>) -> Option<Participant> {
        let Layout::Moodle { id } = self.layout else { return None };
        let comment = comment_column.and_then(|column| row.cells.get(column));
        Some(Participant {
            called: [id, id + 1].map(|column| row.text(column).to_owned()),
            status: self.under(&["Status"], row).to_owned(),
            submitted: self.under(&["Last modified (submission)"], row).to_owned(),
            comment: comment.map(|cell| cell.bytes.clone()),
        })
    }

    fn id<'r>(&self, row: &'r Row) -> &'r str {
        match self.layout {
            // `Participant 5512`, in the teacher's language.
            Layout::Moodle { id } => {
                row.text(id).rsplit(|c: char| !c.is_ascii_digit()).next().unwrap_or("")
            }
            // A spreadsheet may have saved it as a decimal.
            Layout::Canvas { id } => row.text(id).trim_end_matches(".0"),
            Layout::Plain => self.under(&["ID", "Student ID"], row),
        }
    }

    fn name(&self, row: &Row) -> String {
        match (self.under(NAMES, row), self.under(&["LastName", "Surname"], row), self.layout) {
            ("", "", Layout::Moodle { id }) => {
                // The name's heading is not in English, or marking is blind.
                row.text(id).to_owned()
            }
            ("", "", _) => {
                self.aliases(row).find(|alias| !alias.is_empty()).unwrap_or("").to_owned()
            }
            ("", last, _) => format!("{last}, {}", self.under(&["FirstName"], row)),
            (name, ..) => name.to_owned(),
        }
    }

    fn grade_cell(&self, row: &Row, column: usize) -> Result<GradeCell, String> {
        let cell = row.cells.get(column);
        let cell = cell.ok_or_else(|| format!("line {} is too short to hold a grade", row.line))?;
        let maximum = self.maximum(row, column)?;
        let locked = self.under(&["Grade can be changed"], row).eq_ignore_ascii_case("no");
        let fixed = locked || is_an_excuse(&cell.text);
        Ok(GradeCell { bytes: cell.bytes.clone(), maximum: maximum.to_owned(), fixed })
    }

    /// The most that the grade in `row` and `column` can be. Empty if the sheet does not say.
    fn maximum<'r>(&'r self, row: &'r Row, column: usize) -> Result<&'r str, String> {
        let (row, column) = if let Layout::Moodle { .. } = self.layout {
            (row, self.headings.column(&["Maximum grade"]).unwrap_or(column + 1))
        } else if let Some(points) = self.rows.iter().find(|row| is_points_row(row)) {
            (points, column)
        } else {
            return Ok("");
        };
        let maximum = row.text(column);
        match Points::read(maximum).filter(|&maximum| maximum > Points::ZERO) {
            Some(_) => Ok(maximum),
            None => Err(format!("line {}: `{maximum}` is not a maximum grade above 0", row.line)),
        }
    }

    fn aliases<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        ALIASES.iter().map(move |heading| self.under(&[heading], row))
    }

    fn under<'r>(&self, headings: &[&str], row: &'r Row) -> &'r str {
        self.headings.column(headings).map_or("", |column| row.text(column))
    }
}

fn is_points_row(row: &Row) -> bool {
    row.column(&["Points Possible"]).is_some()
}

/// Canvas heads an assignment's column `Title (id)`.
fn assignment_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().is_ok().then_some(title)
}

pub fn login_of_email(email: &str) -> Option<&str> {
    email.split_once('@').map(|(login, _)| login)
}
