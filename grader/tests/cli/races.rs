//! Race checks: every race is found and drawn, and no right answer fails, in any style.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::*;

const CHECK: &str = "a_set_may_meet_a_wait";
const HIDDEN: &str = "solutions/01_first/tests/hidden.rs";
const IMPORTS: &str =
    "#![allow(unused)] use std::sync::{*, atomic::{*, Ordering::*}}; use std::{thread, time::*};";

const WAIT_FOR_THE_LOCK: &str =
    "drop(self.changed.wait_while(self.lock.lock().unwrap(), |set| !*set));";
const SET_UNDER_THE_LOCK: &str = "*self.lock.lock().unwrap() = true; self.changed.notify_one();";
const REGISTER: &str = "*self.waiter.lock().unwrap() = Some(thread::current());";
const UNPARK: &str = "if let Some(waiter) = &*self.waiter.lock().unwrap() { waiter.unpark() }";

/// A flag with these bodies, one statement to a line, and a field for every style.
fn flag(wait: &str, set: &str) -> String {
    let [wait, set] = [wait, set].map(|body| body.replace("; ", ";\n"));
    format!(
        "{IMPORTS}\n#[derive(Default)]\npub struct Flag {{ a: AtomicBool, b: AtomicBool, \
         count: AtomicUsize, lock: Mutex<bool>, changed: Condvar, \
         waiter: Mutex<Option<thread::Thread>> }}\n\
         impl Flag {{\npub fn wait(&self) {{\n{wait}\n}}\npub fn set(&self) {{\n{set}\n}}\n}}\n"
    )
}

fn answer(wait: &str, set: &str) -> String {
    flag(wait, set) + REFERENCE
}

/// The first exercise gains a flag, and `check` is added to its hidden ones.
fn course_with(check: &str) -> Course {
    let course = Course::new();
    let prepend = |file: &str, text: &str| {
        let path = course.root.join(file);
        write(&path, text.to_owned() + &read(&path));
    };
    prepend(HIDDEN, check);
    prepend("solutions/01_first/src/lib.rs", &flag(WAIT_FOR_THE_LOCK, SET_UNDER_THE_LOCK));
    prepend("exercises/01_first/.starter/lib.rs", &flag("todo!()", "todo!()"));
    course
}

fn course() -> Course {
    course_with(include_str!("../fixture/races/flag.rs"))
}

fn graded(course: &Course, answer: &str) -> Value {
    let submission = course.submission("ada", answer);
    let report = course.grade_submission(&submission, &["01", "--format=json"]).json();
    check(&report["exercises"][0], CHECK).clone()
}

/// Each row as its lane, what happened, and the start of its source.
fn story(verdict: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let text: String = row["at"]["text"].as_str().unwrap_or("").chars().take(24).collect();
        format!("{} {} {text}", row["lane"], row["act"].as_str().unwrap()).trim_end().to_owned()
    };
    verdict["race"].as_array().into_iter().flatten().map(row).collect()
}

fn looks_outside_the_lock() -> String {
    answer(
        "let held = self.lock.lock().unwrap(); if !self.a.load(SeqCst) {\n\
         drop(self.changed.wait(held)) }",
        "self.a.store(true, SeqCst); self.changed.notify_one();",
    )
}

/// Each side stores its own flag, and then loads the other's.
fn two_flags(store: &str, between: &str, load: &str) -> String {
    answer(
        &format!(
            "{REGISTER} self.a.store(true, {store}); {between}; \
             while !self.b.load({load}) {{ thread::park() }}"
        ),
        &format!("self.b.store(true, {store}); {between}; if self.a.load({load}) {{\n{UNPARK} }}"),
    )
}

