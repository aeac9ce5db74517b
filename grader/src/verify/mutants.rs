//! Mutants of a reference. cargo-mutants lists them, and the grader's own
//! pipeline judges them, as it would a learner's answer.

use std::process::Command;

use serde::Deserialize;

use super::bank::Bank;
use crate::course::Side;
use crate::error::Result;
use crate::fault::Fault;
use crate::files::Sources;
use crate::parallel::Cancel;
use crate::pipeline::{Grader, Request};
use crate::sandbox;

#[derive(Deserialize)]
pub struct Mutant {
    /// Its place and its change, such as `src/lib.rs:9:5: replace + with - in f`.
    pub name: String,
    file: String,
    span: Span,
    replacement: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
    end: Position,
}

/// Both are counted from 1, and the column in characters.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Caught,
    Harmless,
    Survived,
    DoesNotCompile,
}

impl Mutant {
    pub fn list(bank: &Bank<'_>, cancel: &Cancel) -> Result<Vec<Self>> {
        let problem =
            "could not list mutants with the tool from `cargo install --locked cargo-mutants`";
        let mut cargo = Command::new("cargo");
        cargo.args(["mutants", "--list", "--json"]).current_dir(bank.exercise.folder(Side::Hidden));
        let mutants: Vec<Self> = serde_json::from_str(&sandbox::output_of(cargo, problem, cancel)?)
            .map_err(|error| Fault::tool(problem, error.to_string()))?;
        let own = bank.exercise.layout().reference_folder() + "/";
        Ok(mutants.into_iter().filter(|mutant| mutant.file.starts_with(&own)).collect())
    }

    pub fn fate(&self, grader: &Grader, bank: &Bank<'_>) -> Result<Fate> {
        let outcome =
            grader.judge(Request::of_course(bank.exercise, &self.apply(&bank.reference)))?;
        Ok(if outcome.stopped.is_some() {
            Fate::DoesNotCompile
        } else if outcome.failures().next().is_some() {
            Fate::Caught
        } else if bank.harmless.iter().any(|harmless| self.name.ends_with(&harmless.mutant)) {
            Fate::Harmless
        } else {
            Fate::Survived
        })
    }

    fn apply(&self, reference: &Sources) -> Sources {
        let mut mutated = reference.clone();
        let file = self.file.split_once("/src/").map_or("", |(_, file)| file);
        if let Some(text) = mutated.0.get_mut(file) {
            let range = self.span.start.offset_in(text)..self.span.end.offset_in(text);
            text.replace_range(range, &self.replacement);
        }
        mutated
    }
}

impl Position {
    fn offset_in(&self, text: &str) -> usize {
        let line: usize = text.split_inclusive('\n').take(self.line - 1).map(str::len).sum();
        line + text[line..].chars().take(self.column - 1).map(char::len_utf8).sum::<usize>()
    }
}
