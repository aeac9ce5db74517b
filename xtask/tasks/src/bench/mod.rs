//! `cargo xtask bench`: each command beside its peer, in the same run.
//!
//! It works on a copy of the course under `target/bench`, so it changes no answer.

mod class;
mod commands;
mod copies;
mod disguise;
mod disk;
mod editing;
mod edits;
mod peer;
mod redis;
mod rustlings;
mod table;
mod term;
mod watch;
mod workshop;

use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use wakelab::Course;

use self::edits::Edit;
use self::table::Table;
use self::workshop::Workshop;

#[derive(clap::Args)]
pub struct Args {
    /// What to time [default: edit, sandbox, unchanged and waker]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// Time every part. This takes about an hour, and installs rustlings under target/
    #[arg(long, conflicts_with = "parts")]
    all: bool,
    /// Only this exercise; repeat it for more
    #[arg(long = "exercise", value_name = "EXERCISE")]
    exercises: Vec<String>,
    /// Timed runs for each median
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Edit to verdict, beside `cargo test`
    Edit,
    /// The same for an edit that fails
    Failing,
    /// The same through an installed `wakelab`
    Installed,
    /// What confinement adds
    Sandbox,
    /// `grade` and `list` with nothing changed, and the small commands
    Unchanged,
    /// A forgotten waker to its diagnosis
    Waker,
    /// Fresh clone to first verdict, beside installing rustlings
    Cold,
    /// Save to a pass, and to the first failure, in `watch`, beside rustlings
    Watch,
    /// A class of 30, beside a cargo script
    Class,
    /// A class of 300, beside one of 30
    LargeClass,
    /// A teacher's other commands, on a class of 30
    Term,
    /// The size of the build folder, once exercises 01 to 28 have been graded
    Disk,
    /// How many disguised copies are found, how many other answers are accused, and how fast
    Copies,
    /// The key-value server's reference, beside `redis-server`. It needs Redis's tools
    Redis,
}

impl Args {
    pub fn run(self, course: &Course) -> Result<ExitCode> {
        let parts = match &self.parts[..] {
            _ if self.all => Part::value_variants(),
            [] => &[Part::Edit, Part::Sandbox, Part::Unchanged, Part::Waker],
            chosen => chosen,
        };
        let table = &mut Table::default();
        // This one builds nothing, and so needs no workshop.
        if parts.contains(&Part::Copies) {
            copies::found_and_accused(&course.select(&self.exercises)?, table)?;
        }
        let needs_one = parts.iter().any(|part| *part != Part::Copies);
        let open = || Workshop::open(course, &self.exercises, self.runs.into());
        let Some(workshop) = needs_one.then(open).transpose()? else {
            return Ok(table.exit_code());
        };
        for part in parts {
            match part {
                Part::Copies => continue,
                Part::Edit => editing::through_cargo(&workshop, table, Edit::Right)?,
                Part::Failing => editing::through_cargo(&workshop, table, Edit::Wrong)?,
                Part::Installed => editing::through_an_installed_binary(&workshop, table)?,
                Part::Sandbox => editing::cost_of_confinement(&workshop, table)?,
                Part::Unchanged => commands::beside_help(&workshop, table)?,
                Part::Waker => editing::forgotten_waker(&workshop, table)?,
                Part::Cold => rustlings::from_a_fresh_clone(&workshop, table)?,
                Part::Watch => rustlings::save_to_verdict(&workshop, table)?,
                Part::Redis => redis::beside_redis(&workshop, table)?,
                Part::Term => term::from_collect_to_totals(&workshop, table)?,
                Part::Disk => disk::after_a_course(&workshop, table)?,
                Part::LargeClass => class::tenfold(&workshop, table)?,
                Part::Class => class::beside_a_script(&workshop, table)?,
            }
        }
        Ok(table.exit_code())
    }
}
