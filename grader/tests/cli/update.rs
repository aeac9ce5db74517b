//! `update`: the next assignment, renamed exercises, and being cut short.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use pretty_assertions::assert_eq;

use crate::support::*;

/// With a build folder of its own, since its lock file is going to change.
fn course_of(exercises: &[&str]) -> Course {
    let mut course = Course::new();
    course.build = course.beside("build");
    for name in EXERCISES.iter().filter(|name| !exercises.contains(name)) {
        for side in ["exercises", "solutions"] {
            fs::remove_dir_all(course.root.join(side).join(name)).unwrap();
        }
    }
    course
}

fn rename(course: &Course, from: &str, to: &str) {
    for side in ["exercises", "solutions"].map(|side| course.root.join(side)) {
        fs::rename(side.join(from), side.join(to)).unwrap();
    }
    course.edit(&format!("exercises/{to}/Cargo.toml"), from, to);
}

fn update(own: &Course, newer: &Path) -> Ran {
    run(own.command(&["update"]).arg(newer))
}

/// Every file but the grader's own notes.
fn contents(root: &Path) -> BTreeMap<String, String> {
    let files = files_in(root).into_iter().filter(|(name, _)| !name.starts_with(".wakelab"));
    files.map(|(name, path)| (name, read(path))).collect()
}

#[test]
fn a_changed_demo_stays_where_there_is_work_and_is_backed_up_elsewhere() {
    let (own, newer) = (Course::new(), Course::new());
    let [begun, not_begun, absent] =
        EXERCISES.map(|name| format!("exercises/{name}/examples/demo.rs"));
    own.save("01_first", forgetful());
    for demo in [&begun, &not_begun] {
        write(own.root.join(demo), "// Mine.");
    }
    for demo in [&begun, &not_begun, &absent] {
        write(newer.root.join(demo), "// Newer.");
    }
    contains(&update(&own, &newer.root).exits(0).stdout, "Your demo stays");
    let now = contents(&own.root);
    assert_eq!([&now[&begun], &now[&format!(".backups/1/{not_begun}")]], ["// Mine."; 2]);
    assert_eq!([&now[&format!("{begun}.new")], &now[&not_begun], &now[&absent]], ["// Newer."; 3]);
}

#[test]
fn a_newer_course_comes_in_and_no_work_is_lost() {
    let (own, newer) = (Course::new(), Course::new());
    for folder in ["exercises/03_raw", "solutions/03_raw"] {
        fs::remove_dir_all(own.root.join(folder)).unwrap();
    }
    let work = forgetful().replace('\n', "\r\n");
    own.save("01_first", &work);
    own.edit("exercises/01_first/tests/visible.rs", "use small", "// My own note.\nuse small");
    let own_files = ["notes.md", "solutions/01_first/notes.md", "exercises/notes/week1.md"];
    own_files.iter().for_each(|path| write(own.root.join(path), "mine"));
    write(own.root.join("solutions/01_first/tests/ui/private.rs"), "a case of our own");
    for name in ["01_first", "02_second"] {
        newer.edit(&format!("exercises/{name}/.starter/lib.rs"), "pub fn", "/// Newer.\npub fn");
    }
    newer.edit("solutions/01_first/tests/hidden.rs", "points = 3", "points = 13");
    copy(&newer.root.join("exercises/03_raw"), &newer.root.join("exercises/03_raw_old"));

    let said = update(&own, &newer.root).exits(0).stdout;
    contains(&said, "The starter of 01_first has changed");
    assert_eq!(read(own.answer_file("01_first")), work);
    own_files.iter().for_each(|path| assert_eq!(read(own.root.join(path)), "mine"));
    assert!(!own.root.join("exercises/03_raw_old").exists());
    contains(&read(own.answer_file("02_second")), "Newer.");
    let backup = contents(&own.root.join(".backups/1"));
    contains(&backup["exercises/01_first/tests/visible.rs"], "My own note.");
    assert_eq!(backup["solutions/01_first/tests/ui/private.rs"], "a case of our own");
    backup.keys().for_each(|path| contains(&said, &format!("  {path}\n")));

    let report = own.run(&["grade", "--format=json"]).json();
    assert_eq!(scores(&report), [18, 0, 0]);
    assert_eq!([1, 2].map(|index| &report["exercises"][index]["status"]), ["untouched"; 2]);
    contains(&update(&own, &newer.root).exits(0).stdout, "Updated 0 files");
}

