//! The hidden checks: one for each rule of the lesson.

use std::future::{pending, poll_fn};
use std::io::{ErrorKind, Read, Write};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use probe::threads::{started_during, until_asleep, until_idle};
use probe::wakes::undisturbed;
use probe::{DropCounter, Gate, check, fail, if_stuck, net, race, require, spy, yield_times};
use runtime::Handle;

use crate::visible::support::{
    HOUR, echoes, in_thread, new_runtime, run, spawn, spawn_server, start_server,
};

const MOMENT: Duration = Duration::from_millis(1);

const WAKE_LOST: &str = "The runtime sleeps, and a future that is new or was woken has not been \
    polled. Can a wake come after the runtime's last look, and not ring the bell? Can the runtime \
    overwrite a wake, or clear one that it has not acted on?";
const RESTLESS: &str = "With nothing to do, the runtime spins or keeps waking on a timer. Wait \
    with no timeout unless something was woken or a sleep is waiting, and then until its deadline.";

/// Spawns a task that awaits `future`, and then opens the gate that this returns.
fn spawn_then_open(handle: &Handle, future: impl Future<Output = ()> + 'static) -> Gate {
    spawn_boxed_then_open(handle, Box::pin(future))
}

fn spawn_boxed_then_open(handle: &Handle, future: Pin<Box<dyn Future<Output = ()>>>) -> Gate {
    let done = Gate::new("done");
    let opener = done.clone();
    spawn(handle, async move {
        spy("task", future).0.await;
        opener.open();
    });
    done
}

/// A gate that another thread opens once `asleep` has seen the runtime sleep.
fn opened_when(asleep: fn() -> bool) -> Gate {
    let gate = Gate::new("remote");
    let opener = gate.clone();
    in_thread(move || {
        require!(asleep(), RESTLESS);
        opener.open();
    });
    gate
}

#[check(points = 1, seconds = 10)]
fn the_runtime_does_not_sleep_on_work_that_is_due() {
    if_stuck(
        "Many tasks were spawned at once, and the runtime slept before all had run. A \
         stream that gives an item owes you no wake: poll the new tasks, and the set, \
         until they have no more.",
    );
    let (mut runtime, handle) = new_runtime();
    let tasks = DropCounter::new();
    let done = Gate::new("done");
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
            require!(start.elapsed() >= 2 * MOMENT, "A sleep ended before its deadline.");
        };
        // The clock moves on while the runtime is held up, since another thread waits for it.
        let wait = || (0..4).for_each(|_| thread::sleep(3 * MOMENT / 2));
        race::two(("block_on", || run(&mut runtime, sleeps)), ("time passes", wait));
    });
}

#[check(points = 1)]
fn a_wake_from_another_thread_ends_the_wait() {
    if_stuck(
        "A task was woken, but its thread was asleep in the poller. Have the waker \
         ring the bell too, each time that the thread may be asleep.",
    );
    let (mut runtime, handle) = new_runtime();
    for _ in 0..2 {
        run(&mut runtime, async {
            opened_when(until_asleep).wait().await;
            spawn_then_open(&handle, opened_when(until_asleep).wait()).wait().await;
        });
        spawn(&handle, handle.sleep(HOUR));
    }
}

#[check(points = 1)]
fn a_wake_during_a_poll_is_not_lost() {
    if_stuck(
        "Another thread woke a future during its poll, and the runtime slept all the \
         same. Clear the flag before the polls, not after them.",
    );
    let woken_meanwhile = || {
        let mut polled = false;
        poll_fn(move |context| {
            if std::mem::replace(&mut polled, true) {
                return Poll::Ready(());
            }
            let waker = context.waker().clone();
            in_thread(|| waker.wake()).join().unwrap();
            Poll::Pending
        })
    };
    let (mut runtime, handle) = new_runtime();
    run(&mut runtime, woken_meanwhile());
    run(&mut runtime, spawn_then_open(&handle, woken_meanwhile()).wait());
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
        let leave = Gate::new("leave the poll");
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
        let ((mut runtime, handle), event) = (new_runtime(), Gate::new("event"));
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
            let started = Gate::new("started");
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
        require!(tasks.alive() == 0, "A task that was woken as its runtime was dropped lives on.");
    });
}

#[check(points = 1, seconds = 10)]
fn an_idle_runtime_sleeps() {
    // A deadline is always near, and the thread must sleep until it all the same.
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
            "The runtime spins while a deadline is near. Wait for all of the time that is \
             left, and do not round it down."
        );
        true
    };
    run(&mut runtime, opened_when(near).wait());

    if_stuck(RESTLESS);
    race::explore(|| {
        race::calmly(|| {
            let (mut runtime, handle) = new_runtime();
            let (bystander, seen) = spy("bystander", pending());
            spawn(&handle, bystander);
            run(&mut runtime, async {
                spawn_then_open(&handle, yield_times(100)).wait().await;
                opened_when(until_idle).wait().await;
                undisturbed().await;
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

/// Yields until `done` says so, and fails the check if that takes too long.
async fn stay_busy(mut done: impl FnMut() -> bool, starved: &'static str) {
    // An echo needs several turns: to accept, to start its task, and to read.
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

#[check(points = 1)]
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
                client.write_all(b"x").unwrap();
                stay_busy(
                    || client.read(&mut [0]).is_ok(),
                    "The run queue never emptied, so the sockets never had a turn. Look at them, \
                     without blocking, every so many polls.",
                )
                .await;
                yield_times(100).await;
            }
        };
        run(&mut runtime, spawn_then_open(&handle, busy).wait());
    });
    require!(threads == 0, "A thread was started. The runtime and `serve` need only the one.");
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

        let (inner, started) = (handle.clone(), Gate::new("started"));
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

        let stop = Gate::new("stop");
        let until = stop.clone();
        spawn(
            &handle,
            stay_busy(
                move || until.is_open(),
                "A task that keeps yielding starved the main future. Bound the work of each round.",
            ),
        );
        relay(handle.clone(), stop.clone(), 0);
        yield_times(2).await;
        stop.open();
    });
}

