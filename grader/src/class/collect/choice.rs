//! Choosing the commit of one repository that counts, and saying what is odd about it.

use std::path::Path;

use chrono::Utc;

use super::collection::{Collected, Fetch};
use super::git::{Dated, Mirror};
use super::list::Listed;
use super::unpacking;
use crate::assignment::{Time, written};
use crate::class::student::Commit;
use crate::error::Result;
use crate::fault::Fault;
use crate::submission::{Answer, Catalogue, Packing, Submission, Upload};

/// One student's own.
#[derive(Clone, Copy)]
pub struct Deadline {
    pub due: Time,
    /// After this, work can earn nothing. Absent if it always can.
    pub last_chance: Option<Time>,
}

pub struct Choice<'a> {
    pub mirror: &'a Mirror<'a>,
    pub catalogue: &'a Catalogue<'a>,
    pub deadline: Option<Deadline>,
    /// An empty folder for the commit's files.
    pub draft: &'a Path,
}

impl Choice<'_> {
    /// `fetches` are the earlier ones.
    pub fn make(&self, listed: &Listed, fetches: &[Fetch]) -> Result<Collected> {
        let mut collected = Collected {
            name: listed.name.clone(),
            fetches: fetches.to_vec(),
            ..Collected::default()
        };
        let default = self.mirror.fetch(&listed.url)?;
        let branches = self.mirror.branches()?;
        let Some(branch) = branch_to_take(listed.branch.clone().or(default), &branches)? else {
            collected.notes.push("The repository is empty.".into());
            return Ok(collected);
        };
        let line = self.mirror.main_line(&branch)?;
        let tip = &line[0].hash;
        self.mirror.hold_on_to(tip)?;
        self.note_fetch(tip, &mut collected.fetches)?;

        let Some(Dated { hash, .. }) = line.iter().find(|commit| self.is_in_time(commit)) else {
            let first = written(self.local(line[line.len() - 1].time));
            collected.notes.push(format!("The first commit is of {first}, too late to be taken."));
            collected.unused = self.other_branches(&branches, tip, &self.answer_paths(&[]))?;
            return Ok(collected);
        };
        collected.unused = unpacking::unpack(self.mirror, hash, self.catalogue, self.draft)?;
        let found = Submission::take(
            &[Upload { path: self.draft.into(), name: String::new() }],
            self.catalogue,
        )?;
        let paths = self.answer_paths(&found.used);

        let last_change = self.last_change(hash, &found)?;
        let later = self.mirror.log(&[tip, &format!("^{hash}")], &paths)?;
        // Work from before the deadline may have been merged after it.
        let untaken = line.iter().take_while(|commit| commit.hash != *hash);
        let later = later.iter().map(|commit| commit.time).min().and_then(|first| {
            untaken.map(|commit| commit.time).filter(|&time| time >= first).min().or(Some(first))
        });
        collected.unused.extend(self.other_branches(&branches, tip, &paths)?);
        collected.notes.extend(self.doubt_on(last_change.as_ref(), &paths, fetches)?);
        collected.commit = Some(Commit {
            hash: hash.clone(),
            changed: last_change.map(|commit| self.local(commit.time)),
            later: later.map(|time| self.local(time)),
        });
        Ok(collected)
    }

    fn is_in_time(&self, commit: &Dated) -> bool {
        let last_chance = self.deadline.and_then(|deadline| deadline.last_chance);
        last_chance.is_none_or(|last_chance| commit.time <= last_chance)
    }

    fn local(&self, time: Time) -> Time {
        self.deadline.map_or(time, |deadline| time.with_timezone(deadline.due.offset()))
    }

    /// Of the fetches that saw the same, the last says the most about what came after it.
    fn note_fetch(&self, tip: &str, fetches: &mut Vec<Fetch>) -> Result<()> {
        let (time, all_tips) = (self.local(Utc::now().fixed_offset()), self.mirror.tips()?);
        fetches.retain(|fetch| fetch.all_tips != all_tips);
        fetches.push(Fetch { time, tip: tip.to_owned(), all_tips });
        Ok(())
    }

    /// An exercise with no work in it does not count: `update` may have brought it a new starter.
    fn last_change(&self, commit: &str, found: &Submission<'_>) -> Result<Option<Dated>> {
        let mut paths = self.answer_paths(&found.used);
        for (exercise, taken) in &found.answers {
            if matches!(&taken.answer, Answer::Files(files) if *files == exercise.starter) {
                paths.push(format!(":(exclude){}", exercise.answer_folder()));
            }
        }
        Ok(self.mirror.log(&[commit], &paths)?.into_iter().max_by_key(|change| change.time))
    }

    /// Git's patterns for where answers belong, and for the other places where they were `found`.
    fn answer_paths(&self, found: &[String]) -> Vec<String> {
        let exercises = self.catalogue.exercises.iter();
        let mut paths: Vec<_> =
            exercises.map(|e| format!(":(glob){}/**/*.rs", e.answer_folder())).collect();
        for path in found {
            let parts: Vec<_> = path.split('/').collect();
            let archive = parts.iter().position(|part| Packing::of(part).is_some());
            paths.push(format!(
                ":(literal){}",
                parts[..archive.map_or(parts.len(), |at| at + 1)].join("/")
            ));
        }
        paths
    }

    /// Those that change an answer in time, and are not merged.
    fn other_branches(
        &self,
        branches: &[String],
        tip: &str,
        paths: &[String],
    ) -> Result<Vec<String>> {
        let mut with_work = Vec::new();
        for branch in branches {
            let changes =
                self.mirror.log(&[&format!("refs/heads/{branch}"), &format!("^{tip}")], paths)?;
            if changes.iter().any(|commit| self.is_in_time(commit)) {
                with_work.push(format!("the branch {branch}"));
            }
        }
        Ok(with_work)
    }

    /// A student sets a commit's date, so it is held against what was there to fetch after the deadline.
    fn doubt_on(
        &self,
        change: Option<&Dated>,
        paths: &[String],
        fetches: &[Fetch],
    ) -> Result<Option<String>> {
        let Some(Deadline { due, .. }) = self.deadline else { return Ok(None) };
        for Fetch { time, tip, all_tips } in fetches.iter().filter(|fetch| fetch.time > due) {
            let when = written(self.local(*time));
            if let Some(change) = change.filter(|change| change.time < *time) {
                let mut unseen = vec![change.hash.as_str(), "--not"];
                unseen.extend(all_tips.iter().map(String::as_str));
                if !self.mirror.log(&unseen, &[])?.is_empty() {
                    let dated = written(self.local(change.time));
                    return Ok(Some(format!(
                        "The last change is dated {dated}, and had not been pushed by {when}."
                    )));
                }
            }
            if !self.mirror.log(&[tip, "--not", "--branches"], paths)?.is_empty() {
                return Ok(Some(format!(
                    "The answers' history was rewritten after {when}, when it ended at {tip}."
                )));
            }
        }
        Ok(None)
    }
}

/// Nothing if there is no commit at all.
fn branch_to_take(wanted: Option<String>, branches: &[String]) -> Result<Option<String>> {
    let problem = match (wanted, branches) {
        (Some(wanted), _) if branches.contains(&wanted) => return Ok(Some(wanted)),
        (Some(wanted), _) => format!("it has no branch `{wanted}`"),
        (None, []) => return Ok(None),
        (None, [only]) => return Ok(Some(only.clone())),
        (None, _) => "it has no default branch; list it as `URL#BRANCH`".into(),
    };
    Err(Fault::tool(problem, "").into())
}
