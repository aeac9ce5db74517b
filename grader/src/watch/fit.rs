//! Fitting text to the terminal's width. Prose is wrapped. Quoted source is cut, so that
//! the compiler's carets stay under the code that they mean.

use crate::format::text::cut;

pub fn to_width(text: &str, columns: usize) -> Vec<String> {
    let mut lines = text.lines().peekable();
    let mut fitted = Vec::new();
    while let Some(line) = lines.next() {
        let Some((margin, source)) = quoted(line).filter(|(margin, _)| has_a_number(margin)) else {
            fitted.extend(textwrap::wrap(line, columns).into_iter().map(Into::into));
            continue;
        };
        let is_a_remark =
            |next: &&str| quoted(next).is_some_and(|(margin, _)| !has_a_number(margin));
        let remarks: Vec<_> = std::iter::from_fn(|| quoted(lines.next_if(is_a_remark)?)).collect();

        let room = columns.saturating_sub(margin.len()).max(1);
        let first_mark = remarks.iter().filter_map(|(_, marks)| marks.find(|c| c != ' ')).min();
        let is_too_long = source.chars().count() > room;
        let shift = first_mark.filter(|_| is_too_long).map_or(0, |at| at.saturating_sub(room / 3));
        let shifted = |text: &str| text.chars().skip(shift).collect::<String>();
        fitted.push(format!("{margin}{}", cut(&shifted(source), room)));
        for (margin, marks) in remarks {
            let marks = shifted(marks);
            let rows = textwrap::wrap(&marks, room).into_iter();
            fitted.extend(rows.map(|row| format!("{margin}{row}")));
        }
    }
    fitted
}

/// The margin of a line such as `12 |     code`, and what follows it.
fn quoted(line: &str) -> Option<(&str, &str)> {
    let (margin, rest) = line.split_at(line.find('|')? + 1);
    margin.chars().all(|c| matches!(c, ' ' | '0'..='9' | '|')).then_some((margin, rest))
}

fn has_a_number(margin: &str) -> bool {
    margin.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_stays_under_its_code_at_any_width() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (before, after, columns) = (rng.usize(..150), rng.usize(..150), rng.usize(30..120));
            let source = format!("{}X{}", "a".repeat(before), " b".repeat(after / 2));
            let text = format!("12 | {source}\n   | {}^ here\n", " ".repeat(before));
            let lines = to_width(&text, columns);
            assert!(lines.iter().all(|line| line.chars().count() <= columns), "{lines:#?}");
            assert_eq!(lines[0].find('X'), lines[1].find('^'), "{lines:#?}");
            assert!(lines[0].contains('X') && lines.concat().contains("here"), "{lines:#?}");
        }
    }
}
