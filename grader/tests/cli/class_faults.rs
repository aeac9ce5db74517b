//! A fault of the machine or the course is never a student's score, and a kill loses nothing.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;
use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

/// `command`, run by another program that takes it as its last arguments.
fn under(course: &Course, wrapper: &[&str], command: &Command) -> Command {
    let mut wrapped = course.program(wrapper[0]);
    wrapped.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    wrapped
}

fn lacks_strace() -> bool {
    let works =
        Command::new("strace").args(["-o/dev/null", "true"]).status().is_ok_and(|s| s.success());
    if !works {
        assert!(std::env::var_os("WAKELAB_REQUIRE_STRACE").is_none(), "strace does not run here");
        eprintln!("skipped: strace does not run here");
    }
    !works
}

#[test]
fn a_student_who_cannot_be_graded_is_blank_until_the_next_run() {
    let course = Course::new();
    let out = course.beside("out");
    course.submission("class/ada", &forgetful());
    course.submission("class/bo", STARTER);
    course.submission("late/cy", STARTER);
    // The export already holds Ada's earlier mark.
    write(course.beside("roster.csv"), sheet(["16.00", "", ""]));
    class(&course, "class", &["--roster=../roster.csv"]).exits(0);

    course.submission("class/ada", REFERENCE);
    let hidden = "solutions/01_first/tests/hidden.rs";
    let broken = format!("{SECRET}_nonsense()");
    course.edit(hidden, "double(31_337)", &broken);
    class(&course, "class", &[]).refuses("1 of 3 students could not be graded");
    class(&course, "late", &[]).refuses("1 of 3 students could not be graded");
    course.run(&["merge", "../out", "--out=../merged"]).refuses("1 of 3 students");
    for results in [&out, &course.beside("merged")] {
        let rows = marks(results);
        contains(&rows[0], "Ada A /10 Not graded: ");
        assert_eq!(rows[1..], ["Bo B 0/10", "Cy C 0/10"]);
        assert_eq!(read(results.join("import.csv")), sheet(["", "0.00", "0.00"]));
        contains(&read(results.join("index.html")), "Ada A</bdi> <span class=\"quiet\">not graded");
        let feedback = read(results.join("feedback/Ada_A_1.txt"));
        contains(&feedback, "has not been graded");
        assert!(!feedback.contains("Score") && !feedback.contains(SECRET));
        assert!(!results.join("reports/Ada_A_1.json").exists());
    }

    course.edit(hidden, &broken, "double(31_337)");
    class(&course, "class", &[]).exits(0);
    assert_eq!(marks(&out)[0], "Ada A 10/10");
}

#[test]
fn a_submission_that_the_machine_cannot_read_gets_no_score() {
    if lacks_strace() {
        return;
    }
    let course = Course::new();
    let ada = course.submission("class/ada", REFERENCE).canonicalize().unwrap();
    let bo = ada.with_file_name("bo.zip");
    write(&bo, zip_of(submission_files(REFERENCE)));
    for (row, path, injection) in [
        (0, ada.join(answer_path("01_first")), "openat:error=EMFILE"),
        (0, ada.join(answer_path("01_first")), "read:error=EIO"),
        (0, ada.join("exercises/01_first/src"), "getdents64:error=ENOMEM"),
        (0, ada.join("exercises"), "openat:error=EACCES"),
        (1, bo.clone(), "openat:error=ENFILE"),
        (1, bo.clone(), "lseek:error=EIO"),
        (1, bo.clone(), "read:error=EIO:when=2+"),
    ] {
        let injection = format!("--inject={injection}");
        let strace = ["strace", "-o/dev/null", "-P", path.to_str().unwrap(), &injection];
        let mut grade = course.command(&["grade", "1", "--submission"]);
        run(&mut under(&course, &strace, grade.arg([&ada, &bo][row]))).refuses("os error");

        run(&mut under(&course, &strace, &class_command(&course, "class", &["-j1"]))).exits(2);
        let rows = marks(&course.beside("out"));
        contains(&rows[row], " /10 Not graded: ");
        assert!(rows[1 - row].ends_with(" 10/10"), "{rows:?}");
        class(&course, "class", &[]).exits(0);
        assert_eq!(marks(&course.beside("out")), ["ada 10/10", "bo 10/10"]);
    }
}

#[test]
fn a_bulk_zip_with_no_room_to_unpack_is_an_error() {
    let course = Course::new();
    let large = format!("{REFERENCE}// {}", "x".repeat(900_000));
    write(course.beside("download.zip"), zip_of([("ada_1_1_lib.rs", large)]));
    class(&course, "download.zip", &[]).exits(0);
    let little_room = ["sh", "-c", "trap '' XFSZ; ulimit -f 800; exec \"$@\"", "sh"];
    let command = class_command(&course, "download.zip", &[]);
    run(&mut under(&course, &little_room, &command)).refuses("File too large");
    assert_eq!(marks(&course.beside("out")), ["ada 10/10"]);
}

