//! Who is in the class: this batch, the earlier ones, and the rest of the roster.

use std::collections::HashSet;

use super::identity;
use super::roster::Roster;
use super::shard::Shard;
use super::student::Student;

/// `W` says where the work of this batch is: in uploads, or in a shard.
pub struct Member<W> {
    pub student: Student,
    pub origin: Origin<W>,
}

pub enum Origin<W> {
    ThisBatch(W),
    /// Their files stay as they are.
    EarlierBatch,
    /// They have sent nothing.
    Roster,
}

/// The whole class, in the gradebook's order. Whoever is in `batch` replaces their earlier rows.
pub fn enrol<W>(
    mut batch: Vec<(Student, W)>,
    earlier: &[Student],
    roster: Option<&Roster>,
    shard: Shard,
) -> Vec<Member<W>> {
    let mut earlier: Vec<_> = earlier.iter().filter(|s| s.sent_something).cloned().collect();
    for student in batch.iter_mut().map(|(student, _)| student).chain(&mut earlier) {
        identity::identify(student, roster);
    }
    let is_sent_again = |old: &Student| batch.iter().any(|(new, _)| new.is_the_same_as(old));
    let (mut replaced, carried): (Vec<_>, Vec<_>) = earlier.into_iter().partition(is_sent_again);
    // The closer match first, so that two rows of one student do not swap their files.
    for is_heir in [Student::has_the_same_upload_as, Student::is_the_same_as] {
        for (new, _) in batch.iter_mut().filter(|(new, _)| new.file.is_empty()) {
            if let Some(index) = replaced.iter().position(|old| is_heir(new, old)) {
                Student { file: new.file, shard: new.shard, .. } = replaced.remove(index);
            }
        }
    }

    let mut members = Vec::new();
    for (student, work) in batch {
        members.push(Member { student, origin: Origin::ThisBatch(work) });
    }
    for student in carried {
        members.push(Member { student, origin: Origin::EarlierBatch });
    }
    if let Some(roster) = roster {
        for student in absent(members.iter().map(|member| &member.student), roster) {
            members.push(Member { student, origin: Origin::Roster });
        }
    }
    members.sort_by_cached_key(|Member { student, .. }| {
        let upload = student.upload().map(str::to_owned);
        (student.name.to_lowercase(), student.name.clone(), student.id.clone(), upload)
    });

    let mut students: Vec<_> = members.iter_mut().map(|member| &mut member.student).collect();
    for (index, student) in students.iter_mut().enumerate() {
        if student.file.is_empty() {
            student.shard = shard.number_for(index);
        }
    }
    identity::flag_lookalikes(&mut students);
    identity::name_files(&mut students);
    members
}

/// Those on the roster who are none of the `present`.
pub fn absent<'a>(present: impl IntoIterator<Item = &'a Student>, roster: &Roster) -> Vec<Student> {
    let present: HashSet<_> = present.into_iter().filter_map(|student| student.on_roster).collect();
    let mut absent = Vec::new();
    for (index, person) in roster.people.iter().enumerate() {
        if !present.contains(&index) {
            let (name, id) = (person.name.clone(), person.id.clone());
            absent.push(Student { name, id, on_roster: Some(index), ..Student::default() });
        }
    }
    absent
}
