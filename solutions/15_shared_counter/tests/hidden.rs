//! The hidden checks: one for each rule of the lesson.

use std::future::ready;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use probe::{Gate, Task, check, fail, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, on_time};
use tokio::time::{Instant, sleep};

use crate::visible::support::{Round, Work, count, counter, read, try_count};

fn after(millis: u64, amount: u64) -> Round {
    Box::pin(async move {
        sleep(ms(millis)).await;
        amount
    })
}

#[check(points = 2)]
async fn each_index_has_a_task_and_its_rounds() {
    for (tasks, rounds) in [(3, 2), (1, 1), (0, 5), (4, 0), (300, 2)] {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&seen);
        let work: Work = Arc::new(move |index| {
            let record = Arc::clone(&record);
            Box::pin(async move {
                record.lock().unwrap().push((index, tokio::task::try_id()));
                after(10, 1 << 33).await
            })
        });
        let (total, start) = (counter(7), Instant::now());
        count(&total, tasks, rounds, work).await;

        let seen = seen.lock().unwrap().clone();
        let mut calls = vec![0; tasks];
        for &(index, _) in &seen {
            require!(index < tasks, "`work` got an index out of range. Tasks count from 0.");
            calls[index] += 1;
        }
        require_eq!(
            calls,
            vec![rounds; tasks],
            "Task `i` should await `work(i)` exactly `rounds` times."
        );
        let mut owners = vec![None; tasks];
        let mut own_tasks = true;
        for &(index, id) in &seen {
            if owners[index].is_none() {
                own_tasks &= id.is_some() && !owners.contains(&id);
                owners[index] = id;
            }
            own_tasks &= owners[index] == id;
        }
        require!(
            own_tasks,
            "Each index needs one spawned task of its own, for all of its rounds. Futures that \
             are only joined share their caller's task."
        );
        require!(
            tasks == 0 || on_time(start.elapsed(), ms(10 * rounds)),
            "All the tasks should run at once, however many there are, and each should take its \
             rounds one after another."
        );
        let expected = 7 + ((tasks as u64 * rounds) << 33);
        require_eq!(
            read(&total),
            expected,
            "The counter should grow by the sum of all the results."
        );
    }
}

#[check(points = 2)]
async fn each_result_is_added_at_once() {
    let total = counter(100);
    let work: Work = Arc::new(|index| if index == 0 { after(70, 10) } else { after(20, 1) });
    let status_page = async {
        let start = Instant::now();
        for (millis, expected) in [(10, 100), (30, 101), (50, 102), (65, 103), (80, 113)] {
            tokio::time::sleep_until(start + ms(millis)).await;
            require_eq!(
                read(&total),
                expected,
                "Midway, the counter did not show the rounds that had ended. Add each result as \
                 soon as you have it, and let no task wait for another."
            );
        }
    };
    tokio::join!(count(&total, 2, 3, work), status_page);
}

#[check(points = 2)]
async fn the_lock_is_free_while_work_runs() {
    let total = counter(0);
    let shared = Arc::clone(&total);
    let work: Work = Arc::new(move |_| {
        read(&shared);
        let shared = Arc::clone(&shared);
        Box::pin(async move {
            read(&shared);
            sleep(ms(10)).await;
            read(&shared);
            1
        })
    });
    count(&total, 1, 3, work).await;
    require_eq!(read(&total), 3, "`count` returned before every round had been added.");
}

/// What the work panics with.
struct Broken;

