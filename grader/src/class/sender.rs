//! What the names in a platform's bulk download say of who sent each file.

use serde::{Deserialize, Serialize};

use super::names::is_number;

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
