//! The hidden checks: one for each rule of the lesson.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::task::{Poll, Waker};
use std::thread::{self, ThreadId};

use crossbeam_deque::Injector;
use probe::threads::{until_asleep, until_idle};
use probe::{DropCounter, Gate, Spy, check, fail, if_stuck, note, race, require, spy, yield_times};
use work_stealing::{Pool, Queue, Spawner, Task};

use crate::visible::support::{
    LEFT_WAITING, Place, SHUTDOWN_HANGS, occupy, pushes, settle, spawn_marker, start, watched_pool,
};

const WAKE_LOST: &str = "A task was woken, the workers sleep, and no poll has followed that wake. \
    Can a wake get in between two steps of another, or of a worker that ends a poll or falls \
    asleep?";
const STUCK: &str = "A spawn or a wake never returned. Does it wait for a poll to end, or do two \
    threads take two locks in opposite orders?";

/// Spawns a task that is ready on poll number `polls`, and waits for its first
/// poll, which lasts until `leave` is open.
fn spawn_waiter(spawner: &Spawner, mut polls: usize, leave: Option<Gate>) -> (Waker, Spy) {
    let (sender, wakers) = mpsc::channel();
    let future = poll_fn(move |context| {
        let _ = sender.send(context.waker().clone());
        leave.iter().for_each(Gate::block);
        polls -= 1;
        if polls == 0 { Poll::Ready(()) } else { Poll::Pending }
    });
    let (future, seen) = spy("waiter", future);
    note("spawn a task");
    spawner.spawn(future);
    (wakers.recv().expect("a spawned task is polled"), seen)
}

/// Wakes and spawns when it is dropped, as a future that owns a channel's end may.
struct Farewell(Waker, Spawner);

impl Drop for Farewell {
    fn drop(&mut self) {
        note("a future's destructor wakes and spawns");
        self.0.wake_by_ref();
        self.1.spawn(async {});
    }
}

#[check(points = 1, stage = 1, in_turns)]
fn a_wake_during_a_poll_waits_its_turn() {
    let (spawner, leave) = (start(2), Gate::new("the way for the poll to end"));
    let (waker, seen) = spawn_waiter(&spawner, 2, Some(leave.clone()));
    if_stuck(
        "A task was woken during its poll, and `wake` did not return. Does the worker hold a lock \
         that it needs while it polls?",
    );
    waker.wake_by_ref();
    waker.wake_by_ref();
    settle();
    if_stuck(
        "A task was woken during its poll, and then the other worker ran no new task. Did it take \
         the task that is still being polled, and wait for that poll? Only note the wake, and \
         queue the task when its poll ends.",
    );
    spawn_marker(&spawner).block();
    leave.open();
    settle();
    require!(
        seen.finished(),
        "A wake came from another thread during a poll, and no poll followed. Is it noted, and \
         the task queued again when the poll ends?"
    );
}

#[check(points = 1, in_turns)]
fn a_task_is_queued_once_and_dropped_when_done() {
    let spawner = start(1);
    let (waker, seen) = spawn_waiter(&spawner, 2, None);
    let go = occupy(&spawner, || {});
    let queued = pushes(|| (0..10).for_each(|_| waker.wake_by_ref()));
    require!(
        queued == [Place::Shared],
        "Ten wakes from outside must put an idle task in the shared queue once. Does only the \
         wake that finds it idle push it?"
    );
    go.open();
    settle();
    require!(
        seen.finished(),
        "An idle task was woken ten times, and was not polled again. Does a wake leave a task \
         that is already queued as it is, with its future? Does the worker poll what it pops?"
    );
    require!(
        seen.dropped(),
        "A task was woken for its last poll, and its future was never dropped. Does it live as \
         long as its waker? Drop it at `Ready`."
    );
    waker.wake();
    if_stuck(
        "A late wake of a finished task stopped the worker. Does a wake leave the state `Done` as \
         it is, and push nothing?",
    );
    spawn_marker(&spawner).block();

    if_stuck(
        "A finished future woke its task and spawned as it was dropped, and that stopped the \
         worker. Is a lock held while a future is dropped?",
    );
    let (inner, mut farewell) = (spawner.clone(), None);
    spawner.spawn(poll_fn(move |context| {
        farewell.replace(Farewell(context.waker().clone(), inner.clone()));
        Poll::Ready(())
    }));
    settle();
    spawn_marker(&spawner).block();
}

