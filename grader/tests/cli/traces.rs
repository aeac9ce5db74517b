//! `trace` and `run`: the answer's own tasks and lines, in a terminal and on a page.

use pretty_assertions::assert_eq;

use crate::support::*;

const DEMO: &str = "exercises/01_first/examples/demo.rs";
const VISIBLE: &str = "exercises/01_first/tests/visible.rs";

/// The first exercise gains `work()`, which may use tokio, and a check that awaits it.
fn on_tokio() -> Course {
    let course = Course::new();
    let kit = repository().join("grader/probe/tokio");
    let workspace = read(repository().join("Cargo.toml"));
    let tokio = workspace.lines().find(|line| line.starts_with("tokio = ")).unwrap();
    course.edit(
        "Cargo.toml",
        "probe = ",
        &format!("{tokio}\nprobe-tokio.path = {kit:?}\nprobe = "),
    );
    let manifest = "exercises/01_first/Cargo.toml";
    course.edit(manifest, "part =", "crates = ['tokio']\npart =");
    let dependencies = "[dependencies]\ntokio.workspace = true\n\
        [dev-dependencies]\nprobe-tokio.workspace = true";
    course.edit(manifest, "[dev-dependencies]", dependencies);
    course.edit(
        VISIBLE,
        "use small",
        "#[check] async fn works() { small::work().await }\nuse small",
    );
    for (file, body) in [("solutions/01_first/src", ""), ("exercises/01_first/.starter", "todo!()")]
    {
        let work = format!("pub async fn work() {{ {body} }}\npub fn double");
        course.edit(&format!("{file}/lib.rs"), "pub fn double", &work);
    }
    course
}

/// Each statement is a line, from line 2 on.
fn working(statements: &[&str]) -> String {
    format!("pub async fn work() {{\n{}\n}}\n{REFERENCE}", statements.join("\n"))
}

#[test]
#[ignore = "slow"]
fn a_trace_draws_the_same_lots_as_the_verdict() {
    let course = on_tokio();
    let answer = working(&[
        "let mut lots = String::new();",
        "while lots.len() < 40 {",
        "    lots.push(tokio::select! { () = async {} => 'a', () = async {} => 'b' });",
        "}",
        "panic!(\"<{lots}>\");",
    ]);
    let verdict = check(&course.grade(&answer), "works").to_string();
    let lots = regex_lite::Regex::new("<[ab]{40}>").unwrap().find(&verdict).unwrap().as_str();
    assert!(lots.contains("ab") && lots.contains("ba"), "both branches get their turns: {lots}");
    contains(&course.run(&["trace", "1", "works"]).exits(0).stdout, lots);
}

