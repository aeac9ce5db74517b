//! `assignments/NAME.toml`: which exercises are due when, and what lateness costs.

use std::path::Path;

use chrono::{DateTime, FixedOffset, TimeDelta};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::course::{Course, Exercise};
use crate::error::{Error, Result};
use crate::files;

pub type Time = DateTime<FixedOffset>;

const FOLDER: &str = "assignments";
const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub name: String,
    pub title: String,
    pub due: Option<Time>,
    /// Without it, work after `due` is not taken.
    pub late_percent_per_day: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AssignmentFile {
    title: Option<String>,
    exercises: Value,
    due: Option<Value>,
    late_percent_per_day: Option<f64>,
}

impl Assignment {
    /// `name` may also be the path of the file.
    pub fn load(course: &Course, name: &str) -> Result<(Self, Vec<Exercise>)> {
        let folder = course.root.join(FOLDER);
        let given = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        let name = given.strip_suffix(".toml").unwrap_or(&given).to_owned();
        let path = course.root.join(path_of(&name));
        if !files::is_file(&path)? {
            return Err(unknown(&name, &folder)?);
        }
        let file: AssignmentFile = files::read_toml(&path)?;
        let invalid = |problem: String| Error::file(&path, problem);

        let names = exercise_names(file.exercises).map_err(invalid)?;
        let exercises = course.select(&names).map_err(|error| invalid(error.to_string()))?;
        let due = file.due.map(deadline).transpose().map_err(invalid)?;
        let late_percent_per_day = file.late_percent_per_day;
        match late_percent_per_day {
            Some(_) if due.is_none() => Err(invalid("`late_percent_per_day` needs `due`".into())),
            Some(percent) if !(0.0..=100.0).contains(&percent) => {
                Err(invalid("`late_percent_per_day` must be from 0 to 100".into()))
            }
            _ => {
                let title = file.title.unwrap_or_else(|| name.clone());
                Ok((Self { name, title, due, late_percent_per_day }, exercises))
            }
        }
    }

    /// From the course's root.
    pub fn path(&self) -> String {
        path_of(&self.name)
    }

    /// The last moment at which work that is `due` can still earn anything, if there is one.
    pub fn last_chance(&self, due: Time) -> Option<Time> {
        let Some(percent) = self.late_percent_per_day else { return Some(due) };
        let days = (100.0 / percent).ceil() - 1.0;
        due.checked_add_signed(TimeDelta::try_days(days as i64)?)
    }

    /// The share of a score that is lost `days` after the deadline.
    pub fn percent_lost(&self, days: i64) -> f64 {
        let percent = (self.late_percent_per_day.unwrap_or(100.0) * days as f64).min(100.0);
        // Three days at 3.3 would otherwise be told as 9.899999999999999.
        (percent * 1e6).round() / 1e6
    }

    /// The deadline and the late policy, as a sentence or two.
    pub fn terms(&self) -> Option<String> {
        let policy = match self.late_percent_per_day {
            Some(percent) => format!("Late work loses {percent}% of its score for each day begun."),
            None => "Later work is not taken.".into(),
        };
        Some(format!("Due {}. {policy}", written(self.due?)))
    }
}

/// How many days have begun since `due`.
pub fn days_late(due: Time, sent: Time) -> i64 {
    ((sent - due).num_seconds().max(0) + SECONDS_IN_A_DAY - 1) / SECONDS_IN_A_DAY
}

/// The time that `text` gives in ISO 8601's order, if it states its offset from UTC.
pub fn with_its_zone(text: &str) -> Option<Time> {
    let forms = ["%FT%T%.f%#z", "%FT%R%#z", "%F %T%.f%#z", "%F %R%#z"];
    forms.iter().find_map(|form| DateTime::parse_from_str(text, form).ok())
}

pub fn written(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M:%S %:z").to_string().replace(":00 ", " ")
}

fn path_of(name: &str) -> String {
    format!("{FOLDER}/{name}.toml")
}

fn unknown(name: &str, folder: &Path) -> Result<Error> {
    let files = if files::is_folder(folder)? { files::list(folder, |_| false)? } else { vec![] };
    let known: Vec<_> = files.iter().filter_map(|file| file.strip_suffix(".toml")).collect();
    Ok(if known.is_empty() {
        Error::Usage(format!(
            "there is no `{}`; write it, with `exercises = [\"1-3\"]`",
            path_of(name)
        ))
    } else {
        Error::unknown("assignment", name, known.into_iter())
    })
}

fn exercise_names(exercises: Value) -> Result<Vec<String>, String> {
    let listed = if let Value::Array(listed) = exercises { listed } else { vec![exercises] };
    let name = |exercise| match exercise {
        Value::String(name) if !name.trim().is_empty() => Some(name.trim().to_owned()),
        Value::Integer(number) => Some(number.to_string()),
        _ => None,
    };
    let names: Option<Vec<_>> = listed.into_iter().map(name).collect();
    let problem = "`exercises` must name some, as in `[\"1-3\", \"sleep\"]`";
    names.filter(|names| !names.is_empty()).ok_or_else(|| problem.into())
}

/// Machines differ in their time zone, so the file has to state one.
fn deadline(due: Value) -> Result<Time, String> {
    let text = match due {
        Value::Datetime(time) => time.to_string(),
        Value::String(text) => text,
        other => other.to_string(),
    };
    with_its_zone(text.trim()).ok_or_else(|| {
        format!(
            "`due` is `{text}`; give a date, a time and the offset from UTC, as in \
             `2027-02-01T23:59:00+01:00`"
        )
    })
}