#[check(points = 1, in_turns)]
fn a_panic_ends_only_its_task() {
    let spawner = start(1);
    let (sender, _kept_wakers) = mpsc::channel();
    let (future, seen) = spy("panics", async move {
        let _ = poll_fn(|context| Poll::Ready(sender.send(context.waker().clone()))).await;
        yield_times(1).await;
        note("the task panics");
        std::panic::resume_unwind(Box::new(()))
    });
    note("spawn a task");
    spawner.spawn(future);
    settle();
    if_stuck(
        "A task panicked, and its worker ran no task after that. Is the panic caught round the \
         poll? Does it poison a lock?",
    );
    spawn_marker(&spawner).block();
    require!(
        seen.polls() == 2 && seen.dropped(),
        "A task that has panicked must be dropped, even if its waker lives on. Does a panic lead \
         to the same state as `Ready`?"
    );
}

#[check(points = 1, stage = 2, in_turns)]
fn tasks_go_to_the_queue_of_their_worker() {
    let (spawner, other_pool) = (start(2), start(2));
    note("spawn from outside the pool");
    let outside = pushes(|| spawner.spawn(async {}));
    require!(
        outside == [Place::Shared],
        "A spawn from outside the pool must push to the shared queue. Does a push go there \
         whenever the thread is no worker of this pool?"
    );

    let wakers = [(); 2].map(|()| spawn_waiter(&spawner, 2, None).0);
    settle();
    if_stuck(
        "Two tasks were spawned on two sleeping workers, and they did not run at once. Does each \
         push wake a worker? Does a worker hold a lock while it polls?",
    );
    let ((sender, results), both) = (mpsc::channel(), Arc::new(Barrier::new(2)));
    for waker in wakers {
        let (own, other, sender, both) =
            (spawner.clone(), other_pool.clone(), sender.clone(), both.clone());
        spawner.spawn(async move {
            both.wait();
            note("the task spawns and wakes on its own pool");
            let spawned = pushes(|| own.spawn(async {}));
            require!(
                matches!(spawned[..], [Place::Local(_)]) && pushes(|| waker.wake()) == spawned,
                "A task that is spawned or woken on a worker must go to that worker's own queue. \
                 Does each worker record in a `thread_local!` which one it is, and does a push \
                 look there?"
            );
            note("the task spawns on another pool");
            require!(
                pushes(|| other.spawn(async {})) == [Place::Shared],
                "A worker of one pool spawned on another, and did not push to that pool's shared \
                 queue. Does the thread-local say which pool the thread works for?"
            );
            let _ = sender.send(spawned[0]);
        });
        settle();
    }
    require!(
        results.recv() != results.recv(),
        "Two workers pushed to the same local queue. Does each record its own index?"
    );
}

/// Spawns a task that spawns the next, until `stop` opens.
fn relay(spawner: Spawner, stop: Gate, turn: usize) {
    require!(
        turn < 1_100,
        "The shared queue starved behind tasks that keep a local queue busy. Every \
         so many polls, try the shared queue first."
    );
    if !stop.is_open() {
        spawner.clone().spawn(async move { relay(spawner, stop, turn + 1) });
    }
}

#[check(points = 1, in_turns)]
fn no_queue_is_starved() {
    if_stuck(
        "A queued task never ran, though the worker was free to take it. Does a worker look at \
         its own queue and at the shared one?",
    );
    let (spawner, stop) = (start(1), Gate::new("the gate that ends the chain of spawns"));
    let (inner, until, opener) = (spawner.clone(), stop.clone(), stop.clone());
    let go = occupy(&spawner, || relay(inner, until, 0));
    note("spawn a short task");
    spawner.spawn(async move { opener.open() });
    go.open();
    stop.block();

    let (backlog, done) =
        (Arc::new(AtomicUsize::new(0)), Gate::new("the gate that says the task is done"));
    let (inner, ran, opener) = (spawner.clone(), backlog.clone(), done.clone());
    let go = occupy(&spawner, move || {
        inner.spawn(async move {
            require!(
                ran.load(SeqCst) <= 1_000,
                "A local task starved behind a long shared queue. Do not always try the \
                 shared queue first."
            );
            opener.open();
        });
    });
    note("spawn 1,100 tasks from outside");
    for ran in vec![backlog; 1_100] {
        spawner.spawn(async move { _ = ran.fetch_add(1, SeqCst) });
    }
    go.open();
    done.block();

    let (inner, done) = (spawner.clone(), Gate::new("the gate that says the task is done"));
    let opener = done.clone();
    spawner.spawn(async move {
        let sibling = spawn_marker(&inner);
        for turn in 0.. {
            require!(
                turn < 1_100,
                "A task that yields was polled again and again ahead of others. Put it at \
                 the back of a queue."
            );
            if sibling.is_open() {
                return opener.open();
            }
            yield_times(1).await;
        }
    });
    done.block();
}

