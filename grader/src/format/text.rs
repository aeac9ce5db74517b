//! Keeping other people's text as text, in a terminal and in a CI log.

/// What reports are laid out for.
pub const WIDTH: usize = 80;
const LONGEST_SOURCE: usize = 72;

pub fn terminal_width() -> usize {
    crossterm::terminal::size().map_or(WIDTH, |(columns, _)| columns.into())
}

/// `text` with nothing left in it that a terminal or a CI runner would act on.
pub fn printable(text: &str) -> String {
    let lines = text.split('\n').map(|line| {
        let line = one_line(line);
        // GitHub takes `::name` at the start of a line for a command, after any
        // indent. rustc's own `:::` names none.
        let start = line.trim_start();
        if start.starts_with("::") && !start.starts_with(":::") {
            format!("| {line}")
        } else {
            line
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// `text` for use inside a line, with control characters spelled out.
pub fn one_line(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => safe.push_str("    "),
            _ if is_control(c) => safe.extend(c.escape_default()),
            _ => safe.push(c),
        }
    }
    // GitHub's older form of command counts anywhere in a line.
    safe.replace("##[", "## [")
}

/// Like [`one_line`], for a message whose line ends stand for spaces.
pub fn unwrapped(text: &str) -> String {
    one_line(&text.replace('\n', " "))
}

/// Control characters, those that reorder text, and those that XML forbids.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` for an element or a quoted attribute, in XML or HTML.
pub fn markup(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// Whole lines, each kept as it is behind an indent.
pub fn indented(text: &str, indent: usize) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    textwrap::indent(&printable(text.trim_end()), &" ".repeat(indent)) + "\n"
}

/// Prose, wrapped to the width behind an indent.
pub fn wrapped(text: &str, indent: usize) -> String {
    let options = textwrap::Options::new(WIDTH - indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    indented(&textwrap::fill(text, options), indent)
}

/// Such as `1 student` or `2 students`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text`, shortened with an ellipsis to `most` characters.
pub fn cut(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// A line of an answer, to be quoted in a report.
pub fn source_line(text: &str) -> String {
    cut(&one_line(text), LONGEST_SOURCE)
}
