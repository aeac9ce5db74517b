//! Saying who each student is: on the roster, beside one another, and on disk.

use std::collections::{HashMap, HashSet};

use super::names;
use super::roster::Roster;
use super::student::{SentAs, Student};

const MOST_STEM_CHARS: usize = 50;
const MOST_LOOKALIKES_NAMED: usize = 3;

/// Classroom tools name every repository `class-assignment-login`. A late batch may be too small
/// to show where the login starts, so the prefixes of `earlier` batches count too.
pub fn find_prefixes<'a>(batch: impl Iterator<Item = &'a mut Student>, earlier: &[Student]) {
    let batch: Vec<_> = batch.filter_map(|student| student.sent_as.as_mut()).collect();
    let mut prefixes = vec![shared_prefix(&batch)];
    for sent_as in earlier.iter().filter_map(|student| student.sent_as.as_ref()) {
        prefixes.push(sent_as.prefix.clone());
    }
    prefixes.retain(|prefix| !prefix.is_empty());
    // A longer one has taken in the start of some logins.
    prefixes.sort_by_key(String::len);
    for sent_as in batch {
        let prefix = prefixes.iter().find(|prefix| sent_as.name.starts_with(*prefix));
        sent_as.prefix = prefix.cloned().unwrap_or_default();
    }
}

/// The longest start, up to a `-`, that several names all have.
fn shared_prefix(batch: &[&mut SentAs]) -> String {
    let [first, _, ..] = batch else { return String::new() };
    for (dash, _) in first.name.rmatch_indices('-') {
        let prefix = &first.name[..=dash];
        if batch.iter().all(|other| other.name.starts_with(prefix)) {
            return prefix.to_owned();
        }
    }
    String::new()
}

/// Names the student afresh, from their uploads and the roster.
pub fn identify(student: &mut Student, roster: Option<&Roster>) {
    let Some(sent_as) = &student.sent_as else { return };
    student.name.clone_from(&sent_as.name);
    student.id.clone_from(&sent_as.id);
    student.attention.clone_from(&sent_as.notes);
    student.sent_something = true;
    student.on_roster = None;
    let Some(roster) = roster else { return };

    let found = candidates(sent_as, roster);
    let [index] = found[..] else {
        let who = if found.is_empty() { "nobody" } else { "several people" };
        return student.attention.push(format!("This matches {who} on the roster."));
    };
    let person = &roster.people[index];
    let by_id = !sent_as.id.is_empty();
    if by_id && person.is_named() && !names::same_letters(&person.name, &sent_as.name) {
        let name = &sent_as.name;
        student.attention.push(format!("The id matches, but the upload is named `{name}`."));
    }
    student.on_roster = Some(index);
    if person.is_named() || !by_id {
        student.name.clone_from(&person.name);
    }
    if !person.id.is_empty() {
        student.id.clone_from(&person.id);
    }
}

fn candidates(SentAs { name, id, prefix, .. }: &SentAs, roster: &Roster) -> Vec<usize> {
    if !id.is_empty() {
        return roster.with_id(id, name);
    }
    let by_whole_name = roster.known_as(name);
    match name.strip_prefix(prefix) {
        Some(login) if by_whole_name.is_empty() => roster.known_as(login),
        _ => by_whole_name,
    }
}

/// Rows that may be one person. Each is graded, and the teacher chooses.
pub fn flag_lookalikes(students: &mut [&mut Student]) {
    let key = |student: &Student| (names::before_copies(&student.name), student.id.clone());
    let label = |student: &Student| student.upload().unwrap_or(&student.name).to_owned();
    let mut labels: HashMap<_, Vec<String>> = HashMap::new();
    for student in students.iter().filter(|student| student.sent_something) {
        labels.entry(key(student)).or_default().push(label(student));
    }
    for student in students.iter_mut().filter(|student| student.upload().is_some()) {
        let own = label(student);
        let mut others = labels[&key(student)].clone();
        others.retain(|other| *other != own);
        others.truncate(MOST_LOOKALIKES_NAMED);
        if !others.is_empty() {
            let others = others.join("`, `");
            let note = format!("This is `{own}`; `{others}` may be the same student's.");
            student.attention.push(note);
        }
    }
}

/// Gives a stem to each student who has none.
pub fn name_files(students: &mut [&mut Student]) {
    // Some file systems ignore letter case.
    let mut taken: HashSet<_> = students.iter().map(|s| s.file.to_lowercase()).collect();
    for student in students.iter_mut().filter(|student| student.file.is_empty()) {
        let stem = stem_for(student);
        student.file.clone_from(&stem);
        let mut number = 1;
        while !taken.insert(student.file.to_lowercase()) {
            number += 1;
            student.file = format!("{stem}~{number}");
        }
    }
}

fn stem_for(Student { name, id, .. }: &Student) -> String {
    let is_unsafe = |c: char| !c.is_alphanumeric() && c != '-';
    let mut words: Vec<_> = name.split(is_unsafe).chain(id.split(is_unsafe)).collect();
    words.retain(|word| !word.is_empty());
    let stem: String = words.join("_").chars().take(MOST_STEM_CHARS).collect();
    match stem.trim_start_matches('-') {
        "" => "unnamed".to_owned(),
        stem => stem.to_owned(),
    }
}
