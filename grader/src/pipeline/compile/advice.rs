//! The toolchain's other tools, on an answer or a lesson. Neither affects a verdict.

use std::process::Command;

use super::answer;
use super::cargo::BUNDLE;
use super::diagnostics::text_of;
use super::harness::Program;
use super::hooks::Hooks;
use super::site::{Compiled, Site};
use crate::error::Result;
use crate::files;
use crate::sandbox::{Exit, Policy, Role, Tool};

pub const CLIPPY: &str = "clippy-driver";

pub fn of_clippy(site: &Site<'_>) -> Result<String> {
    let mut clippy = answer::command(site, CLIPPY)?;
    clippy.arg("--emit=metadata");
    let Compiled::Built(diagnostics) = site.compile(clippy, Role::CompileAnswer)? else {
        return Ok(String::new());
    };
    let mut lints: Vec<_> = diagnostics.warnings().collect();
    lints.retain(|lint| lint.code().is_some_and(|code| code.starts_with("clippy")));
    Ok(text_of(&lints))
}

/// Runs the code blocks of `lesson` on the site's answer. Gives the output if one fails.
pub fn test_lesson(site: &Site<'_>, lesson: &str) -> Result<Option<String>> {
    if let Err(reason) = answer::build(site)? {
        return Ok(Some(
            reason.compiler_errors().map(|errors| errors.text.clone()).unwrap_or_default(),
        ));
    }
    let root = site.slot.checks_sources();
    let hooks = site.libraries.hooks;
    let lesson = if hooks == Hooks::OnAtomics { &naming_the_bundle(lesson) } else { lesson };
    files::write(&root.join("README.md"), lesson)?;
    files::write(&root.join("lesson.rs"), r#"#![doc = include_str!("README.md")]"#)?;

    let mut rustdoc = Command::new(site.toolchain.program("rustdoc"));
    rustdoc.current_dir(&root).args(["--test", "--edition=2024", "lesson.rs"]);
    rustdoc.args(site.crates_for_checks());
    if hooks == Hooks::All {
        // No code block names the bundle, and the hooks are there.
        rustdoc.arg(format!("-Clink-arg=-l{BUNDLE}"));
        Program::at(site).lend_libraries_to(&mut rustdoc)?;
    }
    let _turn = site.machine.turn_to_compile();
    let finished = Tool::start(rustdoc, Policy::TRUSTED)?.finish(&site.machine.cancel)?;
    Ok((finished.exit != Exit::SUCCESS).then_some(finished.output))
}

/// A static library is linked only into a code block that names it.
fn naming_the_bundle(lesson: &str) -> String {
    let (mut text, mut is_in_a_block) = (String::new(), false);
    for line in lesson.lines() {
        text.extend([line, "\n"]);
        if let Some((indent, _)) = line.split_once("```").filter(|fence| fence.0.trim().is_empty())
        {
            is_in_a_block = !is_in_a_block;
            if is_in_a_block {
                text += &format!("{indent}extern crate {BUNDLE};\n");
            }
        }
    }
    text
}
