//! The hidden checks: one for each rule of the lesson.

use std::task::Poll;

use backpressure::{Catalog, Refused, feed};
use futures::{StreamExt, stream};
use probe::threads::until_asleep;
use probe::{DropCounter, Gate, Task, check, if_stuck, note, race, require, require_eq, spy};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{pause, until_idle};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::visible::support::{ADD_REFUSED, bucket, catalog, delay, drain, stage};

/// A channel that holds `items`. Its sender's `capacity` is how many were taken.
fn queued(items: &[u64]) -> (mpsc::Sender<u64>, mpsc::Receiver<u64>) {
    let (sender, receiver) = mpsc::channel(items.len());
    items.iter().for_each(|&item| sender.try_send(item).unwrap());
    (sender, receiver)
}

#[check(stage = 1, points = 1)]
async fn dropping_the_receiver_stops_the_feed() {
    let source = DropCounter::new();
    let token = source.token();
    let endless = stream::iter(0..).map(move |item: u64| {
        let _ = &token;
        require!(
            item < 500,
            "The feed went on taking items with nobody to send them to. Stop when `send` fails."
        );
        item
    });
    note("call `feed`, and drop its receiver");
    drop(feed(endless.boxed(), 2));
    pause(1_000).await;
    require!(
        source.alive() == 0,
        "The feed kept its source after its receiver was dropped. Does its task end when `send` \
         fails?"
    );
}

#[check(stage = 2, points = 1)]
async fn stalled_jobs_stop_the_intake() {
    for workers in [1, 5] {
        let ((sender, input), gate) = (queued(&[0; 200]), Gate::new("the way for jobs to finish"));
        let resizer = gate.clone();
        let _output = stage(input, workers, 8, move |item| {
            let job = spy("job", resizer.wait()).0;
            async move {
                job.await;
                item
            }
        });
        until_idle().await;
        let (running, taken) = (gate.waiting(), sender.capacity());
        note(format!("{taken} items are taken, and {running} jobs run"));
        require!(
            running <= workers,
            "More than `workers` jobs ran at once. Does the loop wait for a job to end when \
             `workers` are running, before it spawns the next?",
            "{running} of {workers}"
        );
        require!(
            running != 1 || workers == 1,
            "Only one job ran at a time, though items and workers were waiting. Do the workers \
             share the input behind a lock? A guard that is made in the head of a `while let` is \
             held through the whole body, so receive in a statement of its own. Or does one loop \
             await each job before it takes the next item?"
        );
        require!(
            running == workers,
            "Fewer than `workers` jobs ran, though items were waiting. Is the limit off by one, \
             or is it `capacity`?",
            "{running} of {workers}"
        );
        require!(
            taken <= workers + 1,
            "The stage took items that it had no worker for. Waiting tasks are an \
             unbounded queue: wait for a free worker before you spawn.",
            "it took {taken} items"
        );
    }
}

#[check(stage = 2, points = 1)]
async fn a_stalled_consumer_stops_the_intake() {
    let (sender, input) = queued(&[1; 200]);
    let output = stage(input, 3, 4, |item| async move { item });
    pause(1_000).await;
    let taken = sender.capacity();
    note(format!("nobody receives, and {taken} items are taken"));
    require!(
        taken <= 4 + 3 + 1,
        "The stage ran ahead of a stalled consumer. Where do the results go while the output is \
         full? A worker is busy until its result has been sent.",
        "it took {taken} items"
    );
    require!(
        output.len() == 4 && output.max_capacity() == 4,
        "The stage must fill a channel of exactly `capacity`, in the background. Does a spawned \
         task do the sending, and `.await` each `send`?"
    );
    note("end the input");
    drop(sender);
    require_eq!(
        drain(output).await.len(),
        200,
        "Results were lost while the output was full. Wait for room."
    );
}

#[check(stage = 2, points = 1)]
async fn running_jobs_go_on_while_the_output_is_full() {
    let jobs = DropCounter::new();
    let counter = jobs.clone();
    let _output = stage(queued(&[10, 20, 30, 40]).1, 4, 1, move |item| {
        let counter = counter.clone();
        async move {
            let _running = counter.token();
            delay(item).await
        }
    });
    pause(1_000).await;
    require!(
        jobs.made() > 0,
        "No job began, though items were waiting. Does a spawned task receive the items, and \
         `.await` what `work` gives?"
    );
    require!(
        jobs.alive() == 0,
        "Jobs that had begun stood still while the output was full. Are they in a buffered \
         stream, which nothing polls while the stage waits to send? Make the send part of each \
         job, or spawn them."
    );
}

