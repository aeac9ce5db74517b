//! The submissions that one run is given, and which uploads are whose.
//!
//! Uploads are put together only on a platform's own id. Anything less sure
//! stays a row of its own, and asks for attention.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::bulk::{self, Unpacked};
use super::folder::resolve;
use super::names::{self, Sender};
use super::roster::Roster;
use super::student::{SentAs, Student};
use crate::course::Side;
use crate::error::{Error, Result};
use crate::files::{self, canonical};
use crate::submission;

pub struct Batch {
    uploads: Vec<Upload>,
    unpacked: Option<Unpacked>,
}

/// What one student sent.
#[derive(Default)]
pub struct Delivery {
    pub uploads: Vec<PathBuf>,
    /// What was wrong with them in a bulk download.
    pub problems: Vec<String>,
}

struct Upload {
    path: PathBuf,
    name: String,
    is_folder: bool,
}

impl Batch {
    /// `out` is where the results go, which may be beside the uploads.
    pub fn find(submissions: &Path, out: &Path) -> Result<Self> {
        let (submissions, out) = (canonical(submissions)?, resolve(out)?);
        if submissions.starts_with(&out) {
            return Err(Error::file(out, "`--out` may not hold the submissions"));
        }
        bulk::remove_leftovers();
        let is_bulk = files::is_file(&submissions)?;
        let unpacked = is_bulk.then(|| bulk::unpack(&submissions)).transpose()?;
        let folder = unpacked.as_ref().map_or(submissions.clone(), Unpacked::files);
        let mut uploads = uploads_in(&folder, &out)?;
        if is_one_submission(&uploads) {
            let problem = "this is one submission: use `grade --submission`";
            return Err(Error::file(submissions, problem));
        }
        // A download that was unpacked into a folder of its own.
        if let [only] = &uploads[..]
            && files::is_folder(&only.path)?
        {
            let inside = uploads_in(&only.path, &out)?;
            if holds_a_class(&inside)? {
                uploads = inside;
            }
        }
        if uploads.is_empty() {
            return Err(Error::file(submissions, "there are no submissions here"));
        }
        if uploads.iter().any(|upload| out.starts_with(&upload.path)) {
            return Err(Error::file(out, "`--out` may not be inside a student's submission"));
        }
        Ok(Self { uploads, unpacked })
    }

    /// Who sent something, and what.
    pub fn deliveries(&self, roster: Option<&Roster>) -> Vec<(Student, Delivery)> {
        let mut deliveries = group(&self.uploads, roster);
        for (path, problem) in self.unpacked.iter().flat_map(|bulk| &bulk.problems) {
            for (_, delivery) in &mut deliveries {
                if delivery.uploads.iter().any(|upload| path.starts_with(upload)) {
                    delivery.problems.push(problem.clone());
                }
            }
        }
        deliveries
    }
}

fn uploads_in(folder: &Path, out: &Path) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let litter = ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name.as_str());
        if !litter && !name.starts_with('.') && entry.path() != out {
            let is_folder = entry.file_type()?.is_dir();
            uploads.push(Upload { path: entry.path(), name, is_folder });
        }
    }
    uploads.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(uploads)
}

fn is_one_submission(entries: &[Upload]) -> bool {
    let has = |name: &str| entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
    has(Side::Visible.top_folder()) || has("Cargo.toml")
}

/// Whether most of `entries` look like students' uploads.
fn holds_a_class(entries: &[Upload]) -> Result<bool> {
    if is_one_submission(entries) {
        return Ok(false);
    }
    let (mut students, mut fault) = (0, None);
    for entry in entries {
        match is_a_students(entry, entries.len()) {
            Ok(yes) => students += usize::from(yes),
            Err(error) => fault = Some(error),
        }
    }
    // One folder that cannot be read stops nobody, if the others settle the question.
    let most_are = students * 2 > entries.len();
    fault.filter(|_| !most_are).map_or(Ok(most_are), Err)
}

fn is_a_students(Upload { path, name, .. }: &Upload, among: usize) -> Result<bool> {
    if names::moodle(name).is_some() || !names::canvas(name).is_empty() {
        return Ok(true);
    }
    let is_a_clone = || files::is_folder(&path.join(Side::Visible.top_folder()));
    Ok(among > 1 && (submission::is_zip(path) || is_a_clone()?))
}

fn group(uploads: &[Upload], roster: Option<&Roster>) -> Vec<(Student, Delivery)> {
    let mut senders: Vec<_> = uploads.iter().map(|upload| sender_of(upload, roster)).collect();
    // `ada_2026_10_work.zip` and `bob_2026_10_work.zip` only look like Canvas's.
    let mut names_by_id: HashMap<String, HashSet<String>> = HashMap::new();
    for sender in senders.iter().flatten().filter(|sender| !sender.id.is_empty()) {
        names_by_id.entry(sender.id.clone()).or_default().insert(sender.name.clone());
    }
    for sender in &mut senders {
        sender.take_if(|sender| names_by_id.get(&sender.id).is_some_and(|names| names.len() > 1));
    }

    let mut deliveries = Vec::new();
    let mut by_sender: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (upload, sender) in uploads.iter().zip(senders) {
        if let Some(sender) = sender {
            let key = (sender.name.clone(), sender.id.clone());
            by_sender.entry(key).or_default().push((sender, upload));
        } else {
            deliveries.push(by_its_own_name(upload));
        }
    }
    deliveries.extend(by_sender.into_values().map(from_platform));
    deliveries
}

fn sender_of(upload: &Upload, roster: Option<&Roster>) -> Option<Sender> {
    if let Some(sender) = names::moodle(&upload.name) {
        return Some(sender);
    }
    let mut readings = if upload.is_folder { Vec::new() } else { names::canvas(&upload.name) };
    // The roster says which number is the user's id.
    readings.sort_by_key(|reading| {
        let person = roster.and_then(|roster| roster.people.iter().find(|p| p.id == reading.id));
        (
            !person.is_some_and(|person| names::same_letters(&person.name, &reading.name)),
            person.is_none(),
        )
    });
    readings.into_iter().next()
}

fn by_its_own_name(upload: &Upload) -> (Student, Delivery) {
    let is_zip = submission::is_zip(&upload.path) && !upload.is_folder;
    let name = match upload.name.rsplit_once('.') {
        Some((stem, _)) if is_zip => stem,
        _ => &upload.name,
    };
    let sent_as =
        SentAs { name: name.to_owned(), upload: Some(upload.name.clone()), ..SentAs::default() };
    let delivery = Delivery { uploads: vec![upload.path.clone()], problems: Vec::new() };
    (Student { sent_as: Some(sent_as), ..Student::default() }, delivery)
}

/// Of a file that was uploaded again, the later one counts.
fn from_platform(mut uploads: Vec<(Sender, &Upload)>) -> (Student, Delivery) {
    uploads.sort_by_key(|(sender, _)| std::cmp::Reverse(sender.sequence));
    let (Sender { name, id, .. }, latest) = uploads[0].clone();
    let mut sent_as = SentAs { name, id, upload: Some(latest.name.clone()), ..SentAs::default() };
    let (mut delivery, mut late) = (Delivery::default(), false);
    let mut seen = HashSet::new();
    for (sender, upload) in uploads {
        if seen.insert(names::before_repeats(&sender.file)) || sender.sequence == 0 {
            late |= sender.late;
            delivery.uploads.push(upload.path.clone());
        } else {
            sent_as.notes.push(format!("A later upload replaces `{}`.", sender.file));
        }
    }
    (Student { late, sent_as: Some(sent_as), ..Student::default() }, delivery)
}
