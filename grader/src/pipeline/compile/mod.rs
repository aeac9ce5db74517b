//! The first phase: from an answer to its built checks.
//!
//! Cargo builds the `dependencies`, once. From then on rustc is called directly, at
//! a `site`: for the `answer`, for the `harness` of tests, and for the compile `cases`.
//! A `demo` is built in the same way.

mod advice;
mod answer;
mod cargo;
mod cases;
mod demo;
mod dependencies;
mod diagnostics;
mod harness;
mod hooks;
mod notes;
mod seal;
mod site;
mod slot;
mod toolchain;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::demo::{AS_A_CHECK, Manner};
use self::dependencies::{Dependencies, Libraries};
pub use self::harness::Program;
use self::site::Site;
use self::slot::Slot;
pub use self::toolchain::Toolchain;
use super::machine::Machine;
use super::request::{Progress, Request};
use crate::course::Exercise;
use crate::digest::digest;
use crate::error::Result;
use crate::fault::Fault;
use crate::parallel;
use crate::verdict::{Stop, Verdict};

pub struct Compiler {
    pub toolchain: Toolchain,
    dependencies: Dependencies,
    work: PathBuf,
}

pub struct Build<T = BuiltChecks> {
    pub result: Result<T, Stop>,
    /// A compiler failed in a way that the machine can cause too.
    pub is_doubtful: bool,
    /// The program lives for as long as this does.
    slot: Slot,
}

/// An answer that compiled, and the checks built against it.
pub struct BuiltChecks {
    pub warnings: String,
    pub program: Program,
    /// By name, the checks that need not run: compile cases, and tests that did not build.
    pub decided: HashMap<String, Verdict>,
}

impl Compiler {
    pub fn new(course: &Path, build: &Path, toolchain: Toolchain) -> Result<Self> {
        let dependencies = Dependencies::new(course, build.join("dependencies"))?;
        Ok(Self { toolchain, dependencies, work: build.join("work") })
    }

    pub fn build(
        &self,
        machine: &Machine,
        request: Request<'_>,
        on_progress: &dyn Fn(Progress<'_>),
    ) -> Result<Build> {
        let exercise = request.exercise;
        let build = |request| {
            let site = self.open_site(machine, request, on_progress)?;
            on_progress(Progress::Building(exercise));
            build_at(site, build_checks)
        };
        let first = build(request)?;
        if !first.is_doubtful {
            return Ok(first);
        }
        // It is the answer's doing only if it happens again, and the starter builds in between.
        drop(first);
        let starter = build(Request::of_course(exercise, &exercise.starter))?;
        if starter.is_doubtful {
            let problem = format!(
                "the checks of {} do not build even against its starter, so the course, the \
                 toolchain or the machine is at fault",
                exercise.name
            );
            return Err(Fault::tool(problem, starter.first_errors()).into());
        }
        drop(starter);
        build(request)
    }

    pub fn build_demo(
        &self,
        machine: &Machine,
        request: Request<'_>,
        source: &str,
        manner: Manner,
        on_progress: &dyn Fn(Progress<'_>),
    ) -> Result<Build<Program>> {
        let site = self.open_site(machine, request, on_progress)?;
        build_at(site, |site| demo::build(site, source, manner))
    }

    pub fn libraries(
        &self,
        machine: &Machine,
        exercise: &Exercise,
        on_progress: &dyn Fn(Progress<'_>),
    ) -> Result<Libraries> {
        let announce = || on_progress(Progress::BuildingDependencies(exercise));
        self.dependencies.libraries(machine, &self.toolchain, exercise, &announce)
    }

    /// Of the exercise's dependencies, wherever the course lies.
    pub fn dependencies_digest(&self, exercise: &Exercise) -> String {
        self.dependencies.digest(exercise)
    }

    pub fn has_clippy(&self) -> bool {
        self.toolchain.program(advice::CLIPPY).is_file()
    }

    pub fn advice(&self, machine: &Machine, request: Request<'_>) -> Result<String> {
        advice::of_clippy(&self.open_site(machine, request, &|_| {})?)
    }

    pub fn test_lesson(
        &self,
        machine: &Machine,
        request: Request<'_>,
        lesson: &str,
    ) -> Result<Option<String>> {
        advice::test_lesson(&self.open_site(machine, request, &|_| {})?, lesson)
    }

    fn open_site<'a>(
        &'a self,
        machine: &'a Machine,
        request: Request<'a>,
        on_progress: &dyn Fn(Progress<'_>),
    ) -> Result<Site<'a>> {
        machine.cancel.check()?;
        let libraries = self.libraries(machine, request.exercise, on_progress)?;
        let machinery = digest((&self.toolchain.identity, machine.confinement, libraries.hooks));
        let slot = Slot::take(&self.work, &request.exercise.name, request.owner, &machinery)?;
        Ok(Site::new(machine, &self.toolchain, request, libraries, slot))
    }
}

fn build_at<T>(
    site: Site<'_>,
    build: impl FnOnce(&Site<'_>) -> Result<Result<T, Stop>>,
) -> Result<Build<T>> {
    let result = build(&site)?;
    let is_doubtful = site.is_in_doubt()?;
    Ok(Build { result, is_doubtful, slot: site.slot })
}

fn build_checks(site: &Site<'_>) -> Result<Result<BuiltChecks, Stop>> {
    // The checks get ready while the answer compiles.
    let compiling = answer::start(site)?;
    let started = harness::start(site)?;
    let warnings = match answer::finish(site, compiling)? {
        Ok(warnings) => warnings,
        Err(reason) => return Ok(Err(reason)),
    };
    let (harness, misuses) =
        parallel::join(|| harness::finish(site, started), || cases::compile_misuses(site))?;

    let mut decided = HashMap::new();
    let mut cases = Vec::new();
    for check in site.request.checks()? {
        if let Some(case) = check.case() {
            cases.push((check, case));
        } else if let Some(verdict) = harness.left_out(check.side) {
            decided.insert(check.name.clone(), verdict.clone());
        }
    }
    let together = cases::Together { controls_compile: harness.controls_compile, misuses };
    decided.extend(parallel::map(&cases, site.machine.jobs, |&(check, case)| {
        Ok((check.name.clone(), cases::judge(site, check, case, &together)?))
    })?);
    Ok(Ok(BuiltChecks { warnings, program: harness.program, decided }))
}

impl Build {
    /// A file that lasts until the owner's next answer to the exercise.
    pub fn note(&self) -> PathBuf {
        self.slot.note()
    }

    fn first_errors(&self) -> String {
        let errors = match &self.result {
            Ok(built) => built.decided.values().find_map(Verdict::compiler_errors),
            Err(reason) => reason.compiler_errors(),
        };
        errors.map(|errors| errors.text.clone()).unwrap_or_default()
    }
}