#[check(stage = 2, points = 1)]
async fn a_slow_job_holds_up_no_other() {
    let start = Instant::now();
    let output = stage(queued(&[100, 20, 20, 20, 20]).1, 2, 8, delay);
    require_eq!(
        (drain(output).await, start.elapsed().as_millis()),
        (vec![20, 20, 20, 20, 100], 100),
        "Four quick jobs did not come out while one slow one ran. Do they wait behind a slow \
         one? A worker is free as soon as its own job is done."
    );

    let (_quiet, input) = queued(&[10, 20]);
    let output = stage(input, 4, 8, delay);
    pause(1_000).await;
    require!(
        output.len() == 2,
        "A finished job's result was held back while the input was quiet. Send it \
         without waiting for the next item."
    );
}

#[check(stage = 2, points = 1)]
async fn dropping_the_receiver_stops_the_pipeline() {
    let (sender, input) = queued(&[1; 200]);
    let mut output = stage(input, 2, 2, delay);
    output.recv().await;
    note("drop the stage's receiver");
    drop(output);
    pause(1_000).await;
    require!(
        sender.is_closed(),
        "The stage kept its input after its receiver was dropped, so the stages before it work on \
         for nothing. Stop when the output is closed. Does its loop look at the sender's \
         `is_closed`?"
    );
}

/// Everything that `output` gives, until it closes.
fn results(mut output: mpsc::Receiver<u64>) -> Vec<u64> {
    if_stuck(
        "The output stopped, and never closed. Can a task miss the end of a job, of the input or \
         of a wait for room, if that comes on another thread just after it has looked?",
    );
    finish(&mut Task::new("recv", stream::poll_fn(|context| output.poll_recv(context)).collect()))
}

const EACH_ONCE: &str = "With tasks on several threads, each item must still come out once. Can \
    the output close while a result is on its way, or lose its room after you have looked?";

#[check(stage = 2, points = 1, seconds = 10)]
fn a_pipeline_may_span_threads() {
    scene::explore(Tasks::Together, || {
        let output = feed(bucket(2).0, 1);
        require_eq!(scene::beside_the_tasks("consumer", || results(output)), vec![0, 1], EACH_ONCE);
    });
    // The producer, the stage, its jobs and the consumer each have a thread.
    scene::explore(Tasks::ApartFromParent, || {
        let (sender, input) = mpsc::channel(2);
        let output = stage(input, 1, 1, |item| async move { item });
        let produce = move || race::calmly(|| [0, 1].map(|item| sender.try_send(item)));
        let (results, _) = race::two(("consumer", || results(output)), ("producer", produce));
        require_eq!(results, vec![0, 1], EACH_ONCE);
    });
}

/// Two jobs end together. Three more items are waiting by then, or come afterwards.
#[check(stage = 2, points = 1, seconds = 10)]
fn two_jobs_may_end_at_once() {
    for (waiting, capacity) in [(5, 8), (2, 8), (2, 1)] {
        scene::explore(Tasks::OnWorkers, move || {
            let (first, later) = (
                Gate::new("the way for the first jobs to end"),
                Gate::new("the way for the later jobs to end"),
            );
            let (gates, running) = ([first.clone(), later.clone()], DropCounter::new());
            let jobs = running.clone();
            let work = move |item| {
                let (jobs, wait) = (jobs.clone(), gates[usize::from(item >= 2)].wait());
                async move {
                    let _running = jobs.token();
                    wait.await;
                    item
                }
            };
            let (sender, input) = mpsc::channel(5);
            (0..waiting).for_each(|item| _ = sender.try_send(item));
            let output = settled(|| stage(input, 2, capacity, work));
            first.open();
            let _ = until_asleep();
            race::calmly(|| {
                (waiting..5).for_each(|item| _ = sender.try_send(item));
                let _ = probe::threads::until_idle();
                require!(
                    capacity == 1 || running.alive() == 2,
                    "Two jobs ended on two threads, and the number that run now is not `workers`. \
                     Can the end of one overwrite or hide the end of the other?",
                    "{} of 2 are running",
                    running.alive()
                );
                later.open();
                note("end the input");
                drop(sender);
                let mut results = results(output);
                results.sort_unstable();
                require_eq!(results, vec![0, 1, 2, 3, 4], EACH_ONCE);
            });
        });
    }
}

