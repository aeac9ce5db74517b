//! Faults of the machine that strike a compiler or a check. None is a score, and none is cached.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use pretty_assertions::assert_eq;
use rustix::process::{Pid, Signal, kill_process};

use crate::interposer::{Answer, Call, interposed};
use crate::support::*;

type Target = fn(&Call) -> bool;

const GRADE: [&str; 3] = ["grade", "1", "--format=json"];

/// `command` after `ulimit LIMIT`.
fn limited(course: &Course, limit: &str, arguments: &[&str]) -> Command {
    let mut shell = course.program("bash");
    shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "bash", WAKELAB]).args(arguments);
    shell
}

/// A right answer that no run has seen.
fn save_anew(course: &Course, body: &str) {
    course.save("01_first", doubling(&format!("/* {} */ {body}; n * 2", fastrand::u64(..))));
}

/// Strikes the first `times` calls that `is_target`, in a run on a right answer.
fn struck(
    course: &Course,
    times: usize,
    how: fn() -> Answer,
    is_target: impl Fn(&Call) -> bool,
) -> Ran {
    save_anew(course, "std::thread::spawn(|| ()).join().unwrap()");
    let mut hits = 0;
    let ran = interposed(&mut course.command(&GRADE), |call| {
        let strikes = hits < times && is_target(call);
        hits += usize::from(strikes);
        if strikes { how() } else { Answer::Allow }
    });
    assert!(hits > 0, "nothing was struck");
    course.run(&GRADE).exits(0);
    ran
}

#[test]
#[ignore = "slow"]
fn a_killed_process_is_started_again_and_then_named() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    let targets: [Target; 5] = [
        |call| call.has_argument("--crate-type=rlib") && call.path.ends_with("lib.rs"),
        |call| call.has_argument("main.rs") && call.path.ends_with("visible.rs"),
        |call| call.has_argument("misuses.rs") && call.path.ends_with("must_be_used.rs"),
        |call| call.has_argument("-nodefaultlibs") && call.name == "open",
        |call| call.is_a_checks() && call.name == "write",
    ];
    for is_target in targets {
        struck(&course, 1, || Answer::Kill, is_target).exits(0);
        struck(&course, usize::MAX, || Answer::Kill, is_target).refuses("SIGKILL");
    }
}

#[test]
fn what_a_compiler_or_a_check_is_refused_is_not_the_answers_fault() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    let targets: [Target; 6] = [
        |call| call.has_argument("--crate-type=rlib") && call.path.contains("/libstd-"),
        |call| {
            call.has_argument("--crate-type=rlib") && call.name == "write" && !call.path.is_empty()
        },
        |call| call.has_argument("main.rs") && call.path.ends_with("hidden.rs"),
        |call| call.has_argument("main.rs") && call.path.contains("/libprobe-"),
        |call| call.is_a_checks() && call.path.contains("libwakelab_bundle"),
        |call| call.is_a_checks() && call.name.starts_with("clone"),
    ];
    for is_target in targets {
        struck(&course, 1, || Answer::Refuse, is_target).exits(0);
        struck(&course, usize::MAX, || Answer::Refuse, is_target).refuses("error: ");
    }
    // The answer's own thread, and not the one that the kit starts for the check.
    struck(
        &course,
        1,
        || Answer::Refuse,
        |call| {
            call.is_a_checks() && call.is_off_the_main_thread() && call.name.starts_with("clone")
        },
    )
    .exits(0);
}

#[test]
fn a_killed_compiler_leaves_a_blank_in_a_class_and_the_next_run_fills_it() {
    let course = Course::new();
    course.submission("class/ada", &format!("mod more;\n{REFERENCE}"));
    write(course.beside("class/ada/exercises/01_first/src/more.rs"), "");
    course.submission("class/bo", &forgetful());
    let class = || course.command(&["class", "../class", "--out=../out"]);
    let kill = |call: &Call| {
        if call.path.ends_with("more.rs") && !call.is_the_graders() {
            Answer::Kill
        } else {
            Answer::Allow
        }
    };
    interposed(&mut class(), kill).refuses("1 of 2 students");
    let marks = || rows_of(&course.beside("out/gradebook.csv"));
    assert_eq!([&marks()[1][1], &marks()[2][1]], ["", "28"]);
    contains(marks()[1].last().unwrap(), "SIGKILL");
    run(&mut class()).exits(0);
    assert_eq!(marks()[1][1], "30");
}

