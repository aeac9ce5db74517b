//! Gradescope's `results.json`.

use serde_json::json;

use super::json::json;
use super::schema::Report;
use super::style;
use super::terminal::{plain_finding, scores};
use super::text::one_line;

pub fn render(report: &Report) -> String {
    let (mut tests, mut output) = (Vec::new(), style::strip(&scores(report)));
    for exercise in &report.exercises {
        output.extend(exercise.notes.iter().map(|note| one_line(note) + "\n"));
        tests.extend(exercise.checks.iter().map(|check| {
            json!({
                "name": exercise.name_of(check),
                "score": check.points,
                "max_score": check.max_points,
                "status": if check.has_full_marks() { "passed" } else { "failed" },
                "output": plain_finding(exercise.finding_on(check)),
                "output_format": "text",
                "visibility": "visible",
            })
        }));
    }
    json(&json!({
        "score": report.score,
        "output": output,
        // By default this is HTML, in which `Poll<T>` would be a tag.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": { "produced_by": report.produced_by },
        "tests": tests,
    }))
}
