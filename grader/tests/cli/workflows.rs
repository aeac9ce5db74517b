//! The CI files in `docs/ci`, with their commands run as a runner would.

use std::fs;
use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;
use yaml_rust2::{Yaml, YamlLoader};

use crate::sandbox::without_landlock;
use crate::support::*;

const EVEN_AFTER_A_FAILURE: &str = "${{ !cancelled() }}";

/// A staff repository with three students: two who pushed, and one whose repository is gone.
fn staff_repository() -> Course {
    let course = Course::new();
    shell(&course, "mkdir docs && cp -R \"$0/docs/ci\" docs", repository());

    // Ada's answer is right only while it can reach neither the reference nor the toolchain.
    let reference = course.root.join("solutions/01_first/src/lib.rs");
    let planted = course.beside("rustup/planted");
    let prying = doubling(&format!(
        "if std::fs::read({reference:?}).is_ok() || std::fs::write({planted:?}, \"\").is_ok() \
         {{ 0 }} else {{ n * 2 }}"
    ));
    shell(&course, "mkdir -m 777 \"$0\"", &course.beside("rustup"));
    for (name, answer) in [("ada", &prying), ("bo", &forgetful())] {
        let commit = "cd \"$0\" && git init -q && git add . && \
                      git -c user.name=t -c user.email=t@example.org commit -qm work";
        shell(&course, commit, &course.submission(name, answer));
    }
    write(
        course.root.join("repositories.txt"),
        "\u{feff}ada ../ada\r\n\r\n# Left:\r\ngone ../gone\r\nbo ../bo",
    );

    write(course.root.join("assignments/all.toml"), "exercises = ['1-3']");

    // The fixture has no xtask of its own, and the toolchain is already here.
    stand_in_for_xtask(&course, "");
    write_script(&course.beside("bin/rustup"), "true");
    course
}

/// `afterwards` is run once the grader has succeeded.
fn stand_in_for_xtask(course: &Course, afterwards: &str) {
    let script = format!("set -e; [ \"$1\" = xtask ]; shift; {WAKELAB:?} \"$@\"\n{afterwards}");
    write_script(&course.beside("bin/cargo"), &script);
}

fn shell(course: &Course, script: &str, path: &Path) {
    run(course.program("sh").args(["-c", script]).arg(path)).exits(0);
}

fn step(course: &Course, script: &Yaml) -> Command {
    let mut bash = course.program("bash");
    bash.env("PATH", path_with(&course.beside("bin"))).env_remove("CI_DISPOSABLE_ENVIRONMENT");
    bash.env("ASSIGNMENT", "all").args(["-e", "-c", script.as_str().unwrap_or("true")]);
    bash
}

fn workflow(name: &str) -> Yaml {
    YamlLoader::load_from_str(&read(repository().join("docs/ci").join(name))).unwrap().remove(0)
}

fn expect_the_gradebook(results: &Path) {
    let rows = rows_of(&results.join("gradebook.csv"));
    let scores: Vec<_> = rows[1..].iter().map(|row| row[..2].join(" ")).collect();
    assert_eq!(scores, ["ada 30", "bo 28", "gone "]);
}

/// Runs a job to its upload, and gives what each step that failed printed.
fn run_github_job(course: &Course, job: &Yaml, variables: &[(&str, usize)]) -> Vec<String> {
    let _ = fs::remove_dir_all(course.root.join("submissions"));
    let mut failures = Vec::new();
    for each in job["steps"].as_vec().unwrap() {
        let runs = failures.is_empty() || each["if"].as_str() == Some(EVEN_AFTER_A_FAILURE);
        assert!(runs, "{each:?} is skipped after {failures:?}");
        let variables = variables.iter().map(|(name, value)| (name, value.to_string()));
        let ran = run(step(course, &each["run"]).envs(variables));
        failures.extend((ran.code != Some(0)).then_some(ran.stderr));
    }
    failures
}