#[test]
#[ignore = "slow"]
fn a_build_folder_that_vanishes_is_built_again() {
    let mut course = Course::new();
    course.build = course.beside("build");
    course.run(&["prepare"]).exits(0);
    let moments: [(&str, Target); 4] = [
        ("work", |call| call.has_argument("--crate-type=rlib") && call.path.ends_with("lib.rs")),
        ("work", |call| call.has_argument("main.rs") && call.path.ends_with("hidden.rs")),
        ("work", |call| call.is_a_checks() && call.path == "file"),
        ("", |call| call.has_argument("main.rs") && call.path.ends_with("hidden.rs")),
    ];
    for (folder, is_the_moment) in moments {
        save_anew(&course, "std::fs::write(\"file\", \"\").unwrap()");
        let mut doomed = Some(course.build.join(folder));
        let ran = interposed(&mut course.command(&GRADE), |call| {
            // Renamed first, since others may be writing in it.
            if let Some(folder) = doomed.take_if(|_| is_the_moment(call)) {
                fs::rename(folder, course.beside("gone")).unwrap();
                while fs::remove_dir_all(course.beside("gone")).is_err() {}
            }
            Answer::Allow
        });
        assert_eq!(doomed, None);
        ran.exits(0);
    }
}

#[test]
#[ignore = "slow"]
fn too_low_a_limit_is_named_and_fails_only_what_needs_more() {
    let course = Course::new();
    let many_clients = "let listener = probe::net::listen();
        let client = || (probe::net::connect(listener.local_addr().unwrap()), listener.accept().unwrap());
        let _all: Vec<_> = std::iter::repeat_with(client).take(600).collect();
        if_stuck(";
    course.edit("solutions/02_second/tests/hidden.rs", "if_stuck(", many_clients);
    course.run(&["prepare"]).exits(0);
    let references = ["grade", "2", "--solutions"];
    run(&mut limited(&course, "-n 1024", &references))
        .refuses("the limit is 1024; raise `ulimit -Hn`");
    run(&mut limited(&course, "-Sn 256", &references)).exits(0);

    course.save("01_first", forgetful());
    assert_eq!(run(&mut limited(&course, "-n 1024", &GRADE)).json()["score"], 8);
    let swallows_the_error =
        "let files: Vec<_> = (0..900).filter_map(|_| std::io::pipe().ok()).collect();
        if files.len() < 900 { std::mem::forget(files); return 0; }";
    let closes_them_again =
        "(0..900).map(|_| std::io::pipe()).collect::<Result<Vec<_>, _>>().unwrap()";
    let many_threads = "if n == 2 { for _ in 0..240 { std::thread::spawn(std::thread::park); } }";
    for (limit, body, cause) in [
        ("-n 1024", swallows_the_error, "open files"),
        ("-n 1024", closes_them_again, "open files"),
        ("-d 400000", many_threads, "256 threads"),
        ("-d 500000", "std::hint::black_box(Vec::<u8>::with_capacity(490 << 20))", "memory"),
        ("-f 30000", "std::fs::write(\"file\", vec![0; 40 << 20]).unwrap()", "raise `ulimit -f`"),
    ] {
        save_anew(&course, body);
        run(&mut limited(&course, limit, &GRADE)).refuses(cause);
        course.run(&GRADE).exits(0);
    }
}

#[test]
fn an_answer_cannot_pass_itself_off_as_a_fault() {
    let course = Course::new();
    let excuse = "Too many open files (os error 24), No space left on device, memory allocation of";
    let deaf = "use std::os::{fd::AsFd, unix::net::UnixStream};
        let own = UnixStream::from(std::io::stdout().as_fd().try_clone_to_owned().unwrap());
        own.shutdown(std::net::Shutdown::Both).unwrap(); std::process::exit(101)";
    for (answer, score) in [
        (doubling(&format!("panic!({excuse:?})")), 5),
        (doubling("panic!(\"failed to spawn thread\")"), 5),
        (doubling("eprintln!(\"No space left on device\"); std::process::abort()"), 5),
        (doubling(deaf), 5),
        (format!("compile_error!({excuse:?});"), 0),
        ("compile_error!(\"linking with `cc` failed\"); mod absent;".into(), 0),
    ] {
        assert_eq!(course.grade(&answer)["score"], score, "{answer}");
    }
}

#[test]
fn time_spent_waiting_for_the_grader_is_not_the_answers() {
    let course = Course::new();
    save_anew(&course, "for _ in 0..1000 { println!(\"{}\", \"x\".repeat(7000)) }");
    // Each look at the check's threads finds it blocked on a socket that the grader has not emptied.
    let slow_grader = |call: &Call| {
        if call.is_the_graders() && call.path.ends_with("/stat") {
            std::thread::sleep(Duration::from_millis(30));
        }
        Answer::Allow
    };
    interposed(&mut course.command(&GRADE), slow_grader).exits(0);
}

#[test]
#[ignore = "slow"]
fn a_looping_check_ends_while_the_grader_is_suspended() {
    let course = Course::new();
    let (pid, go) = (course.beside("pid"), course.beside("go"));
    let announce = format!("std::fs::write({pid:?}, std::process::id().to_string()).unwrap()");
    save_anew(
        &course,
        &format!("if n == 2 {{ {announce}; while !std::path::Path::new({go:?}).exists() {{}} }}"),
    );
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 2");
    let mut grader = course.command(&GRADE).stdout(Stdio::null()).spawn().unwrap();
    let check = announced_process(&pid);
    kill_process(Pid::from_child(&grader), Signal::STOP).unwrap();
    wait_until_gone(check);

    // Nothing that happened unattended counts against the answer.
    write(go, "");
    kill_process(Pid::from_child(&grader), Signal::CONT).unwrap();
    assert!(grader.wait().unwrap().success());
}

#[test]
fn an_early_interruption_blames_no_tool() {
    let course = Course::new();
    let ran = run(&mut with_rustc(&course, "kill -INT $PPID; kill -INT $$"));
    assert_eq!(ran.exits(130).stderr, "");
}

/// `grade`, with a script in the place of the `rustc` that finds the toolchain.
fn with_rustc(course: &Course, script: &str) -> Command {
    write_script(&course.beside("bin/rustc"), script);
    let mut grade = course.command(&GRADE);
    grade.env_remove("CARGO").env("PATH", path_with(&course.beside("bin")));
    grade
}

#[test]
fn a_signal_ends_a_question_to_the_toolchain_and_it_is_not_asked_again() {
    let course = Course::new();
    let pids = course.beside("pids");
    let script = format!("[ $1 = -vV ] || exit 1; echo $$ >> {pids:?}; exec sleep 900");
    let mut grader = with_rustc(&course, &script).spawn().unwrap();
    let started = || fs::read_to_string(&pids).unwrap_or_default().trim().parse::<u32>();
    let rustc = eventually(|| started().map_err(|_| "the start of rustc".into()));
    kill_process(Pid::from_child(&grader), Signal::TERM).unwrap();
    assert_eq!(grader.wait().unwrap().code(), Some(130));
    wait_until_gone(rustc);
    assert_eq!(started(), Ok(rustc));
}

#[test]
#[ignore = "slow"]
fn a_toolchain_may_take_its_time_to_arrive_and_may_not_hang() {
    let course = Course::new();
    save_anew(&course, "");
    let real = run(course.program("rustc").arg("--print=sysroot")).stdout;
    let download =
        format!("echo downloading >&2; sleep 8; exec {:?}/bin/rustc \"$@\"", real.trim());
    run(&mut with_rustc(&course, &download)).exits(0);
    run(&mut with_rustc(&course, "exec sleep 100000")).refuses("`rustc` hung");
}

#[test]
#[ignore = "slow"]
fn a_stopped_process_is_started_again_and_then_named() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    let compiler: Target =
        |call| call.has_argument("--crate-type=rlib") && call.path.ends_with("lib.rs");
    let linker: Target = |call| call.has_argument("-nodefaultlibs") && call.name == "open";
    let check: Target = |call| call.is_a_checks() && call.name == "write";
    for is_target in [linker, check] {
        struck(&course, 1, || Answer::Stop, is_target).exits(0);
    }
    struck(&course, usize::MAX, || Answer::Stop, compiler).refuses("was stopped from outside");
}

