//! Judging compile cases by where and why they fail, never by the exact text.

use std::process::Command;

use super::attempt::Attempt;
use super::harness::Harness;
use super::rustc::Compiled;
use crate::course::{Case, Check, Offence, Side};
use crate::error::Result;
use crate::files;
use crate::sandbox::Role;
use crate::verdict::{Evidence, Location, Status, Verdict};

const CONTROL_FAILS: &str = "A right use of the API does not compile against this answer. Keep \
    the starter's public names, signatures and bounds.";

impl Attempt<'_> {
    /// Type-checks every case that has offending lines, all in one run.
    pub fn compile_misuses(&self) -> Result<Option<Compiled>> {
        let cases = self.checks()?.into_iter().filter_map(Check::case);
        let misuses = cases.filter(|case| !case.offences.is_empty()).enumerate();
        let module =
            |(index, case): (_, &Case)| format!("#[path = {:?}] mod case_{index};\n", case.path);
        let modules: String = misuses.map(module).collect();
        if modules.is_empty() {
            return Ok(None);
        }
        files::write(&self.checks_root().join("misuses.rs"), modules + "fn main() {}\n")?;
        self.compile(self.type_check("misuses.rs"), Role::CompileChecks).map(Some)
    }

    pub fn judge_case(
        &self,
        check: &Check,
        case: &Case,
        misuses: Option<&Compiled>,
        harness: &Harness,
    ) -> Result<Verdict> {
        let secret = check.side == Side::Hidden;
        // Without the control, an answer with no API at all would refuse every misuse.
        if !harness.controls_compile {
            let mut rustc = self.type_check(&self.write_control(case)?);
            rustc.arg("--cap-lints=allow");
            let control = self.compile(rustc, Role::CompileChecks)?;
            if !control.succeeded {
                let (status, message) = if case.offences.is_empty() {
                    (Status::Failed, case.diagnosis.clone())
                } else {
                    (Status::BuildError, format!("{CONTROL_FAILS} {}", case.diagnosis))
                };
                return Ok(control.verdict(status, &message, secret));
            }
        }
        // The joint run counts only for a case that means the same as a module.
        let source = &self.exercise.check_sources.0[&case.path];
        let together = misuses.filter(|_| harness.controls_compile && !source.contains("crate::"));
        if case.offences.is_empty()
            || together.is_some_and(|run| first_allowed(case, run).is_none())
        {
            return Ok(Verdict::passed());
        }

        // One case's error can hide another's, so a case fails only when compiled alone.
        let alone = self.compile(self.type_check(&case.path), Role::CompileChecks)?;
        if alone.limit.is_some() {
            return Ok(alone.verdict(Status::Failed, &case.diagnosis, secret));
        }
        let Some(allowed) = first_allowed(case, &alone) else { return Ok(Verdict::passed()) };
        let line = source.lines().nth(allowed.line - 1).unwrap_or_default().trim();
        Ok(Verdict::new(Status::Failed, &case.diagnosis).with(Evidence {
            secret,
            detail: format!("The compiler should refuse this line:\n{line}"),
            location: Some(Location { file: case.path.clone(), line: allowed.line, column: 1 }),
            ..Evidence::default()
        }))
    }

    /// Writes the case without its offending lines, and gives that file's path.
    pub fn write_control(&self, case: &Case) -> Result<String> {
        let path = format!("control/{}", case.path);
        files::write(&self.checks_root().join(&path), &case.control)?;
        Ok(path)
    }

    fn type_check(&self, source: &str) -> Command {
        let mut rustc = self.checks_command(source, "case");
        rustc.arg(format!("--emit=metadata={source}.rmeta"));
        rustc
    }
}

/// The first of the case's offending lines that the compiler did not refuse.
fn first_allowed<'a>(case: &'a Case, compiled: &Compiled) -> Option<&'a Offence> {
    let refused = |offence| compiled.diagnostics.errors().any(|e| e.refuses(&case.path, offence));
    case.offences.iter().find(|&offence| !refused(offence))
}
