//! The submissions that one run is given, and which uploads are whose.
//!
//! Uploads are put together only on a platform's own id. Anything less sure
//! stays a row of its own, and asks for attention.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::bulk::{self, Unpacked};
use super::collect::Collection;
use super::folder::{KEPT, resolve};
use super::names;
use super::roster::Roster;
use super::sender::{self, Platform, Sender};
use super::student::{SentAs, Student};
use crate::course::Side;
use crate::error::{Error, Result};
use crate::files::{self, canonical};
use crate::submission::{self, Packing};

pub struct Batch {
    uploads: Vec<Upload>,
    unpacked: Option<Unpacked>,
    /// Empty unless `collect` wrote the folder.
    collection: Collection,
}

/// What one student sent.
#[derive(Default)]
pub struct Delivery {
    pub uploads: Vec<submission::Upload>,
    /// What went wrong in unpacking or fetching them.
    pub problems: Vec<String>,
    /// Where else there may be work, such as on another branch.
    pub unused: Vec<String>,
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
        if let Some(collection) = Collection::read(&folder)? {
            uploads.retain(|upload| {
                ![Collection::FILE, KEPT].contains(&upload.name.as_str())
                    && !collection.repositories.contains_key(&upload.name)
            });
            return Self { uploads, unpacked, collection }.apart_from(&out);
        }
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
        Self { uploads, unpacked, collection: Collection::default() }.apart_from(&out)
    }

    fn apart_from(self, out: &Path) -> Result<Self> {
        let deliveries = self.collection.deliveries();
        let collected = deliveries.iter().flat_map(|(_, delivery)| &delivery.uploads);
        let mut paths = collected
            .map(|upload| &upload.path)
            .chain(self.uploads.iter().map(|upload| &upload.path));
        if paths.any(|path| out.starts_with(path)) {
            return Err(Error::file(out, "`--out` may not be inside a student's submission"));
        }
        Ok(self)
    }

    /// The assignment whose deadline chose the commits, if `collect` was given one.
    pub fn collected_for(&self) -> Option<&str> {
        self.collection.assignment.as_deref()
    }

    /// Who sent something, and what.
    pub fn deliveries(&self, roster: Option<&Roster>) -> Vec<(Student, Delivery)> {
        let mut deliveries = group(&self.uploads, roster);
        for (path, problem) in self.unpacked.iter().flat_map(|bulk| &bulk.problems) {
            for (_, delivery) in &mut deliveries {
                if delivery.uploads.iter().any(|upload| path.starts_with(&upload.path)) {
                    delivery.problems.push(problem.clone());
                }
            }
        }
        deliveries.extend(self.collection.deliveries());
        deliveries
    }
}

fn uploads_in(folder: &Path, out: &Path) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let litter = ["__MACOSX", "Thumbs.db", "desktop.ini", "README", "README.md", "README.txt"];
        let litter = litter.iter().any(|litter| litter.eq_ignore_ascii_case(&name));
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
    if sender::moodle(name).is_some() || !sender::canvas(name).is_empty() {
        return Ok(true);
    }
    let is_a_clone = || files::is_folder(&path.join(Side::Visible.top_folder()));
    Ok(among > 1 && (Packing::of(name).is_some() || is_a_clone()?))
}

fn group(uploads: &[Upload], roster: Option<&Roster>) -> Vec<(Student, Delivery)> {
    let mut senders: Vec<_> = uploads.iter().map(|upload| sender_of(upload, roster)).collect();
    // `ada_2026_10_work.zip` and `bob_2026_10_work.zip` only look like Canvas's.
    let mut names_by_id: HashMap<String, HashSet<String>> = HashMap::new();
    let has_a_canvas_id =
        |sender: &Sender| sender.platform == Platform::Canvas && !sender.id.is_empty();
    for sender in senders.iter().flatten().filter(|sender| has_a_canvas_id(sender)) {
        names_by_id.entry(sender.id.clone()).or_default().insert(sender.name.clone());
    }
    for sender in &mut senders {
        sender.take_if(|sender| has_a_canvas_id(sender) && names_by_id[&sender.id].len() > 1);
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
    if let Some(sender) = sender::moodle(&upload.name) {
        return Some(sender);
    }
    let mut readings = if upload.is_folder { Vec::new() } else { sender::canvas(&upload.name) };
    // The roster says which number is the user's id.
    readings.sort_by_key(|reading| {
        let person = roster.and_then(|roster| roster.people.iter().find(|p| p.id == reading.id));
        (
            !person.is_some_and(|person| names::may_be_one(&person.name, &reading.name)),
            person.is_none(),
        )
    });
    readings.into_iter().next()
}

fn by_its_own_name(upload: &Upload) -> (Student, Delivery) {
    let name = if upload.is_folder { &upload.name } else { submission::stem(&upload.name) };
    let sent_as =
        SentAs { name: name.to_owned(), upload: Some(upload.name.clone()), ..SentAs::default() };
    let uploads = vec![submission::Upload::at(&upload.path)];
    (
        Student { sent_as: Some(sent_as), ..Student::default() },
        Delivery { uploads, ..Delivery::default() },
    )
}

/// A download holds one attempt, so every file of it counts.
fn from_platform(mut uploads: Vec<(Sender, &Upload)>) -> (Student, Delivery) {
    uploads.sort_by_key(|(sender, _)| std::cmp::Reverse(sender.sequence));
    let (Sender { platform, name, id, .. }, latest) = uploads[0].clone();
    let (platform, upload) = (Some(platform), Some(latest.name.clone()));
    let sent_as = SentAs { name, id, upload, platform, ..SentAs::default() };
    let (mut delivery, mut late) = (Delivery::default(), false);
    for (sender, upload) in uploads {
        late |= sender.late;
        delivery.uploads.push(submission::Upload { path: upload.path.clone(), name: sender.file });
    }
    (Student { late, sent_as: Some(sent_as), ..Student::default() }, delivery)
}
