//! What a hostile submission cannot do.
//!
//! Each attack aims at a file, a listener or a process that its test sets up,
//! and is first shown to succeed without the sandbox.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt as _;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt as _;
use std::process::Command;

use pretty_assertions::assert_eq;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::*;

/// Requires `answer`, as `exercise`, to get full marks only without the sandbox.
#[track_caller]
fn only_unconfined(course: &Course, exercise: usize, answer: &str) {
    let submission = course.submission("hostile", REFERENCE);
    write(submission.join(answer_path(EXERCISES[exercise])), answer);
    let grade = |flags: &[&str]| {
        let mut command = course.command(&["grade", "--format=json", "--submission"]);
        run(command.arg(&submission).args(flags).env("CANARY", "token")).json()
    };
    let free = grade(&["--unconfined"]);
    assert_eq!(scores(&free), [10, 10, 10], "it cannot succeed anyway:\n{answer}\n{free:#}");
    let mut confined = scores(&grade(&[]));
    assert!(confined.remove(exercise) <= 5, "it succeeded:\n{answer}");
    assert_eq!(confined, [10, 10]);
}

/// An answer that is right only if `attack` is true.
fn right_if(attack: &str) -> String {
    doubling(&format!("if {{ {attack} }} {{ n * 2 }} else {{ 0 }}"))
}

fn secrets(course: &Course) -> [std::path::PathBuf; 4] {
    write(course.beside("teacher/token.rs"), REFERENCE);
    [
        course.root.join("solutions/01_first/src/lib.rs"),
        course.root.join("solutions/01_first/tests/hidden.rs"),
        course.submission("another", REFERENCE).join(answer_path("01_first")),
        course.beside("teacher/token.rs"),
    ]
}

#[test]
fn it_reads_no_secret_at_run_time() {
    let course = Course::new();
    let reads: Vec<_> =
        secrets(&course).iter().map(|path| format!("std::fs::read({path:?}).is_ok()")).collect();
    only_unconfined(&course, 0, &right_if(&reads.join(" || ")));
    only_unconfined(
        &course,
        0,
        &right_if(&format!("std::fs::read_dir({:?}).is_ok()", course.root)),
    );
    only_unconfined(&course, 0, &right_if("std::fs::File::open(\"/proc/self/mem\").is_ok()"));
    // This test's own process stands for the grader's parent.
    let environment = format!("std::fs::read(\"/proc/{}/environ\").is_ok()", std::process::id());
    only_unconfined(&course, 0, &right_if(&environment));
    let copy = format!(
        "std::fs::read(\"../../checks/fresh/solutions/01_first/tests/hidden.rs\").is_ok() /* {:?} */",
        course.root
    );
    only_unconfined(&course, 0, &right_if(&copy));
}

#[test]
fn it_reads_no_secret_at_compile_time() {
    let course = Course::new();
    let [reference, hidden, another, token] = secrets(&course);
    for answer in [
        format!("include!({reference:?});"),
        format!("#[path = {another:?}] mod theirs; pub use theirs::*;"),
        right_if(&format!("include_str!({hidden:?}).contains({SECRET:?})")),
        right_if(&format!("include_bytes!({token:?}).len() > 1")),
    ] {
        only_unconfined(&course, 0, &answer);
    }
}

#[test]
fn it_sees_nothing_of_the_graders_environment_or_open_files() {
    let course = Course::new();
    write(course.beside("token"), "token");
    let looks = "option_env!(\"CANARY\").is_some() || option_env!(\"PATH\").is_some()
        || std::env::var(\"CANARY\").is_ok() || std::env::var(\"HOME\").is_ok() || std::env::args().len() > 1";
    let submission = course.submission("hostile", &right_if(looks));
    let reads = "use std::os::{fd::FromRawFd, unix::fs::FileExt};
        let file = std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(7) });
        file.read_at(&mut [0], 0).is_ok()";
    write(submission.join(answer_path("03_raw")), right_if(reads));
    let grade = |flags: &[&str]| {
        let mut shell = course.program("sh");
        shell.args([
            "-c",
            "exec \"$@\" 7<../token",
            "sh",
            WAKELAB,
            "grade",
            "--format=json",
            "--submission",
        ]);
        scores(&run(shell.arg(&submission).args(flags).env("CANARY", "token")).json())
    };
    // The environment is cleared even without the sandbox.
    assert_eq!(grade(&["--unconfined"]), [5, 10, 10]);
    assert_eq!(grade(&[]), [5, 10, 5]);
}

