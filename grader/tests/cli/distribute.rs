//! The handout, and the packages for Gradescope and Classroom 50.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use pretty_assertions::assert_eq;

use crate::formats::CLASSROOM_50;
use crate::support::*;

#[test]
fn a_handout_has_starters_and_no_trace_of_anyones_answer() {
    let mut course = Course::new();
    // The handout has another lock file, which must not upset the other tests' builds.
    course.build = course.beside("build");
    course.save("01_first", REFERENCE);
    course.run(&["reset", "1"]).exits(0);
    course.save("01_first", REFERENCE);
    write(course.root.join(".git/HEAD"), SECRET);
    course.run(&["handout", "../handout", "--exercise=1", "--exercise=3"]).exits(0);
    let handout = course.beside("handout");
    for (name, path) in files_in(&handout) {
        assert!(
            ![SECRET, "n * 2", "02_second"].iter().any(|secret| read(&path).contains(secret)),
            "{name}"
        );
    }

    write(handout.join(answer_path("01_first")), doubling("n + n"));
    let in_handout = |arguments| run(course.command(arguments).current_dir(&handout));
    let report = in_handout(&["grade"]).exits(1).stdout;
    contains(&report, "Score 4/8");
    contains(&report, "Hidden checks remain");
    in_handout(&["reset", "1"]).exits(0);
    assert_eq!(read(handout.join(answer_path("01_first"))), STARTER);
    in_handout(&["solution", "1", "--force"]).refuses("no `solutions/`");

    course.run(&["handout", "../handout"]).refuses("not empty");
    symlink("../../solutions/01_first/src/lib.rs", course.root.join("exercises/01_first/extra.rs"))
        .unwrap();
    course.edit("exercises/01_first/README.md", "# A small", "[More](extra.rs)\n# A small");
    course.run(&["handout", "../linked"]).refuses("could lead to a secret");
}