#[test]
#[ignore = "slow"]
fn the_next_assignment_joins_the_first() {
    let mut teacher = course_of(&EXERCISES);
    teacher.edit("Cargo.toml", "\"exercises/*\"", "\"exercises/*\", \"tool\"");
    write(teacher.root.join("tool/Cargo.toml"), "[package]\nname = \"tool\"\n");
    write(teacher.root.join("tool/src/lib.rs"), "");
    let with_tool = "[dev-dependencies]\ntool.path = \"../../tool\"";
    teacher.edit("exercises/01_first/Cargo.toml", "[dev-dependencies]", with_tool);
    teacher.run(&["handout", "../first", "--exercise=1-2"]).exits(0);
    teacher.run(&["handout", "../next", "--exercise=3"]).exits(0);
    let (first, next) = (teacher.beside("first"), teacher.beside("next"));
    assert!(!next.join("tool").exists());

    teacher.root = first;
    let student = teacher;
    student.save("01_first", REFERENCE);
    contains(&update(&student, &next).exits(0).stdout, "New: 03_raw");
    run(student.program("cargo").args(["metadata", "--locked", "--format-version=1"])).exits(0);
    assert_eq!(scores(&student.run(&["grade", "--format=json"]).json()), [4, 0, 0]);
    contains(&update(&student, &next).exits(0).stdout, "Updated 0 files");
}

#[test]
#[ignore = "slow"]
fn a_full_course_takes_a_new_exercise_from_a_handout() {
    let (own, teacher) = (course_of(&EXERCISES[..2]), Course::new());
    own.edit("Cargo.toml", "\"exercises/*\"", "\"exercises/*\", \"solutions/01_first\"");
    write(own.root.join("solutions/01_first/Cargo.toml"), "[package]\nname = \"solution\"\n");
    teacher.run(&["handout", "../handout"]).exits(0);

    update(&own, &teacher.beside("handout")).exits(0);
    contains(&read(own.root.join("Cargo.toml")), "solutions/01_first");
    EXERCISES.iter().for_each(|name| own.save(name, REFERENCE));
    assert_eq!(scores(&own.run(&["grade", "--format=json"]).exits(0).json()), [10, 10, 4]);
}

#[test]
fn an_exercise_is_followed_to_its_new_name_or_number() {
    for renames in [
        &[("02_second", "02_middle")][..],
        &[("03_raw", "04_raw"), ("02_second", "03_second")],
        &[("02_second", "07_other")],
    ] {
        let (own, newer) = (Course::new(), Course::new());
        for course in [&own, &newer] {
            course.edit("exercises/02_second/Cargo.toml", "A small", "Another");
        }
        renames.iter().for_each(|(from, to)| rename(&newer, from, to));
        let (_, name) = renames[renames.len() - 1];
        own.save("02_second", forgetful());
        own.run(&["reset", "2"]).exits(0);
        own.save("02_second", REFERENCE);
        own.run(&["hint", "2"]).exits(0);
        write(own.root.join(format!("exercises/{name}/notes.md")), "mine");

        let said = update(&own, &newer.root).exits(0).stdout;
        renames.iter().for_each(|(from, to)| contains(&said, &format!("{from} is now {to}")));
        assert_eq!(read(own.root.join(format!(".backups/1/exercises/{name}/notes.md"))), "mine");
        assert!(contents(&own.root).keys().all(|path| !path.contains("02_second")));
        contains(&own.run(&["hint", name]).stdout, "Hint 2 of 3");
        assert_eq!(read(own.answer_file(name)), REFERENCE);
        own.run(&["reset", name, "--undo"]).exits(0);
        assert_eq!(read(own.answer_file(name)), forgetful());
    }
}

#[test]
fn a_folder_that_is_not_this_course_is_refused() {
    let (own, other) = (Course::new(), course_of(&["01_first"]));
    let before = contents(&own.root);
    write(own.beside("rustlings/exercises/01_variables/variables1.rs"), "");
    write(own.beside("rustlings/Cargo.toml"), "");
    update(&own, &own.beside("rustlings")).refuses("no exercises");
    update(&own, &own.beside("")).refuses("no course");
    update(&own, &own.root).refuses("outside this one");

    rename(&other, "01_first", "01_lifetimes");
    other.edit("exercises/01_lifetimes/Cargo.toml", "small", "lifetimes");
    other.edit("exercises/01_lifetimes/tests/visible.rs", "small", "lifetimes");
    update(&own, &other.root).refuses("no exercise in common");
    assert_eq!(contents(&own.root), before);

    write(own.root.join("grader/Cargo.toml"), "");
    update(&own, &Course::new().root).refuses("no `grader/`");
}