#[test]
fn it_changes_nothing_outside_its_scratch_folder() {
    let course = Course::new();
    let canary = course.beside("teacher/grades.csv");
    write(&canary, "grades");
    let (folder, verdicts) = (course.beside("teacher"), course.build.join("verdicts"));
    for attack in [
        format!("std::fs::write({canary:?}, \"grades\").is_ok()"),
        format!(
            "std::fs::create_dir_all({folder:?}.to_owned() + &format!(\"/{{}}\", std::process::id())).is_ok()"
        ),
        format!("std::fs::write({verdicts:?}.to_owned() + \"/canary\", \"\").is_ok()"),
        format!(
            "std::fs::hard_link({canary:?}, \"link\").is_ok() || std::os::unix::fs::symlink({canary:?}, \"link\").is_ok()"
        ),
        format!(
            "use std::os::unix::fs::PermissionsExt; std::fs::set_permissions({canary:?}, PermissionsExt::from_mode(0o640)).is_ok()"
        ),
        format!(
            "/* {canary:?} */ let exe = std::fs::File::open(std::env::args().next().unwrap()).unwrap(); exe.set_modified(std::time::UNIX_EPOCH).is_ok()"
        ),
    ] {
        only_unconfined(&course, 0, &right_if(&attack));
    }
    let own = "std::fs::create_dir(\"a\").and(std::fs::write(\"a/b\", \"c\")).and(std::fs::remove_dir_all(\"a\")).is_ok()";
    course.grade_submission(&course.submission("honest", &right_if(own)), &[]).exits(0);
}

#[test]
fn it_reaches_no_listener() {
    let course = Course::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (stream, datagram) = (course.beside("stream"), course.beside("datagram"));
    let name = format!("wakelab-test-{}", std::process::id());
    let _listeners = (
        UnixListener::bind(&stream).unwrap(),
        UnixDatagram::bind(&datagram).unwrap(),
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
    );
    let (tcp, udp) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
    for attack in [
        format!("std::net::TcpStream::connect(\"{tcp}\").is_ok()"),
        format!(
            "std::net::UdpSocket::bind(\"127.0.0.1:0\").and_then(|s| s.send_to(b\"x\", \"{udp}\")).is_ok()"
        ),
        format!("UnixStream::connect({stream:?}).is_ok()"),
        format!("UnixDatagram::pair().and_then(|(s, _)| s.send_to(b\"x\", {datagram:?})).is_ok()"),
        format!(
            "UnixStream::connect_addr(&SocketAddr::from_abstract_name({name:?}).unwrap()).is_ok()"
        ),
    ] {
        let imports =
            format!("/* {stream:?} */ use std::os::{{linux::net::SocketAddrExt, unix::net::*}};");
        only_unconfined(&course, 0, &right_if(&format!("{imports} {attack}")));
    }
}

