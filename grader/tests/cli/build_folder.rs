//! What the build folder keeps, shares and remembers. Each test has one to itself.

use std::fs;
use std::os::unix::fs::MetadataExt as _;

use crate::support::{Course, EXERCISES, STARTER, doubling, files_in, write};

fn course_with_its_own_build_folder() -> Course {
    let mut course = Course::new();
    course.build = course.beside("build");
    course
}

/// Adds an exercise that does without the kit, so that its dependencies build in a moment.
/// Each of `crates` is an empty package.
fn add_bare_exercise(course: &Course, name: &str, crates: &[&str]) {
    let mut manifest = format!(
        "[package]\nname = \"exercise-{name}\"\n\
         [package.metadata.wakelab]\ntitle = {name:?}\npart = \"Tests\"\ncrates = {crates:?}\n\
         [lib]\nname = \"small\"\n[dependencies]\n"
    );
    for package in crates {
        let folder = course.beside(package);
        write(folder.join("Cargo.toml"), format!("package = {{ name = {package:?} }}\n"));
        write(folder.join("src/lib.rs"), "");
        manifest += &format!("{package} = {{ path = {folder:?} }}\n");
    }
    let exercise = course.root.join("exercises").join(name);
    write(exercise.join("Cargo.toml"), manifest);
    write(exercise.join(".starter/lib.rs"), STARTER);
    write(exercise.join("tests/visible.rs"), "#[check] fn never_runs() {}");
}

/// Grades an answer that is new, and that does not compile.
fn build(course: &Course, exercise: &str) {
    course.save(exercise, format!("pub const N: bool = {};", fastrand::u32(..1 << 30)));
    let report = course.run(&["grade", exercise, "--format=json"]).exits(1).json();
    assert_eq!(report["exercises"][0]["status"], "build_error");
}

#[test]
fn only_the_eight_slots_used_last_keep_their_incremental_state() {
    let course = course_with_its_own_build_folder();
    let names: Vec<_> = (11..=19).map(|number| format!("{number}_bare{number}")).collect();
    let without_state = || {
        let state = |name| course.build.join(format!("work/{name}/learner-0/answer/incremental"));
        Vec::from_iter(names.iter().filter(|name| !state(*name).exists()))
    };
    names.iter().for_each(|name| add_bare_exercise(&course, name, &[]));

    names[..8].iter().for_each(|name| build(&course, name));
    assert_eq!(without_state(), [&names[8]]);

    build(&course, &names[0]);
    build(&course, &names[8]);
    assert_eq!(without_state(), [&names[1]]);
}

#[test]
fn sets_of_dependencies_share_a_library_by_a_hard_link() {
    let course = course_with_its_own_build_folder();
    add_bare_exercise(&course, "11_one", &["common"]);
    add_bare_exercise(&course, "12_two", &["common", "extra"]);
    for exercise in ["11_one", "12_two", "11_one"] {
        build(&course, exercise);
    }

    let in_sets = |library: &str| -> Vec<u64> {
        let is_in_a_set = |path: &str| !path.starts_with("target/") && path.ends_with(".rlib");
        let files = files_in(&course.build.join("dependencies")).into_iter();
        let copies = files.filter(|(path, _)| is_in_a_set(path) && path.contains(library));
        copies.map(|(_, file)| file.metadata().unwrap().ino()).collect()
    };
    let common = in_sets("/libcommon-");
    assert_eq!(common, [common[0]; 2]);
    assert_eq!(in_sets("/libextra-").len(), 1);
}

/// Windows would not let cargo replace a file that is in use under another name.
#[test]
fn a_set_has_its_own_copy_of_the_library_that_cargo_replaces_for_the_next() {
    let course = course_with_its_own_build_folder();
    add_bare_exercise(&course, "11_one", &["common"]);
    build(&course, "11_one");

    let files = files_in(&course.build.join("dependencies")).into_iter();
    let is_a_sets_bundle =
        |path: &str| !path.starts_with("target/") && path.contains("/libwakelab_bundle");
    let bundles = files.filter(|(path, _)| is_a_sets_bundle(path));
    let most_names = bundles.map(|(_, file)| file.metadata().unwrap().nlink()).max();
    assert_eq!(most_names, Some(1));
}

#[test]
fn the_check_that_was_slowest_on_the_last_answer_starts_first() {
    // Two cores have twelve checks under way at most.
    const CHECKS: u32 = 16;
    let course = course_with_its_own_build_folder();
    let exercise = EXERCISES[0];
    fs::remove_dir_all(course.root.join("solutions").join(exercise)).unwrap();
    let check =
        |n| format!("#[probe::check(seconds = 20)] fn of_{n}() {{ small::double({n}); }}\n");
    let checks: String = (1..=CHECKS).map(check).collect();
    write(course.root.join("exercises").join(exercise).join("tests/visible.rs"), checks);
    let passes = |last: &str, others: &str| {
        course.save(
            exercise,
            doubling(&format!("if n == {CHECKS} {{ {last} }} else {{ {others} }} n")),
        );
        course.run(&["grade", exercise, "--jobs=2"]).exits(0);
    };

    let sleep = |millis| format!("std::thread::sleep(std::time::Duration::from_millis({millis}));");
    passes(&sleep(2000), "");
    // In the order of the report, the others would now wait in vain for the last to start.
    let started = course.beside("started");
    passes(
        &format!("std::fs::write({started:?}, []).unwrap();"),
        &format!("while !std::fs::exists({started:?}).unwrap() {{ {} }}", sleep(10)),
    );
}

#[test]
fn a_cached_verdict_does_not_outlive_its_stage() {
    let course = course_with_its_own_build_folder();
    let (manifest, checks) =
        ("exercises/01_first/Cargo.toml", "exercises/01_first/tests/visible.rs");
    course.edit(manifest, "hints =", "# hints =");
    course.teach(manifest, r#"stages = ["One", "Two"]"#);
    course.edit(checks, "#[check(", "#[check(stage = 2, ");
    course.run(&["grade", "1"]).exits(1);

    course.edit(manifest, r#", "Two""#, "");
    course.run(&["grade", "1"]).refuses("the manifest has no stage 2");
}
