//! `cargo xtask`, with the real launcher, aliases and members, and a stand-in for the grader.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::support::*;

const FOLDERS: [&str; 5] = ["docs", "exercises", "grader", "solutions", "xtask"];

struct Workspace {
    root: PathBuf,
    home: TempDir,
}

impl Workspace {
    fn new() -> Self {
        let home = tempfile::Builder::new().prefix("wakelab te\u{308}st's ").tempdir().unwrap();
        let root = home.path().join("course");
        let configurations = FOLDERS.map(|folder| format!("{folder}/.cargo"));
        for folder in [".cargo", "xtask/src", "xtask/standalone"] {
            copy(&repository().join(folder), &root.join(folder));
        }
        configurations.iter().for_each(|path| copy(&repository().join(path), &root.join(path)));
        write(root.join("xtask/Cargo.toml"), read(repository().join("xtask/Cargo.toml")));

        let mut manifest: toml::Table = read(repository().join("Cargo.toml")).parse().unwrap();
        for key in ["members", "default-members"] {
            let members = manifest["workspace"][key].as_array_mut().unwrap();
            members.retain(|member| !member.as_str().unwrap().starts_with("grader/"));
        }
        write(root.join("Cargo.toml"), manifest.to_string());

        let workspace = Self { root, home };
        workspace.add_exercise("06_sleep");
        workspace.add_package(
            "grader",
            "wakelab",
            r#"pub use protocol::VERSION;
            pub struct Cli;
            impl Cli {
                pub fn parse_as(_: &str) -> Self { Self }
                pub fn run(self) -> std::process::ExitCode { println!("for learners"); 0.into() }
            }"#,
        );
        workspace.add_package("grader/protocol", "protocol", "pub const VERSION: u8 = 1;");
        workspace.add_package(
            "xtask/tasks",
            "xtask-tasks",
            r#"pub fn main() {
                println!("version {}, unwinds: {}", wakelab::VERSION, cfg!(panic = "unwind"));
            }"#,
        );
        workspace.depend("grader", "protocol.path = 'protocol'");
        workspace.depend("xtask/tasks", "wakelab.path = '../../grader'");
        run(&mut workspace.cargo("", &["generate-lockfile"])).exits(0);
        workspace
    }

    fn add_package(&self, folder: &str, name: &str, source: &str) {
        let manifest = format!("[package]\nname = '{name}'\nedition.workspace = true\n");
        write(self.root.join(folder).join("Cargo.toml"), manifest);
        write(self.root.join(folder).join("src/lib.rs"), source);
    }

    fn depend(&self, folder: &str, dependency: &str) {
        let manifest = self.root.join(folder).join("Cargo.toml");
        write(&manifest, format!("{}[dependencies]\n{dependency}\n", read(&manifest)));
    }

    fn add_exercise(&self, name: &str) {
        for side in ["exercises", "solutions"] {
            let folder = format!("{side}/{name}");
            self.add_package(&folder, &format!("{side}-{name}"), "");
            let test = format!("#[test] fn of_{side}_{name}() {{}}");
            write(self.root.join(folder).join("tests/checks.rs"), test);
        }
    }

    fn cargo(&self, folder: &str, arguments: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).current_dir(self.root.join(folder));
        cargo.env_remove("CARGO_TARGET_DIR").env("CARGO_TERM_COLOR", "never");
        cargo
    }

    #[track_caller]
    fn xtask(&self, folder: &str) -> Ran {
        let ran = run(&mut self.cargo(folder, &["xtask"])).exits(0);
        contains(&ran.stdout, "version");
        ran
    }
}

fn modified(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

#[test]
fn folders_that_are_no_exercise_stop_nothing_and_a_new_exercise_needs_no_listing() {
    let workspace = Workspace::new();
    for side in ["exercises", "solutions"] {
        let side = workspace.root.join(side);
        fs::create_dir(side.join("notes")).unwrap();
        write(side.join("05_gone/.backups/1/lib.rs"), "");
        write(side.join("30_begun/src/lib.rs"), "");
    }
    contains(&workspace.xtask("").stderr, "Compiling wakelab");
    for folder in FOLDERS.into_iter().chain(["exercises/notes", "exercises/06_sleep/tests"]) {
        assert_eq!(workspace.xtask(folder).stderr, "", "it was built again in {folder}");
    }

    workspace.add_exercise("29_new");
    for (folder, test) in [
        ("", "of_solutions_29_new ... ok"),
        ("solutions/29_new", "of_solutions_29_new ... ok"),
        ("exercises/29_new", "of_exercises_29_new ... ok"),
    ] {
        let mut test_command = workspace.cargo(folder, &["test", "--test=checks"]);
        contains(&run(&mut test_command).exits(0).stdout, test);
    }
}

#[test]
fn at_the_root_it_builds_and_starts_whatever_the_exercises_look_like() {
    let workspace = Workspace::new();
    let exercises = workspace.root.join("exercises");
    copy(&exercises.join("06_sleep"), &exercises.join("06_sleep_old"));
    write(exercises.join("07_broken/Cargo.toml"), "[package");
    write(exercises.join("07_broken/tests/visible.rs"), "");
    write(exercises.join("08_half/tests/visible.rs"), "");
    fs::remove_dir_all(workspace.root.join("solutions/06_sleep")).unwrap();
    workspace.xtask("");
}

#[test]
fn only_a_change_builds_the_grader_again_whatever_the_clock_says() {
    let workspace = Workspace::new();
    let tomorrow = SystemTime::now() + Duration::from_secs(24 * 60 * 60);
    for (_, path) in files_in(&workspace.root) {
        File::open(path).unwrap().set_modified(tomorrow).unwrap();
    }
    contains(&workspace.xtask("").stdout, "version 1");
    assert_eq!(workspace.xtask("").stderr, "");

    let launcher = workspace.root.join("target/xtask/xtask-standalone");
    let built = modified(&launcher);
    symlink("nowhere", workspace.root.join("grader/src/.#lib.rs")).unwrap();
    assert_eq!(workspace.xtask("").stderr, "");
    assert_eq!(modified(&launcher), built);

    write(workspace.root.join("grader/protocol/src/lib.rs"), "pub const VERSION: u8 = 2;");
    contains(&workspace.xtask("").stdout, "version 2");
}

#[test]
fn a_learner_waits_for_no_teachers_code_and_a_teacher_builds_only_one_program() {
    let workspace = Workspace::new();
    let xtask = |arguments: &[&str]| run(workspace.cargo("", &["xtask"]).args(arguments)).exits(0);
    let first = xtask(&["grade", "sleep"]);
    assert_eq!(first.stdout, "for learners\n");
    assert!(!first.stderr.contains("xtask-tasks"), "{}", first.stderr);

    contains(&xtask(&["grade", "--submission=answers.zip"]).stdout, "version 1");
    write(workspace.root.join("grader/protocol/src/lib.rs"), "pub const VERSION: u8 = 2;");
    contains(&xtask(&["grade", "sleep"]).stdout, "version 2");
}

#[test]
fn a_personal_abort_is_ignored_and_a_missing_linker_is_named() {
    let workspace = Workspace::new();
    write(workspace.home.path().join(".cargo/config.toml"), "[profile.dev]\npanic = 'abort'\n");
    contains(&workspace.xtask("").stdout, "unwinds: true");

    write(workspace.root.join("grader/protocol/src/lib.rs"), "pub const VERSION: u8 = 2;");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    run(workspace.cargo("", &["xtask"]).env("PATH", toolchain)).refuses("build-essential");
}
