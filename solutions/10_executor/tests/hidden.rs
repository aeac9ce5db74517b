//! The hidden checks: one for each rule of the lesson.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::task::Poll::{Pending, Ready};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use executor::{Cancelled, Executor, JoinHandle, Spawner};
use probe::cost::{Phases, each_phase_grows_linearly};
use probe::threads::until_asleep;
use probe::wakes::{pending_once, racing};
use probe::{Gate, Spy, Task, check, fail, if_stuck, require, spy, yield_times};

type Job = Pin<Box<dyn Future<Output = ()> + Send>>;

fn start(spawner: &Spawner, name: &str, job: Job) -> (JoinHandle<()>, Spy) {
    let (job, seen) = spy(name, job);
    (spawner.spawn(job), seen)
}

/// Boxed, so that the code which starts a thread is compiled once.
fn on_a_thread(work: Box<dyn FnOnce() + Send>) -> thread::JoinHandle<()> {
    thread::spawn(work)
}

/// A job that never finishes, and sends out the waker of each poll.
fn waiter() -> (Job, mpsc::Receiver<Waker>) {
    let (sender, wakers) = mpsc::channel();
    let job = poll_fn(move |context| {
        let _ = sender.send(context.waker().clone());
        Pending
    });
    (Box::pin(job), wakers)
}

#[track_caller]
fn latest(wakers: &mpsc::Receiver<Waker>) -> Waker {
    let Some(waker) = wakers.try_iter().last() else { fail!("A queued task was not polled.") };
    waker
}

#[check(points = 2)]
fn many_wakes_lead_to_one_poll() {
    if_stuck("A burst of wakes got stuck. Queue a task only if it is not queued already.");
    let mut executor = Executor::new();
    let [(first, first_wakers), (second, second_wakers)] = [waiter(), waiter()];
    let (_, first) = start(&executor.spawner(), "first", first);
    let (_, second) = start(&executor.spawner(), "second", second);
    executor.run_until_idle();
    for wakes in [2, 50] {
        let before = first.polls() + second.polls();
        let wakers = [latest(&first_wakers), latest(&second_wakers)];
        (0..wakes).for_each(|_| wakers.iter().for_each(Waker::wake_by_ref));
        executor.run_until_idle();
        let polls = first.polls() + second.polls() - before;
        require!(polls >= 2, "A task was woken, and not polled. Is its flag ever cleared?");
        require!(
            polls == 2,
            "Several wakes led to several polls. Queue a task only if it is not queued already.",
            "two tasks were woken {wakes} times each, and polled {polls} times in all"
        );
    }
}

#[check(points = 2, seconds = 4)]
fn a_wake_during_a_poll_is_not_lost() {
    if_stuck(
        "A wake during a poll got stuck. It must not need a lock that you hold while you poll.",
    );
    let mut executor = Executor::new();
    let job = async {
        yield_times(3).await;
        pending_once(|waker| {
            let waker = waker.clone();
            on_a_thread(Box::new(move || waker.wake_by_ref())).join().unwrap();
        })
        .await;
    };
    let (_, seen) = start(&executor.spawner(), "task", Box::pin(job));
    executor.run_until_idle();
    require!(
        seen.finished(),
        "A task was woken while it ran, and was not polled again. Clear its flag before you \
         poll, not after, and run until the queue is empty."
    );

    if_stuck("A task parked the thread after a wake, and `run` slept on. Look at the queue first.");
    let parks = pending_once(|waker| {
        waker.wake_by_ref();
        thread::park_timeout(Duration::ZERO);
    });
    start(&executor.spawner(), "parks", Box::pin(parks));
    executor.run();

    if_stuck(
        "A wake came just after a poll, and `run` slept on. Look at the queue under the lock that \
         you wait with, and do not let go of it between the look and the wait.",
    );
    start(&executor.spawner(), "racing", Box::pin(racing(100)));
    executor.run();
    let _handle = executor.spawner().spawn(woken_on_the_way_to_sleep());
    executor.run();
}

/// Between its last look at the queue and its sleep, an answer calls nothing of
/// ours. So a rival naps before each wake, and the poll learns to end just before
/// that nap does. This nearly always finds the gap, but cannot be sure to.
fn woken_on_the_way_to_sleep() -> Job {
    const STEP: Duration = Duration::from_nanos(500);
    let (sender, wakers) = mpsc::channel::<Waker>();
    let sent = Arc::new(AtomicU32::new(0));
    let rivals_sent = Arc::clone(&sent);
    on_a_thread(Box::new(move || {
        for waker in wakers {
            thread::sleep(Duration::from_micros(1));
            rivals_sent.fetch_add(1, SeqCst);
            waker.wake();
        }
    }));
    let (began, mut rounds, mut linger) = (Instant::now(), 0, STEP * 100);
    Box::pin(poll_fn(move |context| {
        rounds += 1;
        if rounds > 1_000 || began.elapsed() > Duration::from_secs(3) {
            return Ready(());
        }
        let _ = sender.send(context.waker().clone());
        let start = Instant::now();
        while start.elapsed() < linger {}
        let too_long = sent.load(SeqCst) >= rounds;
        // On a busy core the rival seldom gets to cut in, so that weighs far more.
        linger = if too_long { linger.saturating_sub(STEP * 8) } else { linger + STEP };
        Pending
    }))
}

