//! The answers that are timed. No two are the same, so no cached verdict answers one.

use std::cell::Cell;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use wakelab::{Bank, Exercise, Side, Sources};

/// What an answer deserves.
#[derive(Clone, Copy)]
pub enum Edit {
    /// The reference.
    Right,
    /// One of the bank's mistakes that a visible test finds, as rustlings has no other check.
    Wrong,
}

pub struct Editor {
    next: Cell<u64>,
}

impl Edit {
    pub const BOTH: [Self; 2] = [Self::Right, Self::Wrong];

    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right edit",
            Self::Wrong => "wrong edit",
        }
    }

    /// The exit code of a program that judges it, and that has `failure` for a wrong one.
    pub fn exit_code(self, failure: i32) -> i32 {
        match self {
            Self::Right => 0,
            Self::Wrong => failure,
        }
    }
}

impl Editor {
    pub fn new() -> Result<Self> {
        // Unlike those of any earlier run.
        Ok(Self { next: Cell::new(SystemTime::UNIX_EPOCH.elapsed()?.as_secs() * 1_000_000) })
    }

    /// An answer with a statement never seen before in one of its functions. `run` picks
    /// the function and the mistake, so that the edits go round them.
    pub fn answer(&self, exercise: &Exercise, edit: Edit, run: usize) -> Result<Sources> {
        let mut answer = match edit {
            Edit::Right => exercise.reference()?,
            Edit::Wrong => visible_mistake(exercise, run)?,
        };
        let mut lines: Vec<String> = answer.0["lib.rs"].lines().map(Into::into).collect();
        let mut functions: Vec<_> = lines.iter_mut().filter(|line| opens_function(line)).collect();
        let number = self.next.replace(self.next.get() + 1);
        let statement = format!("\n    std::hint::black_box({number}_u64);");
        match functions.len() {
            0 => lines.push(format!("pub fn edited() {{{statement} }}")),
            count => functions[run % count].push_str(&statement),
        }
        answer.0.insert("lib.rs".into(), lines.join("\n"));
        Ok(answer)
    }
}

fn visible_mistake(exercise: &Exercise, run: usize) -> Result<Sources> {
    let mut visible = Vec::from_iter(exercise.checks()?);
    visible.retain(|check| check.side == Side::Visible && check.test().is_some());
    let mut mistakes = Bank::load(exercise)?.mistakes;
    // The peers would miss these.
    mistakes.retain(|mistake| mistake.needs_linux.is_none());
    mistakes.retain(|mistake| visible.iter().any(|check| check.name == mistake.check));
    ensure!(!mistakes.is_empty(), "no mistake of {} fails a visible test", exercise.name);
    Ok(mistakes.swap_remove(run % mistakes.len()).answer)
}

fn opens_function(line: &str) -> bool {
    let starts = ["fn ", "pub fn ", "async fn ", "pub async fn "];
    starts.iter().any(|start| line.trim_start().starts_with(start)) && line.ends_with('{')
}
