//! A bare copy of one student's repository. Nothing in it is ever checked out or run.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use chrono::DateTime;

use crate::assignment::Time;
use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::parallel::Cancel;
use crate::{files, sandbox};

/// Git's own shell expands the token, so it is in no command line.
const TOKEN_AS_PASSWORD: &str =
    "credential.helper=!f() { echo username=x-access-token; echo \"password=$READ_TOKEN\"; }; f";
/// These outrank the student's own attributes, which could hide a file or name a filter to run.
const ATTRIBUTES: &str =
    "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n";

pub struct Mirror<'a> {
    folder: PathBuf,
    cancel: &'a Cancel,
}

/// A commit, with the date that its committer gave it.
#[derive(Clone)]
pub struct Dated {
    pub hash: String,
    pub time: Time,
}

pub fn require_git(cancel: &Cancel) -> Result<()> {
    let mut git = Command::new("git");
    git.arg("--version");
    let version = sandbox::output_of(git, "git does not run", cancel);
    version
        .map(drop)
        .map_err(|_| Error::Usage("`collect` needs git, which does not run here".into()))
}

impl<'a> Mirror<'a> {
    pub fn open(folder: PathBuf, cancel: &'a Cancel) -> Result<Self> {
        files::write(&folder.join("info/attributes"), ATTRIBUTES)?;
        let mirror = Self { folder, cancel };
        mirror.git(["init", "--quiet", "--bare", "--template="])?;
        Ok(mirror)
    }

    /// Makes the branches those of `url`. Gives the default one, if it has any commit.
    pub fn fetch(&self, url: &str) -> Result<Option<String>> {
        let every_branch = "+refs/heads/*:refs/heads/*";
        self.git([
            "fetch",
            "--quiet",
            "--prune",
            "--no-tags",
            "--no-recurse-submodules",
            "--",
            url,
            every_branch,
        ])?;
        let head = self.git(["ls-remote", "--symref", "--", url, "HEAD"])?;
        let default = head
            .lines()
            .find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        Ok(default.map(str::to_owned))
    }

    pub fn branches(&self) -> Result<Vec<String>> {
        let names = self.git(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    pub fn tips(&self) -> Result<Vec<String>> {
        Ok(self.git(["rev-parse", "--branches"])?.lines().map(str::to_owned).collect())
    }

    /// What the branch has pointed to, the newest first. A merge counts from when it was made.
    pub fn main_line(&self, branch: &str) -> Result<Vec<Dated>> {
        self.log(&["--first-parent", &format!("refs/heads/{branch}")], &[])
    }

    /// The commits in `range` that change one of `paths`, or all of them if there is no path.
    pub fn log(&self, range: &[&str], paths: &[String]) -> Result<Vec<Dated>> {
        let arguments = ["rev-list", "--timestamp"].into_iter().chain(range.iter().copied());
        let listed = self.git(arguments.chain(["--"]).chain(paths.iter().map(String::as_str)))?;
        let dated = |line: &str| {
            let (seconds, hash) = line.split_once(' ')?;
            let time = DateTime::from_timestamp(seconds.parse().ok()?, 0)?.fixed_offset();
            Some(Dated { hash: hash.to_owned(), time })
        };
        let commits: Option<_> = listed.lines().map(dated).collect();
        commits.ok_or_else(|| Fault::tool("a commit has no date that can be read", "").into())
    }

    pub fn archive(&self, commit: &str, tar: &Path) -> Result<()> {
        self.git(["archive", "--format=tar", "--output", &tar.to_string_lossy(), commit]).map(drop)
    }

    /// So that no forced push can take it away.
    pub fn hold_on_to(&self, commit: &str) -> Result<()> {
        self.git(["update-ref", &format!("refs/collected/{commit}"), commit]).map(drop)
    }

    fn git<'s>(&self, arguments: impl IntoIterator<Item = &'s str>) -> Result<String> {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&self.folder).env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        for of_another_repository in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
            git.env_remove(of_another_repository);
        }
        git.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
        if env::var_os("READ_TOKEN").is_some_and(|token| !token.is_empty()) {
            // The empty one comes first, so that no other helper stores the token.
            git.args(["-c", "credential.helper=", "-c", TOKEN_AS_PASSWORD]);
        }
        git.args(arguments);
        sandbox::output_of(git, "git failed", self.cancel)
    }
}
