//! The hidden checks: one for each rule of the lesson.

use std::future::{pending, poll_fn};
use std::io::{ErrorKind, Read, Write};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use probe::threads::{started_during, until_asleep, until_idle};
use probe::wakes::{from_another_thread, undisturbed};
use probe::{DropCounter, Gate, check, fail, if_stuck, net, note, race, require, spy, yield_times};
use runtime::Handle;

use crate::visible::support::{
    HOUR, RESTLESS, SLEEP_EARLY, echoes, in_thread, new_runtime, opened_when, run, spawn,
    spawn_server, spawn_then_open, start_server,
};

const MOMENT: Duration = Duration::from_millis(1);

const WAKE_LOST: &str = "The runtime sleeps, and a future that is new or was woken has not been \
    polled. Can a wake come after the runtime's last look, and not ring the bell, or ring before \
    it leaves its mark? Can the runtime overwrite a wake, or clear one that it has not acted on?";

#[check(points = 1, stage = 1)]
fn many_tasks_may_be_spawned_at_once() {
    if_stuck(
        "Many tasks were spawned at once, and the runtime slept before all had run. A stream that \
         gives an item owes you no wake. Do you poll the new tasks, and the set, until they have \
         no more? Is the set polled after a `push`, which wakes nobody?",
    );
    let (mut runtime, handle) = new_runtime();
    let tasks = DropCounter::new();
    let done = Gate::new("the gate that says the task is done");
    note("spawn 100 tasks");
    for _ in 0..100 {
        let (token, tasks, done) = (tasks.token(), tasks.clone(), done.clone());
        spawn(&handle, async move {
            drop(token);
            if tasks.alive() == 0 {
                done.open();
            }
        });
    }
    run(&mut runtime, done.wait());
}

#[check(points = 1)]
fn tasks_last_as_long_as_the_runtime() {
    let ((mut runtime, handle), tasks) = (new_runtime(), DropCounter::new());
    let (later, never) = (Gate::new("the gate that the task waits at"), Gate::new("never"));
    let keep = |gate: &Gate| {
        let kept = (tasks.token(), handle.clone(), handle.sleep(HOUR), gate.wait());
        spawn(&handle, async move {
            let (_token, _handle, sleep, wait) = kept;
            futures::future::join(sleep, wait).await;
        });
    };
    keep(&never);
    let done = Gate::new("the gate that says the task is done");
    let (wait, opener) = (later.wait(), done.clone());
    let left_behind = async move {
        wait.await;
        opener.open();
    };
    spawn(&handle, spy("left behind", left_behind).0);
    if_stuck(
        "Tasks that wait for ever were left, and `block_on` did not return. Does it return as \
         soon as its own future is ready?",
    );
    run(&mut runtime, spawn_then_open(&handle, async {}).wait());
    later.open();
    if_stuck(
        "A task that one `block_on` left behind was woken, and did not go on in the next. Is it \
         dropped with the first? Does the start of the second forget a wake?",
    );
    run(&mut runtime, done.wait());

    keep(&never);
    if_stuck(
        "Dropping a runtime, or a wake after that, never returned. Is a task dropped under a lock \
         that its waker needs?",
    );
    note("drop the runtime");
    drop(runtime);
    require!(
        tasks.alive() == 0,
        "Tasks outlived the runtime. Does a `Handle` own the tasks? A task can own a `Handle`, \
         and then neither is ever dropped."
    );
    let mut waker = None;
    run(
        &mut new_runtime().0,
        poll_fn(|context| {
            waker = Some(context.waker().clone());
            Poll::Ready(())
        }),
    );
    note("call a waker whose runtime has gone");
    waker.expect("`block_on` polls its future").wake();
}

#[check(points = 1, stage = 2, in_turns)]
fn sleeps_with_one_deadline_all_end() {
    if_stuck(
        "Many sleeps were due at once, and not all of them ended. Two can have the very same \
         deadline. Is each that is due woken?",
    );
    let (mut runtime, handle) = new_runtime();
    let deadline = Instant::now() + Duration::from_millis(10);
    let sleep = |_| handle.sleep(deadline.saturating_duration_since(Instant::now()));
    let sleeps: Vec<_> = (0..200).map(sleep).collect();
    note("spawn 200 sleeps with one deadline");
    let ended: Vec<_> = sleeps.into_iter().map(|sleep| spawn_then_open(&handle, sleep)).collect();
    run(&mut runtime, async {
        for gate in ended {
            gate.wait().await;
        }
    });
}

