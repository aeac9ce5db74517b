//! Fetching the students' repositories into a folder that `class` grades.
//!
//! ```text
//! collected.json   each student's commit and its time, or why there is none
//! STUDENT/         the Rust files and archives of that commit
//! .repositories/   a bare copy of each, with every commit that a fetch has seen
//! ```

mod choice;
mod collection;
mod extensions;
mod git;
mod list;
mod unpacking;

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Mutex;

use self::choice::{Choice, Deadline};
pub use self::collection::{Collected, Collection};
use self::git::Mirror;
use self::list::Listed;
use super::adjustments::Adjustments;
use super::folder::{Folder, Kept, resolve};
use super::identity;
use super::roster::Roster;
use super::student::{SentAs, Student};
use crate::assignment::{Assignment, Time};
use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::files;
use crate::format::json;
use crate::format::text::{cut, one_line};
use crate::parallel::{self, Cancel};
use crate::submission::Catalogue;

const MIRRORS: &str = ".repositories";
/// Fetches mostly wait, and a host may refuse more.
const AT_ONCE: usize = 4;

pub struct Collecting<'a> {
    catalogue: &'a Catalogue<'a>,
    assignment: Option<&'a Assignment>,
    jobs: Vec<Job>,
}

struct Job {
    listed: Listed,
    folder: String,
    extension: Option<Time>,
}

impl<'a> Collecting<'a> {
    /// `roster` lets the `adjustments` name students otherwise than the `list` does.
    pub fn plan(
        list: &Path,
        catalogue: &'a Catalogue<'a>,
        assignment: Option<&'a Assignment>,
        adjustments: Option<&Adjustments>,
        roster: Option<&Roster>,
    ) -> Result<Self> {
        let listed = list::read(list)?;
        let mut students: Vec<_> = listed.iter().map(student_of).collect();
        identity::name_files(&mut Vec::from_iter(&mut students));
        identity::find_prefixes(students.iter_mut(), &[], roster);
        students.iter_mut().for_each(|student| identity::identify(student, roster));
        let extensions = match adjustments {
            Some(adjustments) => extensions::of(adjustments, &students, roster)?,
            None => vec![None; students.len()],
        };
        let jobs = listed.into_iter().zip(students).zip(extensions);
        let jobs = jobs.map(|((listed, student), extension)| Job {
            listed,
            folder: student.file,
            extension,
        });
        Ok(Self { catalogue, assignment, jobs: jobs.collect() })
    }

    pub fn repositories(&self) -> usize {
        self.jobs.len()
    }

    /// Calls `step` after each repository.
    pub fn fetch_into(
        &self,
        out: &Path,
        cancel: &Cancel,
        step: &(dyn Fn() + Sync),
    ) -> Result<(Collection, Kept)> {
        git::require_git(cancel)?;
        let root = resolve(out)?;
        if !Folder::is_unused(&root)? && Collection::read(&root)?.is_none() {
            return Err(Error::file(
                root,
                "this holds files that `collect` did not write; name a new folder",
            ));
        }
        let mut folder = Folder::lock(&root)?;
        let earlier = Collection::read(&root)?.unwrap_or_default().repositories;
        let assignment = self.assignment.map(|assignment| assignment.name.clone());
        let mut collection =
            Collection { root: root.clone(), assignment, repositories: BTreeMap::new() };
        for job in &self.jobs {
            let fetches =
                earlier.get(&job.folder).map(|own| own.fetches.clone()).unwrap_or_default();
            let (name, failure) = (job.listed.name.clone(), Some("it was cut short.".into()));
            collection.repositories.insert(
                job.folder.clone(),
                Collected { name, failure, fetches, ..Collected::default() },
            );
        }
        // Until each has been fetched anew, none may be graded.
        folder.write(Collection::FILE, json(&collection))?;
        folder.keep_out_of_git()?;
        for unlisted in earlier.keys().filter(|name| !collection.repositories.contains_key(*name)) {
            folder.set_aside(unlisted)?;
        }

        let folder = Mutex::new(folder);
        let collected = parallel::map(&self.jobs, AT_ONCE, |job| {
            let draft = tempfile::tempdir()?;
            let collected = self.fetch(
                job,
                &collection.repositories[&job.folder],
                &root,
                draft.path(),
                cancel,
            )?;
            let files = if collected.failure.is_none() {
                files::list(draft.path(), |_| false)?
            } else {
                Vec::new()
            };
            replace(&mut folder.lock().unwrap(), &job.folder, draft.path(), &files)?;
            step();
            Ok((job.folder.clone(), collected))
        })?;
        collection.repositories.extend(collected);
        let mut folder = folder.into_inner().unwrap();
        folder.write(Collection::FILE, json(&collection))?;
        Ok((collection, folder.close()?))
    }

    /// A repository that git cannot fetch or read is a result, and stops no other.
    fn fetch(
        &self,
        job: &Job,
        so_far: &Collected,
        root: &Path,
        draft: &Path,
        cancel: &Cancel,
    ) -> Result<Collected> {
        let place = root.join(MIRRORS).join(&job.folder);
        // Without their commits, the earlier fetches show nothing.
        let fetches = if files::is_folder(&place)? { &so_far.fetches[..] } else { &[] };
        let mirror = Mirror::open(place, cancel)?;
        let deadline = self.assignment.and_then(|assignment| {
            let due = job.extension.or(assignment.due)?;
            Some(Deadline { due, last_chance: assignment.last_chance(due) })
        });
        let choice = Choice { mirror: &mirror, catalogue: self.catalogue, deadline, draft };
        match choice.make(&job.listed, fetches) {
            Err(Error::Fault(Fault::Tool { problem, output })) => {
                cancel.check()?;
                // An address may have a password in it.
                let output = output.replace(&job.listed.url, "URL");
                let cause = output
                    .lines()
                    .find_map(|line| line.strip_prefix("fatal: "))
                    .unwrap_or(&problem);
                let failure =
                    Some(format!("{}.", cut(&one_line(cause.trim_end_matches('.')), 200)));
                Ok(Collected { failure, ..so_far.clone() })
            }
            collected => collected,
        }
    }
}

fn student_of(Listed { name, .. }: &Listed) -> Student {
    let sent_as = Some(SentAs { name: name.clone(), ..SentAs::default() });
    Student { name: name.clone(), sent_as, ..Student::default() }
}

/// Makes `names`, from `draft`, the files of the student's folder. A teacher's own stay.
fn replace(folder: &mut Folder, student: &str, draft: &Path, names: &[String]) -> Result<()> {
    let wanted: HashSet<_> = names.iter().map(String::as_str).collect();
    let is_gone =
        |path: &&String| files::inside(path, student).is_some_and(|name| !wanted.contains(name));
    let gone: Vec<_> = folder.ledger().paths().filter(is_gone).cloned().collect();
    gone.iter().try_for_each(|path| folder.remove(path))?;
    fs_err::create_dir_all(folder.ledger().folder().join(student))?;
    for name in names {
        let mut file = fs_err::File::open(draft.join(name))?;
        folder
            .stream(&format!("{student}/{name}"), |out| Ok(io::copy(&mut file, out).map(drop)?))?;
    }
    Ok(())
}