#[check(points = 1, stage = 3, in_turns)]
fn shutdown_ends_the_polls_and_drops_the_tasks() {
    let endless = "Tasks that never finish were left, and shutdown did not return. Does it wait for them? \
         Do the workers look at the stop flag between polls?";
    if_stuck(SHUTDOWN_HANGS);
    let idle = watched_pool(3);
    note("call `shutdown`");
    idle.shutdown();

    if_stuck(endless);
    let (pool, tasks) = (watched_pool(2), DropCounter::new());
    let spawner = pool.spawner();
    let (waker, waiter) = spawn_waiter(&spawner, 2, None);
    let go = occupy(&spawner, || {});
    note("another thread calls `shutdown`");
    let stopping = thread::spawn(move || pool.shutdown());
    settle();
    require!(
        !stopping.is_finished(),
        "Shutdown returned in the middle of a poll. Join the workers."
    );
    go.open();
    stopping.join().expect("shutdown does not panic");
    if_stuck(
        "A wake or a spawn after shutdown never returned. Is a lock still held, or does it wait \
         for a worker?",
    );
    waker.wake();
    let token = tasks.token();
    note("spawn after shutdown");
    spawner.spawn(async move { drop(token) });
    require!(
        tasks.alive() == 0 && waiter.polls() == 1,
        "After shutdown, a spawn must drop its future, and nothing may be polled. Does a spawner \
         keep the queues alive, and push to them? With a `Weak`, it finds them gone."
    );
    if_stuck(
        "A future that was spawned after shutdown spawned another as it was dropped, and that \
         hung. Is a lock held while a future is dropped?",
    );
    let farewell = Farewell(Waker::noop().clone(), spawner.clone());
    note("spawn after shutdown");
    spawner.spawn(async move { drop(farewell) });

    if_stuck(endless);
    let pool = Pool::new(2);
    let spawner = pool.spawner();
    settle();
    for _ in 0..4 {
        let kept = (tasks.token(), pool.spawner());
        spawner.spawn(async move {
            let _kept = kept;
            yield_times(usize::MAX).await;
        });
    }
    spawn_marker(&spawner).block();
    note("call `shutdown`");
    pool.shutdown();
    require!(
        tasks.alive() == 0,
        "Queued tasks outlived the pool. Do they lead back to the queue that owns them? Empty it, \
         or make that way back `Weak`."
    );
}

/// Spawns tasks, and counts those that have yet to be polled.
#[derive(Clone)]
struct Guests {
    spawner: Spawner,
    waiting: DropCounter,
    leave: Gate,
}

impl Guests {
    fn of(pool: &Pool) -> Self {
        Self {
            spawner: pool.spawner(),
            waiting: DropCounter::new(),
            leave: Gate::new("the way for the polls to end"),
        }
    }

    fn spawn(&self, visit: fn(&Self)) {
        let (guests, waiting) = race::calmly(|| (self.clone(), self.waiting.token()));
        self.spawner.spawn(async move {
            race::calmly(|| drop(waiting));
            visit(&guests);
        });
    }

    fn spawn_brief(&self) {
        self.spawn(|_| {});
    }

    /// The task keeps its worker in its poll until `leave` opens.
    fn spawn_staying(&self) {
        self.spawn(|guests| guests.leave.block());
    }

    fn require_all_polled(&self) {
        settle();
        require!(self.waiting.alive() == 0, LEFT_WAITING);
    }
}

