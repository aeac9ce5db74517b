//! `cargo xtask`: every command of the grader, and the maintainers' tasks.

mod bench;
mod book;

use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use wakelab::{Cli, Course, Globals};

#[derive(Subcommand)]
enum Task {
    #[command(flatten)]
    Grader(wakelab::Command),
    /// Build the lessons as a book, with mdBook
    Book,
    /// Time the commands beside their peers. Exits 1 if a target is missed
    Bench(bench::Args),
}

pub fn main() -> ExitCode {
    let Cli { globals, command } = Cli::parse_as("cargo xtask");
    let result = match command {
        Task::Grader(command) => return Cli { globals, command }.run(),
        Task::Book => {
            course(&globals).and_then(|course| book::build(&course, globals.build_dir.as_deref()))
        }
        Task::Bench(args) => course(&globals).and_then(|course| args.run(&course)),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn course(globals: &Globals) -> anyhow::Result<Course> {
    Ok(Course::find(globals.course.as_deref().unwrap_or(Path::new(".")))?)
}
