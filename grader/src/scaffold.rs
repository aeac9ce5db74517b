//! A new exercise, small and whole, for its author to rewrite.

use crate::course::{Course, Layout, Side, number_and_words};
use crate::error::{Error, Result};
use crate::files;

/// Words that cannot name the answer's crate.
#[rustfmt::skip]
const TAKEN: &[&str] = &[
    "abstract", "alloc", "as", "async", "await", "become", "box", "break", "const", "continue",
    "core", "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "futures",
    "gen", "hidden", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut",
    "override", "priv", "probe", "pub", "ref", "return", "self", "static", "std", "struct", "super",
    "test", "tokio", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "visible", "where", "while", "yield",
];

/// Gives the paths of the files that it wrote.
pub fn write(course: &Course, name: &str) -> Result<Vec<String>> {
    let words = crate_name(course, name)?;
    let layout = Layout::of(name);
    for side in Side::BOTH {
        let folder = course.root.join(layout.folder(side));
        if files::exists(&folder)? {
            return Err(Error::file(folder, "this is in the way"));
        }
    }
    let title = words[..1].to_uppercase() + &words[1..].replace('_', " ");
    let starter = include_str!("../templates/exercise/starter.rs");
    let templates = [
        (layout.manifest(Side::Visible), include_str!("../templates/exercise/manifest.toml")),
        (layout.lesson(), include_str!("../templates/exercise/lesson.md")),
        (layout.hints(), include_str!("../templates/exercise/hints.toml")),
        (layout.starter_folder() + "/lib.rs", starter),
        (layout.answer_folder() + "/lib.rs", starter),
        (layout.demo(), include_str!("../templates/exercise/demo.rs")),
        (layout.tests_file(Side::Visible), include_str!("../templates/exercise/visible.rs")),
        (
            layout.manifest(Side::Hidden),
            include_str!("../templates/exercise/private_manifest.toml"),
        ),
        (
            layout.reference_folder() + "/lib.rs",
            include_str!("../templates/exercise/right_answer.rs"),
        ),
        (layout.tests_file(Side::Hidden), include_str!("../templates/exercise/private_checks.rs")),
        (
            layout.tests_folder(Side::Hidden) + "/main.rs",
            include_str!("../templates/exercise/all_checks.rs"),
        ),
        (layout.mistakes(), include_str!("../templates/exercise/wrong_answers.toml")),
        (layout.debrief(), include_str!("../templates/exercise/afterword.md")),
    ];
    let blanks = [
        ("@NAME@", name),
        ("@PACKAGE@", &name.replace('_', "-")),
        ("@CRATE@", words),
        ("@TITLE@", &title),
    ];
    for (path, template) in &templates {
        let fill = |text: String, (blank, value): &(&str, &str)| text.replace(blank, value);
        files::write(&course.root.join(path), blanks.iter().fold((*template).to_owned(), fill))?;
    }
    Ok(templates.map(|(path, _)| path).into())
}

/// The words of `name`, if neither they nor its number mean anything else.
fn crate_name<'a>(course: &Course, name: &'a str) -> Result<&'a str> {
    let (number, words) = number_and_words(name);
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let numbers = course.names.iter().filter_map(|other| number_and_words(other).0);
    let next = numbers.max().unwrap_or(0).saturating_add(1);
    if number.is_none() || !is_plain || !words.starts_with(|c: char| c.is_ascii_lowercase()) {
        return Err(Error::Usage(format!(
            "name it with a number and words in lower case, as in `{next:02}_rate_limit`"
        )));
    }
    for other in &course.names {
        let (its_number, its_words) = number_and_words(other);
        if its_number == number {
            return Err(Error::Usage(format!(
                "{other} has that number; the next free one is {next:02}"
            )));
        } else if its_words == words {
            return Err(Error::Usage(format!("{other} is called `{words}` already")));
        }
    }
    if TAKEN.contains(&words) {
        return Err(Error::Usage(format!("`{words}` cannot name the answer's crate; add a word")));
    }
    Ok(words)
}