/// Runs `scene` on a pool that is just starting. Every worker must still be of use afterwards.
fn on_a_pool(workers: usize, make: fn(usize) -> Pool, scene: fn(&Pool, &Guests)) -> impl Fn() {
    move || {
        if_stuck(STUCK);
        let pool = race::calmly(|| make(workers));
        let (guests, later) = (Guests::of(&pool), Guests::of(&pool));
        scene(&pool, &guests);
        guests.require_all_polled();
        race::calmly(|| {
            guests.leave.open();
            settle();
            for _ in 0..workers {
                later.spawn_staying();
                later.require_all_polled();
            }
            later.leave.open();
            shut_down(pool);
        });
    }
}

fn shut_down(pool: Pool) {
    if_stuck(SHUTDOWN_HANGS);
    note("call `shutdown`");
    pool.shutdown();
}

#[check(points = 1, stage = 4, seconds = 10)]
fn idle_workers_sleep() {
    let restless = "Workers with nothing to do keep running, or keep waking on a timer. A \
                    timeout only hides a lost wake: sleep until you are told.";
    race::explore(move || {
        race::calmly(|| {
            if_stuck(restless);
            let pool = Pool::new(2);
            require!(until_idle(), restless);
            let guests = Guests::of(&pool);
            let _idle_task = spawn_waiter(&guests.spawner, 2, None);
            guests.spawn_staying();
            guests.spawn_brief();
            require!(until_idle(), restless);
            guests.leave.open();
            require!(until_idle(), restless);
            shut_down(pool);
        });
    });
}

// A worker that leaves a poll goes on to look for work, and then to sleep. So a party that ends a
// poll lets the other party meet each of those steps.

#[check(points = 1, seconds = 10)]
fn a_spawn_before_a_sleep_is_not_lost() {
    race::explore_briefly(on_a_pool(1, Pool::new, |_, guests| {
        let go = race::calmly(|| occupy(&guests.spawner, || {}));
        race::two(("end a poll", || go.open()), ("spawn", || guests.spawn_brief()));
    }));
    race::explore(on_a_pool(2, Pool::new, |_, guests| {
        let spawn = || guests.spawn_staying();
        race::two(("spawn", spawn), ("spawn another", spawn));
    }));
    // The second comes while the first is still queued.
    race::explore_briefly(on_a_pool(1, Pool::new, |_, guests| {
        settle();
        guests.spawn_brief();
        guests.spawn_brief();
    }));
}

#[check(points = 1, seconds = 10)]
fn a_local_push_before_a_sleep_is_not_lost() {
    race::explore_briefly(on_a_pool(2, Pool::new, |_, guests| {
        let inner = guests.clone();
        let spawn_and_stay = move || {
            inner.spawn_brief();
            inner.leave.block();
        };
        let (spawn, go) = race::calmly(|| {
            (occupy(&guests.spawner, spawn_and_stay), occupy(&guests.spawner, || {}))
        });
        race::two(("end a poll", || go.open()), ("let a task spawn", || spawn.open()));
    }));
    race::explore_briefly(on_a_pool(3, Pool::new, |_, guests| {
        settle();
        guests.spawn(|guests| {
            guests.spawn_staying();
            guests.spawn_staying();
            guests.leave.block();
        });
    }));
}

/// A task that is woken for each letter, and that notes how many it has seen.
struct Inbox {
    letters: Arc<Mutex<Letters>>,
    future: DropCounter,
    /// The first poll lasts until this opens.
    leave: Gate,
}

#[derive(Default)]
struct Letters {
    posted: usize,
    seen: usize,
    waker: Option<Arc<Waker>>,
}

impl Inbox {
    /// Returns during the first poll. The task finishes when it has seen `last` letters.
    fn spawn(pool: &Pool, last: usize) -> Self {
        let (letters, future) = (Arc::<Mutex<Letters>>::default(), DropCounter::new());
        let (token, leave, mut finished) =
            (future.token(), Gate::new("the way for the poll to end"), false);
        let inbox = Self { letters: letters.clone(), future, leave: leave.clone() };
        let mut first_poll = Some(leave);
        pool.spawner().spawn(poll_fn(move |context| {
            require!(
                !finished,
                "A future was polled again after it had returned `Ready`. Can a wake overwrite \
                 `Done`, or queue a task that is finishing?"
            );
            finished = race::calmly(|| {
                let (_kept, waker) = (&token, Arc::new(context.waker().clone()));
                let mut letters = letters.lock().unwrap();
                (letters.seen, letters.waker) = (letters.posted, Some(waker));
                letters.seen >= last
            });
            first_poll.take().inspect(|leave| leave.block());
            if finished { Poll::Ready(()) } else { Poll::Pending }
        }));
        settle();
        inbox
    }