#[check(points = 1)]
fn a_busy_task_does_not_starve_the_others() {
    if_stuck("A task woke itself, and `run` got stuck. A wake during a poll must queue it again.");
    let mut executor = Executor::new();
    let done = Gate::new("done");
    let busy = || -> Job {
        let done = done.clone();
        Box::pin(async move {
            for _ in 0..5_000 {
                if done.is_open() {
                    return;
                }
                yield_times(1).await;
            }
            fail!("A task that keeps waking itself starved another. Queue it at the back.");
        })
    };
    let (first, last) = (busy(), busy());
    let modest = async move {
        yield_times(3).await;
        done.open();
    };
    for (name, job) in [("busy", first), ("modest", Box::pin(modest)), ("busy too", last)] {
        start(&executor.spawner(), name, job);
    }
    executor.run();
}

#[check(points = 2)]
fn a_finished_task_stays_finished() {
    if_stuck("A late wake upset the count of unfinished tasks, and `run` never returned.");
    let mut executor = Executor::new();
    let (sender, wakers) = mpsc::channel();
    let short = poll_fn(move |context| {
        sender.send(context.waker().clone()).unwrap();
        context.waker().wake_by_ref();
        Ready(())
    });
    let (_handle, short) = start(&executor.spawner(), "short", Box::pin(short));
    let (_handle, behind) = start(&executor.spawner(), "behind", Box::pin(yield_times(2)));
    let harmless = |action: &mut dyn FnMut()| {
        require!(
            catch_unwind(AssertUnwindSafe(action)).is_ok(),
            "A late wake of a finished task caused a panic. Wakers outlive their tasks and their \
             executor: mark the task done, and ignore later wakes."
        );
    };
    harmless(&mut || executor.run_until_idle());
    let late = latest(&wakers);
    require!(
        short.dropped(),
        "A finished future was kept alive by its waker or its handle. Drop it."
    );
    require!(
        behind.finished(),
        "`run_until_idle` returned with a task still due a poll. When you pop a finished task, \
         skip it and go on. A task that woke itself must be queued again."
    );

    // This one may be given the finished task's place.
    let gate = Gate::new("next");
    let (_handle, next) = start(&executor.spawner(), "next", Box::pin(gate.wait()));
    executor.run_until_idle();
    harmless(&mut || {
        late.wake_by_ref();
        executor.run_until_idle();
    });
    require!(next.polls() == 1, "A wake of a finished task led to a poll of another task.");
    harmless(&mut || {
        late.wake_by_ref();
        gate.open();
        executor.run();
    });
    require!(next.finished(), "`run` returned early. Did a late wake count as a second finish?");

    let (job, wakers) = waiter();
    start(&executor.spawner(), "cancelled", job);
    executor.run_until_idle();
    drop(executor);
    let cancelled = latest(&wakers);
    harmless(&mut || [&late, &cancelled].into_iter().for_each(Waker::wake_by_ref));
}

#[check(points = 1)]
fn a_handle_wakes_its_latest_waker() {
    let mut executor = Executor::new();
    let gate = Gate::new("task");
    let mut handle =
        Task::new("handle", start(&executor.spawner(), "task", Box::pin(gate.wait())).0);
    for _ in 0..3 {
        handle.replace_waker();
        require!(handle.run_until_stalled().is_pending(), "The handle was ready before its task.");
        executor.run_until_idle();
    }
    gate.open();
    executor.run_until_idle();
    handle.wait_for_wake();
    require!(handle.finish().is_ok(), "The task finished, so its handle must give the output.");
}

#[check(points = 1)]
fn another_thread_can_spawn_while_run_sleeps() {
    if_stuck("`run` must return at once if there are no tasks.");
    let mut executor = Executor::new();
    executor.run();
    if_stuck("Another thread spawned a task, and `run` slept on. Spawning must rouse it too.");
    let (spawner, gate, runner) = (executor.spawner(), Gate::new("done"), thread::current().id());
    start(&spawner, "waiter", Box::pin(gate.wait()));
    let job = async move {
        require!(
            thread::current().id() == runner,
            "Poll every task on the thread that calls `run`."
        );
        gate.open();
    };
    let rival = on_a_thread(Box::new(move || {
        let _ = until_asleep();
        start(&spawner, "remote", Box::pin(job));
    }));
    executor.run();
    rival.join().unwrap();
}