/// Yields until `done` says so, and fails the check if that takes too long.
async fn stay_busy(mut done: impl FnMut() -> bool, starved: &'static str) {
    // An echo needs several turns: to accept, to start its task, and to read.
    note("a future begins to yield in a loop");
    for turn in 1..50_000 {
        if done() {
            return;
        }
        // So that a kernel which is slow to deliver fails nobody.
        if turn % 2_000 == 0 {
            thread::sleep(Duration::from_millis(5));
        }
        yield_times(1).await;
    }
    fail!(starved);
}

/// Spawns a task that spawns the next, until `stop` opens.
fn relay(handle: Handle, stop: Gate, turn: usize) {
    require!(
        turn < 50_000,
        "Tasks that keep spawning starved the main future. Bound the work of each round."
    );
    if !stop.is_open() {
        spawn(&handle.clone(), async move { relay(handle, stop, turn + 1) });
    }
}

#[check(points = 1)]
fn a_busy_future_starves_no_timer_and_no_other_future() {
    let (mut runtime, handle) = new_runtime();
    run(&mut runtime, async {
        let task = spawn_then_open(&handle, yield_times(1));
        stay_busy(|| task.is_open(), "A busy main future starved a task. Poll both on each round.")
            .await;

        let (inner, started) = (handle.clone(), Gate::new("the gate that says the task has begun"));
        let opener = started.clone();
        let timer = spawn_then_open(&handle, async move {
            opener.open();
            inner.sleep(Duration::from_millis(2)).await;
        });
        started.wait().await;
        thread::sleep(Duration::from_millis(3));
        stay_busy(
            || timer.is_open(),
            "A timer was due, and a busy future kept it from firing. Wake the due timers \
             on busy rounds too.",
        )
        .await;

        let stop = Gate::new("the gate that ends the busy tasks");
        let until = stop.clone();
        spawn(
            &handle,
            stay_busy(
                move || until.is_open(),
                "A task that keeps yielding starved the main future. Bound the work of each round.",
            ),
        );
        note("start a chain of tasks that each spawn the next");
        relay(handle.clone(), stop.clone(), 0);
        yield_times(2).await;
        stop.open();
    });
}

#[check(points = 1, seconds = 10)]
fn the_runtime_does_not_sleep_on_work_that_is_due() {
    if_stuck(
        "A deadline passed while the runtime was awake, and it slept through it. Does a deadline \
         in the past mean a timeout of zero? Can it pass between two looks at the clock?",
    );
    race::explore_briefly(|| {
        let (mut runtime, handle) = new_runtime();
        let sleeps = async {
            let mut sleep = pin!(handle.sleep(2 * MOMENT));
            let mut is_first = true;
            let outlast = poll_fn(|context| {
                let poll = sleep.as_mut().poll(context);
                if std::mem::take(&mut is_first) {
                    thread::sleep(2 * MOMENT);
                }
                poll
            });
            outlast.await;
            let (start, later) =
                (Instant::now(), spawn_then_open(&handle, handle.sleep(2 * MOMENT)));
            handle.sleep(MOMENT).await;
            later.wait().await;
            require!(start.elapsed() >= 2 * MOMENT, SLEEP_EARLY);
        };
        // The clock moves on while the runtime is held up, since another thread waits for it.
        let wait = || (0..4).for_each(|_| thread::sleep(3 * MOMENT / 2));
        race::two(("block_on", || run(&mut runtime, sleeps)), ("wait for time to pass", wait));
    });
}

#[check(points = 1, stage = 3, in_turns)]
fn a_wake_during_a_poll_is_not_lost() {
    if_stuck(
        "Another thread woke a future during its poll, and the wake hung or no poll followed. \
         Does the waker ring the bell? If it keeps a flag, is that cleared before the polls, not \
         after them? Is a lock that the wake needs held during a poll?",
    );
    let (mut runtime, handle) = new_runtime();
    run(&mut runtime, from_another_thread(Waker::wake));
    run(&mut runtime, spawn_then_open(&handle, from_another_thread(Waker::wake)).wait());
}

