//! What a failure tells its learner: the stage, the line, the compiler's words and a note.

use pretty_assertions::assert_eq;

use crate::support::*;

const MANIFEST: &str = "exercises/01_first/Cargo.toml";
const HINTS: &str = "exercises/01_first/.hints.toml";
const VISIBLE: &str = "exercises/01_first/tests/visible.rs";
const HIDDEN: &str = "solutions/01_first/tests/hidden.rs";

/// The first exercise has `Yield` as its first stage, and `double` as its second.
fn staged() -> Course {
    let course = Course::new();
    course.edit(MANIFEST, "hints = ", "# ");
    course.teach(MANIFEST, "stages = ['Yield', 'Double']");
    write(
        course.root.join(HINTS),
        "Yield = ['On yield.']\nDouble = ['On double.', 'More on double.']",
    );
    for (file, check, stage) in [
        (VISIBLE, "doubles_two", 2),
        (VISIBLE, "finishes", 1),
        (HIDDEN, "doubles_a_large_number", 2),
        (HIDDEN, "yields_first", 1),
    ] {
        course.edit(file, &format!(")]\nfn {check}"), &format!(", stage = {stage})]\nfn {check}"));
    }
    course
}

#[test]
fn what_works_comes_first_and_then_one_failure() {
    let course = staged();
    course.save("01_first", doubling("todo!()"));
    let shown = course.run(&["grade", "01"]).exits(1).stdout;
    contains(
        &shown,
        "✓ Stage 1 of 2: Yield\n  ✗ Stage 2 of 2: Double\n\nfailed: 01_first::doubles_two",
    );
    contains(&shown, "1 later check did not pass");
    assert!(!shown.contains("doubles_a_large_number"), "{shown}");
    contains(&course.run(&["grade", "01", "-v"]).exits(1).stdout, "doubles_a_large_number");

    let report = course.grade(&forgetful().replace("n * 2", "n"));
    assert_eq!(report["stages"], serde_json::json!(["Yield", "Double"]));
    let stages = report["checks"].as_array().unwrap().iter().map(|check| &check["stage"]);
    assert_eq!(Vec::from_iter(stages), [1, 1, 1, 2, 2]);
    contains(&course.run(&["grade", "01"]).exits(1).stdout, "failed: 01_first::finishes");
}

#[test]
fn hints_belong_to_the_stage_that_fails() {
    let course = staged();
    let hint = || course.run(&["hint", "01"]).exits(0).stdout;
    contains(&hint(), "On yield.");
    course.save("01_first", doubling("n"));
    assert_eq!(hint(), "Hint 1 of 2 for 01_first: Double\n  On double.\n");
    course.save("01_first", "broken");
    contains(&hint(), "More on double.");
}

#[test]
fn hints_that_no_learner_could_get_are_refused() {
    let course = staged();
    course.edit(HINTS, "Double =", "Doubel =");
    course.run(&["hint", "01"]).refuses("no stage called \"Doubel\"");
    course.edit(MANIFEST, "\n# ", "\nhints = ");
    course.run(&["hint", "01"]).refuses("move `hints` to exercises/01_first/.hints.toml");
}

#[test]
fn a_handout_has_the_hints_and_the_demo_and_no_debrief() {
    let course = staged();
    let demo = "exercises/01_first/examples/demo.rs";
    write(course.root.join(demo), "fn main() {}");
    write(course.root.join("solutions/01_first/DEBRIEF.md"), SECRET);
    course.run(&["handout", "../handout"]).exits(0);
    let handout = course.beside("handout");
    for path in [HINTS, demo] {
        assert_eq!(read(handout.join(path)), read(course.root.join(path)));
    }
    assert!(files_in(&handout).iter().all(|(_, path)| !read(path).contains(SECRET)));
}