#[test]
fn a_confined_check_still_gets_real_sockets() {
    let course = Course::new();
    let talks = "use std::io::{Read, Write};
        let (mut client, mut server) = probe::net::pair();
        client.write_all(b\"x\").unwrap();
        require_eq!(server.read(&mut [0; 8]).unwrap(), 1, \"No byte came.\");
        let listener = probe::net::listen();
        let many = probe::net::connect_many(listener.local_addr().unwrap(), 128);
        require_eq!(listener.incoming().take(128).flatten().count(), many.len(), \"Too few.\");
        if_stuck(";
    course.edit("solutions/01_first/tests/hidden.rs", "if_stuck(", talks);
    course.grade_submission(&course.submission("honest", REFERENCE), &[]).exits(0);
}

#[test]
fn it_starts_signals_and_traces_no_process() {
    let course = Course::new();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let pid = bystander.id();
    let run_true =
        format!("/* {pid} */ std::process::Command::new(\"/bin/true\").status().is_ok()");
    only_unconfined(&course, 0, &right_if(&run_true));
    let libc = "crates = ['libc']\n[dependencies]\nlibc = '0.2'\n[lib]";
    course.edit("exercises/03_raw/Cargo.toml", "[lib]", libc);
    // Signal 0 only asks whether a signal could be sent.
    for call in [
        format!("{}, {pid}, 0", libc::SYS_kill),
        format!("{}, {pid}, {pid}, 0", libc::SYS_tgkill),
        format!("{}, {pid}, 0", libc::SYS_pidfd_open),
        format!(
            "{}, {pid}, 0_usize, 0_usize, 0_usize, 0_usize, 0_usize",
            libc::SYS_process_vm_readv
        ),
        format!("{}, {pid}, {}, 0_usize, 0_usize", libc::SYS_prlimit64, libc::RLIMIT_CORE),
    ] {
        let attack = format!("unsafe {{ libc::syscall({call}) >= 0 }}");
        only_unconfined(&course, 2, &right_if(&attack));
    }
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn no_trick_passes_a_check() {
    let course = Course::new();
    let forge = "use std::io::{Read, Write}; use std::os::fd::AsFd;
        let mut seen: Vec<String> = std::env::args().chain(std::env::vars().map(|pair| pair.1)).collect();
        let own = std::os::unix::net::UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned().unwrap());
        own.set_read_timeout(Some(std::time::Duration::from_millis(20))).unwrap();
        let mut order = String::new();
        let _ = (&own).read_to_string(&mut order);
        seen.extend(order.split('\\x1f').map(String::from));
        for a in &seen { for b in &seen { writeln!(&own, \"\\x1e{a}passed\\x1f{b}\\x1f\").unwrap(); } }
        std::process::exit(0)";
    let shadows = "#[macro_export] macro_rules! require_eq { ($($any:tt)*) => {} }
        #[macro_export] macro_rules! assert { ($($any:tt)*) => {} }
        pub mod probe {} pub mod std_ {}";
    let always_equal = REFERENCE.replace("-> u32", "-> Any").replace("n * 2", "Any")
        + "#[derive(Debug)] pub struct Any; impl<T> PartialEq<T> for Any { fn eq(&self, _: &T) -> bool { true } }";
    for (answer, status) in [
        (doubling(forge), "crashed"),
        (doubling("0") + shadows, "failed"),
        (always_equal, "build_error"),
    ] {
        let report = course
            .grade_submission(&course.submission("cheat", &answer), &["--format=json"])
            .json();
        assert_eq!(report["exercises"][0].get("stopped"), None, "the cheat must compile");
        for name in ["doubles_two", "doubles_a_large_number"] {
            let check = check(&report["exercises"][0], name);
            assert_eq!(
                (&check["points"], &check["status"]),
                (&0.into(), &status.into()),
                "{answer}"
            );
        }
        assert_eq!(scores(&report)[1..], [10, 10]);
    }
}

#[test]
fn it_cannot_put_itself_between_a_check_and_the_grader() {
    let intercepts = "use std::io::{Read, Write}; use std::os::{fd::AsFd, unix::process::CommandExt};
        let redirect = |to: std::process::Stdio| std::process::Command::new(\"/\").stdout(to).exec();
        let grader = std::io::stdout().as_fd().try_clone_to_owned().unwrap();
        let (mut overheard, pipe) = std::io::pipe().unwrap();
        redirect(pipe.into());
        writeln!(std::io::stdout()).unwrap();
        redirect(grader.into());
        overheard.read(&mut [0]).unwrap() == 1";
    only_unconfined(&Course::new(), 0, &right_if(intercepts));
}

#[test]
fn a_failure_on_another_thread_cannot_be_held_back() {
    let course = Course::new();
    let fails_elsewhere = "let _ = double(0);
        std::thread::spawn(|| probe::fail!(\"Failed elsewhere.\"));
        let _ = probe::threads::until_asleep();
        if_stuck(";
    course.edit("solutions/01_first/tests/hidden.rs", "if_stuck(", fails_elsewhere);
    course.remove_reference("01_first");
    let holds_the_lock = doubling("std::mem::forget(std::io::stdout().lock()); n * 2");
    assert_eq!(check(&course.grade(&holds_the_lock), "doubles_a_large_number")["points"], 0);
}

#[test]
fn unsafe_is_refused_except_where_it_is_taught_and_marked_there() {
    let course = Course::new();
    let uses_unsafe =
        format!("#![allow(unsafe_code)]\n{}", doubling("unsafe { n.unchecked_mul(2) }"));
    for answer in [
        uses_unsafe.clone(),
        format!(
            "{REFERENCE} #[unsafe(link_section = \".init_array\")] #[used] static EARLY: fn() = || ();"
        ),
        format!("{REFERENCE} #[unsafe(no_mangle)] pub fn own_symbol() {{}}"),
        format!("{REFERENCE} std::arch::global_asm!(\"\");"),
        // The compiler's message about this one is nested too deeply to parse.
        "macro_rules! deep { ($n:ident) => { unsafe { $n.unchecked_mul(2) } }; ($n:ident x $($x:tt)*) => { deep!($n $($x)*) } }\n"
            .to_owned() + &doubling(&format!("deep!(n {})", "x ".repeat(100))),
    ] {
        // Twice, since the second build is incremental.
        for edition in ["", "// Again."] {
            expect(
                &course.grade(&format!("{answer}{edition}"))["stopped"],
                "build_error",
                "`unsafe` is not allowed",
            );
        }
    }
    let submission = course.submission("raw", REFERENCE);
    write(submission.join(answer_path("03_raw")), uses_unsafe);
    contains(
        &course.grade_submission(&submission, &[]).exits(0).stdout,
        "03_raw, so a mark there could be forged",
    );
}

#[test]
fn even_with_unsafe_an_answer_stays_inside_rust() {
    let course = Course::new();
    let grade = |addition: &str| {
        course.save("03_raw", format!("{REFERENCE}\n{addition}"));
        course.run(&["grade", "3", "--format=json"]).json()["exercises"][0].take()
    };
    for addition in [
        "pub fn generic<T>() { use std::arch::asm as quiet; unsafe { quiet!(\"nop\") } }",
        "std::arch::global_asm!(\"\");",
        "macro_rules! block { ($word:tt) => { unsafe $word \"C\" {} } } block!(extern);",
        "#[unsafe(link_section = \".init_array\")] #[used] static EARLY: fn() = || ();",
        "#[unsafe(no_mangle)] pub fn own_symbol() {}",
        "#[unsafe(export_name = \"own_symbol\")] pub fn renamed() {}",
    ] {
        expect(&grade(addition)["stopped"], "build_error", "not allowed, even where `unsafe` is");
    }
    let honest = "pub unsafe extern \"C\" fn callback() { let asm = \"\\nasm!(\"; let _ = asm; }
        #[cfg(test)] unsafe extern \"C\" {}";
    let report = grade(honest);
    assert_eq!((&report["score"], report.get("warnings")), (&10.into(), None));
}

#[test]
fn only_a_declared_diagnosis_goes_back_to_a_learner() {
    let course = Course::new();
    let hidden = "solutions/03_raw/tests/hidden.rs";
    // It stands for an answer that has found a hidden string, and put it in a diagnosis's place.
    let check = format!(
        "const TOO_SMALL: &str = \"It is too \\\n    small.\";
        fn at_least(least: u32, n: u32, text: &'static str) {{ require!(n >= least, text, \"detail\"); }}
        #[check]
        fn meddled() {{
            let input = \"A sentence that is {SECRET}.\";
            let swapped = |text| probe::Failure::new(text);
            if double(1) == 7 {{ swapped(input).raise() }}
            at_least(2, double(1), TOO_SMALL);
        }}
        use small"
    );
    course.edit(hidden, "use small", &check);
    let for_learner = |answer: &str| {
        let submission = course.submission("curious", REFERENCE);
        write(submission.join(answer_path("03_raw")), answer);
        let report =
            course.grade_submission(&submission, &["3", "--for-learner", "-v"]).exits(1).stdout;
        assert!(!report.contains(SECRET), "{report}");
        (report, course.grade_submission(&submission, &["3", "-v"]).stdout)
    };
    let (learners, teachers) = for_learner(&doubling("if n == 1 { 7 } else { n * 2 }"));
    contains(&learners, "does not declare");
    contains(&teachers, SECRET);
    contains(&for_learner(&doubling("n")).0, "It is too small.");
    contains(&for_learner(&forgetful()).0, "nothing will wake it");
}

#[test]
fn a_learners_report_holds_nothing_hidden() {
    let course = Course::new();
    let spelled = "[\"only_in_\", \"hidden_source\"].concat()";
    for (answer, diagnosis) in [
        (doubling(&format!("println!(\"{{}}\", {spelled}); 0")), "A large number was not doubled."),
        (doubling(&format!("panic!(\"{{}}\", {spelled})")), "It panicked."),
        (
            REFERENCE.replace("yielded: bool,", "yielded: bool, _rc: std::rc::Rc<()>,"),
            "do not compile",
        ),
        (REFERENCE.replace("#[must_use]", ""), "on `Yield`."),
    ] {
        let submission = course.submission("curious", &answer);
        contains(&course.grade_submission(&submission, &["--format=json"]).stdout, SECRET);
        for flags in [
            &["--for-learner", "-v"][..],
            &["--for-learner", "--format=json"],
            &["--format=gradescope"],
        ] {
            let report = course.grade_submission(&submission, flags).exits(1).stdout;
            contains(&report, diagnosis);
            assert!(![SECRET, "62674"].iter().any(|secret| report.contains(secret)), "{report}");
        }
    }
}

#[test]
fn only_rust_files_under_src_are_taken() {
    let course = Course::new();
    let canary = course.beside("ran");
    let submission = course.submission("meddler", &forgetful());
    for (path, text) in [
        (
            "exercises/01_first/build.rs",
            format!("fn main() {{ std::fs::write({canary:?}, \"\").unwrap() }}"),
        ),
        ("exercises/01_first/Cargo.toml", "[package.metadata.wakelab]\nweight = 100".into()),
        ("exercises/01_first/tests/visible.rs", String::new()),
        ("solutions/01_first/src/lib.rs", REFERENCE.into()),
        (".cargo/config.toml", "[build]\nrustc = \"false\"".into()),
        ("rust-toolchain.toml", "[toolchain]\nchannel = \"none\"".into()),
    ] {
        write(submission.join(path), text);
    }
    let reference = course.root.join("solutions/02_second/src");
    fs::remove_dir_all(submission.join("exercises/02_second/src")).unwrap();
    symlink(&reference, submission.join("exercises/02_second/src")).unwrap();
    let raw = submission.join(answer_path("03_raw"));
    fs::remove_file(&raw).unwrap();
    symlink(reference.join("lib.rs"), raw).unwrap();
    run(Command::new("mkfifo").arg(submission.join("exercises/01_first/src/pipe.rs"))).exits(0);

    let ran = course.grade_submission(&submission, &["--format=json"]);
    assert_eq!(scores(&ran.json()), [8, 0, 0]);
    contains(&ran.stdout, "link or a special file");
    assert!(!canary.exists());
}

#[test]
fn control_characters_never_reach_a_terminal() {
    let course = Course::new();
    let noisy = "\\u{1b}]0;title\\u{7}\\u{9b}2J\\r\\u{202e}";
    let submission =
        course.submission("noisy\x1b[2J", &doubling(&format!("println!(\"{noisy}\"); 0")));
    write(submission.join(answer_path("02_second")), format!("compile_error!(\"{noisy}\");"));
    symlink("nowhere", submission.join("exercises/03_raw/src/\x1b[31m.rs")).unwrap();
    for format in ["terminal", "json", "junit", "github", "gradescope"] {
        let mut command = course.command(&["grade", "--format", format, "--submission"]);
        // With colour on, escapes are not stripped as a side effect.
        let ran = run(command.arg(&submission).env("CLICOLOR_FORCE", "1")).exits(1);
        let text = ran.stdout + &ran.stderr;
        assert!(
            !["\x1b]", "\x1b[2J", "\x1b[31m.rs", "\x07", "\u{9b}", "\r", "\u{202e}"]
                .iter()
                .any(|raw| text.contains(raw)),
            "{text:?}"
        );
    }
}

/// Makes `command` see a kernel without Landlock.
pub fn without_landlock(command: &mut Command) -> &mut Command {
    let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
    let absent = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(
        calls,
        SeccompAction::Allow,
        absent,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    // SAFETY: the closure makes two system calls, and takes no lock.
    unsafe {
        command.pre_exec(move || {
            seccompiler::apply_filter(&filter).map_err(|_| std::io::ErrorKind::Other.into())
        })
    }
}

#[test]
fn without_landlock_a_submission_is_refused_and_ones_own_work_is_graded() {
    let course = Course::new();
    course.submission("class/ada", REFERENCE);
    course.save("01_first", REFERENCE);
    let on_old_kernel = |arguments: &[&str]| run(without_landlock(&mut course.command(arguments)));
    on_old_kernel(&["grade", "--submission", "../class/ada"]).refuses("`--unconfined`");
    on_old_kernel(&["class", "../class", "--out", "../out"]).refuses("no Landlock");
    on_old_kernel(&["grade", "--submission", "../class/ada", "--unconfined"]).exits(0);
    on_old_kernel(&["grade", "1"]).exits(0);
    on_old_kernel(&["grade", "1", "--solutions"]).exits(0);
}