#[test]
#[ignore = "slow"]
fn spawned_tasks_have_lanes_and_a_deadlock_shows_where_each_waits() {
    let course = on_tokio();
    let deadlock = working(&[
        "let (sender, receiver) = tokio::sync::oneshot::channel::<()>();",
        "let waiter = tokio::spawn(async {",
        "    let _ = receiver.await;",
        "});",
        "let aborted = tokio::spawn(std::future::pending::<()>());",
        "tokio::spawn(tokio::time::sleep(std::time::Duration::from_millis(5))).await.unwrap();",
        "aborted.abort();",
        "waiter.await.unwrap();",
        "drop(sender);",
    ]);
    course.save("01_first", &deadlock);
    insta::assert_snapshot!(course.run(&["trace", "1"]).exits(0).stdout);

    let report = course.grade(&deadlock);
    let stands = check(&report, "works")["stands"].as_array().unwrap().iter();
    let stands = stands.map(|stand| format!("{} {}", stand["doing"], stand["at"][0]["line"]));
    assert_eq!(Vec::from_iter(stands), [r#""pending" 4"#, r#""pending" 9"#]);
}

#[test]
fn a_flood_of_polls_is_folded_and_hides_no_note() {
    let course = Course::new();
    let flood = "#[check] fn floods() { for round in 0..20_000 {
        if round == 9_999 { probe::note(\"the signal\") }
        block_on(Yield::default());
    } }\nuse small";
    course.edit(VISIBLE, "use small", flood);
    let shown = course.run(&["trace", "1", "floods", "--solutions"]).exits(0).stdout;
    for part in ["check: the signal", "more times", "steps were not kept", "┊ steps left out"] {
        contains(&shown, part);
    }
    assert!(shown.lines().count() < 30, "{shown}");
}

#[test]
fn namesakes_and_threads_get_lanes_of_their_own_and_no_stale_waker() {
    let course = Course::new();
    let namesakes = "#[check] fn namesakes() {
        let gate = probe::Gate::new(\"gate\");
        let mut tasks = [(); 2].map(|()| Box::pin(probe::traced(\"task\", gate.wait())));
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        let _ = tasks[0].as_mut().poll(&mut context);
        let [_first, second] = tasks;
        std::thread::scope(|scope| drop(scope.spawn(|| {
            let mut second = std::mem::ManuallyDrop::new(second);
            let _ = second.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        })));
        gate.open();
        probe::fail!(\"Something else.\");
    }\nuse small";
    course.edit(VISIBLE, "use small", namesakes);
    let shown = course.run(&["trace", "1", "namesakes", "--solutions"]).exits(0).stdout;
    for part in ["task#1: w1 woken by the check", "task#2: poll(w2) on another thread"] {
        contains(&shown, part);
    }
    assert!(!shown.contains("STALE"), "{shown}");
}

#[test]
fn run_runs_the_demo_on_the_answer_and_can_draw_it() {
    let course = Course::new();
    course.run(&["run", "1"]).refuses("this exercise has no demo");
    let demo = "//! A demo.\nfn main() -> Result<(), std::num::ParseIntError> {
        probe::block_on(small::Yield::default());
        println!(\"{}\", small::double(std::env::args().nth(1).unwrap().parse()?));
        Ok(())\n}";
    write(course.root.join(DEMO), demo);
    contains(&course.run(&["run", "1", "--", "4"]).exits(1).stderr, "not yet implemented");
    assert_eq!(course.run(&["run", "1", "--solutions", "--", "4"]).exits(0).stdout, "8\n");

    course.save("01_first", doubling("n + 1"));
    assert_eq!(course.run(&["run", "1", "--", "4"]).exits(0).stdout, "5\n");
    let drawn = course.run(&["run", "1", "--trace", "--", "4"]).exits(0).stdout;
    contains(&drawn, "| 5\n");
    contains(&drawn, "task: poll(w1) wakes itself → Pending  lib.rs:21");
    contains(&course.run(&["run", "1", "--trace", "--", "x"]).exits(1).stdout, "with an error");

    course.save("01_first", forgetful().replace("n * 2", "loop { std::thread::park() }"));
    write(course.root.join(DEMO), "fn main() { small::double(1); }");
    let stuck = course.run(&["run", "1", "--trace"]).exits(1).stdout;
    contains(&stuck, "The demo did not end");
    contains(&stuck, "at exercises/01_first/src/lib.rs:5");

    write(course.root.join(DEMO), "fn main() { small::treble(1); }");
    contains(
        &course.run(&["run", "1"]).exits(1).stdout,
        "--> exercises/01_first/examples/demo.rs:1",
    );
    contains(&course.run(&["verify", "1"]).exits(1).stdout, "the demo fails on the reference");
}

#[test]
fn the_page_steps_by_button_and_key_and_keeps_source_as_text() {
    let course = Course::new();
    let hostile = "context.waker().wake_by_ref(); // </script><img src=x onerror=alert(1)><!--";
    course.save("01_first", REFERENCE.replace("context.waker().wake_by_ref();", hostile));
    course.run(&["trace", "1", "finishes", "--html", "../page.html"]).exits(0);
    let answer = answer_path("01_first");
    course.run(&["trace", "1", "finishes", "--html", &answer]).refuses("left alone");
    course.run(&["trace", "1", "finishes", "--html", "../bare.html", "--no-source"]).exits(0);
    assert!(!read(course.beside("bare.html")).contains("wake_by_ref"));

    let steps = "(() => {
        const text = query => document.querySelector(query).textContent;
        const press = key => document.dispatchEvent(new KeyboardEvent('keydown', { key }));
        const seen = [text('#lines [aria-current]').trim().endsWith('<!--'), text('#standings')];
        document.querySelector('#forward').click();
        seen.push(text('#count'), text('#standings'));
        press('ArrowLeft');
        press('ArrowLeft');
        const { scrollWidth, clientWidth } = document.documentElement;
        return [...seen, text('#count'), document.images.length, scrollWidth - clientWidth];
    })()";
    for width in [320, 1200] {
        let Some(seen) = browser::ask(&course.beside("page.html"), width, steps) else { return };
        assert_eq!(seen, "true,taskwoken,2 of 2,taskdropped,1 of 2,0,0");
    }
}
