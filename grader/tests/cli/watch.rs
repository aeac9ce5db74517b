//! `watch`, in a real pseudo-terminal of 80 by 24.

use std::fs::{self, File};
use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use nix::pty::{Winsize, openpty};
use nix::sys::termios::{Termios, tcgetattr};
use rustix::process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

use crate::support::*;

struct Terminal {
    pty: File,
    watch: Child,
    screen: Arc<Mutex<vt100::Parser>>,
    settings_before: Termios,
}

impl Terminal {
    fn start(course: &Course) -> Self {
        Self::running(course.command(&["watch"]))
    }

    fn running(mut command: Command) -> Self {
        let size = Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        let ends = openpty(&size, None).unwrap();
        let (pty, settings_before) = (File::from(ends.master), tcgetattr(&ends.slave).unwrap());
        let end = || ends.slave.try_clone().unwrap();
        command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end());
        in_a_session_of_its_own(&mut command, Some(end()));
        let watch = command.spawn().unwrap();

        let screen = Arc::new(Mutex::new(vt100::Parser::default()));
        let (mut output, parser) = (pty.try_clone().unwrap(), Arc::clone(&screen));
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                parser.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { pty, watch, screen, settings_before }
    }

    #[track_caller]
    fn shows(&self, parts: &[&str]) {
        eventually(|| {
            let text = self.screen.lock().unwrap().screen().contents();
            parts
                .iter()
                .all(|part| text.contains(part))
                .then_some(())
                .ok_or(format!("{parts:?} in\n{text}"))
        });
    }

    fn press(&mut self, keys: &str) -> &Self {
        self.pty.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn ends_restored(mut self, code: i32) {
        assert_eq!(self.watch.wait().unwrap().code(), Some(code));
        self.is_restored();
    }

    #[track_caller]
    fn is_restored(&self) {
        assert_eq!(tcgetattr(&self.pty).unwrap(), self.settings_before);
        eventually(|| {
            let parser = self.screen.lock().unwrap();
            let restored = !parser.screen().alternate_screen() && !parser.screen().hide_cursor();
            restored.then_some(()).ok_or("the ordinary screen".into())
        });
    }
}

/// Only a session's controlling terminal sends it signals.
fn in_a_session_of_its_own(command: &mut Command, controlling_terminal: Option<OwnedFd>) {
    let enter = move || {
        setsid()?;
        Ok(controlling_terminal.iter().try_for_each(ioctl_tiocsctty)?)
    };
    // SAFETY: the closure makes two system calls, and takes no lock.
    unsafe { command.pre_exec(enter) };
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.watch.try_wait() {
            let _ = self.watch.kill();
        }
    }
}

#[test]
fn a_key_runs_the_demo() {
    let course = Course::new();
    let demo = r#"fn main() { println!("twice 4 is {}", small::double(4)) }"#;
    write(course.root.join("exercises/01_first/examples/demo.rs"), demo);
    course.save("01_first", doubling("n + 1"));
    let mut terminal = Terminal::start(&course);
    terminal.shows(&["Two doubled is four.", "d demo", "q quit"]);
    terminal.press("d").shows(&["twice 4 is 5", "d back"]);
    terminal.press("d").shows(&["Two doubled is four."]);
}

#[test]
fn on_a_terminal_a_path_is_a_link() {
    let course = Course::new();
    course.save("01_first", "broken");
    let ends = openpty(None, None).unwrap();
    let mut grade = course.command(&["grade", "1"]);
    grade.env("TERM", "xterm").env_remove("TERM_PROGRAM").stdout(ends.slave).status().unwrap();
    drop(grade);
    let mut shown = Vec::new();
    // A pseudo-terminal ends with an error, once its other end is closed.
    let _ = File::from(ends.master).read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    contains(&shown, "\x1b]8;;file:///");
    contains(&shown, "wakelab%20t%C3%ABst%20");
    contains(&shown, "/01_first/src/lib.rs\x1b\\exercises/01_first/src/lib.rs:1:1\x1b]8;;\x1b\\");
    assert!(!course.run(&["grade", "1"]).stdout.contains('\x1b'));
}

