//! The ways through the course.

use crate::course::{Exercise, Route, number_and_words};
use crate::format::style::{STRONG, paint};
use crate::format::text::one_line;

/// Nothing for a course that has none.
pub fn routes(exercises: &[Exercise]) -> String {
    let routes = Route::all(exercises);
    let Some(width) = routes.iter().map(|route| route.name.chars().count()).max() else {
        return String::new();
    };
    let mut out = format!("\n{}\n", paint(STRONG, "Routes"));
    for route in &routes {
        out += &format!("  {:width$}  {}\n", one_line(route.name), ranges(route, exercises));
    }
    out + "`cargo xtask watch --route NAME` follows one.\n"
}

/// Such as `1-3,14-22`, which is also how a command takes them.
fn ranges(route: &Route<'_>, exercises: &[Exercise]) -> String {
    let label = |index: usize| {
        let name = &exercises[index].name;
        number_and_words(name).0.map_or_else(|| name.clone(), |number| number.to_string())
    };
    let mut ranges = Vec::new();
    for run in route.stops.chunk_by(|stop, next| stop + 1 == *next) {
        ranges.push(match *run {
            [first, .., last] => format!("{}-{}", label(first), label(last)),
            _ => label(run[0]),
        });
    }
    ranges.join(",")
}