#[test]
fn the_search_finds_every_outcome_of_small_programs_and_no_other() {
    let course = course_with(include_str!("../fixture/races/outcomes.rs"));
    course.run(&["grade", "01", "--solutions"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn right_answers_pass_in_any_style() {
    let course = course();
    let park = format!("{REGISTER} while !self.a.load(Relaxed) {{ thread::park() }}");
    let unpark = format!("self.a.store(true, Relaxed); {UNPARK}");
    let spin = "for _ in 0..30_000 { if self.a.load(Relaxed) { return } }";
    let by_a_global_thread = format!(
        "static JOBS: LazyLock<mpsc::Sender<mpsc::Sender<()>>> = LazyLock::new(|| {{ \
         let (jobs, queue) = mpsc::channel::<mpsc::Sender<()>>(); \
         thread::spawn(|| queue.into_iter().for_each(drop)); jobs }}); \
         let (job, done) = mpsc::channel(); JOBS.send(job).unwrap(); _ = done.recv(); {unpark}"
    );
    let through_a_pipe = format!(
        "let (mut from, mut to) = std::io::pipe().unwrap(); \
         thread::spawn(move || std::io::Write::write(&mut to, b\"x\")); \
         std::io::Read::read_exact(&mut from, &mut [0]).unwrap(); {unpark}"
    );
    let in_a_destructor = "struct Last(thread::Thread); impl Drop for Last { fn drop(&mut self) { self.0.unpark() } } \
         thread_local!(static LAST: OnceLock<Last> = const { OnceLock::new() }); \
         self.a.store(true, SeqCst); if let Some(waiter) = self.waiter.lock().unwrap().take() { \
         thread::spawn(|| LAST.with(|last| _ = last.set(Last(waiter)))); }";
    let for_a_moment = "let start = Instant::now(); while start.elapsed().as_millis() < 30 {}";
    let in_a_rally = "let ((ping, pings), (pong, pongs)) = (mpsc::channel(), mpsc::channel()); \
        thread::spawn(move || pings.iter().try_for_each(|()| pong.send(()))); \
        while !self.a.load(SeqCst) { ping.send(()).unwrap(); pongs.recv().unwrap() }";
    let under_a_spin_lock = |body: &str| {
        format!(
            "loop {{ while self.b.swap(true, Acquire) {{}} let done = {body}; \
            self.b.store(false, Release); if done {{ break }} }}"
        )
    };
    for answer in [
        answer(in_a_rally, &unpark),
        answer(
            &under_a_spin_lock("self.a.load(SeqCst)"),
            &under_a_spin_lock("!self.a.swap(true, SeqCst)"),
        ),
        answer(&park, &unpark),
        answer(&format!("{spin} {park}"), &unpark),
        answer(&format!("{for_a_moment} {park}"), &unpark),
        answer("while !self.a.load(Acquire) { thread::yield_now() }", &unpark),
        answer("while !*self.lock.lock().unwrap() {}", SET_UNDER_THE_LOCK),
        answer("while !self.a.load(SeqCst) { thread::sleep(Duration::from_secs(9)) }", &unpark),
        answer(&park, &format!("thread::scope(|all| _ = all.spawn(|| {{ {unpark} }}));")),
        answer(&park, &by_a_global_thread),
        answer(&park, &through_a_pipe),
        answer(&park, in_a_destructor),
        answer(&park, &format!("thread::spawn(|| loop {{ thread::park() }}); {unpark}")),
        answer(&format!("println!(\"{{}}\", \"x\".repeat(1 << 20)); {park}"), &unpark),
        two_flags("SeqCst", "", "SeqCst"),
        two_flags("Relaxed", "fence(SeqCst)", "Relaxed"),
    ] {
        let verdict = graded(&course, &answer);
        assert_eq!(verdict["status"], "passed", "{answer}\n{verdict:#}");
    }
}

#[test]
fn a_race_is_drawn_the_same_each_time_and_trace_replays_it() {
    let course = course();
    course.save(EXERCISES[0], looks_outside_the_lock());
    let graded = course.run(&["grade", "01"]).exits(1).stdout;
    insta::assert_snapshot!(graded);

    let picture = |text: &str| -> Vec<String> {
        text.lines()
            .filter(|line| line.contains('┆') || line.contains("● lib"))
            .map(Into::into)
            .collect()
    };
    for _ in 0..5 {
        assert_eq!(picture(&course.run(&["trace", "01"]).exits(0).stdout), picture(&graded));
    }
}

#[test]
fn a_race_plays_out_on_the_page() {
    let course = course();
    course.save(EXERCISES[0], looks_outside_the_lock());
    course.run(&["trace", "01", "--html", "../race.html"]).exits(0);
    let at_the_pause = "[...document.querySelectorAll('#frames li')].map(row => \
        (row.click(), document.querySelector('#standings').textContent)).join('|')";
    if let Some(standings) = browser::ask(&course.beside("race.html"), 390, at_the_pause) {
        contains(&standings, &format!("|waitheld up|waitheld up{SECRET}running|"));
    }
}

#[test]
fn a_window_is_found_within_a_statement_and_within_a_macro() {
    let course = course();
    let wait = "self.count.fetch_add(1, SeqCst); while self.count.load(SeqCst) < 2 {}";
    let bump = "self.count.store(self.count.load(SeqCst) + 1, SeqCst);";
    let verdict = graded(&course, &answer(wait, bump));
    expect(&verdict, "failed", "never returned");
    assert_eq!(story(&verdict)[..2], ["0 runs self.count.store(self.co", "0 pauses"]);

    let in_a_macro =
        "macro_rules! bump { ($n:expr) => {\n$n.store($n.load(SeqCst) + 1, SeqCst)\n} }";
    let verdict = graded(&course, &answer(wait, &format!("{in_a_macro}\nbump!(self.count);")));
    assert_eq!(story(&verdict)[..2], ["0 runs $n.store($n.load(SeqCst)", "0 pauses"]);
}

#[test]
fn a_race_in_another_file_names_that_file() {
    let course = course();
    let source = looks_outside_the_lock().replace(REFERENCE, "").replace('\n', "\r\n");
    write(course.root.join("exercises/01_first/src/deep/flag.rs"), format!("\u{feff}{source}"));
    let report = course
        .grade(&format!("mod deep {{ pub mod flag; }} pub use deep::flag::Flag; {REFERENCE}"));
    let first = &check(&report, CHECK)["race"][0]["at"];
    assert_eq!(first["text"], "let held = self.lock.lock().unwrap();");
    assert_eq!((&first["file"], &first["line"]), (&"deep/flag.rs".into(), &6.into()));
}

#[test]
fn a_race_that_needs_two_pauses_is_found() {
    let wait = "self.a.store(true, SeqCst); if self.b.load(SeqCst) && self.count.load(SeqCst) == 1 {\n\
        loop { thread::park() } }";
    let set = "let is_early = !self.b.load(SeqCst) && self.a.load(SeqCst); \
        self.b.store(is_early, SeqCst); self.count.store(1, SeqCst); self.count.store(2, SeqCst);";
    let verdict = graded(&course(), &answer(wait, set));
    assert_eq!(story(&verdict).iter().filter(|row| row.ends_with("pauses")).count(), 2);
}

#[test]
fn two_threads_can_miss_each_others_store() {
    let course = course();
    for (store, between, load) in [
        ("Release", "", "Acquire"),
        ("Release", "", "SeqCst"),
        ("Relaxed", "fence(AcqRel)", "Relaxed"),
    ] {
        let story = story(&graded(&course, &two_flags(store, between, load)));
        for row in ["0 stores_unseen self.a.store", "1 loads_old if self.a.load"] {
            assert!(story.iter().any(|told| told.starts_with(row)), "{store} {load}: {story:#?}");
        }
    }
}

#[test]
fn a_panic_or_an_abort_in_a_race_is_drawn_with_what_it_printed() {
    let course = course();
    let wait = "self.a.store(true, SeqCst); self.a.store(false, SeqCst);";
    for (ending, status, message) in
        [("panic!()", "failed", "panicked"), ("std::process::abort()", "crashed", "crashed")]
    {
        let set = format!("println!(\"once\"); if self.a.load(SeqCst) {{ {ending} }}");
        let verdict = graded(&course, &answer(wait, &set));
        expect(&verdict, status, message);
        assert_eq!(story(&verdict)[..2], ["0 runs self.a.store(true, SeqCs", "0 pauses"]);
        assert_eq!(verdict["evidence"]["output"].as_str().unwrap().matches("once").count(), 1);
    }
}

#[test]
fn threads_that_take_turns_give_a_racy_answer_one_verdict() {
    let course = course_with(
        "#[check(in_turns)] fn a_set_may_meet_a_wait() {
            let flag = small::Flag::default();
            std::thread::scope(|all| { all.spawn(|| flag.set()); flag.wait() });
            std::thread::sleep(std::time::Duration::from_secs(600));
        }",
    );
    // On free threads, the flag would nearly always be set before the waiter has registered.
    let slowly = format!(
        "if !self.a.load(SeqCst) {{ for n in 0..999_999 {{ std::hint::black_box(n); }} {REGISTER} thread::park() }}"
    );
    let verdict =
        graded(&course, &answer(&slowly, &format!("self.a.store(true, SeqCst); {UNPARK}")));
    assert_eq!(verdict["status"], "passed", "{verdict:#}");
    let verdict = graded(&course, &answer("loop { thread::park() }", ""));
    assert_eq!(verdict["stands"][0]["doing"], "waiting", "{verdict:#}");
}

#[test]
fn a_failure_with_no_race_in_it_has_no_picture() {
    let course = course();
    for wait in ["loop { thread::park() }", "while !self.a.load(SeqCst) {}"] {
        let verdict = graded(&course, &answer(wait, ""));
        expect(&verdict, "failed", "never returned");
        assert_eq!(story(&verdict), [""; 0]);
    }
}

#[test]
fn a_learner_in_a_class_gets_their_own_lines_and_nothing_of_the_check() {
    let course = course();
    course.submission("class/ada", &looks_outside_the_lock());
    let (class, out) = (course.beside("class"), course.beside("out"));
    run(course.command(&["class"]).arg(class).arg("--out").arg(&out)).exits(0);

    let feedback = read(out.join("feedback/ada.txt"));
    contains(&feedback, "lib.rs:7  if !self.a.load(SeqCst) {");
    contains(&feedback, "thread 2");
    assert!(!feedback.contains(SECRET) && !feedback.contains("hidden.rs"), "{feedback}");
    contains(&read(out.join("reports/ada.json")), SECRET);
}

#[test]
fn a_teachers_check_that_forces_one_race_still_runs() {
    let course = course_with(
        "#[check] fn forces() {
            let (cloned, woken) = (probe::Gate::new(\"cloned\"), probe::Gate::new(\"woken\"));
            let mut task = Task::new(\"racing\", probe::wakes::racing(3));
            let opens = cloned.clone();
            task.waker().on_next_clone(move || opens.open());
            task.finish();
            probe::wakes::answered_at_once(&woken).wake();
            assert!(cloned.is_open() && woken.is_open() && task.polls() == 4);
        }",
    );
    course.run(&["grade", "01", "--solutions"]).exits(0);
}