#[test]
fn saves_are_graded_and_each_key_works() {
    let course = Course::new();
    let mut terminal = Terminal::start(&course);
    terminal.shows(&[
        "exercises/01_first/README.md",
        "exercises/01_first/src/lib.rs",
        "not started 0/10",
        "0 of 3 passed",
    ]);
    course.save("01_first", forgetful());
    terminal.shows(&["partial 8/10", "nothing will wake it", "poll(w1) → Pending"]);
    terminal.press("h").shows(&["The first hint."]);
    terminal.press("h").shows(&["The second hint."]);
    terminal.press("t").shows(&["01_first::finishes", "t back"]);
    terminal.press("t").shows(&["partial 8/10"]);

    let (draft, runs) =
        (course.answer_file("01_first").with_extension("tmp"), course.beside("runs"));
    write(&draft, doubling(&format!("std::fs::write({runs:?}, \"\").unwrap(); return n * 2;")));
    fs::rename(draft, course.answer_file("01_first")).unwrap();
    terminal.shows(&["passed 10/10", "1 of 3 passed"]);
    if run(course.program("cargo").args(["clippy", "--version"])).code == Some(0) {
        terminal.shows(&["passed 10/10", "costs no marks", "unneeded `return`"]);
    }
    fs::remove_file(&runs).unwrap();
    terminal.press("r");
    eventually(|| fs::metadata(&runs).map_err(|_| "a second run".into()));

    terminal.press("n").shows(&["exercises/02_second/src/lib.rs", "not started"]);
    terminal.press("l").shows(&["passed  01_first", "> not started  02_second"]);
    terminal.press("\x1b[B\r").shows(&["exercises/03_raw/src/lib.rs"]);
    course.save("02_second", "broken");
    terminal.shows(&["exercises/02_second/src/lib.rs", "build error 0/10"]);
    terminal.press("q");
    terminal.ends_restored(0);
}

#[test]
fn a_save_ends_a_run_that_is_hanging_and_a_hang_gets_its_verdict() {
    let course = Course::new();
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 1000");
    let mut terminal = Terminal::start(&course);
    terminal.shows(&["not started"]);
    course.save("01_first", announcing_its_process(&course.beside("pid")));
    let hanging = announced_process(&course.beside("pid"));
    course.save("01_first", "broken");
    course.save("01_first", REFERENCE);
    terminal.shows(&["passed 10/10"]);
    wait_until_gone(hanging);

    course.save("02_second", doubling("loop { std::hint::black_box(n); }"));
    terminal.shows(&["time limit", "A thread is still running here"]);
    terminal.press("\x03");
    terminal.ends_restored(0);
}

#[test]
fn it_begins_at_the_first_unfinished_exercise_and_a_signal_restores_the_terminal() {
    let course = Course::new();
    course.save("01_first", REFERENCE);
    let terminal = Terminal::start(&course);
    terminal.shows(&["exercises/02_second/src/lib.rs", "1 of 3 passed"]);
    kill_process(Pid::from_child(&terminal.watch), Signal::TERM).unwrap();
    terminal.ends_restored(130);
}

