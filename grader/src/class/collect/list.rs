//! The list of repositories: `NAME URL` on each line, or a sheet with those two columns.

use std::collections::HashSet;
use std::path::Path;

use crate::class::names::folded;
use crate::class::sheet::{self, Row, Sheet};
use crate::error::{Error, Result};

const NAMES: &[&str] = &["name", "student", "login", "username", "github"];
const URLS: &[&str] = &["url", "repository", "repo", "repository url", "repo url"];

pub struct Listed {
    pub name: String,
    pub url: String,
    /// From `URL#BRANCH`.
    pub branch: Option<String>,
}

pub fn read(path: &Path) -> Result<Vec<Listed>> {
    let text = sheet::read_text(path)?;
    let lines = in_a_sheet(&text).unwrap_or_else(|| in_plain_lines(&text));
    let (mut listed, mut names) = (Vec::new(), HashSet::new());
    for (line, name, url) in lines {
        let invalid = |problem: String| Error::file(path, format!("line {line}: {problem}"));
        if url.is_empty() || url.starts_with('-') {
            return Err(invalid(format!(
                "`{name}` has no repository; write `NAME URL`, or start the line with `#`"
            )));
        }
        let (url, branch) =
            url.split_once('#').map_or((&*url, None), |(url, b)| (url, Some(b.to_owned())));
        let last_part = url.trim_end_matches('/').rsplit(['/', '\\', ':']).next().unwrap_or(url);
        let name =
            if name.is_empty() { last_part.trim_end_matches(".git").to_owned() } else { name };
        if !names.insert(folded(&name)) {
            return Err(invalid(format!("`{name}` is listed twice")));
        }
        listed.push(Listed { name, url: url.to_owned(), branch });
    }
    if listed.is_empty() { Err(Error::file(path, "this lists no repository")) } else { Ok(listed) }
}

/// Each line's number, name and address.
type Lines = Vec<(usize, String, String)>;

fn in_a_sheet(text: &str) -> Option<Lines> {
    Sheet::readings(text).iter().flat_map(Sheet::tables).find_map(|(headings, rows)| {
        let (name, url) = (headings.column(NAMES)?, headings.column(URLS)?);
        // Someone may be called Sum or Mean.
        let is_a_total = |row: &Row| row.is_a_total() && start_of_address(row.text(url)).is_none();
        let rows = rows.iter().filter(|row| !is_a_total(row) && !row.text(0).starts_with('#'));
        let line = |row: &Row| (row.line, row.text(name).to_owned(), row.text(url).to_owned());
        Some(rows.map(line).collect())
    })
}

fn in_plain_lines(text: &str) -> Lines {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = Lines::new();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        let line = trimmed(line.split(" #").next().unwrap_or(line));
        let is_a_heading = line.split_once(char::is_whitespace).is_some_and(|(name, url)| {
            NAMES.contains(&folded(name).as_str()) && URLS.contains(&folded(url).as_str())
        });
        if !line.is_empty() && !line.starts_with('#') && !is_a_heading {
            let (name, url) = line.split_at(start_of_address(line).unwrap_or(line.len()));
            // Only a folder's path can have a space in it.
            let is_the_end =
                |c: char| matches!(c, ',' | ';' | '\t' | '"') || (c == ' ' && is_remote(url));
            let url = url.split(is_the_end).next().unwrap_or(url);
            lines.push((number, trimmed(name).to_owned(), url.trim().to_owned()));
        }
    }
    lines
}

/// A name may have spaces in it, so it ends at the first word that looks like an address.
fn start_of_address(line: &str) -> Option<usize> {
    let mut words = Vec::new();
    let mut start = 0;
    for word in line.split_inclusive(is_a_separator) {
        words.push((start, trimmed(word)));
        start += word.len();
    }
    let is_a_path = |word: &str| {
        ["/", "./", "../", ".\\", "..\\"].iter().any(|s| word.starts_with(s)) && word.len() > 1
    };
    let plain = words.iter().find(|(_, word)| is_remote(word) || is_a_path(word));
    let last = words.last().filter(|(_, word)| word.contains('/') || Path::new(word).is_dir());
    plain.or(last).map(|(start, _)| *start)
}

/// `scheme://host/path`, or `host:path`.
fn is_remote(word: &str) -> bool {
    let (host, path) = word.split_once(':').unwrap_or_default();
    host.len() > 1 && !host.contains(['/', ' ']) && !path.is_empty()
}

fn is_a_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"')
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(is_a_separator)
}