/// The tasks in `broken` panic in their first round: `millis` into it, or else
/// in the call of `work`.
async fn require_survivors(broken: &'static [usize], millis: Option<u64>) {
    let work: Work = Arc::new(move |index| match (broken.contains(&index), millis) {
        (false, _) => after(10 + 10 * index as u64, 1),
        (true, None) => resume_unwind(Box::new(Broken)),
        (true, Some(millis)) => Box::pin(async move {
            sleep(ms(millis)).await;
            resume_unwind(Box::new(Broken))
        }),
    });
    let total = counter(0);
    let counting = std::panic::AssertUnwindSafe(try_count(&total, 3, 2, work));
    let Ok(result) = futures::FutureExt::catch_unwind(counting).await else {
        fail!(
            "A task panicked, and so did `count`. Return the `JoinError` instead of unwrapping \
             it, and call `work` only inside the tasks."
        )
    };
    require_eq!(
        read(&total),
        2 * (3 - broken.len() as u64),
        "A task panicked, and `count` returned before the others had finished. Await every \
         handle, and only then return the error."
    );
    let Err(error) = result else {
        fail!(
            "A task panicked, and `count` returned `Ok`. Keep the error, whatever the other tasks return."
        )
    };
    require!(
        error.try_into_panic().is_ok_and(|payload| payload.is::<Broken>()),
        "`count` should return the error of the task in which `work` panicked."
    );
}

#[check(points = 3)]
async fn a_panic_is_returned_once_the_others_finish() {
    for broken in [&[0][..], &[1], &[2], &[0, 2], &[0, 1, 2]] {
        // Before any other task has ended a round, or long after all have ended.
        for millis in [Some(5), None, Some(3_600_000)] {
            require_survivors(broken, millis).await;
        }
    }
}

#[check(points = 1)]
async fn a_panic_keeps_the_earlier_rounds() {
    let calls = AtomicU64::new(0);
    let work: Work = Arc::new(move |_| match calls.fetch_add(1, SeqCst) {
        2 => Box::pin(async { resume_unwind(Box::new(Broken)) }),
        _ => Box::pin(ready(1)),
    });
    let total = counter(0);
    let result = try_count(&total, 1, 5, work).await;
    require!(
        result.is_err() && read(&total) == 2,
        "A task that panics in its third round should end there, with an error, and with its \
         first two results already added."
    );
}

#[check(points = 2, seconds = 10)]
fn another_thread_may_use_the_counter() {
    scene::explore_deeply(Tasks::Together, || {
        let total = counter(0);
        let mut task = Task::new("count", count(&total, 1, 2, Arc::new(|_| Box::pin(ready(1)))));
        race::two(("count", || finish(&mut task)), ("add 10", || *total.lock().unwrap() += 10));
        require_eq!(
            *total.lock().unwrap(),
            12,
            "A task added 1 twice while another thread added 10, and the total is wrong. Are \
             your read and your write under one guard? Do you wait with `lock`, where `try_lock` \
             gives up?"
        );
    });
}

/// Two tasks end as soon as they are spawned, or else while `count` is polled again.
#[check(points = 1, seconds = 10)]
fn tasks_may_end_on_two_threads() {
    for (waits, broken) in [(false, None), (true, Some(0))] {
        scene::explore(Tasks::OnWorkers, move || {
            let (total, gate) = (counter(0), Gate::new("work may end"));
            let held = gate.clone();
            let work: Work = Arc::new(move |index| {
                let wait = waits.then(|| held.wait());
                Box::pin(async move {
                    futures::future::OptionFuture::from(wait).await;
                    if broken == Some(index) { resume_unwind(Box::new(Broken)) } else { 1 }
                })
            });
            let mut task = Task::new("count", try_count(&total, 2, 1, work));
            require!(
                !waits || settled(|| task.poll()).is_pending(),
                "`count` returned before its tasks had ended."
            );
            let ending = || (finish(&mut task).is_err(), *total.lock().unwrap());
            let (ending, ()) = race::two(("count", ending), ("end the work", || gate.open()));
            require_eq!(
                ending,
                (broken.is_some(), 2 - u64::from(broken.is_some())),
                "Two tasks ran on two threads, and `count` returned with the wrong result or \
                 total. Can it return before both have ended, or can one undo what the other \
                 did? These are (is an error, total)."
            );
        });
    }
}