    fn post(&self) {
        let waker = race::calmly(|| {
            let mut letters = self.letters.lock().unwrap();
            letters.posted += 1;
            letters.waker.clone().unwrap_or_else(|| fail!(LEFT_WAITING))
        });
        waker.wake_by_ref();
    }

    fn require_seen(&self, count: usize) {
        settle();
        require!(self.letters.lock().unwrap().seen >= count, WAKE_LOST);
    }
}

/// One of several queues that keep their tasks in one list, and take no task twice.
struct Strict {
    index: usize,
    queued: Arc<Mutex<Vec<Queued>>>,
}

/// A task, and the index of its queue.
type Queued = (usize, Arc<Task>);

impl Queue for Strict {
    fn push(&self, task: Arc<Task>) {
        let mut queued = self.queued.lock().unwrap();
        require!(
            !queued.iter().any(|(_, other)| Arc::ptr_eq(other, &task)),
            "A task was pushed while it was already in a queue. Are the look at its state and the \
             change of it one step, both in a wake and at the end of a poll?"
        );
        queued.push((self.index, task));
    }

    fn pop(&self) -> Option<Arc<Task>> {
        let mut queued = self.queued.lock().unwrap();
        let first = queued.iter().position(|(queue, _)| *queue == self.index)?;
        Some(queued.remove(first).1)
    }
}

fn strict_pool(workers: usize) -> Pool {
    let queued = Arc::default();
    let queue = |index| Box::new(Strict { index, queued: Arc::clone(&queued) }) as Box<dyn Queue>;
    Pool::with_queues(queue(workers), (0..workers).map(queue).collect())
}

/// Wakes a task as its poll ends, and then once more. It finishes at wake number `last`.
fn wake_as_a_poll_ends(pool: &Pool, earlier_wakes: usize, last: usize) {
    let inbox = race::calmly(|| Inbox::spawn(pool, last));
    race::calmly(|| (0..earlier_wakes).for_each(|_| inbox.post()));
    race::two(("end its poll", || inbox.leave.open()), ("wake", || inbox.post()));
    inbox.require_seen(last.min(earlier_wakes + 1));
    race::calmly(|| {
        inbox.post();
        inbox.require_seen(last);
        require!(
            inbox.future.alive() == 0,
            "A task has finished, and its future was not dropped. Can a wake that meets the last \
             poll put the future back?"
        );
    });
}

#[check(points = 1, seconds = 10)]
fn a_wake_may_meet_the_end_of_a_poll() {
    race::explore(on_a_pool(2, strict_pool, |pool, _| wake_as_a_poll_ends(pool, 0, 2)));
    race::explore_briefly(on_a_pool(1, strict_pool, |pool, _| wake_as_a_poll_ends(pool, 0, 0)));
}

#[check(points = 1, seconds = 10)]
fn wakes_that_meet_queue_a_task_once() {
    race::explore_briefly(on_a_pool(1, strict_pool, |pool, _| wake_as_a_poll_ends(pool, 1, 3)));
    race::explore_briefly(on_a_pool(1, strict_pool, |pool, _| {
        let (inbox, go) = race::calmly(|| {
            let inbox = Inbox::spawn(pool, 2);
            inbox.leave.open();
            (inbox, occupy(&pool.spawner(), || {}))
        });
        race::two(("wake", || inbox.post()), ("wake again", || inbox.post()));
        race::calmly(|| {
            go.open();
            inbox.require_seen(2);
        });
    }));
}

/// What another thread does to a task while the pool shuts down.
#[derive(Clone, Copy, PartialEq)]
enum Late {
    Spawn,
    Wake,
    EndOfPoll,
}

