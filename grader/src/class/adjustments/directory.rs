//! Finding the one student whom a teacher means by a name, an id, a login or an email.

use crate::class::layout::login_of_email;
use crate::class::names::{self, folded};
use crate::class::roster::Roster;
use crate::class::student::Student;

pub struct Directory<'a> {
    students: &'a [Student],
    /// For each student.
    entries: Vec<Entry>,
}

struct Entry {
    aliases: Vec<String>,
    spellings: Vec<String>,
    has_an_email: bool,
}

impl<'a> Directory<'a> {
    pub fn of(students: &'a [Student], roster: Option<&Roster>) -> Self {
        let entry = |student: &Student| {
            let mut aliases =
                vec![folded(&student.name), folded(&student.id), folded(&student.file)];
            if let Some(sent_as) = &student.sent_as {
                aliases.extend([&sent_as.name, sent_as.login()].map(folded));
                aliases.extend(student.upload().map(folded));
            }
            if let Some((roster, person)) = roster.zip(student.on_roster) {
                let person = &roster.people[person];
                aliases.extend_from_slice(&person.aliases);
                aliases.extend(person.participant.iter().map(|own| folded(&own.called[0])));
            }
            let has_an_email = aliases.iter().any(|alias| alias.contains('@'));
            Entry { aliases, spellings: names::spellings(&student.name), has_an_email }
        };
        Self { students, entries: students.iter().map(entry).collect() }
    }

    /// The indices of that person's rows. There are several if they sent several uploads.
    pub fn find(&self, name: &str) -> Result<Vec<usize>, String> {
        // The gradebook puts an apostrophe before a name that looks like a formula.
        let (wanted, spellings) = (folded(name.trim_start_matches('\'')), names::spellings(name));
        let number = names::as_a_number(&wanted);
        let login = login_of_email(&wanted).map(str::to_owned);
        let tests: [&dyn Fn(&Entry) -> bool; 4] = [
            &|entry| entry.aliases.contains(&wanted),
            &|entry| {
                number.is_some() && entry.aliases.iter().any(|a| names::as_a_number(a) == number)
            },
            &|entry| entry.spellings.iter().any(|spelling| spellings.contains(spelling)),
            &|entry| {
                !entry.has_an_email && login.as_ref().is_some_and(|own| entry.aliases.contains(own))
            },
        ];
        for test in tests {
            let found: Vec<_> =
                (0..self.entries.len()).filter(|&at| test(&self.entries[at])).collect();
            let Some(person) = found.first().map(|&first| self.students[first].on_roster) else {
                continue;
            };
            let is_one_person =
                person.is_some() && found.iter().all(|&at| self.students[at].on_roster == person);
            if found.len() == 1 || is_one_person {
                return Ok(found);
            }
            let [one, other] = [found[0], found[found.len() - 1]].map(|at| self.label(at));
            return Err(format!(
                "`{name}` may be {one} or {other}; use an id, a login or an email"
            ));
        }
        let advice = if self.students.iter().any(|student| student.on_roster.is_some()) {
            ""
        } else {
            "; if they sent nothing, or go by another name, pass `--roster`"
        };
        Err(format!("`{name}` matches nobody{advice}"))
    }

    fn label(&self, index: usize) -> String {
        let student = &self.students[index];
        let detail = if student.id.is_empty() { student.upload() } else { Some(&*student.id) };
        detail.map_or(student.name.clone(), |detail| format!("{} ({detail})", student.name))
    }
}
