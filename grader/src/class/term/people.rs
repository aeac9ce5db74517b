//! Knowing one person across lists that name them in different ways.
//!
//! A name joins two rows only if it fits nobody else in either list. Two rows that stay
//! apart are seen at once, and two people made one are not.

use std::collections::BTreeMap;

use crate::class::names::{self, folded};
use crate::class::person::Person;
use crate::class::row::Row;
use crate::class::run::Run;
use crate::class::sender::Platform;
use crate::class::student::Student;

/// One person in one list.
pub struct Appearance<'a> {
    pub list: usize,
    pub names: Names,
    pub rows: Vec<&'a Row>,
}

#[derive(Default)]
pub struct Names {
    pub name: String,
    pub is_from_a_roster: bool,
    emails: Vec<String>,
    /// Canvas's id for a user is the same in every assignment.
    canvas_ids: Vec<String>,
    /// Logins, and the ids that a school gives.
    logins: Vec<String>,
    spellings: Vec<String>,
}

impl Names {
    pub fn of(student: &Student, run: &Run) -> Self {
        let person = run.person(student);
        let mut names = person.map_or_else(Self::default, Self::on_a_list);
        names.name.clone_from(&student.name);
        let has_canvas_sheet =
            run.roster.as_ref().is_some_and(|own| own.takes_grades() && !own.is_a_worksheet());
        let platform = student.platform();
        if (platform == Some(Platform::Canvas) || (has_canvas_sheet && person.is_some()))
            && !student.id.is_empty()
        {
            names.canvas_ids.push(student.id.clone());
        }
        let login =
            student.sent_as.as_ref().map_or(student.name.as_str(), |sent_as| sent_as.login());
        if student.sent_something && platform.is_none() {
            names.logins.push(folded(login));
        }
        if person.is_none_or(|person| !person.is_named())
            && student.sent_something
            && login != "Participant"
        {
            names.spellings = names::spellings(login);
        }
        names
    }

    pub fn on_a_list(person: &Person) -> Self {
        // A platform's own ids come from sequences that overlap, and Moodle's differ for each assignment.
        let is_the_platforms = |alias: &&String| {
            **alias == person.id && (person.grade.is_some() || person.participant.is_some())
        };
        let aliases = person
            .aliases
            .iter()
            .filter(|alias| !is_the_platforms(alias) && **alias != folded(&person.name));
        let (emails, mut logins): (Vec<_>, Vec<_>) =
            aliases.cloned().partition(|alias| alias.contains('@'));
        // A list may have nothing but logins.
        logins.extend(
            Some(folded(&person.name)).filter(|name| !name.contains(' ') && person.is_named()),
        );
        Self {
            name: person.name.clone(),
            is_from_a_roster: person.is_named(),
            spellings: if person.is_named() { names::spellings(&person.name) } else { Vec::new() },
            canvas_ids: Vec::new(),
            emails,
            logins,
        }
    }

    /// Whether a sure name says that these are two people.
    fn contradict(&self, other: &Self) -> bool {
        let differ = |a: &[String], b: &[String]| {
            !a.is_empty() && !b.is_empty() && a.iter().all(|own| !b.contains(own))
        };
        differ(&self.emails, &other.emails) || differ(&self.canvas_ids, &other.canvas_ids)
    }
}

/// Each person's appearances, with at most one from each list.
pub fn join(appearances: Vec<Appearance<'_>>) -> Vec<Vec<Appearance<'_>>> {
    let mut people: Vec<_> = appearances.into_iter().map(|own| vec![own]).collect();
    let surest_first: [(Key, bool); 4] = [
        (|names| &names.canvas_ids, true),
        (|names| &names.emails, true),
        (|names| &names.logins, false),
        (|names| &names.spellings, false),
    ];
    for (key, is_sure) in surest_first {
        // Where each person has gone, as others are joined to them.
        let mut home: Vec<_> = (0..people.len()).collect();
        for holders in holders_of(key, &people).into_values() {
            let mut holders: Vec<_> = holders.into_iter().map(|holder| home[holder]).collect();
            holders.sort_unstable();
            holders.dedup();
            if holders.len() > 1 && can_be_one(&holders, &people, is_sure) {
                for &other in &holders[1..] {
                    let theirs = std::mem::take(&mut people[other]);
                    people[holders[0]].extend(theirs);
                    home.iter_mut().filter(|at| **at == other).for_each(|at| *at = holders[0]);
                }
            }
        }
        people.retain(|person| !person.is_empty());
    }
    people
}

type Key = fn(&Names) -> &Vec<String>;

fn holders_of(key: Key, people: &[Vec<Appearance<'_>>]) -> BTreeMap<String, Vec<usize>> {
    let mut holders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, person) in people.iter().enumerate() {
        for name in person.iter().flat_map(|own| key(&own.names)) {
            holders.entry(name.clone()).or_default().push(index);
        }
    }
    holders
}

fn can_be_one(holders: &[usize], people: &[Vec<Appearance<'_>>], is_sure: bool) -> bool {
    holders.iter().enumerate().all(|(position, &one)| {
        let others = holders[position + 1..].iter().flat_map(|&other| &people[other]);
        let mut pairs = others.flat_map(|theirs| people[one].iter().map(move |own| (own, theirs)));
        pairs.all(|(own, theirs)| {
            own.list != theirs.list && (is_sure || !own.names.contradict(&theirs.names))
        })
    })
}