#[test]
#[ignore = "slow"]
fn a_failure_to_look_at_a_file_never_costs_an_upload() {
    if lacks_strace() {
        return;
    }
    let course = Course::new();
    let files = [("ada_1_1_lib.rs", REFERENCE), ("bo_2_2_lib.rs", REFERENCE)];
    write(course.beside("download.zip"), zip_of(files));
    class(&course, "download.zip", &[]).exits(0);
    let (out, log) = (course.beside("out"), course.beside("log"));
    for step in 1.. {
        let _ = fs::remove_dir_all(&out);
        let injection = format!("--inject=statx:error=EIO:when={step}");
        let strace = ["strace", "-o", log.to_str().unwrap(), "--trace=statx", &injection];
        let command = class_command(&course, "download.zip", &["-j1"]);
        if run(&mut under(&course, &strace, &command)).code == Some(0) {
            assert_eq!(marks(&out), ["ada 10/10", "bo 10/10"], "{injection}");
        }
        if !read(&log).contains("INJECTED") {
            return assert!(step > 1, "no call was made");
        }
    }
}

#[test]
fn a_bulk_zip_is_unpacked_privately_and_a_killed_run_is_cleaned_up_after() {
    let course = Course::new();
    let (temporary, pid) = (course.beside("tmp"), course.beside("pid"));
    write(temporary.join("wakelab-bulk-notes/mine.txt"), "mine");
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 1000");
    write(course.beside("slow.zip"), zip_of([("ada_1_1_lib.rs", announcing_its_process(&pid))]));
    write(course.beside("quick.zip"), zip_of([("bo_2_2_lib.rs", STARTER)]));
    let unpacked =
        || files_in(&temporary).into_iter().filter(|(name, _)| name.ends_with("_lib.rs"));
    let another_run = || {
        run(class_command(&course, "quick.zip", &["--out=../other"]).env("TMPDIR", &temporary))
            .exits(0)
    };

    let mut slow = class_command(&course, "slow.zip", &["--unconfined"]);
    let mut slow = slow.env("TMPDIR", &temporary).stdout(Stdio::null()).spawn().unwrap();
    announced_process(&pid);
    another_run();
    let while_it_ran: Vec<_> = unpacked().collect();
    slow.kill().unwrap();
    slow.wait().unwrap();
    let [(name, _)] = &while_it_ran[..] else { panic!("{while_it_ran:?}") };
    let folder = temporary.join(name.split('/').next().unwrap());
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);

    another_run();
    assert!(!folder.exists());
    assert_eq!(unpacked().count(), 0);
    assert_eq!(read(temporary.join("wakelab-bulk-notes/mine.txt")), "mine");
}

/// Adds a batch to a copy of the results in `start`, and kills it at each step in turn.
/// `kept_is_right` sees what is in `kept/` after the next run, less the edited files.
fn kill_at_each_step(course: &Course, start: &Path, kept_is_right: fn(&[String]) -> bool) {
    let out = course.beside("killed");
    course.submission("late/bo", REFERENCE);
    course.submission("late/cy", &forgetful());
    let edited = ["import.csv", "feedback/Bo_B_2.txt", "answers/Bo_B_2/01_first/lib.rs"];
    let edits = edit_all(start, &edited);
    let command = || class_command(course, "late", &["--out=../killed", "-j1"]);
    for calls in ["/^rename", "/^link", "write"] {
        for step in 1.. {
            let _ = fs::remove_dir_all(&out);
            copy(start, &out);
            let kill = format!("--inject={calls}:signal=KILL:when={step}");
            if run(&mut under(course, &["strace", "-o/dev/null", &kill], &command())).code.is_some()
            {
                assert!(step > 1, "no {calls} call was made");
                break;
            }
            holds_somewhere(&out, &edits);
            run(&mut command()).exits(0);
            assert_eq!(read(out.join("import.csv")), sheet(["20.00", "20.00", "16.00"]), "{kill}");
            assert_eq!(marks(&out)[1..], ["Bo B 10/10", "Cy C 8/10"], "{kill}");
            holds_somewhere(&out, &edits);
            let mut kept: Vec<_> = contents(&out.join("kept")).into_iter().map(|f| f.1).collect();
            kept.retain(|text| !edits.contains(text));
            assert!(kept_is_right(&kept), "{kill}: {kept:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_kill_at_any_step_loses_no_file_and_no_mark() {
    if lacks_strace() {
        return;
    }
    let course = Course::new();
    course.submission("first/ada", REFERENCE);
    course.submission("first/bo", &forgetful());
    write(course.beside("roster.csv"), sheet([""; 3]));
    class(&course, "first", &["--roster=../roster.csv"]).exits(0);
    kill_at_each_step(&course, &course.beside("out"), <[_]>::is_empty);

    let released = course.beside("released");
    copy(&repository().join("grader/tests/fixture/released/out"), &released);
    let has_the_gradebook = |kept: &[String]| kept.iter().any(|text| text.contains("Bo B,8,10"));
    kill_at_each_step(&course, &released, has_the_gradebook);
}

#[test]
fn a_submission_at_the_limit_of_files_or_with_any_syntax_is_graded() {
    let course = Course::new();
    let src = course.submission("class/ada", REFERENCE).join("exercises/01_first/src");
    let odd = [
        "(".repeat(1 << 19) + &")".repeat(1 << 19),
        "#[".repeat(1 << 18),
        "/*".repeat(1 << 18),
        "r#_ r#self '\\u{d800}' 0e \"".into(),
    ];
    for (index, text) in odd.iter().enumerate() {
        write(src.join(format!("unused/odd{index}.rs")), text);
    }
    (1 + odd.len()..5000).for_each(|index| write(src.join(format!("{index}.txt")), ""));
    class(&course, "class", &[]).exits(0);
    assert_eq!(marks(&course.beside("out")), ["ada 10/10"]);
}