/// Each command's output, with the folder that its copy of the course is in.
fn every_copy(course: &Course) -> [(String, PathBuf); 3] {
    let said = |command, path| course.run(&[command, path]).exits(0).stdout;
    let gradescope = said("gradescope", "../autograder.zip");
    let zip = File::open(course.beside("autograder.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(course.beside("autograder")).unwrap();
    [
        (said("handout", "../handout"), course.beside("handout")),
        (said("classroom50", "../bundle"), course.beside("bundle/course")),
        (gradescope, course.beside("autograder/course")),
    ]
}

#[test]
fn only_what_is_needed_is_handed_out_and_the_rest_is_listed() {
    let course = Course::new();
    course.edit("Cargo.toml", "\"exercises/*\"", "\"exercises/*\", \"grader\", \"staff\"");
    let first = |path| format!("exercises/01_first/{path}");
    let add = |path: &str, text: &str| {
        let path = course.root.join(path);
        write(&path, fs::read_to_string(&path).unwrap_or_default() + text);
    };
    let links = "![](img/a%20b.svg) [more](more.md#top) [edit](src/later.rs) \
                 [no](../../solutions/01_first/src/lib.rs) [next](../02_second/NOTES.md) \
                 `<!--` <!-- [key](key.md) \n `--example hidden` --> The solution is not here.\n\
                 [//]: # ([old](old.md))\n`cargo run --example demo`, [this](examples/linked/) \
                 and examples/named.rs.\n<!-- [draft](draft.md)";
    let needed = [
        (first("README.md"), links),
        (first("img/a b.svg"), ""),
        (first("more.md"), "[table]: table.csv"),
        (first("table.csv"), ""),
        (first(".starter/lib.rs"), "mod inner { mod deep; }"),
        (first(".starter/inner/deep.rs"), ""),
        (first(".starter/later.rs"), ""),
        (first("tests/visible.rs"), "mod support; const NAME: &str = \"NOTES-staff.md\";"),
        (first("tests/support/mod.rs"), "#[cfg_attr(unix, path = \"on/unix.rs\")] mod system;"),
        (first("tests/support/on/unix.rs"), "mod beside;"),
        (first("tests/support/on/beside.rs"), ""),
        (first("examples/demo.rs"), "const _: &str = include_str!(\"demo.txt\");"),
        (first("examples/demo.txt"), ""),
        (first("examples/linked/main.rs"), "mod part;"),
        (first("examples/linked/part.rs"), ""),
        (first("examples/named.rs"), ""),
        (first("examples/declared.rs"), ""),
        (first("Cargo.toml"), "parts.path = \"parts\"\n[[example]]\nname = \"declared\"\n"),
        (first("parts/Cargo.toml"), "package.name = \"parts\"\n"),
        (
            first("parts/Cargo.toml"),
            "target.'cfg(windows)'.dependencies.common.path = \"../../common\"",
        ),
        (first("parts/src/lib.rs"), ""),
        (first("parts/build.rs"), "fn main() { std::fs::read(\"data.bin\").unwrap(); }"),
        (first("parts/data.bin"), ""),
        ("exercises/common/Cargo.toml".into(), "package.name = \"common\""),
        ("exercises/common/src/lib.rs".into(), ""),
        ("grader/Cargo.toml".into(), "package.name = \"grader\""),
        ("grader/src/main.rs".into(), "mod x;"),
        ("grader/src/x.rs".into(), ""),
    ];
    let strays = [
        "src.bak/",
        "src/lib.rs.orig",
        "NOTES-staff.md",
        "tests/old_solution.rs",
        "tests/support/answer.rs",
        ".starter/answer.rs",
        "examples/demo.rs~",
        "examples/solution.rs",
        "examples/hidden.rs",
        "key.md",
        "old.md",
        "draft.md",
        "parts/src/answer.rs",
    ];
    let mut strays = strays.map(first).to_vec();
    strays.extend(
        ["grader/src/x.rs.orig", "grader/old/", "exercises/02_second/NOTES.md"].map(Into::into),
    );
    needed.iter().for_each(|(path, text)| add(path, text));
    for path in &strays {
        add(
            &if path.ends_with('/') { format!("{path}Cargo.toml") } else { path.clone() },
            "// stray",
        );
    }
    add("solutions/01_first/tests/old/answer.rs", "// stray");
    add("staff/Cargo.toml", "package.name = \"staff\" # // stray");

    for (said, root) in every_copy(&course) {
        needed.iter().for_each(|(path, _)| assert!(root.join(path).is_file(), "{path}"));
        assert!(root.join(first("src/inner/deep.rs")).is_file());
        strays.iter().for_each(|path| contains(&said, &format!("  {path}\n")));
        for (name, path) in files_in(&root) {
            assert!(
                !["// stray", "self.yielded"].iter().any(|s| read(&path).contains(s)),
                "{name}"
            );
        }
    }
}

#[test]
fn a_visible_file_that_needs_a_secret_is_refused() {
    let course = Course::new();
    let reference = "#[path = \"../../../solutions/01_first/src/lib.rs\"] mod model;\nuse small";
    course.edit("exercises/01_first/tests/visible.rs", "use small", reference);
    course.run(&["handout", "../handout"]).refuses("this is secret");
    course.run(&["gradescope", "../autograder.zip"]).refuses("this is secret");
}

#[test]
fn the_gradescope_zip_replaces_only_an_unchanged_one_of_its_own() {
    let course = Course::new();
    course.run(&["gradescope", "../autograder.zip"]).exits(0);
    course.run(&["gradescope", "../autograder.zip", "--exercise=1"]).exits(0);

    let zip = File::options().read(true).write(true).open(course.beside("autograder.zip"));
    let mut zip = zip::ZipWriter::new_append(zip.unwrap()).unwrap();
    zip.start_file("added_by_hand.sh", zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    write(course.beside("submissions.zip"), zip_of([("ada/lib.rs", "")]));
    for path in ["../autograder.zip", "../submissions.zip", "Cargo.toml"] {
        let before = fs::read(course.root.join(path)).unwrap();
        course.run(&["gradescope", path]).refuses("name a new file");
        assert!(fs::read(course.root.join(path)).unwrap() == before, "{path}");
    }
}

/// This one is made from the real course, and builds its own grader.
#[test]
#[ignore = "slow"]
fn the_classroom_50_bundle_is_a_whole_workspace_that_grades_by_itself() {
    let scratch = Course::new();
    let bundle = scratch.beside("bundle");
    run(scratch
        .command(&["classroom50", "--exercise=sleep", "--course"])
        .arg(repository())
        .arg(&bundle))
    .exits(0);
    let files = files_in(&bundle);
    assert!(files.iter().all(|(name, _)| !name.contains("solution") && !name.contains("hidden")));
    assert!(files.iter().map(|(_, path)| path.metadata().unwrap().len()).sum::<u64>() < 10 << 20);

    let checkout = scratch.beside("checkout");
    write(
        checkout.join(answer_path("06_sleep")),
        read(repository().join("solutions/06_sleep/src/lib.rs")),
    );
    let mut python = scratch.program("python3");
    python.arg(bundle.join("autograder.py")).current_dir(&checkout).envs(CLASSROOM_50);
    python
        .env("CARGO_TARGET_DIR", scratch.build.with_file_name("bundle"))
        .env_remove("WAKELAB_BUILD_DIR");
    run(&mut python).exits(0);
    let result: serde_json::Value =
        serde_json::from_str(&read(checkout.join("result.json"))).unwrap();
    assert!(
        result["score"] == result["max-score"] && result["score"].as_u64() > Some(0),
        "{result}"
    );
    xtask_starts_and_follows_the_graders_source(&scratch, &bundle.join("course"));
}

/// Part of the test above, so that the grader is built only once for both.
fn xtask_starts_and_follows_the_graders_source(scratch: &Course, workspace: &std::path::Path) {
    let grade = || {
        let mut cargo = scratch.program("cargo");
        cargo.args(["xtask", "grade"]).current_dir(workspace.join("exercises/06_sleep/tests"));
        run(cargo.env("CARGO_TARGET_DIR", scratch.build.with_file_name("bundle")))
    };
    fs::remove_dir_all(workspace.join("exercises/06_sleep/src")).unwrap();
    contains(&grade().exits(1).stdout, "missing  06_sleep");
    assert_eq!(grade().exits(1).stderr, "", "cargo was called though nothing had changed");
    write(workspace.join("xtask/tasks/src/book.rs"), "not Rust");
    grade().refuses("it did not build");
}

#[test]
fn the_gradescope_zip_holds_no_reference() {
    let course = Course::new();
    course.run(&["gradescope", "../autograder.zip"]).exits(0);
    let root = course.beside("autograder");
    let mut zip =
        zip::ZipArchive::new(File::open(course.beside("autograder.zip")).unwrap()).unwrap();
    zip.extract(root.join("source")).unwrap();
    assert!(root.join("source/setup.sh").is_file());
    for (name, path) in files_in(&root) {
        assert!(!read(path).contains("self.yielded"), "{name}");
    }
}
