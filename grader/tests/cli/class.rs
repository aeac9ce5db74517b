//! A class from handout to gradebook. Its answers are model-written.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use pretty_assertions::assert_eq;

use crate::results::contents;
use crate::support::*;

/// Right, wrong, messy and hostile submissions, in `class` beside the course.
fn mixed_class(course: &Course) -> PathBuf {
    let class = course.beside("class");
    course.run(&["handout", "../class/idle"]).exits(0);
    copy(&class.join("idle"), &class.join("right"));
    course.submission("class/right", &doubling("n + n"));
    course.submission("class/wrong", &forgetful());
    course.submission(
        "class/renamer",
        &format!("// Mine.\n{}", REFERENCE.replace("yielded", "done")),
    );
    course.submission(
        "class/=1+1 <img src=x onerror=alert(1)>",
        &doubling("panic!(\"</pre><script>alert({})</script>\", 1)"),
    );
    course.submission("class/exits", &doubling("std::process::exit(0)"));
    course.submission(
        "class/thief",
        &format!("include!({:?});", course.root.join("solutions/01_first/src/lib.rs")),
    );
    course.submission("class/two copies/old", &forgetful());
    course.submission("class/two copies/new", REFERENCE);

    // Untouched starters, with the real work in a zip beside them.
    copy(&class.join("idle"), &class.join("zipped"));
    let in_solutions = submission_files(&forgetful()).into_iter();
    let in_solutions = in_solutions.map(|(path, text)| (format!("solutions/{path}"), text));
    write(class.join("zipped/work.zip"), zip_of(in_solutions));
    std::os::unix::fs::symlink("right", class.join("linked")).unwrap();

    let files = || submission_files(&forgetful()).into_iter();
    let litter = [
        "__MACOSX/work/exercises/01_first/src/._lib.rs",
        "work/target/exercises/01_first/src/lib.rs",
        "work/.git/HEAD",
    ];
    let nested = files().map(|(path, text)| (format!("work/{path}"), text));
    write(
        class.join("Zoë 李.zip"),
        zip_of(nested.chain(litter.map(|path| (path.into(), "junk".into())))),
    );
    let windows = files()
        .map(|(path, text)| (path.to_uppercase().replace('/', "\\"), text.replace('\n', "\r\n")));
    write(class.join("windows.ZIP"), zip_of(windows));
    write(
        class.join("climbs.zip"),
        zip_of(files().chain([("../../escaped.rs".into(), String::new())])),
    );
    write(class.join("bomb.zip"), zip_of(submission_files(&" ".repeat(8 << 20))));
    write(class.join("corrupt.zip"), &zip_of(files())[..300]);
    write(class.join("essay.pdf"), "not an answer");
    write(class.join(".DS_Store"), "");
    class
}

#[test]
fn three_shards_merge_into_the_gradebook_that_one_run_gives() {
    let course = Course::new();
    mixed_class(&course);
    for shard in 1..=3 {
        course
            .run(&[
                "class",
                "../class",
                "--out",
                &format!("../{shard}"),
                "--shard",
                &format!("{shard}/3"),
            ])
            .exits(0);
    }
    course.run(&["merge", "../3", "../1", "../2", "--out", "../merged"]).exits(0);
    course.run(&["class", "../class", "--out", "../whole"]).exits(0);
    let out = course.beside("merged");
    assert_eq!(contents(&out), contents(&course.beside("whole")));
    insta::assert_snapshot!(read(out.join("gradebook.csv")).strip_prefix('\u{feff}').unwrap());

    contains(&read(out.join("feedback/wrong.txt")), "nothing will wake it");
    for (name, feedback) in contents(&out.join("feedback")) {
        assert!(
            ![SECRET, "alert(1)</script>"].iter().any(|secret| feedback.contains(secret)),
            "{name}"
        );
    }
    assert_eq!(read(out.join("answers/windows/01_first/lib.rs")), forgetful());
    assert_eq!(read(out.join("starter/01_first/lib.rs")), STARTER);
    assert!(files_in(&course.beside("")).iter().all(|(name, _)| !name.ends_with("escaped.rs")));

    let page = read(out.join("index.html"));
    assert_eq!((page.matches("<script").count(), page.matches("<img").count()), (1, 0));

    course.run(&["merge", "../1", "../3", "--out", "../bad"]).refuses("shard 2/3 is missing");
    course
        .run(&["merge", "../1", "../2", "../2", "../3", "--out", "../bad"])
        .refuses("2/3 is given twice");
    course
        .run(&["merge", "../1", "../2", "../whole", "--out", "../bad"])
        .refuses("number of shards");
    course.edit("exercises/01_first/Cargo.toml", "part =", "weight = 2\npart =");
    course.run(&["class", "../class", "--out", "../3", "--shard", "3/3"]).exits(0);
    course.run(&["merge", "../1", "../2", "../3", "--out", "../bad"]).refuses("different course");
    assert!(!course.beside("bad").exists());
}