#[test]
fn a_stage_that_the_manifest_lacks_is_refused() {
    let course = staged();
    course.edit(HIDDEN, "stage = 2", "stage = 3");
    course.run(&["grade", "01"]).refuses("the manifest has no stage 3");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_hang_a_panic_and_a_crash_each_show_the_line_and_say_which_it_was() {
    let course = Course::new();
    let lock = "let lock = std::sync::Mutex::new(n); let _held = lock.lock();";
    for (before, line, doing) in [
        (lock, "*lock.lock().unwrap()", "taking_its_own_lock"),
        (
            lock,
            "std::thread::scope(|all| all.spawn(|| *lock.lock().unwrap()).join().unwrap())",
            "taking_a_lock",
        ),
        ("let (_kept, news) = std::sync::mpsc::channel();", "news.recv().unwrap()", "waiting"),
        ("", "std::thread::sleep(std::time::Duration::from_secs(9999)); n", "sleeping"),
        ("", "loop { std::hint::black_box(n); }", "running"),
        ("", "[n][n as usize]", "panicking"),
        ("", "(std::time::Duration::MAX * n).subsec_nanos()", "panicking"),
        ("", "std::process::abort()", "crashing"),
        ("", "fn down(n: u32) -> u32 { down(n) + 1 } down(n)", "crashing"),
    ] {
        let submission = course.submission("ada", &doubling(&format!("{before}\n{line}")));
        let arguments = ["01", "--format=json", "--for-learner"];
        let report = course.grade_submission(&submission, &arguments).exits(1).json();
        let stand = &check(&report["exercises"][0], "doubles_two")["stands"][0];
        assert_eq!([&stand["doing"], &stand["at"][0]["text"]], [doing, line], "{report:#}");
        assert_eq!(stand["at"][0]["line"], 6);
        let message = check(&report["exercises"][0], "doubles_two")["message"].to_string();
        assert_eq!(message.contains("took a lock twice"), doing == "taking_its_own_lock");
    }
}

#[test]
fn an_overflow_inside_the_allocator_is_no_hang() {
    // With the thread's own cache of blocks used up, any allocation needs the allocator's lock.
    let recursion = "for size in 0..9000 { std::hint::black_box(vec![1_u8; size % 1100].leak()); }
        fn down(n: u32) -> u32 { drop(Vec::<u8>::with_capacity(4000)); down(n) + 1 }
        down(n)";
    let report = Course::new().grade(&doubling(recursion));
    expect(check(&report, "doubles_two"), "crashed", "overflowed its stack");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_panic_that_brings_on_another_is_told_as_the_first() {
    let course = Course::new();
    let fragile = "struct Fragile; impl Drop for Fragile { fn drop(&mut self) { panic!() } }";
    for (first, message) in
        [("todo!()", "reached a `todo!()`"), ("[n][n as usize]", "out of bounds")]
    {
        let report = course.grade(&doubling(&format!("{fragile} let _held = Fragile;\n{first}")));
        let verdict = check(&report, "doubles_two");
        expect(verdict, "failed", message);
        assert_eq!(verdict["stands"].as_array().unwrap().len(), 1);
        assert_eq!(verdict["stands"][0]["at"][0]["text"], first);
    }
}

#[test]
fn a_warning_stands_beside_a_failure() {
    let course = Course::new();
    let unused = "use std::fmt; use std::io; use std::env; async {}; n";
    course.save("01_first", doubling(unused));
    let shown = course.run(&["grade", "01"]).exits(1).stdout;
    contains(&shown, "futures do nothing unless you `.await` or poll them");
    assert_eq!((shown.matches("warning: ").count(), shown.contains("let _")), (2, false));
}

#[test]
fn a_typical_error_gets_a_note_and_no_other_does() {
    let course = Course::new();
    course.teach("exercises/02_second/Cargo.toml", "explains = ['recursion']");
    let spawn = "fn spawn(_: impl Future + Send + 'static) {}";
    let poll = "fn run(context: &mut Context<'_>, future: impl Future)";
    for (code, note) in [
        ("async fn f() { f().await }".into(), "no end to its size. Await `Box::pin(…)` of the inner call. The lesson of 02_second"),
        ("fn f() { async {}.await }".into(), "Only an `async` function"),
        ("async fn one() -> u8 { 1 } async fn f() -> u8 { one() }".into(), "Add `.await`"),
        (format!("{spawn} fn f() {{ spawn(async {{ let _n = std::rc::Rc::new(1); async {{}}.await }}) }}"), "may move to another thread"),
        (format!("{spawn} fn f(lock: &'static std::sync::Mutex<u8>) {{ spawn(async {{ let _held = lock.lock(); async {{}}.await }}) }}"), "this guard"),
        (format!("{spawn} fn f(n: &u8) {{ spawn(async move {{ *n }}) }}"), "may outlive this function"),
        (format!("{spawn} fn f(n: u8) {{ spawn(async {{ n + 1 }}) }}"), "may outlive this function"),
        ("fn f(n: &'static std::cell::Cell<u8>) { std::thread::spawn(|| n.get()); }".into(), "Two threads would share"),
        ("fn f(context: &'static mut Context<'_>) { std::thread::spawn(move || _ = &context); }".into(), "lent for one poll"),
        ("fn f(context: &mut Context<'_>) { std::thread::spawn(move || context.waker().wake_by_ref()); }".into(), "lent for one poll"),
        (format!("{poll} {{ Box::pin(future).poll(context); }}"), "`.as_mut()` lends"),
        (format!("{poll} {{ let future = std::pin::pin!(future); loop {{ future.poll(context); }} }}"), "`.as_mut()` lends"),
        (format!("{poll} {{ future.poll(context); }}"), "not of `F`"),
        (format!("{poll} {{ Pin::new(&mut {{ future }}); }}"), "may point into itself"),
        ("struct S<F>(F, u8); fn f<F>(mut s: Pin<&mut S<F>>) { s.1 = 2 }".into(), "may point into itself"),
        ("struct S(u8, std::marker::PhantomPinned); fn f(s: Pin<&mut S>) { s.get_mut(); }".into(), "`get_unchecked_mut`"),
        ("fn f<F>(slot: &mut Option<F>) { slot.set(None) }".into(), "with `#[pin]`"),
        ("fn f<F>(slot: &mut Option<F>) { slot.as_mut().as_pin_mut(); }".into(), "with `#[pin]`"),
        ("fn f(task: Box<dyn Future<Output = ()>>) { std::thread::spawn(|| drop(task)); }".into(), "only if it says so"),
        (format!("{poll} {{ let future = std::pin::pin!(future); std::future::poll_fn(|context| future.poll(context)); }}"), "`.as_mut()` lends"),
        ("fn f(kept: Option<String>) { std::future::poll_fn(|_| std::task::Poll::Ready(kept.unwrap())); }".into(), "`take` it once"),
        ("fn g(_: impl Fn(&u8)) {} fn f() { let h = |_| (); g(h) }".into(), "for every lifetime"),
        ("fn f() -> u8 { \"spawn, between threads safely\" }".into(), ""),
        ("fn f(n: u8) { n.poll() }".into(), ""),
    ] {
        let code: String = code;
        let report = course.grade(&format!("{REFERENCE}\n{code}"));
        let given = report["stopped"]["note"].as_str().unwrap_or_default();
        assert!(given.contains(note) && given.is_empty() == note.is_empty(), "{code}\n{report:#}");
    }
}

#[test]
fn a_needless_bound_of_the_answers_gets_no_advice_on_how_to_meet_it() {
    let course = Course::new();
    let keeping = |bound: &str| format!("{REFERENCE}pub fn keep(_: impl {bound}) {{}}\n");
    write(course.root.join("solutions/01_first/src/lib.rs"), keeping("Sized"));
    course.edit(
        VISIBLE,
        "require_eq!(double",
        "small::keep(std::rc::Rc::new(1)); require_eq!(double",
    );
    let report = course.grade(&keeping("Send"));
    let refused = check(&report, "doubles_two");
    contains(&refused["evidence"]["compiler_output"].to_string(), "required by a bound in");
    assert!(refused["note"].is_null(), "{refused:#}");
}

#[test]
fn an_exercise_says_why_it_leaves_a_crate_out_and_what_a_misfit_means() {
    let course = Course::new();
    let words =
        "leaves_out = { tokio-util = 'Write your own.' }\nif_unfit = 'Change the signature.'";
    course.teach(MANIFEST, words);
    assert_eq!(
        course.grade(&doubling("tokio_util::double(n)"))["stopped"]["note"],
        "Write your own."
    );
    let report = course.grade(&REFERENCE.replace("pub fn double", "pub async fn double"));
    expect(check(&report, "doubles_two"), "build_error", "this answer. Change the signature.");
}

#[test]
fn the_editors_task_matches_a_failure_at_the_learners_line() {
    let course = Course::new();
    course.save("01_first", doubling("[n][n as usize]"));
    let tasks: serde_json::Value =
        serde_json::from_str(&read(repository().join(".vscode/tasks.json"))).unwrap();
    let task = &tasks["tasks"][0];
    let arguments: Vec<_> =
        task["args"].as_array().unwrap().iter().filter_map(|word| word.as_str()).collect();
    let shown = course.run(&arguments[1..]).exits(1).stdout;

    let pattern = &task["problemMatcher"]["pattern"];
    let matcher = regex_lite::Regex::new(pattern["regexp"].as_str().unwrap()).unwrap();
    let problems: Vec<_> = shown.lines().filter_map(|line| matcher.captures(line)).collect();
    let part = |name: &str| &problems[0][pattern[name].as_u64().unwrap() as usize];
    assert_eq!(
        (problems.len(), part("file"), part("line")),
        (1, "exercises/01_first/src/lib.rs", "5")
    );
    contains(part("message"), "out of bounds");
}
