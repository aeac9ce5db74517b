//! The hidden checks: one for each rule of the lesson.

use std::future::ready;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};

use probe::{Gate, Task, check, fail, note, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, on_time};
use tokio::time::{Instant, sleep};

use crate::visible::support::{
    Round, Work, count, count_despite_a_panic, counter, read, try_count,
};

/// Numbers of tasks and of rounds.
const SIZES: [(usize, u64); 5] = [(3, 2), (1, 1), (0, 5), (4, 0), (300, 2)];

fn after(millis: u64, amount: u64) -> Round {
    Box::pin(async move {
        sleep(ms(millis)).await;
        amount
    })
}

#[check(stage = 1, points = 2)]
async fn each_index_has_a_task_and_its_rounds() {
    for (tasks, rounds) in SIZES {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&seen);
        let work: Work = Arc::new(move |index| {
            let record = Arc::clone(&record);
            Box::pin(async move {
                record.lock().unwrap().push((index, tokio::task::try_id()));
                after(10, 1 << 33).await
            })
        });
        let start = Instant::now();
        count(&counter(7), tasks, rounds, work).await;

        let seen = seen.lock().unwrap().clone();
        let mut calls = vec![0; tasks];
        for &(index, _) in &seen {
            require!(
                index < tasks,
                "`work` got an index out of range. Tasks count from 0. Does the loop run over \
                 `0..tasks`, and does `work` get that index?"
            );
            calls[index] += 1;
        }
        require_eq!(
            calls,
            vec![rounds; tasks],
            "Task `i` should await `work(i)` exactly `rounds` times. Are the two loops the right \
             way round, and is `work` called inside the inner one?"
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
            "Each index needs one spawned task of its own, for all of its rounds. Are the \
             futures only joined, so that they share their caller's task? Or is each round \
             spawned by itself?"
        );
        require!(
            tasks == 0 || on_time(start.elapsed(), ms(10 * rounds)),
            "All the tasks should run at once, however many there are, and each should take its \
             rounds one after another. Are they spawned in groups, or does a task join its \
             rounds?"
        );
    }
}

#[check(stage = 2, points = 2)]
async fn each_result_is_added_at_once() {
    for (tasks, rounds) in SIZES {
        let total = counter(7);
        count(&total, tasks, rounds, Arc::new(|_| after(10, 1 << 33))).await;
        require_eq!(
            read(&total),
            7 + ((tasks as u64 * rounds) << 33),
            "The counter should grow by the sum of all the results. Is it overwritten, or is a \
             result cast to a smaller type?"
        );
    }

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

#[check(stage = 2, points = 2)]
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
    require_eq!(
        read(&total),
        3,
        "`count` returned before every round had been added. Is every handle awaited?"
    );
}

#[check(stage = 2, points = 2, seconds = 10)]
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
             gives up? Can `count` return before the last addition?"
        );
    });
}

/// What the work panics with.
struct Broken;

fn break_down() -> ! {
    note("`work` panics");
    resume_unwind(Box::new(Broken))
}

/// The tasks in `broken` panic in their first round: `millis` into it, or else
/// in the call of `work`.
async fn require_survivors(broken: &'static [usize], millis: Option<u64>) {
    let work: Work = Arc::new(move |index| match (broken.contains(&index), millis) {
        (false, _) => after(10 + 10 * index as u64, 1),
        (true, None) => break_down(),
        (true, Some(millis)) => Box::pin(async move {
            sleep(ms(millis)).await;
            break_down()
        }),
    });
    let total = counter(0);
    let result = count_despite_a_panic(&total, 3, 2, work).await;
    require_eq!(
        read(&total),
        2 * (3 - broken.len() as u64),
        "A task panicked, and the counter lacks results of the other tasks. Did `count` abort \
         them, or return before the others had finished? Await every handle, and only then \
         return the error."
    );
    let Err(error) = result else {
        fail!(
            "A task panicked, and `count` returned `Ok`. Keep the error, whatever the other tasks \
             return. Does a later `Ok` overwrite it?"
        )
    };
    require!(
        error.try_into_panic().is_ok_and(|payload| payload.is::<Broken>()),
        "`count` should return the error of the task in which `work` panicked. Does it give that \
         of a task which it aborted, or which found the lock poisoned?"
    );
}

#[check(stage = 3, points = 3)]
async fn a_panic_is_returned_once_the_others_finish() {
    for broken in [&[0][..], &[1], &[2], &[0, 2], &[0, 1, 2]] {
        // Before any other task has ended a round, or long after all have ended.
        for millis in [Some(5), None, Some(3_600_000)] {
            require_survivors(broken, millis).await;
        }
    }
}

/// Two tasks end as soon as they are spawned, or else while `count` is polled again.
#[check(stage = 3, points = 1, seconds = 10)]
fn tasks_may_end_on_two_threads() {
    for (waits, broken) in [(false, None), (true, Some(0))] {
        scene::explore(Tasks::OnWorkers, move || {
            let (total, gate) = (counter(0), Gate::new("work may end"));
            let held = gate.clone();
            let work: Work = Arc::new(move |index| {
                let wait = waits.then(|| held.wait());
                Box::pin(async move {
                    futures::future::OptionFuture::from(wait).await;
                    if broken == Some(index) { break_down() } else { 1 }
                })
            });
            let mut task = Task::new("count", try_count(&total, 2, 1, work));
            require!(
                !waits || settled(|| task.poll()).is_pending(),
                "`count` returned before its tasks had ended. Is every handle awaited?"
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
