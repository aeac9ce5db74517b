//! The hidden checks: one for each rule of the lesson.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::task::Poll::{Pending, Ready};
use std::task::{Context, Poll, Waker};
use std::thread;

use executor::{Cancelled, Executor, JoinHandle, Spawner};
use probe::cost::{Phases, each_phase_grows_linearly};
use probe::wakes::{Boxed, Events, after_first_poll, from_another_thread};
use probe::{
    CountingWaker, DropCounter, Gate, Spy, Task, check, fail, if_stuck, note, race, require, spy,
    yield_times,
};

const RETURNED_EARLY: &str = "`run` returned while a task was unfinished. An empty queue is not \
    the end, since a task may be waiting. Does `run` count those? If they are in a map, does each \
    have a key of its own?";
const HANDLE_EARLY: &str = "The handle was ready before its task. Is the sender dropped early? It \
    must move into the task's future.";

type Job = Boxed;

fn start(spawner: &Spawner, name: &str, job: Job) -> (JoinHandle<()>, Spy) {
    let (job, seen) = spy(name, job);
    note(format!("spawn \"{name}\""));
    (spawner.spawn(job), seen)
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
    let Some(waker) = wakers.try_iter().last() else {
        fail!(
            "A queued task was not polled. Does `run_until_idle` go on until the queue is \
            empty?"
        )
    };
    waker
}

