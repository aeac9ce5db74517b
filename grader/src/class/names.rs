//! People's names, and what the names in a platform's bulk download say of who sent each file.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    Canvas,
    Moodle,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sender {
    pub platform: Platform,
    pub name: String,
    /// Canvas's user id, or Moodle's id of a participant or a group.
    pub id: String,
    pub late: bool,
    /// Canvas numbers its files in the order that they were uploaded.
    pub sequence: u64,
    /// The name that the student gave the file.
    pub file: String,
}

/// `Full Name_5512_assignsubmission_file`, perhaps followed by `_` and a file's name.
pub fn moodle(entry: &str) -> Option<Sender> {
    let (who, rest) = entry.split_once("_assignsubmission_")?;
    let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
    let file = rest.split_once('_').map_or("", |(_plugin, file)| file);
    let (name, id, file) = (name.into(), id.into(), file.into());
    Some(Sender { platform: Platform::Moodle, name, id, late: false, sequence: 0, file })
}

/// Every way to read `name_[LATE_]userid_fileid_file`, the shortest name first.
/// There can be several, since a name and a file may both hold numbers.
pub fn canvas(entry: &str) -> Vec<Sender> {
    let parts: Vec<&str> = entry.split('_').collect();
    let sender = |name: &[&str], id: &str, late, rest: &[&str]| {
        let (sequence, file) = match rest {
            ["text.html" | "link.html"] => (0, rest),
            [sequence, file @ ..] if !file.is_empty() => (sequence.parse().ok()?, file),
            _ => return None,
        };
        let (name, id, file) = (name.join("_"), id.into(), file.join("_"));
        Some(Sender { platform: Platform::Canvas, name, id, late, sequence, file })
    };
    match parts[..] {
        ["anon", id, ref rest @ ..] => Vec::from_iter(sender(&["anon", id], "", false, rest)),
        ["LATE", "anon", id, ref rest @ ..] => {
            Vec::from_iter(sender(&["anon", id], "", true, rest))
        }
        _ => (1..parts.len())
            .filter(|&at| is_number(parts[at]))
            .filter_map(|at| {
                let name = parts[..at].strip_suffix(&["LATE"]);
                sender(name.unwrap_or(&parts[..at]), parts[at], name.is_some(), &parts[at + 1..])
            })
            .collect(),
    }
}

/// A name without the ` (1)` of a second download, and without letter case.
pub fn before_copies(name: &str) -> String {
    let copy = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
    folded(copy.filter(|(_, number)| is_number(number)).map_or(name, |(name, _)| name))
}

/// `name` without letter case, and with each accent composed. macOS decomposes them in file names.
pub fn folded(name: &str) -> String {
    let name = name.trim().to_lowercase();
    if name.is_ascii() { name } else { name.nfc().collect() }
}

/// The words of `name`, without case and accents.
fn words(name: &str) -> Vec<String> {
    let mut plain = name.to_lowercase();
    if !plain.is_ascii() {
        // Only the accents of alphabets: in other scripts, a mark may be a vowel.
        plain = plain.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect();
    }
    let words = plain.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `name` as it is left where a platform has cleaned it for a file's name.
pub fn letters(name: &str) -> String {
    words(name).concat()
}

/// The ways to run `name` together. `Lovelace, Ada`, `Ada Lovelace` and `lovelaceada` share one.
pub fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    if words.iter().all(|word| is_number(word)) {
        return Vec::new();
    }
    (0..words.len()).map(|first| words[first..].concat() + &words[..first].concat()).collect()
}

/// Whether two names can be one person's, though one may have more words than the other.
pub fn may_be_one(a: &str, b: &str) -> bool {
    let is_within = |short: &str, long: &str| {
        let (short, long) = (words(short), words(long));
        !short.is_empty() && short.iter().all(|word| long.contains(word))
    };
    let of_b = spellings(b);
    spellings(a).iter().any(|of_a| of_b.contains(of_a)) || is_within(a, b) || is_within(b, a)
}

/// `4711`, of an id that a spreadsheet has made `4711.0` of, or that had zeros before it.
pub fn as_a_number(id: &str) -> Option<&str> {
    let digits = id.strip_suffix(".0").unwrap_or(id);
    is_number(digits).then(|| digits.trim_start_matches('0'))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