#[test]
fn a_killed_run_resumes_and_a_mended_check_regrades_only_its_exercise() {
    let course = Course::new();
    let (runs, go) = (course.beside("runs"), course.beside("go"));
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 1000");
    // Unconfined, so that each answer can record its own runs.
    for (student, waits) in [("a", false), ("b", true), ("c", true)] {
        for (exercise, mark) in
            EXERCISES[..2].iter().zip([student.to_owned(), student.to_uppercase()])
        {
            let answer = doubling(&format!(
                "use std::io::Write;
                 if n == 2 {{
                     while {waits} && !std::path::Path::new({go:?}).exists() {{
                         std::thread::sleep(std::time::Duration::from_millis(10));
                     }}
                     let runs = std::fs::File::options().create(true).append(true).open({runs:?});
                     runs.unwrap().write_all(b{mark:?}).unwrap();
                 }}
                 n * 2"
            ));
            write(course.beside("class").join(student).join(answer_path(exercise)), answer);
        }
    }
    copy(&course.beside("class/b"), &course.beside("class/twin of b"));
    let grade = || {
        course.command(&[
            "class",
            "../class",
            "--out",
            "../out",
            "--unconfined",
            "--exercise=1",
            "--exercise=2",
        ])
    };
    let ran = || {
        let mut marks: Vec<_> = read(&runs).chars().collect();
        marks.sort_unstable();
        write(&runs, "");
        String::from_iter(marks)
    };

    let mut killed = grade().stdout(Stdio::null()).spawn().unwrap();
    eventually(|| {
        fs::metadata(course.beside("out/reports/a.json")).map_err(|error| error.to_string())
    });
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(!course.beside("out/gradebook.csv").exists());
    course.run(&["merge", "../out", "--out", "../merged"]).refuses("did not finish");
    assert_eq!(ran(), "Aa");

    write(&go, "");
    run(&mut grade()).exits(0);
    assert_eq!(ran(), "BCbc");
    course.edit("solutions/02_second/tests/hidden.rs", "points = 3", "points = 4");
    fs::remove_dir_all(course.beside("class/c")).unwrap();
    run(&mut grade()).exits(0);
    assert_eq!(ran(), "AB");
    assert_eq!(rows_of(&course.beside("out/gradebook.csv"))[1][..3], ["a", "21", "21"]);
    contains(&read(course.beside("out/feedback/c.txt")), "Score 20/20");
}

#[test]
fn names_that_may_be_one_student_stay_apart_and_ask_for_attention() {
    let course = Course::new();
    course.submission("class/ada", &forgetful());
    for name in [
        "ada.zip",
        "ada (1).zip",
        "bo_2026_10_work.zip",
        "cy_2026_10_work.zip",
        "s-1.zip",
        "s-2.zip",
    ] {
        write(course.beside("class").join(name), zip_of(submission_files(REFERENCE)));
    }
    course.run(&["class", "../class", "--out", "../out"]).exits(0);
    let rows = rows_of(&course.beside("out/gradebook.csv"));
    let rows: Vec<_> =
        rows[1..].iter().map(|row| (&*row[0], &*row[1], !row[8].is_empty())).collect();
    assert_eq!(
        rows,
        [
            ("ada", "28", true),
            ("ada", "30", true),
            ("ada (1)", "30", true),
            ("bo_2026_10_work", "30", false),
            ("cy_2026_10_work", "30", false),
            ("s-1", "30", false),
            ("s-2", "30", false),
        ]
    );
    assert_eq!(files_in(&course.beside("out/feedback")).len(), 7);
}

#[test]
fn a_wrong_folder_is_refused_and_left_alone() {
    let course = Course::new();
    course.submission("class/ada", REFERENCE);
    write(course.beside("notes/feedback/mine.txt"), "mine");
    course.run(&["class", "../class", "--out", "../notes"]).refuses("holds other files");
    assert_eq!(files_in(&course.beside("notes")).len(), 1);
    course.run(&["class", "../class/ada", "--out", "../out"]).refuses("grade --submission");
    course
        .run(&["class", "../class", "--out", "../out", "--shard", "0/3"])
        .refuses("K from 1 to N");
}

#[test]
fn a_class_of_one_is_worded_in_the_singular() {
    let course = Course::new();
    course.submission("class/ada", REFERENCE);
    let said = course.run(&["class", "../class", "--out=../out", "--exercise=1"]).exits(0).stdout;
    contains(&said, "of 1 student, 1 with a score");
    contains(&read(course.beside("out/index.html")), ">1 student. ");
    contains(&read(course.beside("out/feedback/ada.txt")), "1 of 1 exercise passed");
}
