//! A lesson, a debrief and a reference, to be read in a terminal.
//!
//! Markdown reads well as it is. This deals only with the lines that are meant for a
//! browser, which a lesson keeps to themselves: folds, comments and pictures.

use crate::files::Sources;
use crate::format::style::{ACCENT, QUIET, STRONG, paint};
use crate::format::text::{one_line, printable, wrapped};

#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    Folded,
    Shown,
}

pub fn lesson(markdown: &str, answers: Answers) -> String {
    let markdown = printable(&markdown.replace("\r\n", "\n"));
    let mut lines = markdown.lines();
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
        Answers::Shown => format!("▾ {heading}\n{}\n", body.replace("</details>", "").trim()),
    }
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
    fn a_fold_on_one_line_ends_there() {
        let text = "<details><summary>Why</summary>Because.</details>\nOn.";
        assert_eq!(strip(&lesson(text, Answers::Folded)), "▸ Why (press a to unfold)\nOn.\n");
        assert_eq!(strip(&lesson(text, Answers::Shown)), "▾ Why\nBecause.\nOn.\n");
    }
}