#[check(points = 1, seconds = 10)]
fn an_idle_runtime_sleeps() {
    if_stuck(
        "Another thread woke a future while the runtime slept, and it was never polled. Does the \
         waker ring the bell?",
    );
    // A deadline is always near, and the thread must sleep until it all the same.
    race::explore(|| {
        race::calmly(|| {
            let (mut runtime, handle) = new_runtime();
            let timers = handle.clone();
            spawn(&handle, async move {
                loop {
                    timers.sleep(Duration::from_millis(500)).await;
                }
            });
            let near = || {
                require!(
                    until_asleep(),
                    "The runtime spins while a deadline is near. Does it wait for all of the time that is \
             left, or round it down?"
                );
                true
            };
            run(&mut runtime, opened_when(near).wait());
        })
    });

    race::explore(|| {
        race::calmly(|| {
            let (mut runtime, handle) = new_runtime();
            let (bystander, seen) = spy("bystander", pending());
            spawn(&handle, bystander);
            run(&mut runtime, async {
                spawn_then_open(&handle, yield_times(100)).wait().await;
                opened_when(until_idle).wait().await;
                undisturbed().await;
                note("spawn a sleep of an hour");
                spawn(&handle, handle.sleep(HOUR));
                opened_when(until_idle).wait().await;
            });
            require!(
                seen.polls() < 10,
                "A task that was never woken was polled again and again. Give each task its \
                 own waker."
            );
        });
    });
}

/// A future that another thread wakes, once for each letter that it posts.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Letters>>);

#[derive(Default)]
struct Letters {
    unread: usize,
    waker: Option<Arc<Waker>>,
    /// The next poll lasts until this opens.
    hold: Option<Gate>,
    is_closed: bool,
}

