//! Classroom 50's `result.json`, which allows no other key at the top level.

use std::env;
use std::time::SystemTime;

use serde::Serialize;
use serde_json::json;

use super::json::json;
use super::schema::Report;
use super::text::printable;
use crate::error::{Error, Result};

/// What the platform says of the run.
#[derive(Serialize)]
pub struct Run {
    classroom: String,
    assignment: String,
    assignment_type: String,
    owner: String,
    submission: String,
    commit: String,
    release: String,
    review: String,
    datetime: String,
}

impl Run {
    pub fn from_environment() -> Result<Self> {
        let variable = |name| {
            env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
                Error::Usage(format!("this format needs `{name}`, which Classroom 50 sets"))
            })
        };
        Ok(Self {
            classroom: variable("CLASSROOM")?,
            assignment: variable("ASSIGNMENT")?,
            // The platform overwrites this, the owner and the time with its own.
            assignment_type: variable("ASSIGNMENT_TYPE").unwrap_or_else(|_| "individual".into()),
            owner: variable("OWNER").or_else(|_| variable("USERNAME"))?,
            submission: variable("SUBMISSION_TAG")?,
            commit: variable("COMMIT_URL")?,
            release: variable("RELEASE_URL")?,
            review: variable("REVIEW_URL")?,
            datetime: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        })
    }
}

pub fn render(report: &Report, run: Run) -> String {
    let mut tests = Vec::new();
    for exercise in &report.exercises {
        tests.extend(exercise.checks.iter().map(|check| {
            json!({
                "test-name": exercise.name_of(check),
                "passed": check.has_full_marks(),
                "score": check.points,
                "max-score": check.max_points,
                "message": printable(&check.finding.message),
            })
        }));
    }
    let mut result = json!(run);
    result["schema"] = "classroom50/result/v1".into();
    result["score"] = report.score.into();
    result["max-score"] = report.max_score.into();
    result["tests"] = tests.into();
    json(&result)
}
