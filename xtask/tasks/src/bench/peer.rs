//! A program that judges the same edit as the grader, and that may miss a mistake or hang on it.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::edits::Edit;
use super::workshop::{as_from_a_shell, time_to_any_exit};

/// How long it has to fail a wrong edit, as `timeout` takes it.
const PATIENCE: &str = "20s";
const TIMED_OUT: i32 = 124;

pub struct Peer {
    pub command: Command,
    edit: Edit,
}

impl Peer {
    pub fn new(program: &Path, folder: &Path, edit: Edit) -> Self {
        let command = match edit {
            Edit::Right => as_from_a_shell(program, folder),
            Edit::Wrong => {
                let mut timeout = as_from_a_shell("timeout".as_ref(), folder);
                timeout.arg(PATIENCE).arg(program);
                timeout
            }
        };
        Self { command, edit }
    }

    /// The time to a true verdict, if it gave one. It exits with `failure` for a wrong answer.
    pub fn time(mut self, failure: i32) -> Result<Option<f64>> {
        let expected: &[i32] = match self.edit {
            Edit::Right => &[0],
            Edit::Wrong => &[failure, 0, TIMED_OUT],
        };
        let (time, code) = time_to_any_exit(&mut self.command, expected)?;
        Ok((code == self.edit.exit_code(failure)).then_some(time))
    }
}