#[check(stage = 3, points = 2)]
async fn a_full_mailbox_makes_callers_wait_or_refuses_them() {
    let database = Gate::new("the way for saves to finish");
    let (catalog, _actor, saved) = catalog(2, &database);
    if_stuck("`add` never finished, though the mailbox had room. Does it wait for the save?");
    for name in ["a", "b"] {
        note(format!("call `add` for {name:?}"));
        require_eq!(catalog.add(name.into()).await, Ok(()), ADD_REFUSED);
        until_idle().await;
    }
    require!(
        database.waiting() == 1,
        "The actor must await each save before it takes the next request. Does it spawn them, or \
         never poll them?"
    );
    note("call `try_add`, with one place free");
    require_eq!(
        catalog.try_add("c".into()),
        Ok(()),
        "`try_add` refused though there was room. Is the mailbox a channel of exactly `capacity`?"
    );
    note("call `try_add`, with no place free");
    require_eq!(
        catalog.try_add("x".into()),
        Err(Refused::Busy),
        "The mailbox held `capacity` requests, so `try_add` must give `Busy`. Is the mailbox a \
         channel of exactly `capacity`? Does `Full` become `Busy`?"
    );

    let mut add = Task::new("add", catalog.add("d".into()));
    require!(
        add.run_until_stalled().is_pending(),
        "The mailbox was full, so `add` must wait for room. Does it await `send`, and not call \
         `try_send`?"
    );
    let mut count = Task::new("count", catalog.count());
    require!(
        count.run_until_stalled().is_pending(),
        "The mailbox was full, so `count` must wait for room. Does it await `send`, and not call \
         `try_send`?"
    );
    drop(count);
    database.open();
    until_idle().await;
    require_eq!(
        add.run_until_stalled(),
        Poll::Ready(Ok(())),
        "Room came free in the mailbox, and the waiting `add` did not give `Ok`. Does it return \
         once the name is in the mailbox?"
    );
    until_idle().await;
    saved.require(
        &["a", "b", "c", "d"],
        "Each name that was accepted must be saved, in order. Do `add` and `try_add` use the one \
         mailbox, and wait for no task of their own?",
    );
}

#[check(stage = 4, points = 1)]
async fn a_caller_that_gives_up_does_no_harm() {
    let database = Gate::new("the way for saves to finish");
    let (catalog, _actor, _) = catalog(4, &database);
    note("call `add`");
    let _ = catalog.add("a".into()).await;
    note("call `count`, and give up before the reply");
    let _ = Task::new("count", catalog.count()).run_until_stalled();
    database.open();
    if_stuck(
        "One caller stopped waiting for its count, and the next one never got a reply. Does the \
         actor wait for its reply to be taken?",
    );
    note("call `count`");
    require_eq!(
        catalog.count().await,
        Ok(1_usize),
        "One caller stopped waiting for its count, and the next did not get the right one. Does \
         the actor end, or panic, when nobody takes a reply? A reply that cannot be sent is no \
         error."
    );
}

#[check(stage = 4, points = 1)]
async fn callers_learn_that_the_actor_has_died() {
    let stopped = "The actor has died, so every call must give `Refused::Stopped`. Does `try_add` \
                   tell a closed mailbox from a full one?";
    let database = Gate::new("the way for saves to finish");
    let (catalog, _actor, _) = catalog(4, &database);
    note("call `add`");
    let _ = catalog.add("poison".into()).await;
    let mut count = Task::new("count", catalog.count());
    let _ = count.run_until_stalled();
    database.open();
    until_idle().await;
    require_eq!(count.run_until_stalled(), Poll::Ready(Err(Refused::Stopped)), stopped);
    if_stuck(stopped);
    note("call `add`");
    require_eq!(catalog.add("a".into()).await, Err(Refused::Stopped), stopped);
    note("call `try_add`");
    require_eq!(catalog.try_add("a".into()), Err(Refused::Stopped), stopped);
    note("call `count`");
    require_eq!(catalog.count().await, Err(Refused::Stopped), stopped);
}

const NEVER_REPLIED: &str = "A call of the catalog, or the actor, never finished. Can either miss \
    a request, a reply, free room or the other's end, if that comes just after it has looked?";