#[test]
#[ignore = "slow"]
fn a_build_outlives_a_suspension_of_the_whole_job() {
    let course = Course::new();
    let (pid, go) = (course.beside("pid"), course.beside("go"));
    save_anew(&course, "");
    let real = run(course.program("rustc").arg("--print=sysroot")).stdout;
    let script = format!(
        "if [ $1 = -vV ]; then printf %s $$ >> {pid:?}; until [ -e {go:?} ]; do sleep 0.1; done; fi
         exec {:?}/bin/rustc \"$@\"",
        real.trim()
    );
    let mut grader = with_rustc(&course, &script).stdout(Stdio::null()).spawn().unwrap();
    let rustc = announced_process(&pid);
    let job = [Pid::from_child(&grader), Pid::from_raw(rustc as i32).unwrap()];
    job.iter().for_each(|&process| kill_process(process, Signal::STOP).unwrap());
    // Longer than the grader bears with a stopped tool.
    std::thread::sleep(Duration::from_secs(8));
    write(go, "");
    job.iter().for_each(|&process| kill_process(process, Signal::CONT).unwrap());
    assert!(grader.wait().unwrap().success());
    assert_eq!(announced_process(&pid), rustc, "it was started again");
}

#[test]
fn a_low_limit_excuses_no_answer_that_did_not_reach_it() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    for (limit, body) in [
        ("-n 1024", "println!(\"Too many open files (os error 24)\"); 0"),
        ("-n 1024", "panic!(\"Too many open files\")"),
        ("-v 2000000", "println!(\"out of memory\"); 0"),
        ("-v 2000000", "vec![1_u8; 1 << 40].len() as u32"),
        ("-v 2000000", "loop { std::hint::black_box(Vec::<u8>::with_capacity(64 << 20)).leak(); }"),
        ("-d 500000", "vec![1_u8; 1 << 40].len() as u32"),
        ("-d 400000", "panic!(\"Resource temporarily unavailable\")"),
        ("-f 30000", "panic!(\"File too large\")"),
        ("-f 100000", "std::fs::write(\"file\", vec![0; 70 << 20]).unwrap(); 0"),
    ] {
        course.save("01_first", doubling(&format!("if n != 2 {{ return n * 2; }} {body}")));
        let report = run(&mut limited(&course, limit, &GRADE)).exits(1).json();
        assert_eq!(report["score"], 8, "{limit}: {body}");
    }
}

#[test]
#[ignore = "slow"]
fn a_shortage_that_stops_the_grader_or_a_tool_is_named() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    save_anew(&course, "");
    for (limit, cause) in [
        ("-n 8", "for want of open files"),
        ("-v 200000", "a limit of 195 MiB"),
        ("-d 20000", "a limit of 19 MiB"),
        ("-f 0", "`ulimit -f`"),
        ("-f 100", "`ulimit -f`"),
    ] {
        let ran = run(limited(&course, limit, &GRADE).env_remove("CARGO"));
        assert!(!ran.stderr.contains("installed"), "{ran:?}");
        ran.refuses(cause);
    }
    run(course.command(&GRADE).env_remove("CARGO").env("PATH", "")).refuses("is Rust installed?");

    save_anew(&course, "static _LARGE: [u8; 900 << 20] = [1; 900 << 20]");
    run(&mut limited(&course, "-d 500000", &GRADE)).refuses("cannot give the compiler 2048 MiB");
}