fn shut_down_beside(workers: usize, party: &'static str, late: Late) {
    race::explore_briefly(move || {
        if_stuck(SHUTDOWN_HANGS);
        let pool = race::calmly(|| Pool::new(workers));
        let (spawner, tasks) = (pool.spawner(), DropCounter::new());
        let (event, over) = (
            Gate::new("the gate that the task waits at"),
            Gate::new("the gate that says shutdown is over"),
        );
        let kept = (tasks.token(), Farewell(Waker::noop().clone(), pool.spawner()));
        let (awaited, returned) = (event.clone(), over.clone());
        let mut task = Some(async move {
            let _kept = kept;
            match late {
                Late::Spawn => {}
                Late::Wake => awaited.wait().await,
                Late::EndOfPoll => awaited.block(),
            }
            yield_times(1).await;
            require!(
                !returned.is_open(),
                "A task was polled after `shutdown` had returned. Is every worker joined? Does a \
                 spawn or a wake poll?"
            );
        });
        let mut spawn_or_open = || task.take().map_or_else(|| event.open(), |it| spawner.spawn(it));
        if late != Late::Spawn {
            race::calmly(|| (spawn_or_open(), settle()));
        }
        race::two(("shut down", || (pool.shutdown(), over.open())), (party, spawn_or_open));
        require!(
            tasks.alive() == 0,
            "The pool has shut down, and a task that was spawned or woken at about that time was \
             never dropped. Can it be pushed after the queues were emptied?"
        );
    });
}

#[check(points = 1, seconds = 10)]
fn a_shutdown_may_meet_a_sleep_a_spawn_or_a_wake() {
    shut_down_beside(1, "spawn", Late::Spawn);
    shut_down_beside(2, "wake", Late::Wake);
    shut_down_beside(1, "end a poll", Late::EndOfPoll);
}

/// A shared queue whose `pop` is slow at chosen moments, once one worker has been picked.
#[derive(Clone)]
struct Slow {
    tasks: Arc<Mutex<VecDeque<Arc<Task>>>>,
    /// That worker, and how many more times it may find nothing before it is held.
    picked: Arc<Mutex<Option<(ThreadId, usize)>>>,
    after_a_miss: Gate,
    after_a_find: Gate,
    other_workers: Gate,
}

impl Queue for Slow {
    fn push(&self, task: Arc<Task>) {
        self.tasks.lock().unwrap().push_back(task);
    }

    fn pop(&self) -> Option<Arc<Task>> {
        let pop = || self.tasks.lock().unwrap().pop_front();
        let Some((worker, misses)) = *self.picked.lock().unwrap() else { return pop() };
        if worker != thread::current().id() {
            self.other_workers.block();
            return pop();
        }
        let task = pop();
        if task.is_some() {
            self.after_a_find.block();
        } else if misses == 0 {
            self.after_a_miss.block();
        } else {
            *self.picked.lock().unwrap() = Some((worker, misses - 1));
        }
        task
    }
}

#[check(points = 1, in_turns)]
fn a_worker_that_finds_work_uses_up_no_notification() {
    if_stuck(STUCK);
    for misses in 0..3 {
        let slow = Slow {
            tasks: Arc::default(),
            picked: Arc::default(),
            after_a_miss: Gate::new("the way for a worker that found no task"),
            after_a_find: Gate::new("the way for a worker that found a task"),
            other_workers: Gate::new("the way for the other workers"),
        };
        let local = (0..3).map(|_| Box::new(Injector::new()) as Box<dyn Queue>).collect();
        let pool = Box::leak(Box::new(Pool::with_queues(Box::new(slow.clone()), local)));
        let (guests, picked) = (Guests::of(pool), slow.picked.clone());
        let pick = move || *picked.lock().unwrap() = Some((thread::current().id(), misses));
        let go = occupy(&guests.spawner, pick);
        // Each on a thread of its own, since a worker may be held up with a lock that it needs.
        let spawn = || {
            let guests = guests.clone();
            thread::spawn(move || guests.spawn_staying());
        };
        let steps: [&dyn Fn(); 7] = [
            &|| go.open(),
            &spawn,
            &|| slow.after_a_miss.open(),
            &|| slow.other_workers.open(),
            &spawn,
            &spawn,
            &|| slow.after_a_find.open(),
        ];
        for step in steps {
            let _ = until_asleep();
            step();
        }
        settle();
        require!(
            guests.waiting.alive() == 0,
            "A worker found a task just before it would have slept. Two more were spawned, and one \
             waits in a queue while another worker sleeps. Can a notification go to a worker that \
             has already found work? It must then stop counting as a sleeper, and pass that \
             notification on."
        );
    }
}