#[check(stage = 4, points = 1, seconds = 10)]
fn callers_may_meet_the_actor_and_each_other() {
    if_stuck(NEVER_REPLIED);
    // Two callers want the one free place.
    scene::explore_deeply(Tasks::Together, || {
        let database = Gate::new("the way for saves to finish");
        let (catalog, ..) = settled(|| catalog(1, &database));
        let _ = settled(|| catalog.try_add("busy".into()));
        let try_add = || catalog.try_add("late".into());
        let given = scene::two(("try_add", try_add), ("another try_add", try_add));
        require!(
            matches!(given, (Ok(()), Err(Refused::Busy)) | (Err(Refused::Busy), Ok(()))),
            "Two threads called `try_add` with room for one, so one must get `Ok` and one `Busy`. \
             Is looking for room one step with taking it?",
            "they got {given:?}"
        );
    });
    // Each adds, counts and drops its handle.
    scene::explore(Tasks::Together, || {
        let database = Gate::new("the way for saves to finish");
        database.open();
        let (catalog, actor, saved) = settled(|| catalog(1, &database));
        let call = |catalog: Catalog, name: &str| {
            let calls = async { (catalog.add(name.into()).await, catalog.count().await) };
            finish(&mut Task::new(name, calls))
        };
        let other = catalog.clone();
        let given =
            scene::two(("caller a", || call(catalog, "a")), ("caller b", || call(other, "b")));
        let total = finish(&mut Task::new("actor", actor)).ok();
        require!(
            matches!(given, ((Ok(()), Ok(a @ 1..=2)), (Ok(()), Ok(b @ 1..=2))) if a + b > 2)
                && (total, saved.entries().len()) == (Some(2), 2),
            "Two callers each added a name and then counted. Both names must be saved once, and a \
             count must include all that were added before it. Can a request overtake one that \
             was sent before it, or be lost as a handle goes?",
            "they got {given:?}, and the actor gave {total:?}"
        );
    });
}

#[check(stage = 4, points = 1, seconds = 10)]
fn either_side_may_go_in_the_middle_of_a_call() {
    if_stuck(NEVER_REPLIED);
    // A caller gives up on its count as the actor replies, adds a name, and goes.
    scene::explore(Tasks::Together, || {
        let database = Gate::new("the way for saves to finish");
        let (catalog, actor, _) = settled(|| catalog(2, &database));
        let _ = settled(|| catalog.try_add("a".into()));
        let impatient = catalog.clone();
        let mut count = Task::new("count", async move { impatient.count().await });
        let _ = settled(|| count.poll());
        let leave = || {
            drop(count);
            let added = finish(&mut Task::new("add", catalog.add("b".into())));
            drop(catalog);
            added
        };
        let (added, ()) = race::two(("caller", leave), ("end the save", || database.open()));
        require_eq!(
            (added, finish(&mut Task::new("actor", actor)).ok()),
            (Ok(()), Some(2)),
            "A caller gave up on a count, added a second name and dropped the last handle, and \
             the actor did not return 2. Can a caller act just after the actor has looked?"
        );
    });
    // The actor dies with a count in its mailbox, and room for more.
    scene::explore(Tasks::Together, || {
        let database = Gate::new("the way for saves to finish");
        let (catalog, ..) = settled(|| catalog(2, &database));
        let _ = settled(|| catalog.try_add("poison".into()));
        let mut count = Task::new("count", catalog.count());
        require!(
            settled(|| count.poll()).is_pending(),
            "`count` must wait for its turn. Does it ask the actor, through the mailbox?"
        );
        let call = || (catalog.try_add("a".into()), finish(&mut count));
        let (given, ()) = race::two(("caller", call), ("kill the actor", || database.open()));
        require!(
            matches!(given, (Ok(()) | Err(Refused::Stopped), Err(Refused::Stopped))),
            "The actor died with room in its mailbox. `try_add` may give `Ok` or `Stopped`, and a \
             waiting `count` must give `Stopped`. Can the actor die just after you have looked?",
            "they gave {given:?}"
        );
    });
    // The actor dies as a caller begins to wait for room.
    scene::explore(Tasks::Together, || {
        let database = Gate::new("the way for saves to finish");
        let (catalog, ..) = settled(|| catalog(1, &database));
        for name in ["poison", "a"] {
            let _ = settled(|| catalog.try_add(name.into()));
        }
        let add = || finish(&mut Task::new("add", catalog.add("b".into())));
        let (given, ()) = race::two(("add", add), ("kill the actor", || database.open()));
        require!(
            given != Err(Refused::Busy),
            "`add` gave `Busy`, which only `try_add` may. Does it map every failed `send` to \
             `Stopped`?"
        );
    });
}