#[check(stage = 1, points = 1)]
fn many_wakes_lead_to_one_poll() {
    if_stuck(
        "A task was woken many times, and a call never returned. Can a wake block, as on a full \
         channel? Queue a task only if it is not queued already.",
    );
    let mut executor = Executor::new();
    let [(first, first_wakers), (second, second_wakers)] = [waiter(), waiter()];
    let (_, first) = start(&executor.spawner(), "first", first);
    let (_, second) = start(&executor.spawner(), "second", second);
    note("call `run_until_idle`");
    executor.run_until_idle();
    for wakes in [2, 50] {
        let before = first.polls() + second.polls();
        let wakers = [latest(&first_wakers), latest(&second_wakers)];
        (0..wakes).for_each(|_| wakers.iter().for_each(Waker::wake_by_ref));
        note("call `run_until_idle`");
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

#[check(stage = 1, points = 1)]
fn a_wake_during_a_poll_is_not_lost() {
    if_stuck(
        "A task was woken during its poll, and a call never returned. Do you hold the queue's lock \
         while you poll, or another lock that the wake needs?",
    );
    let mut executor = Executor::new();
    let job = async {
        yield_times(3).await;
        from_another_thread(|waker| waker.wake_by_ref()).await;
    };
    let (_, seen) = start(&executor.spawner(), "task", Box::pin(job));
    note("call `run_until_idle`");
    executor.run_until_idle();
    require!(
        seen.finished(),
        "A task was woken while it ran, and was not polled again. Is its flag cleared after the \
         poll, and not before? Does `run_until_idle` go on until the queue is empty?"
    );
}

#[check(stage = 2, points = 1)]
fn a_handle_wakes_its_latest_waker() {
    let mut executor = Executor::new();
    let gate = Gate::new("the gate that the task waits at");
    let mut handle =
        Task::new("handle", start(&executor.spawner(), "task", Box::pin(gate.wait())).0);
    for _ in 0..3 {
        handle.replace_waker();
        require!(handle.run_until_stalled().is_pending(), HANDLE_EARLY);
        note("call `run_until_idle`");
        executor.run_until_idle();
    }
    gate.open();
    note("call `run_until_idle`");
    executor.run_until_idle();
    handle.wait_for_wake();
    require!(
        handle.finish().is_ok(),
        "The task finished, so its handle must give the output. Does the task await its future, \
         and leave the output where the handle looks?"
    );
}

#[check(stage = 3, points = 1)]
fn a_busy_task_does_not_starve_the_others() {
    if_stuck(
        "Several tasks woke themselves, and `run` never returned. Does a wake during a poll queue \
         the task again?",
    );
    let mut executor = Executor::new();
    let done = Gate::new("the gate that ends the busy tasks");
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
    for (name, job) in [("busy", first), ("other", Box::pin(modest)), ("busy too", last)] {
        start(&executor.spawner(), name, job);
    }
    note("call `run`");
    executor.run();
}

#[check(stage = 3, points = 1)]
fn a_finished_task_stays_finished() {
    if_stuck(
        "A task was woken as it finished and again later, and a call never returned. Does a late \
         wake upset the count of unfinished tasks?",
    );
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
        "`run_until_idle` returned with a task still due a poll. Does it stop when it pops a \
         finished task? It must skip it and go on."
    );

    // This one may be given the finished task's place.
    let gate = Gate::new("the gate that \"next\" waits at");
    let (_handle, next) = start(&executor.spawner(), "next", Box::pin(gate.wait()));
    note("call `run_until_idle`");
    executor.run_until_idle();
    harmless(&mut || {
        note("wake the task that has finished");
        late.wake_by_ref();
        note("call `run_until_idle`");
        executor.run_until_idle();
    });
    require!(
        next.polls() == 1,
        "A wake of a finished task led to a poll of another task. Is the number of a finished \
         task given out again, while its waker still has it?"
    );
    harmless(&mut || {
        note("wake the task that has finished");
        late.wake_by_ref();
        gate.open();
        note("call `run`");
        executor.run();
    });
    require!(next.finished(), "`run` returned early. Did a late wake count as a second finish?");

    let (job, wakers) = waiter();
    start(&executor.spawner(), "cancelled", job);
    note("call `run_until_idle`");
    executor.run_until_idle();
    note("drop the executor");
    drop(executor);
    let cancelled = latest(&wakers);
    harmless(&mut || [&late, &cancelled].into_iter().for_each(Waker::wake_by_ref));
}

const SLEPT_ON: &str = "Every task had been woken, and `run` never returned. Can a wake get in \
    between the look at the queue and the sleep, or just before the queue or the task's flag is \
    changed?";
const NOT_RUN: &str = "A task was spawned or woken, the executor then ran, and the task did not \
    finish. Can its place in the queue, or in the list of tasks, be lost to another thread?";
const EXTRA_POLL: &str = "A task was polled more often than it was due. Can two threads both find \
    that it is not queued, and both queue it?";

/// An executor with a task for each job. In a scene, a spy's locks would order the threads.
fn executor_with(jobs: Vec<Job>) -> (Executor, Vec<JoinHandle<()>>) {
    let executor = Executor::new();
    let handles = jobs.into_iter().map(|job| executor.spawner().spawn(job)).collect();
    (executor, handles)
}

#[track_caller]
fn require_finished(handles: Vec<JoinHandle<()>>, diagnosis: &'static str) {
    for handle in handles {
        require!(
            matches!(Task::new("handle", handle).run_until_stalled(), Ready(Ok(()))),
            diagnosis
        );
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn a_wake_may_come_at_any_time() {
    if_stuck(SLEPT_ON);
    // The task is new, already waits, or also wakes itself in its first poll.
    for (is_new, wakes_itself) in [(true, false), (false, false), (true, true)] {
        for name in ["run", "run_until_idle"] {
            race::explore(move || {
                let events = Events::default();
                let own_wake = move |waker: &Waker| {
                    if wakes_itself {
                        waker.wake_by_ref()
                    }
                };
                let job = after_first_poll(events.after(1), Box::new(own_wake));
                let (mut executor, handles) = executor_with(vec![job]);
                if !is_new {
                    executor.run_until_idle();
                }
                let run = || if name == "run" { executor.run() } else { executor.run_until_idle() };
                race::two((name, run), ("wake", || events.wake()));
                if name == "run" {
                    require_finished(handles, RETURNED_EARLY);
                } else {
                    executor.run_until_idle();
                    require_finished(handles, NOT_RUN);
                }
                require!(events.polls() <= 2 + usize::from(wakes_itself), EXTRA_POLL);
            });
        }
    }
    // A task that is woken as it finishes must not count as a second one that has.
    race::explore_briefly(|| {
        let (last, other) = (Events::default(), Events::default());
        let (mut executor, handles) = executor_with(vec![last.after(0), other.after(1)]);
        race::two(
            ("run", || executor.run()),
            ("wake both tasks", || [&last, &other].map(Events::wake)),
        );
        require_finished(handles, RETURNED_EARLY);
    });
}

#[check(stage = 3, points = 1, seconds = 10)]
fn two_wakes_may_come_at_once() {
    if_stuck(SLEPT_ON);
    for same_task in [true, false] {
        race::explore(move || {
            let (first, second) = (Events::default(), Events::default());
            let (mut executor, _handles) = executor_with(vec![first.after(9), second.after(9)]);
            executor.run_until_idle();
            let other = if same_task { &first } else { &second };
            race::two(("wake", || first.wake()), ("wake by ref", || other.wake_by_ref()));
            executor.run_until_idle();
            let (polls, due) = (first.polls() + second.polls(), 4 - usize::from(same_task));
            require!(polls >= due, "A task was woken, and not polled. Can one wake undo another?");
            require!(polls == due, EXTRA_POLL);
        });
        race::explore(move || {
            let (first, second) = (Events::default(), Events::default());
            let jobs = if same_task {
                vec![first.after(2)]
            } else {
                vec![first.after(1), second.after(1)]
            };
            let (mut executor, handles) = executor_with(jobs);
            executor.run_until_idle();
            let other = if same_task { &first } else { &second };
            race::three(
                ("run", || executor.run()),
                ("wake", || first.wake()),
                ("wake by ref", || other.wake_by_ref()),
            );
            require_finished(handles, RETURNED_EARLY);
        });
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn a_spawn_may_come_at_any_time() {
    if_stuck(
        "There were no tasks, and `run` did not return. Look for unfinished tasks before you \
         sleep.",
    );
    note("call `run` with no tasks");
    Executor::new().run();
    if_stuck(
        "Another thread spawned a task, and `run` never returned. Does a spawn rouse it? Can the \
         task be polled, or even finish, before it is on the list of tasks?",
    );
    // `run` is kept going by a task that waits for the new one, or for the end of the spawn.
    for waits_for_the_task in [true, false] {
        race::explore(move || {
            let (events, runner) = (Arc::new(Events::default()), thread::current().id());
            let (mut executor, waiter) = executor_with(vec![events.after(1)]);
            let (spawner, done) = (executor.spawner(), Arc::clone(&events));
            let job: Job = Box::pin(async move {
                require!(
                    thread::current().id() == runner,
                    "Poll every task on the thread that calls `run`. Does `spawn` or `wake` poll \
                     it, where it should only queue it?"
                );
                if waits_for_the_task {
                    done.wake();
                }
            });
            let spawn = move || {
                let handle = spawner.spawn(job);
                if !waits_for_the_task {
                    events.wake();
                }
                handle
            };
            let ((), handle) = race::two(("run", || executor.run()), ("spawn", spawn));
            require_finished(waiter, RETURNED_EARLY);
            executor.run();
            require_finished(vec![handle], NOT_RUN);
        });
    }
    // It meets the return of `run`, another spawn, or a wake.
    for rival in ["run", "run_until_idle", "another spawn", "wake"] {
        race::explore_briefly(move || {
            let events = Events::default();
            let (mut executor, mut handles) =
                executor_with(vec![events.after(usize::from(rival == "wake"))]);
            if rival == "wake" {
                executor.run_until_idle();
            }
            let spawn = |spawner: Spawner| spawner.spawn(Box::pin(yield_times(1)) as Job);
            let spawner = executor.spawner();
            let act = || match rival {
                "run" => executor.run(),
                "run_until_idle" => executor.run_until_idle(),
                "wake" => events.wake(),
                _ => handles.push(spawn(executor.spawner())),
            };
            let ((), handle) = race::two((rival, act), ("spawn", move || spawn(spawner)));
            handles.push(handle);
            executor.run();
            require_finished(handles, NOT_RUN);
        });
    }

    if_stuck(
        "Two threads each ran an executor of their own, and one never returned. Do the two share a \
         `static`?",
    );
    race::explore_briefly(|| {
        let run_its_own = || {
            const MIXED: &str = "Two threads each ran an executor of their own, and a task was not \
                run by the one that it was spawned on. Do the two share a `static`?";
            let runner = thread::current().id();
            let job = move || -> Job {
                Box::pin(async move {
                    yield_times(1).await;
                    require!(thread::current().id() == runner, MIXED);
                })
            };
            let (mut executor, handles) = executor_with(vec![job(), job()]);
            executor.run();
            require_finished(handles, MIXED);
        };
        race::two(("one executor", run_its_own), ("another executor", run_its_own));
    });
}

#[check(stage = 4, points = 1)]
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
        start(&spawner, "owns its waker", Box::pin(ring)),
        start(&spawner, "waiting", Box::pin(gate.wait())),
        start(&spawner, "no waker", Box::pin(pending())),
    ];
    note("call `run_until_idle`");
    executor.run_until_idle();
    tasks.push(start(&spawner, "unpolled", Box::pin(pending())));
    let mut handles = Vec::new();
    for (handle, seen) in tasks {
        let mut handle = Task::new("handle", handle);
        require!(
            handle.run_until_stalled().is_pending(),
            "A task was given up while its executor was alive. Do you keep every unfinished task, \
             even one with no waker, under a key that no later task can be given?"
        );
        handles.push((handle, seen));
    }
    note("drop the executor");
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
        "A task that is spawned after the executor has gone must be dropped, and give \
         `Cancelled`. Does `spawn` look whether the executor has closed?"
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
        note("a future's destructor runs");
        let (_, heir) = start(&self.spawner, "spawned in a drop", Box::pin(async {}));
        self.heirs.lock().unwrap().push(heir);
    }
}

#[check(stage = 4, points = 1)]
fn a_destructor_may_spawn_and_wake() {
    if_stuck(
        "A future's destructor spawned or woke a task, and a call never returned. Do you release \
         the queue's lock before you drop a future?",
    );
    let mut executor = Executor::new();
    let (spawner, heirs) = (executor.spawner(), Arc::new(Mutex::new(Vec::new())));
    let add = |finishes| {
        let gate = Gate::new("the gate that \"waiter\" waits at");
        start(&spawner, "waiter", Box::pin(gate.wait()));
        let noisy = Noisy { finishes, gate, spawner: spawner.clone(), heirs: heirs.clone() };
        start(&spawner, "spawns in its drop", Box::pin(noisy));
    };
    add(true);
    note("call `run`");
    executor.run();
    add(false);
    note("call `run_until_idle`");
    executor.run_until_idle();
    add(false);
    note("drop the executor");
    drop(executor);
    add(false);
    let heirs = heirs.lock().unwrap();
    require!(
        heirs.len() == 4 && heirs[0].finished() && heirs.iter().all(Spy::dropped),
        "A task that a destructor spawned was leaked. It must run, or be dropped if the executor \
         is going. Is the executor marked closed before you drop its futures?"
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

#[check(stage = 4, points = 1, seconds = 5)]
fn cost_grows_in_step_with_the_tasks() {
    const SLOW: &str = "Each task costs more when there are many. Is there a step that scans or \
        shifts all the tasks, such as `contains`, `retain` or `Vec::remove(0)`? Use a `VecDeque` \
        and a map.";
    if_stuck(
        "A run of up to 100,000 tasks did not finish in time. Is there a step that scans or shifts \
         all the tasks, or a queue that can fill up?",
    );
    // The tasks are spawned, go once round a full queue, drain it, and finish one at a time.
    let relay = |tasks: u32, phases: &Phases| {
        let mut executor = Executor::new();
        let (spawner, gate) =
            (executor.spawner(), Gate::new("the gate that the first task waits at"));
        let progress = Arc::new(Progress { phases: phases.clone(), ..Progress::default() });
        note(format!("spawn a chain of {tasks} tasks, which each await the one before"));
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
            "In a long chain of tasks, some never finished. Is there a limit on the queue, or on \
             the polls of one `run_until_idle`?"
        );
    };
    require!(each_phase_grows_linearly(2_000, 100_000, &relay), SLOW);
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_task_may_end_at_any_time() {
    if_stuck(
        "A task finished or was cancelled, and its handle was never woken, or a call never \
         returned. Can the task end between the handle's look and its storing of the waker?",
    );
    for (name, finishes) in [("finish the task", true), ("drop the executor", false)] {
        // The handle is awaited for the first time, awaited with a new waker, or dropped.
        for (earlier_polls, awaits) in [(0, true), (1, true), (1, false)] {
            race::explore(move || {
                let (mut executor, outputs) = (Executor::new(), DropCounter::new());
                let output = outputs.token();
                let mut handle = Box::pin(executor.spawner().spawn(async { output }));
                let earlier = CountingWaker::new("earlier");
                for _ in 0..earlier_polls {
                    let poll = handle.as_mut().poll(&mut Context::from_waker(earlier.waker()));
                    require!(poll.is_pending(), HANDLE_EARLY);
                }
                let end = move || {
                    if finishes {
                        executor.run();
                        Some(executor)
                    } else {
                        None
                    }
                };
                let (executor, has_output) = race::two(
                    (name, end),
                    (if awaits { "await the handle" } else { "drop the handle" }, move || {
                        awaits.then(|| Task::new("handle", handle).finish().is_ok())
                    }),
                );
                require!(
                    has_output != Some(!finishes),
                    "A handle must give the output if its task finished, and `Cancelled` if not. \
                     Does it look for the output before it looks whether the task has gone?"
                );
                note("drop the executor");
                drop(executor);
                require!(
                    outputs.alive() == 0,
                    "The task and its handle have gone, and the output lives on. Does the task \
                     stay in the map, or own an `Arc` of itself?"
                );
            });
        }
    }

    if_stuck(
        "Two threads spawned at once, and a later call never returned. Can both take the same \
         number, or spoil the count of tasks?",
    );
    for ends_first in 0..2 {
        race::explore_briefly(move || {
            let (mut executor, events) = (Executor::new(), [(); 2].map(|()| Events::default()));
            let [first, second] = [0, 1].map(|task| (executor.spawner(), events[task].after(1)));
            let spawn = |(spawner, job): (Spawner, Job)| move || spawner.spawn(job);
            let (a, b) = race::two(("spawn", spawn(first)), ("another spawn", spawn(second)));
            executor.run_until_idle();
            events[ends_first].wake();
            executor.run_until_idle();
            note("drop the executor");
            drop(executor);
            let ends = [a, b].map(|handle| Task::new("handle", handle).run_until_stalled());
            require!(
                matches!(
                    (&ends[ends_first], &ends[1 - ends_first]),
                    (Ready(Ok(())), Ready(Err(_)))
                ),
                "Two threads spawned at once, and the executor lost track of one of the tasks. Can \
                 both take the same number, or the same place in a list?"
            );
        });
    }

    if_stuck(
        "The executor was dropped while another thread spawned or woke, and they got stuck. Is a \
         future dropped under the lock, or are two locks taken in opposite orders?",
    );
    for (rival, is_polled) in [("spawn", false), ("spawn", true), ("wake", true)] {
        race::explore(move || {
            let (events, futures) = (Events::default(), DropCounter::new());
            let mut executor = Executor::new();
            let (spawner, kept) = (executor.spawner(), executor.spawner());
            // It holds a spawner, and `events` holds its waker.
            let (wait, held) = (events.after(9), (futures.token(), executor.spawner()));
            let job: Job = Box::pin(async move {
                let _held = held;
                wait.await;
            });
            let (mut job, mut handle) = (Some(job), None);
            if rival == "wake" {
                handle = job.take().map(|job| spawner.spawn(job));
                executor.run_until_idle();
            }
            let end = move || {
                if is_polled {
                    executor.run_until_idle();
                }
            };
            let (slot, events) = (&mut handle, &events);
            let act = move || match job {
                Some(job) => *slot = Some(spawner.spawn(job)),
                None => events.wake(),
            };
            race::two(("drop the executor", end), (rival, act));
            let poll = handle.map(|handle| Task::new("handle", handle).run_until_stalled());
            require!(
                futures.alive() == 0 && matches!(poll, Some(Ready(Err(Cancelled)))),
                "The executor has gone, and a task was not dropped to give `Cancelled`. Can the \
                 executor close between another thread's look and its adding of the task?"
            );
            drop(kept);
        });
    }
}
