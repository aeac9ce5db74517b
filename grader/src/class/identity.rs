//! Saying who each student is: on the roster, beside one another, and on disk.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names;
use super::person::Person;
use super::roster::Roster;
use super::sender::Platform;
use super::student::{SentAs, Student};

const MOST_STEM_CHARS: usize = 50;
const MOST_LOOKALIKES_NAMED: usize = 3;

/// Classroom tools name every repository `class-assignment-login`. A late batch may be too small
/// to show where the login starts, so the prefixes of `earlier` batches count too.
pub fn find_prefixes<'a>(
    batch: impl Iterator<Item = &'a mut Student>,
    earlier: &[Student],
    roster: Option<&Roster>,
) {
    let batch: Vec<_> = batch.filter_map(|student| student.sent_as.as_mut()).collect();
    let names: Vec<_> = batch.iter().map(|sent_as| sent_as.name.as_str()).collect();
    let mut prefixes = vec![shared_prefix(&names, roster)];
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

/// A start, up to a `-`, that most names have. Other files may lie among the clones.
fn shared_prefix(names: &[&str], roster: Option<&Roster>) -> String {
    let mut logins: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        for (dash, _) in name.match_indices('-') {
            logins.entry(&name[..=dash]).or_default().push(&name[dash + 1..]);
        }
    }
    logins.retain(|_, logins| logins.len() >= 2 && logins.len() * 2 >= names.len());
    let is_known = |login: &&&str| roster.is_some_and(|roster| !roster.known_as(login).is_empty());
    let best = logins.iter().max_by_key(|(prefix, logins)| {
        (logins.iter().filter(is_known).count(), logins.len(), prefix.len())
    });
    best.map_or(String::new(), |(prefix, _)| (*prefix).to_owned())
}

/// Names the student afresh, from their uploads and the roster.
pub fn identify(student: &mut Student, roster: Option<&Roster>) {
    let Some(sent_as) = &student.sent_as else { return };
    student.name.clone_from(&sent_as.name);
    student.id.clone_from(&sent_as.id);
    student.attention.clone_from(&sent_as.notes);
    student.sent_something = true;
    (student.on_roster, student.members) = (None, Vec::new());
    let Some(roster) = roster else { return };

    if sent_as.platform == Some(Platform::Moodle) {
        student.members = roster.in_group(&sent_as.name);
    }
    if student.is_a_group() {
        // It may be the same number as some participant's.
        return student.id.clear();
    }
    let found = candidates(sent_as, roster);
    let [index] = found[..] else {
        let who = if found.is_empty() { "nobody" } else { "several people" };
        student.attention.push(format!("This matches {who} on the roster."));
        let holder = roster.people.iter().find(|p| p.participant.is_some() && p.id == sent_as.id);
        let doubt = |other: &Person| {
            format!("{} has that id under another name, so it may be a group's.", other.name)
        };
        return student.attention.extend(holder.map(doubt));
    };
    let person = &roster.people[index];
    let by_id = !sent_as.id.is_empty();
    if by_id && person.is_named() && !is_named_after(sent_as, person) {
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

fn candidates(sent_as: &SentAs, roster: &Roster) -> Vec<usize> {
    let SentAs { name, id, platform, .. } = sent_as;
    if !id.is_empty() {
        // Moodle's id may be a group's, so the name has to agree.
        let is_sure = |person: &Person| {
            *platform != Some(Platform::Moodle) || is_named_after(sent_as, person)
        };
        let found = roster.matching(|person| person.id == *id && is_sure(person));
        let has_such_ids = match platform {
            Some(Platform::Moodle) => roster.is_a_worksheet(),
            _ => roster.takes_grades() && !roster.is_a_worksheet(),
        };
        if has_such_ids || !found.is_empty() {
            return found;
        }
    }
    let names = [name, sent_as.login()];
    let exactly = names.iter().map(|name| roster.known_as(name));
    let mut attempts = exactly.chain(names.iter().map(|name| roster.spelled_as(name)));
    attempts.find(|found| !found.is_empty()).unwrap_or_default()
}

fn is_named_after(SentAs { name, .. }: &SentAs, person: &Person) -> bool {
    let in_the_worksheet = person.participant.as_ref().is_some_and(|participant| {
        let [identifier, beside_it] = &participant.called;
        // Under blind marking, everyone is `Participant`. In English, no group's name means no group.
        let has_only_an_id = identifier.starts_with("Participant") && person.groups.is_empty();
        names::letters(identifier) == names::letters(name) + &person.id
            || (!person.is_named() && (has_only_an_id || names::may_be_one(beside_it, name)))
    });
    in_the_worksheet || names::may_be_one(&person.name, name)
}

/// Rows that may be one person. Each is graded, and the teacher chooses.
pub fn flag_lookalikes(students: &mut [&mut Student]) {
    let label = |student: &Student| student.upload().unwrap_or(&student.name).to_owned();
    let mut labels: HashMap<_, Vec<String>> = HashMap::new();
    for student in students.iter().filter(|student| student.sent_something) {
        labels.entry(student.likeness()).or_default().push(label(student));
    }
    for student in students.iter_mut().filter(|student| student.upload().is_some()) {
        let own = label(student);
        let mut others = labels[&student.likeness()].clone();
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

/// Whether `name`, from a stored file, could lead out of the folder that it is joined to.
pub fn is_no_stem(name: &str) -> bool {
    name.is_empty() || name.contains(['/', '\\', '.', ':'])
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