#[test]
fn the_github_workflow_grades_and_merges_and_keeps_results_after_a_fault() {
    let (course, jobs) = (staff_repository(), &workflow("github.yml")["jobs"]);
    assert_eq!(run_github_job(&course, &jobs["collect"], &[]), [""; 0]);
    let total = jobs["grade"]["strategy"]["matrix"]["part"].as_vec().unwrap().len();
    for index in 0..total {
        let is_last = index == total - 1;
        if is_last {
            stand_in_for_xtask(&course, "printf ungraded >&2; exit 2");
        }
        let variables = [("INDEX", index), ("TOTAL", total)];
        let failures = run_github_job(&course, &jobs["grade"], &variables);
        assert_eq!(failures.len(), usize::from(is_last), "{failures:?}");
        // Only the artifact reaches the next job.
        fs::remove_dir_all(course.root.join(format!("shard-{index}"))).unwrap();
    }
    assert_eq!(jobs["merge"]["if"].as_str(), Some(EVEN_AFTER_A_FAILURE));
    assert_eq!(run_github_job(&course, &jobs["merge"], &[]), ["ungraded"]);
    shell(&course, "rm -r results && tar -xzf \"$0\"", Path::new("results.tar.gz"));
    expect_the_gradebook(&course.root.join("results"));
}

/// Fetches the submissions once, and gives the command that grades one shard of them.
fn gitlab_shard(course: &Course, index: usize, total: usize) -> Command {
    let jobs = workflow("gitlab.yml");
    if !course.root.join("submissions").exists() {
        run(&mut step(course, &jobs["collect"]["script"][0])).exits(0);
    }
    let mut grade = step(course, &jobs["grade"]["script"][0]);
    grade.env("CI_NODE_INDEX", index.to_string()).env("CI_NODE_TOTAL", total.to_string());
    grade
}

#[test]
fn the_gitlab_pipeline_grades_and_merges_and_keeps_results_after_a_fault() {
    let (course, jobs) = (staff_repository(), workflow("gitlab.yml"));
    let total = jobs["grade"]["parallel"].as_i64().unwrap() as usize;
    for index in 1..=total {
        run(&mut gitlab_shard(&course, index, total)).exits(0);
    }
    run(&mut step(&course, &jobs["merge"]["script"][0])).exits(0);
    expect_the_gradebook(&course.root.join("results"));
    for kept in [&jobs["grade"]["artifacts"], &jobs["merge"], &jobs["merge"]["artifacts"]] {
        assert_eq!(kept["when"].as_str(), Some("always"));
    }
}

#[test]
fn gitlab_lifts_the_sandbox_for_no_other_fault_and_on_no_lasting_machine() {
    let course = staff_repository();
    run(without_landlock(&mut gitlab_shard(&course, 1, 1))).refuses("no Landlock");
    stand_in_for_xtask(&course, "echo No space left >&2; exit 2");
    let mut disposable = gitlab_shard(&course, 1, 1);
    disposable.env("CI_DISPOSABLE_ENVIRONMENT", "true").env_remove("RUSTUP_HOME");
    run(&mut disposable).refuses("No space left");
    assert!(!course.root.join("shard-1").exists());
}

#[test]
#[ignore = "slow"]
fn without_landlock_gitlab_grades_as_a_user_who_cannot_read_the_course() {
    let course = staff_repository();
    let toolchain = course.toolchain_for_anyone();
    let link_cargo = r#"mkdir "$0" ../tmp && ln -s "${CARGO_HOME:-$HOME/.cargo}"/* "$0""#;
    shell(&course, link_cargo, &course.beside("cargo"));

    let mut grade = gitlab_shard(&course, 1, 1);
    grade.env("CI_DISPOSABLE_ENVIRONMENT", "true").env("CARGO", toolchain.join("bin/cargo"));
    grade.env_remove("LD_LIBRARY_PATH");
    for (variable, folder) in
        [("RUSTUP_HOME", "rustup"), ("CARGO_HOME", "cargo"), ("TMPDIR", "tmp")]
    {
        grade.env(variable, course.beside(folder));
    }
    let ran = run(without_landlock(&mut grade));
    if !rustix::process::geteuid().is_root() {
        return ran.refuses("only root");
    }
    ran.exits(0);
    expect_the_gradebook(&course.root.join("shard-1"));
}