#[check(points = 2)]
fn dropping_the_executor_cancels_its_tasks() {
    let mut executor = Executor::new();
    let (spawner, gate) = (executor.spawner(), Gate::new("never"));
    // It holds its own waker and a spawner, so counting references cannot free it.
    let (own_gate, own_spawner) = (Gate::new("own"), spawner.clone());
    let ring = async move {
        own_gate.wait().await;
        drop(own_spawner);
    };
    // It leaves a gap among the tasks before the last one is spawned.
    let _finished = start(&spawner, "short", Box::pin(async {}));
    let mut tasks = vec![
        start(&spawner, "ring", Box::pin(ring)),
        start(&spawner, "waiting", Box::pin(gate.wait())),
        start(&spawner, "no waker", Box::pin(pending())),
    ];
    executor.run_until_idle();
    tasks.push(start(&spawner, "unpolled", Box::pin(pending())));
    let mut handles = Vec::new();
    for (handle, seen) in tasks {
        let mut handle = Task::new("handle", handle);
        require!(
            handle.run_until_stalled().is_pending(),
            "A task was given up while its executor was alive. Keep every unfinished task, under \
             a key that no later task can be given."
        );
        handles.push((handle, seen));
    }
    drop(executor);
    for (mut handle, seen) in handles {
        require!(
            seen.dropped(),
            "The executor has gone, and an unfinished future was leaked. A waker can keep its \
             task alive, so take the future out of each task yourself."
        );
        require!(
            handle.was_woken() && matches!(handle.run_until_stalled(), Ready(Err(Cancelled))),
            "A task was dropped, and its handle was not woken to give `Cancelled`. That must \
             happen even if the task was never polled."
        );
    }
    let (handle, seen) = start(&spawner, "too late", Box::pin(pending()));
    require!(
        seen.dropped()
            && matches!(Task::new("handle", handle).run_until_stalled(), Ready(Err(Cancelled))),
        "A task that is spawned after the executor has gone must be dropped, and give `Cancelled`."
    );
}

/// A future whose destructor wakes a task, and spawns another.
struct Noisy {
    finishes: bool,
    gate: Gate,
    spawner: Spawner,
    heirs: Arc<Mutex<Vec<Spy>>>,
}

impl Future for Noisy {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if self.finishes { Ready(()) } else { Pending }
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        self.gate.open();
        let (_, heir) = start(&self.spawner, "heir", Box::pin(async {}));
        self.heirs.lock().unwrap().push(heir);
    }
}

#[check(points = 1)]
fn a_destructor_may_spawn_and_wake() {
    if_stuck(
        "A future's destructor spawned or woke a task, and got stuck. Release the queue's lock \
         before you drop a future.",
    );
    let mut executor = Executor::new();
    let (spawner, heirs) = (executor.spawner(), Arc::new(Mutex::new(Vec::new())));
    let add = |finishes| {
        let gate = Gate::new("gate");
        start(&spawner, "waiter", Box::pin(gate.wait()));
        let noisy = Noisy { finishes, gate, spawner: spawner.clone(), heirs: heirs.clone() };
        start(&spawner, "noisy", Box::pin(noisy));
    };
    add(true);
    executor.run();
    add(false);
    executor.run_until_idle();
    add(false);
    drop(executor);
    add(false);
    let heirs = heirs.lock().unwrap();
    require!(
        heirs.len() == 4 && heirs[0].finished() && heirs.iter().all(Spy::dropped),
        "A task that a destructor spawned was leaked. It must run, or be dropped if the executor \
         is going. Mark the executor closed before you drop its futures."
    );
}

/// How far a relay of tasks has got.
#[derive(Default)]
struct Progress {
    polls: AtomicU32,
    finished: AtomicU32,
    phases: Phases,
}

impl Progress {
    /// A round is as many polls as there are tasks, in whatever order the answer takes them.
    fn count_poll(&self, round: u32) {
        if self.polls.fetch_add(1, SeqCst) == round {
            self.phases.next();
        }
    }
}

#[check(points = 1, seconds = 5)]
fn cost_grows_in_step_with_the_tasks() {
    const SLOW: &str = "Each task costs more when there are many. Something scans or shifts all \
        the tasks, such as `contains`, `retain` or `Vec::remove(0)`. Use a `VecDeque` and a map.";
    if_stuck(SLOW);
    // The tasks are spawned, go once round a full queue, drain it, and finish one at a time.
    let relay = |tasks: u32, phases: &Phases| {
        let mut executor = Executor::new();
        let (spawner, gate) = (executor.spawner(), Gate::new("go"));
        let progress = Arc::new(Progress { phases: phases.clone(), ..Progress::default() });
        let mut last = spawner.spawn(Box::pin(gate.wait()) as Job);
        for _ in 0..tasks {
            let progress = Arc::clone(&progress);
            last = spawner.spawn(async move {
                progress.count_poll(tasks);
                yield_times(1).await;
                progress.count_poll(tasks);
                progress.finished.fetch_add(last.await.is_ok().into(), SeqCst);
            });
        }
        phases.next();
        executor.run_until_idle();
        phases.next();
        gate.open();
        executor.run_until_idle();
        require!(
            progress.finished.load(SeqCst) == tasks,
            "In a long chain of tasks, some never finished."
        );
    };
    require!(each_phase_grows_linearly(2_000, 100_000, &relay), SLOW);
}
