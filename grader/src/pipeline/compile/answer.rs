//! Building the answer into a library, where it can read nothing secret.

use std::process::Command;

use super::cargo::crate_name;
use super::dependencies::joined;
use super::diagnostics::{Diagnostic, Diagnostics, errors_from, text_of};
use super::notes;
use super::site::{Compiled, Site};
use crate::course::Exercise;
use crate::error::Result;
use crate::files;
use crate::pipeline::machine::Turn;
use crate::pipeline::request::Request;
use crate::sandbox::{self, Role, Tool};
use crate::verdict::{CompilerErrors, Note, Stop};

/// The compiler's own crates, which are always there.
const BUILT_IN: [&str; 3] = ["std", "core", "alloc"];
/// What the `unsafe_code` lint calls the ways to run code, or to reach data, behind a check's back.
const OUTSIDE_RUST: [&str; 6] =
    ["extern", "global_asm", "naked", "no_mangle", "export_name", "link_section"];
const MIR: &str = "answer.mir";

pub struct Compiling<'a> {
    compiler: Tool,
    _turn: Turn<'a>,
}

/// [`start`] and [`finish`], with nothing in between.
pub fn build(site: &Site<'_>) -> Result<Result<String, Stop>> {
    finish(site, start(site)?)
}

pub fn start<'a>(site: &Site<'a>) -> Result<Compiling<'a>> {
    let mut rustc = command(site, "rustc")?;
    // Unlike a forbidden lint, a forced warning survives the cap on lints.
    rustc.args(["--emit=link", "--force-warn=unsafe_code"]);
    if may_hold_assembly(site) {
        rustc.arg(format!("--emit=mir={MIR}"));
    }
    if site.slot.incremental {
        rustc.arg(joined("-Cincremental=", &site.slot.answer().join("incremental")));
    }
    let turn = site.machine.turn_to_compile();
    Ok(Compiling { compiler: site.start_for_product(rustc, Role::CompileAnswer)?, _turn: turn })
}

/// Gives the answer's warnings, or the reason that it goes no further.
pub fn finish(site: &Site<'_>, started: Compiling<'_>) -> Result<Result<String, Stop>> {
    let settings = &site.request.exercise.settings;
    let diagnostics = match site.await_product(started.compiler, &site.answer_library())? {
        Compiled::Built(diagnostics) => diagnostics,
        Compiled::Failed(diagnostics) => {
            return Ok(Err(refusal(&diagnostics, site.request.exercise)?));
        }
        Compiled::OverLimit(limit) => return Ok(Err(Stop::BuildOverLimit(limit))),
    };
    let (mut uses_of_unsafe, mut others): (Vec<_>, Vec<_>) =
        diagnostics.warnings().partition(|warning| warning.code() == Some("unsafe_code"));
    if !settings.allows_unsafe && !uses_of_unsafe.is_empty() {
        return Ok(Err(Stop::UsesUnsafe(errors_from(&uses_of_unsafe))));
    }
    uses_of_unsafe.retain(|lint| OUTSIDE_RUST.iter().any(|word| lint.message.contains(word)));
    if !uses_of_unsafe.is_empty() {
        return Ok(Err(Stop::ReachesOutsideRust(errors_from(&uses_of_unsafe))));
    }
    if may_hold_assembly(site) {
        let mir = files::read_text(&site.slot.answer_sources().join(MIR))?;
        if mir.lines().any(|line| line.trim_start().starts_with("asm!(")) {
            return Ok(Err(Stop::ReachesOutsideRust(CompilerErrors::default())));
        }
    }
    // Only the first few are shown beside a failure.
    others.sort_by_key(|warning| match warning.code().unwrap_or_default() {
        "unused_must_use" => 0,
        "dead_code" | "unused_imports" => 2,
        _ => 1,
    });
    Ok(Ok(text_of(&others)))
}

/// No lint tells `asm!` from any other unsafe block, and the word may be innocent.
/// The answer's MIR settles it, but costs a tenth of the build.
fn may_hold_assembly(site: &Site<'_>) -> bool {
    let Request { exercise, answer, .. } = site.request;
    exercise.settings.allows_unsafe && answer.0.values().any(|text| text.contains("asm"))
}

fn refusal(diagnostics: &Diagnostics, exercise: &Exercise) -> Result<Stop> {
    let (allowed, leaves_out) = (&exercise.settings.crates, &exercise.teaching.leaves_out);
    let is_allowed =
        |name: &&str| BUILT_IN.contains(name) || allowed.iter().any(|own| crate_name(own) == *name);
    let mut missing = diagnostics.errors().filter_map(Diagnostic::missing_crate);
    let errors = notes::with_a_note(diagnostics, exercise)?;
    if diagnostics.errors().next().is_none_or(Diagnostic::is_a_crash) {
        return Ok(Stop::CompilerGaveUp(errors));
    }
    let Some(wanted) = missing.find(|name| !is_allowed(name)) else {
        return Ok(Stop::DoesNotCompile(errors));
    };
    let why = leaves_out.iter().find(|(package, _)| crate_name(package) == wanted);
    let note = why.map(|(_, why)| Note::OfTheExercise(why.clone()));
    Ok(Stop::NeedsAnotherCrate {
        allowed: allowed.clone(),
        errors: CompilerErrors { note, ..errors },
    })
}

/// `program`, which takes rustc's arguments, set to work on the answer.
pub fn command(site: &Site<'_>, program: &str) -> Result<Command> {
    let exercise = site.request.exercise;
    let (root, folder) = (site.slot.answer_sources(), exercise.answer_folder());
    site.request.answer.write_to(&root.join(&folder))?;
    sandbox::lend(&site.slot.answer(), site.machine.confinement)?;

    let mut command = site.command(program, &root, Role::CompileAnswer);
    command.arg(format!("{folder}/lib.rs")).arg("--crate-type=rlib");
    command.arg("--crate-name").arg(&exercise.crate_name);
    // Warnings never cost marks, even under `#![deny(warnings)]`.
    command.arg("--cap-lints=warn");
    // Messages about the checks then name the answer's files as the course does.
    let mut remap = joined("--remap-path-prefix=", &root);
    remap.push("=");
    command.arg(remap).args(site.libraries.only(&exercise.settings.crates));
    Ok(command)
}