#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_and_fg_takes_it_back() {
    let course = Course::new();
    let mut shell = course.program("bash");
    shell.args(["-c", r#"set -m; "$0" watch; echo "stopped with $?"; read -r; fg"#, WAKELAB]);
    let mut terminal = Terminal::running(shell);
    terminal.shows(&["not started"]);
    terminal.press("\x1a").shows(&["stopped with 148"]);
    terminal.is_restored();

    course.save("01_first", forgetful());
    terminal.press("\n").shows(&["partial 8/10"]);
    terminal.press("h").shows(&["The first hint."]);
    terminal.press("q");
    terminal.ends_restored(0);
}

#[test]
fn it_ends_quietly_when_its_terminal_closes_with_or_without_a_signal() {
    for signalled in [true, false] {
        let course = Course::new();
        let (pty, watch_end) = {
            let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
            let pty = openpt(flags).unwrap();
            unlockpt(&pty).unwrap();
            let watch_end = File::from(ioctl_tiocgptpeer(&pty, flags).unwrap());
            (File::from(pty), watch_end)
        };
        let end = || watch_end.try_clone().unwrap();
        let mut command = course.command(&["watch"]);
        command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(Stdio::piped());
        in_a_session_of_its_own(&mut command, signalled.then(|| end().into()));
        let watch = command.spawn().unwrap();

        let mut frames = BufReader::new(pty).split(b'\x1b').map(Result::unwrap);
        assert!(frames.any(|text| String::from_utf8_lossy(&text).contains("not started")));
        drop(frames);
        let ended = watch.wait_with_output().unwrap();
        assert!(
            matches!(ended.status.code(), Some(0 | 130)) && ended.stderr.is_empty(),
            "{ended:?}"
        );
    }
}

#[test]
fn it_ends_quietly_when_the_reader_of_its_lines_has_gone() {
    let course = Course::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(run(course.command(&["watch"]).stdout(writer)).exits(130).stderr, "");
}

#[test]
fn a_save_of_a_visible_check_or_of_the_exercises_own_package_regrades() {
    let course = Course::new();
    let parts = course.root.join("exercises/03_raw/parts");
    write(parts.join("Cargo.toml"), "[package]\nname = 'parts'\nedition = '2024'");
    write(parts.join("src/lib.rs"), "pub const FACTOR: u32 = 2;");
    let manifest = "exercises/03_raw/Cargo.toml";
    course.edit(
        manifest,
        "[lib]",
        "crates = ['parts']\n[dependencies]\nparts.path = 'parts'\n[lib]",
    );
    course.save("01_first", REFERENCE);
    // With no answer there, the package need not be built.
    fs::remove_file(course.answer_file("03_raw")).unwrap();

    let terminal = Terminal::running(course.command(&["watch", "1"]));
    terminal.shows(&["passed 10/10"]);
    course.edit("exercises/01_first/tests/visible.rs", "points = 2", "points = 3");
    terminal.shows(&["passed 12/12"]);
    write(parts.join("src/lib.rs"), "pub const FACTOR: u32 = 3;");
    terminal.shows(&["exercises/03_raw/README.md", "missing"]);
}

#[test]
fn without_a_terminal_it_prints_lines_and_needs_no_file_event() {
    let course = Course::new();
    // A write through another name of the file sends the watched folder no event.
    fs::hard_link(course.answer_file("02_second"), course.beside("mounted.rs")).unwrap();
    let mut watch =
        course.command(&["watch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut reaches = |wanted| {
        lines.by_ref().inspect(|line| assert!(!line.contains('\x1b'))).any(|line| line == wanted)
    };
    assert!(reaches("not started 0/10"));
    write(course.beside("mounted.rs"), REFERENCE);
    assert!(reaches("passed 10/10"));
    watch.stdin.take().unwrap().write_all(b"q\n").unwrap();
    assert!(watch.wait().unwrap().success());
}

#[test]
fn keys_show_the_lesson_and_the_solution_and_open_the_editor_at_the_failing_line() {
    let course = Course::new();
    let (editor, told) = (course.beside("my editor"), course.beside("told"));
    write_script(&editor, &format!("echo editing; read key; echo \"$key $@\" > {told:?}"));
    let mut command = course.command(&["watch"]);
    command.env("VISUAL", "").env("EDITOR", &editor);
    let mut terminal = Terminal::running(command);
    terminal.shows(&["not started", "q quit"]);
    let lesson = "# Guess\n\n<details>\n<summary>Answer</summary>\n\nEight.\n\n</details>\n";
    write(course.root.join("exercises/01_first/README.md"), lesson);
    terminal.press("m").shows(&["# Guess", "press a to unfold", "m back"]);
    terminal.press("a").shows(&["Eight."]);
    terminal.press("s").shows(&["shown once your answer passes"]);

    course.save("01_first", doubling(&format!("let _ = ({:?}, nonsense); n", "far ".repeat(30))));
    terminal.shows(&["nonsense); n", "^^^^^^^^ not found"]);
    terminal.press("e").shows(&["editing"]);
    terminal.press("q\n").shows(&["^^^^^^^^ not found", "h hint"]);
    assert!(read(&told).starts_with("q +5 /") && read(&told).ends_with("01_first/src/lib.rs\n"));

    course.save("01_first", doubling("dbg!(n + n)"));
    terminal.shows(&["passed 10/10", "n + n = 4"]);
    terminal.press("s").shows(&["The reference: src/lib.rs", "c compare"]);
    terminal.press("c").shows(&["+ the reference", "n * 2"]);
    terminal.press("q");
    terminal.ends_restored(0);
}

#[test]
fn an_editor_that_is_a_script_of_windows_is_found_by_its_bare_name() {
    let course = Course::new();
    let told = course.beside("told");
    write_script(
        &course.beside("bin/Cursor.cmd"),
        &format!("echo \"$@\" > {told:?}; echo editing; read key"),
    );
    let mut command = course.command(&["watch"]);
    command.env("VISUAL", "Cursor").env("PATH", path_with(&course.beside("bin")));
    let mut terminal = Terminal::running(command);
    terminal.shows(&["not started", "q quit"]);
    terminal.press("e").shows(&["editing"]);
    assert!(read(&told).starts_with("--goto /") && read(&told).ends_with("src/lib.rs:1\n"));
    terminal.press("\n").shows(&["not started"]);
    terminal.press("q");
    terminal.ends_restored(0);
}

#[test]
fn the_first_failure_is_shown_once_and_does_not_wait_for_checks_that_hang() {
    for command in [&["watch", "01"][..], &["grade", "01"]] {
        let course = Course::new();
        let (hidden, go_on) = ("solutions/01_first/tests/hidden.rs", course.beside("go on"));
        course.edit(hidden, "points = 3, seconds = 1", "points = 3, seconds = 1000");
        let hangs = format!("while n > 2 && !std::path::Path::new({go_on:?}).exists() {{}} 5");
        course.save("01_first", doubling(&hangs));
        let mut terminal = Terminal::running(course.command(command));
        terminal.shows(&["failed: 01_first::doubles_two"]);
        write(&go_on, "");
        terminal.shows(&["1 later check did not pass"]);
        let screen = terminal.screen.lock().unwrap().screen().contents();
        assert_eq!(screen.matches("doubles_two").count(), 1, "{screen}");
        terminal.press("q");
        terminal.watch.wait().unwrap();
    }
}