/// A course whose `cargo xtask` prints `version`, and does not compile with files of two versions.
fn course_with_xtask(version: &str) -> Course {
    let course = Course::new();
    course.edit("Cargo.toml", "\"exercises/*\"", "\"exercises/*\", \"xtask\"");
    let main = format!("mod {version}; fn main() {{ print!(\"{version}\") }}");
    write(course.root.join("xtask/src/main.rs"), main);
    write(course.root.join(format!("xtask/src/{version}.rs")), "");
    write(course.root.join("xtask/Cargo.toml"), "[package]\nname = \"xtask\"\n");
    let config = format!("# {version}\n[alias]\nxtask = \"run --quiet --package xtask --\"\n");
    write(course.root.join(".cargo/config.toml"), config);
    course
}

#[test]
fn an_update_that_fails_leaves_the_old_course() {
    let (own, newer) = (course_with_xtask("old"), course_with_xtask("new"));
    rename(&newer, "03_raw", "04_raw");
    write(newer.root.join("zoo/large"), "x".repeat(1 << 20));
    write(own.root.join("zoo"), "a file, where the newer course has a folder");
    let before = contents(&own.root);

    // The last of the renames fails.
    update(&own, &newer.root).refuses("has not been updated");
    assert_eq!(contents(&own.root), before);
    assert!(!own.root.join("exercises/04_raw").exists());

    // As on a full disk, a file cannot be written.
    let mut limited = own.program("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 500; exec \"$@\"", "sh", WAKELAB, "update"]);
    run(limited.arg(&newer.root)).refuses("too large");
    assert_eq!(contents(&own.root), before);
}

/// A course in which half of the files have moved.
fn killed_half_way(newer: &Course) -> Course {
    eventually(|| {
        let own = course_with_xtask("old");
        own.save("01_first", REFERENCE);
        (0..2000).for_each(|number| write(own.root.join(format!("xtask/src/z{number}.rs")), ""));
        let mut update = own.command(&["update"]);
        let mut update = update.arg(&newer.root).stdout(Stdio::null()).spawn().unwrap();
        while own.root.join("xtask/src/old.rs").exists() && update.try_wait().unwrap().is_none() {}
        update.kill().unwrap();
        update.wait().unwrap();
        let is_half_way = !own.root.join("xtask/src/new.rs").exists();
        if is_half_way { Ok(own) } else { Err("a kill that comes in time".into()) }
    })
}

#[test]
fn an_update_that_is_killed_is_finished_by_the_next_command() {
    let newer = course_with_xtask("new");
    let by_cargo = killed_half_way(&newer);
    let mut cargo = by_cargo.program("cargo");
    cargo.arg("xtask").env("CARGO_TARGET_DIR", by_cargo.beside("target"));
    let ran = run(cargo.current_dir(by_cargo.root.join("exercises/01_first"))).exits(0);
    assert_eq!(ran.stdout, "new");
    contains(&ran.stderr, "  xtask/src/main.rs\n");

    let by_grader = killed_half_way(&newer);
    contains(&by_grader.run(&["hint", "1"]).exits(0).stderr, "  xtask/src/main.rs\n");

    newer.save("01_first", REFERENCE);
    for own in [by_cargo, by_grader] {
        contains(&read(own.root.join(".backups/1/.cargo/config.toml")), "# old");
        let [own, newer] = [&own, &newer].map(|course| {
            let mut files = contents(&course.root);
            files.retain(|path, _| !path.starts_with(".backups") && path != "Cargo.lock");
            files
        });
        assert_eq!(own, newer);
    }
}

/// The fixture is what version 0.1.0 wrote for a learner, with stubs for the course's code.
#[test]
fn a_handout_of_the_first_release_takes_a_new_one() {
    let mut own = Course::new();
    let newer = own.beside("newer");
    run(own.command(&["handout", "--exercise=2", "--course"]).arg(repository()).arg(&newer))
        .exits(0);
    own.root = own.beside("released");
    for (name, path) in files_in(&repository().join("grader/tests/released/handout")) {
        write(own.root.join(name.trim_end_matches(".txt").replace("dot-", ".")), read(path));
    }

    contains(&update(&own, &newer).exits(0).stdout, "  grader/probe/src/lib.rs\n");
    let container = |root: &Path| read(root.join(".devcontainer/devcontainer.json"));
    assert_eq!(container(&newer), container(repository()));
    assert_eq!(container(&own.root), container(repository()));
    run(own.program("cargo").args(["metadata", "--locked", "--format-version=1"])).exits(0);
    contains(&own.run(&["hint", "1"]).exits(0).stdout, "Hint 2 of 3");
    assert_eq!(read(own.answer_file("01_laziness")), "// My second try.\n");
    own.run(&["reset", "1", "--undo"]).exits(0);
    assert_eq!(read(own.answer_file("01_laziness")), "// My first try.\n");
}
