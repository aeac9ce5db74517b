//! The toolchain's other tools, on an answer or a lesson. Neither affects a verdict.

use std::process::Command;

use super::attempt::Attempt;
use super::diagnostics::text_of;
use super::{Grader, Owner};
use crate::course::Exercise;
use crate::error::Result;
use crate::files::{self, Sources};
use crate::sandbox::{Policy, Role, Tool};

impl Grader {
    /// What clippy says of the learner's answer: nothing, if it is not installed.
    pub fn advice(&self, exercise: &Exercise, answer: &Sources) -> Result<String> {
        if !self.toolchain.program("clippy-driver").is_file() {
            return Ok(String::new());
        }
        let key = self.key(exercise, &("advice", answer))?;
        if let Some(advice) = self.cache.get(&exercise.name, &key) {
            return Ok(advice);
        }
        let attempt = Attempt::new(self, exercise, &Owner::Learner)?;
        let mut clippy = attempt.answer_command("clippy-driver", answer)?;
        clippy.arg("--emit=metadata");
        let compiled = attempt.compile(clippy, Role::CompileAnswer)?;
        let lints = compiled.diagnostics.warnings();
        let advice =
            text_of(lints.filter(|lint| lint.code().is_some_and(|c| c.starts_with("clippy"))));
        self.cache.put(&exercise.name, &key, &advice)?;
        Ok(advice)
    }

    /// Runs the lesson's code blocks on the reference. Gives the output if one fails.
    pub fn test_lesson(&self, exercise: &Exercise, reference: &Sources) -> Result<Option<String>> {
        let lesson = files::read_text(&exercise.lesson())?;
        let key = self.key(exercise, &("lesson", &lesson, reference))?;
        if self.cache.get(&exercise.name, &key) == Some(true) {
            return Ok(None);
        }
        let attempt = Attempt::new(self, exercise, &Owner::Course)?;
        if let Err(verdict) = attempt.accept(&attempt.compile_answer(reference)?)? {
            return Ok(Some(verdict.message));
        }
        let root = attempt.checks_root();
        files::write(&root.join("README.md"), lesson)?;
        files::write(&root.join("lesson.rs"), r#"#![doc = include_str!("README.md")]"#)?;

        let mut rustdoc = Command::new(self.toolchain.program("rustdoc"));
        rustdoc.current_dir(&root).args(["--test", "--edition=2024", "lesson.rs"]);
        rustdoc.args(attempt.crates_for_checks());
        let _permit = self.compilers.take();
        let finished = Tool::start(rustdoc, Policy::TRUSTED)?.finish(&self.options.cancel)?;
        self.cache.put(&exercise.name, &key, &finished.succeeded)?;
        Ok((!finished.succeeded).then_some(finished.output))
    }
}