#[check(points = 1)]
fn sleeps_with_one_deadline_all_end() {
    if_stuck(
        "Many sleeps were due at once, and not all of them ended. Two can have the \
         very same deadline, and each that is due must be woken.",
    );
    let (mut runtime, handle) = new_runtime();
    let deadline = Instant::now() + Duration::from_millis(10);
    let sleep = |_| handle.sleep(deadline.saturating_duration_since(Instant::now()));
    let sleeps: Vec<_> = (0..200).map(sleep).collect();
    let ended: Vec<_> = sleeps.into_iter().map(|sleep| spawn_then_open(&handle, sleep)).collect();
    run(&mut runtime, async {
        for gate in ended {
            gate.wait().await;
        }
    });
}

#[check(points = 1)]
fn tasks_last_as_long_as_the_runtime() {
    let ((mut runtime, handle), tasks) = (new_runtime(), DropCounter::new());
    let (later, never) = (Gate::new("later"), Gate::new("never"));
    let keep = |gate: &Gate| {
        let kept = (tasks.token(), handle.clone(), handle.sleep(HOUR), gate.wait());
        spawn(&handle, async move {
            let (_token, _handle, sleep, wait) = kept;
            futures::future::join(sleep, wait).await;
        });
    };
    keep(&never);
    let done = spawn_then_open(&handle, later.wait());
    if_stuck(
        "Each spawned task must run, and `block_on` must return when its own future is \
         ready, though tasks are left.",
    );
    run(&mut runtime, spawn_then_open(&handle, async {}).wait());
    later.open();
    if_stuck("A task that one `block_on` left behind did not go on in the next.");
    run(&mut runtime, done.wait());

    keep(&never);
    drop(runtime);
    require!(
        tasks.alive() == 0,
        "Tasks outlived the runtime. If a `Handle` owns the tasks and a task owns a \
         `Handle`, neither is ever dropped."
    );
    let mut waker = None;
    run(
        &mut new_runtime().0,
        poll_fn(|context| {
            waker = Some(context.waker().clone());
            Poll::Ready(())
        }),
    );
    waker.expect("`block_on` polls its future").wake();
}

#[check(points = 1, seconds = 5)]
fn only_a_silent_client_is_closed() {
    if_stuck("A silent client was never closed. Race each read against a sleep of `idle`.");
    let early = "A client was closed before it had been silent for `idle`. Start a new sleep \
                 for each wait, not one for the whole connection.";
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
        require!(!matches!(client.read(&mut [0]), Ok(1)), "The server sent a byte of its own.");
        require!(last_word.elapsed() >= idle, early);
        true
    });
    require!(kept_talking, early);
}

#[check(points = 1, seconds = 5)]
fn a_flood_comes_back_whole_and_a_reset_harms_nobody() {
    let address = start_server(HOUR);
    let (mut client, mut rude) = (net::connect(address), net::connect(address));
    if_stuck("A client got no echo.");
    rude.write_all(b"x").unwrap();
    let _ = rude.peek(&mut [0]);
    // Closing with unread bytes resets the connection.
    drop(rude);
    let _ = until_asleep();
    require!(
        echoes(&mut client, "still there?"),
        "One client's reset took the server with it. An error ends only its own connection."
    );

    // More than the kernel buffers, so that the server has to wait for room.
    let flood = b"0123456".repeat(700_000);
    let (mut reply, mut writer) = (vec![0; flood.len()], client.try_clone().unwrap());
    let lost = "Bytes were lost once the client was slow to read. Write all of each read \
                before the next.";
    if_stuck(lost);
    let sent = flood.clone();
    in_thread(move || _ = writer.write_all(&sent));
    let _ = until_asleep();
    require!(client.read_exact(&mut reply).is_ok() && reply == flood, lost);
}

#[check(points = 1, seconds = 3)]
fn a_client_that_never_reads_is_closed() {
    if_stuck(
        "A client that never reads held its connection for ever. Race each write \
         against a sleep too.",
    );
    let block = vec![0; 1 << 16];
    // On a busy machine the client may fall silent, and be closed for that. That
    // proves nothing, so it tries again with a more patient server.
    for idle in (0..7).map(|doublings| Duration::from_millis(10 << doublings)) {
        let (address, mut fell_silent) = (start_server(idle), false);
        let started = started_during(|| {
            let mut last_try = Instant::now();
            let mut client = net::connect(address);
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
