//! A lesson, a debrief and a reference, to be read in a terminal.
//!
//! Markdown reads well as it is. This wraps its prose anew, and deals with what is meant for
//! a browser and begins a line of its own: folds, comments and pictures.

use crate::files::Sources;
use crate::format::style::{ACCENT, QUIET, STRONG, paint};
use crate::format::text::{one_line, printable, wrapped};

#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    Folded,
    Shown,
}

pub fn lesson(markdown: &str, answers: Answers) -> String {
    blocks(&printable(&markdown.replace("\r\n", "\n")), answers)
}

fn blocks(markdown: &str, answers: Answers) -> String {
    let mut lines = markdown.lines().peekable();
    let mut out = String::new();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            out += &format!("{line}\n");
            for code in lines.by_ref() {
                out += &format!("{code}\n");
                if code.starts_with("```") {
                    break;
                }
            }
        } else if line.starts_with("<details") {
            let mut folded = String::new();
            for line in [line].into_iter().chain(lines.by_ref()) {
                folded += &format!("{line}\n");
                if line.contains("</details>") {
                    break;
                }
            }
            out += &fold(&folded, answers);
        } else if line.starts_with("<!--") {
            if !line.contains("-->") {
                lines.find(|line| line.contains("-->"));
            }
        } else if let Some((alt, path)) = picture(line) {
            out += &wrapped(&format!("[Picture, in {path}: {alt}]"), 0);
        } else if line.starts_with('#') {
            out += &format!("{}\n", paint(STRONG, line));
        } else if is_prose(line) && !line.starts_with(' ') {
            let mut paragraph = line.to_owned();
            while let Some(more) = lines.next_if(|next| is_prose(next) && marker(next) == 0) {
                paragraph += &format!(" {}", more.trim());
            }
            let (marker, text) = paragraph.split_at(marker(line));
            out += marker;
            out += wrapped(text, marker.len()).trim_start();
        } else if !(line.is_empty() && out.ends_with("\n\n")) {
            out += &format!("{line}\n");
        }
    }
    out
}

fn fold(html: &str, answers: Answers) -> String {
    let (head, body) = html.split_once("</summary>").or(html.split_once('>')).unwrap_or_default();
    let summary = head.split_once("<summary>").map_or("Answer", |(_, summary)| summary.trim());
    let heading = paint(ACCENT, summary);
    match answers {
        Answers::Folded => format!("▸ {heading} {}\n", paint(QUIET, "(press a to unfold)")),
        Answers::Shown => format!(
            "▾ {heading}\n{}\n",
            blocks(body.replace("</details>", "").trim(), answers).trim_end()
        ),
    }
}

/// Not a blank line, a table, a quotation, or anything else whose lines must stay apart.
fn is_prose(line: &str) -> bool {
    let line = line.trim_start();
    let is_a_links_target = line.starts_with('[') && line.contains("]: ");
    let openings = ["```", "#", "|", "<", ">", "!["];
    !(line.is_empty() || is_a_links_target || openings.iter().any(|&it| line.starts_with(it)))
}

/// The length of the `- ` or `12. ` that begins an item of a list, and otherwise 0.
fn marker(line: &str) -> usize {
    let Some((word, _)) = line.trim_start().split_once(' ') else { return 0 };
    let is_a_number = word.strip_suffix('.').is_some_and(|number| number.parse::<u32>().is_ok());
    if is_a_number || ["-", "*"].contains(&word) { word.len() + 1 } else { 0 }
}

fn picture(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("![")?.strip_suffix(')')?.rsplit_once("](")
}

pub fn solution(debrief: Option<&str>, reference: &Sources) -> String {
    let mut out = debrief.map(|text| lesson(text, Answers::Shown) + "\n").unwrap_or_default();
    for (name, text) in &reference.0 {
        let heading = paint(STRONG, format!("The reference: src/{}", one_line(name)));
        out += &format!("{heading}\n\n{}\n\n", printable(text.replace("\r\n", "\n").trim_end()));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::Course;
    use crate::files;
    use crate::format::style::strip;

    const LESSON: &str = "Predict.\n\n<details>\n<summary>Answer</summary>\n\nNobody.\n\n</details>\n\n\
        <!-- trace: demo -->\n\n![Two boxes](pictures/boxes.svg)\n\n```text\n<details>\n\n\n```\n";

    #[test]
    fn what_is_meant_for_a_browser_neither_spoils_nor_garbles_a_lesson() {
        let rest = "\n[Picture, in pictures/boxes.svg: Two boxes]\n\n```text\n<details>\n\n\n```\n";
        for text in [LESSON.to_owned(), LESSON.replace('\n', "\r\n")] {
            let folded = format!("Predict.\n\n▸ Answer (press a to unfold)\n{rest}");
            assert_eq!(strip(&lesson(&text, Answers::Folded)), folded);
            let shown = format!("Predict.\n\n▾ Answer\nNobody.\n{rest}");
            assert_eq!(strip(&lesson(&text, Answers::Shown)), shown);
        }
    }

    #[test]
    fn prose_is_wrapped_anew_and_lists_and_tables_keep_their_lines() {
        let words = |count| vec!["word"; count].join(" ");
        let kept = "2. Short.\n   - Inner.\n\n| a |\n| b |\n";
        let text = format!("One\nline.\n\n1. {}\n   {}\n{kept}", words(17), words(2));
        let shown = format!("One line.\n\n1. {}\n   {}\n{kept}", words(15), words(4));
        assert_eq!(lesson(&text, Answers::Folded), shown);
    }

    #[test]
    fn no_word_of_a_lesson_is_lost_and_no_answer_is_shown() {
        let course = Course::find(env!("CARGO_MANIFEST_DIR").as_ref()).unwrap();
        for exercise in course.select(&[]).unwrap() {
            let markdown = files::read_text(&exercise.lesson()).unwrap();
            let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            let [folded, shown] = [Answers::Folded, Answers::Shown]
                .map(|answers| words(&strip(&lesson(&markdown, answers))));
            let mut is_an_answer = false;
            for paragraph in markdown.split("\n\n").map(words) {
                if paragraph.starts_with(['<', '!']) {
                    is_an_answer = paragraph.starts_with("<details>");
                    continue;
                }
                assert!(shown.contains(&paragraph), "{paragraph}");
                assert_eq!(folded.contains(&paragraph), !is_an_answer, "{paragraph}");
            }
        }
    }

    #[test]
    fn a_fold_on_one_line_ends_there() {
        let text = "<details><summary>Why</summary>Because.</details>\nOn.";
        assert_eq!(strip(&lesson(text, Answers::Folded)), "▸ Why (press a to unfold)\nOn.\n");
        assert_eq!(strip(&lesson(text, Answers::Shown)), "▾ Why\nBecause.\nOn.\n");
    }
}