impl Inbox {
    async fn read(self) {
        poll_fn(|context| {
            let (hold, is_closed) = race::calmly(|| {
                let mut letters = self.0.lock().unwrap();
                (letters.unread, letters.waker) = (0, Some(Arc::new(context.waker().clone())));
                (letters.hold.take(), letters.is_closed)
            });
            hold.inspect(|hold| hold.block());
            if is_closed { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    fn post(&self) {
        let waker = race::calmly(|| {
            let mut letters = self.0.lock().unwrap();
            letters.unread += 1;
            letters.waker.clone().unwrap_or_else(|| fail!(WAKE_LOST))
        });
        waker.wake_by_ref();
    }

    /// Keeps the runtime in a poll of this future, until the returned gate opens.
    fn hold(&self) -> Gate {
        let leave = Gate::new("the way for the poll to end");
        race::calmly(|| {
            self.0.lock().unwrap().hold = Some(leave.clone());
            self.post();
            require!(until_asleep(), RESTLESS);
        });
        leave
    }

    fn close(&self) {
        self.0.lock().unwrap().is_closed = true;
        self.post();
    }
}

/// The inboxes of the main future, and of two tasks.
type Inboxes = [Inbox; 3];

fn require_all_read(inboxes: &Inboxes) {
    require!(until_asleep(), RESTLESS);
    require!(inboxes.iter().all(|inbox| inbox.0.lock().unwrap().unread == 0), WAKE_LOST);
}

/// Runs `scene` beside a sleeping runtime, which may have a `timer`. It must miss no wake, neither
/// in the scene nor afterwards.
fn beside_a_runtime(timer: Option<Duration>, scene: fn(&Inboxes)) -> impl Fn() {
    if_stuck(
        "A wake, or the runtime, hung. Is a lock that a wake needs held during a poll or a wait?",
    );
    move || {
        let inboxes = Inboxes::default();
        let [main, tasks @ ..] = inboxes.clone();
        let thread = race::calmly(|| {
            let thread = in_thread(move || {
                let (mut runtime, handle) = new_runtime();
                tasks.into_iter().for_each(|task| spawn(&handle, task.read()));
                timer.inspect(|&timer| spawn(&handle, handle.sleep(timer)));
                run(&mut runtime, main.read());
            });
            require_all_read(&inboxes);
            thread
        });
        scene(&inboxes);
        require_all_read(&inboxes);
        race::calmly(|| {
            for inbox in inboxes.iter().rev() {
                inbox.close();
                require_all_read(&inboxes);
            }
            thread.join().expect("the runtime does not panic");
        });
    }
}

/// A runtime that leaves a poll goes on to sleep, and the wake meets each step of that.
fn wake_as_a_poll_ends(polled: &Inbox, woken: &Inbox) {
    let leave = polled.hold();
    race::two(("end a poll", || leave.open()), ("wake", || woken.post()));
}

#[check(points = 1, seconds = 10)]
fn a_wake_just_before_the_wait_is_not_lost() {
    race::explore(beside_a_runtime(None, |[main, ..]| wake_as_a_poll_ends(main, main)));
    race::explore_briefly(beside_a_runtime(None, |[_, task, _]| wake_as_a_poll_ends(task, task)));
    race::explore_briefly(beside_a_runtime(Some(HOUR), |[main, task, _]| {
        wake_as_a_poll_ends(main, task)
    }));
}

#[check(points = 1, seconds = 10)]
fn wakes_may_meet_each_other_and_a_timer() {
    fn wake_both(first: &Inbox, second: &Inbox) {
        race::two(("wake", || first.post()), ("another wake", || second.post()));
    }
    race::explore(beside_a_runtime(None, |[main, task, _]| wake_both(main, task)));
    race::explore_briefly(beside_a_runtime(None, |[_, first, second]| wake_both(first, second)));
    // The second wake comes while the first future is still queued.
    race::explore_briefly(beside_a_runtime(None, |[_, first, second]| {
        first.post();
        second.post();
    }));
    race::explore_briefly(beside_a_runtime(None, |[main, task, _]| {
        task.post();
        main.post();
    }));
    race::explore_briefly(beside_a_runtime(Some(MOMENT), |[main, ..]| {
        let later = || (thread::sleep(2 * MOMENT), main.post());
        race::two(("wake", || main.post()), ("wake after a timer", later));
    }));
}

#[check(points = 1, seconds = 10)]
fn a_wake_may_meet_the_end_of_block_on_or_of_the_runtime() {
    if_stuck(
        "One `block_on` followed another, and slept though a future was new or had been woken. \
         Does its start or its end forget a wake? Can a wake come just before the wait, and not \
         ring?",
    );
    race::explore_briefly(|| {
        let ((mut runtime, handle), event) =
            (new_runtime(), Gate::new("the gate that the task waits at"));
        let done = spawn_then_open(&handle, event.wait());
        race::calmly(|| run(&mut runtime, spawn_then_open(&handle, async {}).wait()));
        let twice = || {
            run(&mut runtime, yield_times(1));
            run(&mut runtime, done.wait());
        };
        race::two(("block_on, twice", twice), ("wake", || event.open()));
    });

    if_stuck(
        "A wake met the runtime's drop, and one of them hung. Is a task dropped under a lock?",
    );
    race::explore(|| {
        let ((mut runtime, handle), tasks) = (new_runtime(), DropCounter::new());
        let [main, task, _] = Inboxes::default();
        race::calmly(|| {
            let (kept, read) = ((tasks.token(), handle.clone()), task.clone().read());
            let started = Gate::new("the gate that says the task has begun");
            let wait = started.wait();
            spawn(&handle, async move {
                let _kept = kept;
                started.open();
                read.await;
            });
            main.0.lock().unwrap().is_closed = true;
            run(&mut runtime, async { (wait.await, main.clone().read().await).0 });
        });
        race::two(
            ("drop the runtime", || drop((handle, runtime))),
            ("wake", || (task.post(), main.post())),
        );
        require!(
            tasks.alive() == 0,
            "A task that was woken as its runtime was dropped lives on. Can the waker hold the \
             task, or put it back in a queue that nobody empties?"
        );
    });
}

#[check(points = 1, stage = 4)]
fn a_busy_task_does_not_starve_sockets() {
    let threads = started_during(|| {
        let (mut runtime, handle) = new_runtime();
        let address = spawn_server(&handle, HOUR);
        let busy = async move {
            // By the end of each pause, the server waits for an event.
            yield_times(100).await;
            let mut client = net::connect(address);
            client.set_nonblocking(true).unwrap();
            for _ in 0..2 {
                note("a client sends a byte");
                client.write_all(b"x").unwrap();
                stay_busy(
                    || client.read(&mut [0]).is_ok(),
                    "One task kept yielding, and a client got no echo meanwhile. Do the sockets \
                     have a turn while tasks are ready? Look at them, without blocking, every so \
                     many polls.",
                )
                .await;
                yield_times(100).await;
            }
        };
        run(&mut runtime, spawn_then_open(&handle, busy).wait());
    });
    require!(threads == 0, "A thread was started. The runtime and `serve` need only the one.");
}

#[check(points = 1, seconds = 5)]
fn a_flood_comes_back_whole_and_a_reset_harms_nobody() {
    let address = start_server(HOUR);
    let (mut client, mut rude) = (net::connect(address), net::connect(address));
    if_stuck(
        "A client got no echo. Does `serve` accept in a loop, and spawn a task for each \
         connection?",
    );
    rude.write_all(b"x").unwrap();
    let _ = rude.peek(&mut [0]);
    // Closing with unread bytes resets the connection.
    note("a client resets its connection");
    drop(rude);
    let _ = until_asleep();
    require!(
        echoes(&mut client, "still there?"),
        "One client reset its connection, and another then got no echo. Does an error end only \
         its own connection?"
    );

    // More than the kernel buffers, so that the server has to wait for room.
    let flood = b"0123456".repeat(700_000);
    let (mut reply, mut writer) = (vec![0; flood.len()], client.try_clone().unwrap());
    let lost = "A client sent a lot and was slow to read, and its bytes did not all come back in order. \
         Is all of each read written before the next, with `idle` to wait for room?";
    if_stuck(lost);
    let sent = flood.clone();
    note("a client sends 4.9 MB, and reads only once the server waits");
    in_thread(move || _ = writer.write_all(&sent));
    let _ = until_asleep();
    require!(client.read_exact(&mut reply).is_ok() && reply == flood, lost);
}

#[check(points = 1, seconds = 5)]
fn only_a_silent_client_is_closed() {
    if_stuck(
        "A silent client was never closed, or a talking one got no echo. Is each read raced \
         against a sleep of `idle`?",
    );
    let early = "A client was closed before it had been silent for `idle`. Is there a new sleep for each \
         wait, not one for the whole connection?";
    // On a busy machine the client itself may fall silent. It then tries again
    // with a more patient server.
    let mut patience = (0..7).map(|doublings| Duration::from_millis(12 << doublings));
    let kept_talking = patience.any(|idle| {
        let address = start_server(idle);
        let mut last_word = Instant::now();
        let mut client = net::connect(address);
        // The server may start its clock late, but has by its first echo. And one
        // that was held up may answer once more before it looks at that clock.
        let (mut first_echo, mut late_echoes) = (None, 0);
        while late_echoes < 3 {
            thread::sleep(idle / 8);
            let now = Instant::now();
            if !echoes(&mut client, "x") {
                require!(last_word.elapsed() >= idle, early);
                return false;
            }
            last_word = now;
            let begun = *first_echo.get_or_insert_with(Instant::now);
            late_echoes += u32::from(now > begun + idle * 9 / 8);
        }
        note("the client falls silent, and waits to be closed");
        require!(
            !matches!(client.read(&mut [0]), Ok(1)),
            "The server sent a byte of its own. Does it write only what it has just read?"
        );
        require!(last_word.elapsed() >= idle, early);
        true
    });
    require!(kept_talking, early);
}

#[check(points = 1, seconds = 3)]
fn a_client_that_never_reads_is_closed() {
    if_stuck(
        "A client that never reads held its connection for ever. Is each write raced against a \
         sleep too?",
    );
    let block = vec![0; 1 << 16];
    // On a busy machine the client may fall silent, and be closed for that. That
    // proves nothing, so it tries again with a more patient server.
    for idle in (0..7).map(|doublings| Duration::from_millis(10 << doublings)) {
        let (address, mut fell_silent) = (start_server(idle), false);
        let started = started_during(|| {
            let mut last_try = Instant::now();
            let mut client = net::connect(address);
            note("a client sends without a pause, and never reads");
            client.set_nonblocking(true).unwrap();
            loop {
                let now = Instant::now();
                let written = client.write(&block);
                fell_silent |= last_try.elapsed() >= idle;
                last_try = now;
                match written {
                    Ok(_) => {}
                    Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(idle / 10),
                    Err(_) => break,
                }
            }
        });
        // Otherwise it would be luck whether such an answer reached the limit on threads.
        require!(started == 0, "A thread was started to serve a client. The runtime needs none.");
        if !fell_silent {
            return;
        }
    }
}
