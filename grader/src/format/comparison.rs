//! Two texts compared: side by side where there is room, and as a diff where not.

use std::collections::BTreeSet;

use anstyle::Style;
use similar::{ChangeTag, DiffTag, TextDiff};

use super::style::{ACCENT, BAD, GOOD, MIXED, QUIET, STRONG, paint};
use super::text::{counted, one_line, printable};
use crate::files::Sources;
use crate::verdict::Values;

/// Two columns narrower than this would wrap most lines of code.
const NARROWEST_COLUMN: usize = 58;
/// More would push the diagnosis off the screen. The JSON has both values.
const LONGEST_DIFF: usize = 30;

/// An expected value against the actual one.
pub fn values(Values { actual, expected }: &Values) -> String {
    let legend = format!("  {} {}\n", paint(GOOD, "- expected"), paint(BAD, "+ actual"));
    let diff = unified([expected, actual], [GOOD, BAD], 3);
    let shown: String = diff.split_inclusive('\n').take(LONGEST_DIFF).collect();
    match diff.lines().count().saturating_sub(LONGEST_DIFF) {
        0 => legend + &shown,
        more => format!("{legend}{shown}    … and {}\n", counted(more, "more line")),
    }
}

/// Each of a learner's files against the reference's, in `width` columns.
pub fn answers(own: &Sources, reference: &Sources, width: usize) -> String {
    let file = |name: &String| {
        let [own, reference] =
            [own, reference].map(|files| files.0.get(name).map_or("", |text| text));
        let heading = paint(STRONG, format!("src/{}", one_line(name)));
        format!("{heading}\n{}", files(own, reference, width))
    };
    BTreeSet::from_iter(reference.0.keys().chain(own.0.keys())).into_iter().map(file).collect()
}

fn files(own: &str, reference: &str, width: usize) -> String {
    let column = width.saturating_sub(3) / 2;
    if column < NARROWEST_COLUMN {
        let legend =
            format!("  {} {}\n", paint(MIXED, "- yours"), paint(ACCENT, "+ the reference"));
        return legend + &unified([own, reference], [MIXED, ACCENT], own.len() + reference.len());
    }
    let mut out = row([Some("yours"), Some("the reference")], [STRONG; 2], column);
    let texts = [own, reference].map(printable);
    let [own, reference] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    for op in TextDiff::from_slices(&own, &reference).ops() {
        let (left, right) = (&own[op.old_range()], &reference[op.new_range()]);
        let styles = if op.tag() == DiffTag::Equal { [Style::new(); 2] } else { [MIXED, ACCENT] };
        for line in 0..left.len().max(right.len()) {
            out += &row([left.get(line).copied(), right.get(line).copied()], styles, column);
        }
    }
    out
}

fn row(cells: [Option<&str>; 2], styles: [Style; 2], column: usize) -> String {
    let [left, right] = cells.map(|cell| textwrap::wrap(cell.unwrap_or_default(), column));
    let line = |index| {
        let [left, right] = [&left, &right].map(|lines| lines.get(index).map_or("", AsRef::as_ref));
        let left = paint(styles[0], format!("{left:column$}"));
        format!("{left} {} {}\n", paint(QUIET, '│'), paint(styles[1], right))
    };
    (0..left.len().max(right.len())).map(line).collect()
}

fn unified(texts: [&str; 2], [old_style, new_style]: [Style; 2], context: usize) -> String {
    let [old, new] = texts.map(|text| printable(text.trim_end()) + "\n");
    let diff = TextDiff::from_lines(&old, &new);
    let mut groups = Vec::new();
    for group in diff.grouped_ops(context) {
        let lines = group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = change.value().trim_end();
            match change.tag() {
                ChangeTag::Equal => format!("    {line}\n"),
                ChangeTag::Delete => format!("  {}\n", paint(old_style, format!("- {line}"))),
                ChangeTag::Insert => format!("  {}\n", paint(new_style, format!("+ {line}"))),
            }
        });
        groups.push(lines.collect::<String>());
    }
    if groups.is_empty() { "    (no difference)\n".into() } else { groups.join("    …\n") }
}
