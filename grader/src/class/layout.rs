//! Finding the people and their grade cells in each platform's sheet.

use super::person::{GradeCell, Person, number};
use super::sheet::{Row, Sheet};

/// A title may stand above the headings, but no more than this.
const MOST_TITLE_ROWS: usize = 10;

const NAMES: &[&str] = &["Student", "Full name", "Name", "Student name"];
/// Columns that hold something a folder or a zip may be named after.
#[rustfmt::skip]
const ALIASES: &[&str] = &[
    "ID", "SIS User ID", "SIS Login ID", "ID number", "Student ID", "Login", "Username", "GitHub",
    "Email", "Email address",
];

#[derive(clap::Args)]
pub struct Columns {
    /// The roster's column to fill, where it has several or is not in English
    #[arg(long, value_name = "HEADING", requires = "roster")]
    grade_column: Option<String>,
    /// The column of identifiers in a Moodle worksheet that is not in English
    #[arg(long, value_name = "HEADING", requires = "grade_column")]
    id_column: Option<String>,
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

pub fn people(text: &str, columns: &Columns) -> Result<Vec<Person>, String> {
    let sheets = Sheet::readings(text);
    let Some(table) = sheets.iter().find_map(|sheet| Table::find(sheet, columns)) else {
        return Err(match &columns.id_column {
            Some(name) => format!("no column is headed `{name}`"),
            None => "no heading is `Student`, `Name`, `Login` or `Identifier`; for a Moodle \
                     worksheet in another language, pass `--id-column` and `--grade-column`"
                .into(),
        });
    };
    let grade_column = table.grade_column(columns.grade_column.as_deref())?;
    let rows = table.rows.iter().filter(|row| table.is_a_person(row));
    let people = rows.map(|row| table.person(row, grade_column)).collect::<Result<Vec<_>, _>>()?;
    if people.is_empty() { Err("the roster lists nobody".into()) } else { Ok(people) }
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
        (has(NAMES) || has(ALIASES)).then_some(Self::Plain)
    }
}

impl<'a> Table<'a> {
    fn find(Sheet { rows }: &'a Sheet, columns: &Columns) -> Option<Self> {
        let mut plain = None;
        for (at, headings) in rows.iter().enumerate().take(MOST_TITLE_ROWS + 1) {
            let Some(layout) = Layout::of(headings, columns) else { continue };
            let table = Self { layout, headings, rows: &rows[at + 1..] };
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
        !is_points_row(row) && !lacks_its_id && !self.name(row).is_empty()
    }

    fn person(&self, row: &Row, grade_column: Option<usize>) -> Result<Person, String> {
        let (name, id) = (self.name(row), self.id(row));
        let mut aliases: Vec<_> = self.aliases(row).collect();
        aliases.extend(self.aliases(row).filter_map(login_of_email));
        aliases.extend([id, &name]);
        aliases.retain(|alias| !alias.is_empty());
        Ok(Person {
            aliases: aliases.into_iter().map(str::to_lowercase).collect(),
            grade: grade_column.map(|column| self.grade_cell(row, column)).transpose()?,
            id: id.to_owned(),
            name,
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
        match (self.under(NAMES, row), self.under(&["LastName"], row), self.layout) {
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
        let fixed = locked || ["EX", "N/A"].iter().any(|mark| cell.text.eq_ignore_ascii_case(mark));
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
        match number(maximum) {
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
    row.cells.iter().any(|cell| cell.text.eq_ignore_ascii_case("points possible"))
}

/// Canvas heads an assignment's column `Title (id)`.
fn assignment_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().is_ok().then_some(title)
}

fn login_of_email(email: &str) -> Option<&str> {
    email.split_once('@').map(|(login, _)| login)
}
