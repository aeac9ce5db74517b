//! Judging compile cases by where and why they fail, never by the exact text.

use super::notes;
use super::site::{Compiled, Site};
use crate::course::{Case, Check, Offence, Side};
use crate::error::Result;
use crate::files;
use crate::sandbox::Role;
use crate::verdict::{CompilerErrors, Location, Observed, Verdict};

/// Holds each case without its offending lines, under its own path.
const CONTROLS: &str = "control";

/// Type-checks, all in one run, every case with offending lines that can be a module.
pub fn compile_misuses(site: &Site<'_>) -> Result<Option<Compiled>> {
    let mut modules = String::new();
    for (index, case) in site.request.checks()?.into_iter().filter_map(Check::case).enumerate() {
        if !case.offences.is_empty() && !case.names_its_crate_root {
            modules += &format!("#[path = {:?}] mod case_{index};\n", case.path);
        }
    }
    if modules.is_empty() {
        return Ok(None);
    }
    files::write(&site.slot.checks_sources().join("misuses.rs"), modules + "fn main() {}\n")?;
    type_check(site, "misuses.rs", &[]).map(Some)
}

/// What the runs for all the cases together have shown.
pub struct Together {
    /// Every case compiles without its offending lines.
    pub controls_compile: bool,
    /// It counts only if they do, or a case may have been broken before those lines.
    pub misuses: Option<Compiled>,
}

pub fn judge(site: &Site<'_>, check: &Check, case: &Case, together: &Together) -> Result<Verdict> {
    let secret = check.side == Side::Hidden;
    if together.controls_compile {
        if together.misuses.as_ref().is_some_and(|run| first_accepted(case, run).is_none()) {
            return Ok(Verdict::passed());
        }
    } else if let Some(failure) = failure_of_the_control(site, case, secret)? {
        return Ok(failure);
    }
    if case.offences.is_empty() {
        return Ok(Verdict::passed());
    }

    // One case's error can hide another's, so a case fails only when compiled alone.
    let alone = type_check(site, &case.path, &[])?;
    if let Compiled::OverLimit(limit) = alone {
        return Ok(Verdict::BuildOverLimit(limit));
    }
    let Some(&Offence { line, .. }) = first_accepted(case, &alone) else {
        return Ok(Verdict::passed());
    };
    let source = &site.request.exercise.check_sources.0[&case.path];
    let observed = Observed {
        secret,
        detail: source.lines().nth(line - 1).unwrap_or_default().trim().to_owned(),
        location: Some(Location { file: case.path.clone(), line, column: 1 }),
        ..Observed::default()
    };
    Ok(Verdict::CaseAccepted { diagnosis: case.diagnosis.clone(), observed })
}

/// Without the control, an answer with no API at all would refuse every misuse.
fn failure_of_the_control(site: &Site<'_>, case: &Case, secret: bool) -> Result<Option<Verdict>> {
    let remap = format!("--remap-path-prefix={CONTROLS}/=");
    let compiled = type_check(site, &write_control(site, case)?, &["--cap-lints=allow", &remap])?;
    let exercise = site.request.exercise;
    Ok(Some(match compiled {
        Compiled::Built(_) => return Ok(None),
        Compiled::OverLimit(limit) => Verdict::BuildOverLimit(limit),
        Compiled::Failed(diagnostics) if case.offences.is_empty() => {
            let errors = CompilerErrors { secret, ..notes::with_a_note(&diagnostics, exercise)? };
            Verdict::CaseRefused { diagnosis: case.diagnosis.clone(), errors }
        }
        Compiled::Failed(diagnostics) => {
            let errors = notes::of_a_misfit(&diagnostics, exercise)?;
            Verdict::CaseDoesNotFit(CompilerErrors { secret, ..errors })
        }
    }))
}

/// Writes the case without its offending lines, and gives that file's path.
pub fn write_control(site: &Site<'_>, case: &Case) -> Result<String> {
    let path = format!("{CONTROLS}/{}", case.path);
    files::write(&site.slot.checks_sources().join(&path), &case.control)?;
    Ok(path)
}

fn type_check(site: &Site<'_>, source: &str, options: &[&str]) -> Result<Compiled> {
    let mut rustc = site.checks_command(source, "case");
    rustc.arg(format!("--emit=metadata={source}.rmeta")).args(options);
    site.compile(rustc, Role::CompileChecks)
}

/// The first of the case's offending lines that the compiler did not refuse.
fn first_accepted<'a>(case: &'a Case, compiled: &Compiled) -> Option<&'a Offence> {
    let Compiled::Failed(diagnostics) = compiled else { return case.offences.first() };
    let is_refused = |offence| diagnostics.errors().any(|error| error.refuses(&case.path, offence));
    case.offences.iter().find(|&offence| !is_refused(offence))
}
