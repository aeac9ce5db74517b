//! The rules on an exercise's files, which take no compiler to check.

use toml::{Table, Value};

use super::bank::Bank;
use crate::course::{Course, Kind, Side};
use crate::error::Result;
use crate::files;
use crate::workspace::{MANIFEST, setting};

/// How much is asked of an exercise.
#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    /// Its verdicts can be trusted.
    Sound,
    /// It is also as full as the course has promised.
    Quotas,
}

/// The exercises that `quotas` names, under `[workspace.metadata.wakelab]`.
pub fn held_to_quotas(course: &Course) -> Result<Vec<String>> {
    let mut manifest: Table = files::read_toml(&course.root.join(MANIFEST))?;
    let listed = setting(&mut manifest, "metadata")
        .and_then(|all| all.get("wakelab")?.get("quotas")?.as_array());
    let names = listed.into_iter().flatten().filter_map(Value::as_str);
    // A teacher may have taken some of them out.
    Ok(names.filter_map(|name| course.names_meant_by(&[name.to_owned()]).ok()).flatten().collect())
}

/// Each starts with the file that is to be changed.
pub fn flaws(bank: &Bank<'_>, standard: Standard) -> Result<Vec<String>> {
    let (exercise, layout) = (bank.exercise, bank.exercise.layout());
    let (checks, mut flaws) = (exercise.checks()?, bank.flaws.clone());
    let mut require = |is_met: bool, path: String, advice: &str| {
        flaws.extend((!is_met).then(|| format!("{path}: {advice}")));
    };
    let lesson = files::if_present(fs_err::read(exercise.lesson()))?.unwrap_or_default();
    let has_a_lesson = !files::decode(&lesson).trim().is_empty();
    require(
        has_a_lesson,
        layout.lesson(),
        "write a lesson that states each rule that a check enforces",
    );
    let has_a_starter = exercise.starter.0.contains_key("lib.rs");
    require(
        has_a_starter,
        layout.starter_folder() + "/lib.rs",
        "put the starter here, as it is in src/",
    );
    let manifest = || layout.manifest(Side::Visible);
    require(
        exercise.declares_lib_path,
        manifest(),
        "add `path = \"src/lib.rs\"` under `[lib]`, so that cargo starts even without that file",
    );
    for (index, stage) in exercise.stages.iter().enumerate() {
        let title = &stage.title;
        let has_work = checks.iter().any(|check| check.stage == index + 1 && !check.guard);
        require(
            has_work,
            manifest(),
            &format!(
                "the stage {title:?} has no check but guards, so there is nothing to do in it"
            ),
        );
        let has_hints = standard == Standard::Sound || (1..=3).contains(&stage.hints.len());
        let place = if exercise.settings.hints.is_empty() { layout.hints() } else { manifest() };
        require(has_hints, place, &format!("give the stage {title:?} one to three hints"));
    }
    for (path, source) in &exercise.check_sources.0 {
        let import = format!("use {}::", exercise.crate_name);
        let mut imports = source.split(&import).skip(1).filter_map(|rest| rest.split(';').next());
        let is_by_name = !imports.any(|items| items.contains('*'));
        require(
            is_by_name,
            path.clone(),
            "import the answer's items by name: `*` lets it shadow what checks use",
        );
    }

    if standard == Standard::Quotas {
        let has = |kind| checks.iter().any(|check| check.kind() == kind);
        require(has(Kind::Visible), layout.tests_file(Side::Visible), "add a visible check");
        require(has(Kind::Hidden), layout.tests_file(Side::Hidden), "add a hidden check");
        require(
            has(Kind::CompileFail),
            layout.cases_folder(Side::Hidden),
            "add a compile-fail case",
        );
        require(
            bank.mistakes.len() + bank.flaws.len() >= 5,
            layout.mistakes(),
            "list five or more mistakes",
        );
        require(
            bank.alternatives.len() >= 2,
            layout.alternatives_folder(),
            "add two or more right answers",
        );
    }
    Ok(flaws)
}
