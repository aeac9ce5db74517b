//! The hidden checks: each way in which a child, or the group, can end.

use std::future::pending;
use std::panic::resume_unwind;

use probe::{DropCounter, Gate, Log, Task, check, if_stuck, note, require, require_eq};
use probe_tokio::scene::{self, LONG, Tasks, finish, settled};
use probe_tokio::{ms, on_time, spawn, timed, until_idle};
use task_group::Failure;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::visible::support::{Child, GRACE, Group, after, group, group_of, join, tidy};

/// Never ends, and holds a token of `alive` until it is dropped.
fn stubborn(alive: &DropCounter) -> Child {
    let token = alive.token();
    Box::new(|_| {
        Box::pin(async move {
            let _token = token;
            pending().await
        })
    })
}

#[check]
async fn children_run_from_their_spawn() {
    let group = group(vec![after(100, Ok(1)), after(100, Ok(2))]);
    sleep(ms(60)).await;
    let (_, took) = timed("join", join(group)).await;
    require!(
        on_time(took, ms(40)),
        "Two children of 100 ms were spawned 60 ms before `join`, and it did not take 40 ms. Does \
         `spawn` start a task, or only keep the future?"
    );
}

#[check(stage = 2, points = 2)]
async fn an_error_cancels_before_anyone_joins() {
    let log = Log::new();
    let mut group = group(vec![tidy(&log, 10), after(10, Err("the cause"))]);
    sleep(ms(50)).await;
    require!(
        log.contains("a child ends its clean-up"),
        "A child failed before `join` was called, and the others were not cancelled. Is it only \
         `join` that looks for errors?"
    );
    let late = Log::new();
    group.spawn(tidy(&late, 10));
    sleep(ms(50)).await;
    require!(
        late.contains("a child ends its clean-up"),
        "A child that was spawned after the failure did not find its token cancelled."
    );
    require_eq!(
        join(group).await,
        Err(Failure::Child("the cause")),
        "Every child had ended before `join`, which did not give the earliest error. Does the \
         order of spawning decide?"
    );
}

#[check]
async fn cancellation_goes_down_and_not_up() {
    if_stuck("The parent was cancelled, and a child never heard. Is its token made from `parent`?");
    let (parent, log) = (CancellationToken::new(), Log::new());
    let _ = join(group_of(&parent, vec![after(1, Err("the cause"))])).await;
    require!(
        !parent.is_cancelled(),
        "A group failed, and its parent was cancelled. Is its token a `clone` of `parent`, and \
         not a `child_token`?"
    );
    let group = group_of(&parent, vec![tidy(&log, 10)]);
    note("the parent is cancelled");
    parent.cancel();
    require_eq!(
        join(group).await,
        Err(Failure::Child("cancelled")),
        "The parent was cancelled, and `join` did not give the error with which its child then \
         ended. Does it return at the cancellation? Is an error thrown away if the token is \
         already cancelled? It may still be the first."
    );
    require_eq!(
        join(group_of(&parent, vec![after(5, Ok(1))])).await,
        Ok(vec![1]),
        "A child of a cancelled group succeeded in time, and `join` did not give its value."
    );
}

#[check(points = 3, seconds = 10)]
fn an_error_may_meet_the_error_that_it_causes() {
    scene::explore(Tasks::OnWorkers, || {
        let gate = Gate::new("the way for one child to fail");
        let wait = gate.wait();
        let cause: Child = Box::new(|_| {
            Box::pin(async {
                wait.await;
                Err("the cause")
            })
        });
        let effect = || -> Child {
            Box::new(|token| {
                Box::pin(async move {
                    token.cancelled().await;
                    Err("cancelled")
                })
            })
        };
        // A worker keeps for itself the last task that it wakes, so there are two.
        let mut joining = settled(|| {
            let mut group = Group::new(&CancellationToken::new(), LONG);
            [effect(), cause, effect()].into_iter().for_each(|child| group.spawn(child));
            Task::new("join", join(group))
        });
        if_stuck("One child failed, and `join` never returned.");
        scene::beside_the_tasks("let one child fail", || gate.open());
        require!(
            finish(&mut joining) == Err(Failure::Child("the cause")),
            "On several threads, `join` gave the error of a child that had only been cancelled. \
             Is the first error recorded before the others are told?"
        );
    });
}

#[check(stage = 3, points = 2)]
async fn a_panic_cancels_the_others_and_waits_for_them() {
    let (log, panics): (_, Child) =
        (Log::new(), Box::new(|_| Box::pin(async { resume_unwind(Box::new("a bug")) })));
    let group = group(vec![panics, tidy(&log, 100)]);
    sleep(ms(50)).await;
    require!(
        log.contains("a child begins its clean-up"),
        "A child panicked before `join` was called, and the others were not cancelled. No line \
         after its await is run: does a guard do the cancelling?"
    );
    let _ = spawn(join(group)).await;
    require!(
        log.contains("a child ends its clean-up"),
        "A child panicked, and `join` ended before another had cleaned up. Is the panic resumed \
         as soon as it is seen?"
    );
}

#[check(stage = 4, points = 2)]
async fn a_stubborn_child_gets_one_grace() {
    if_stuck(
        "A child ignored its token, and `join` waited for ever. Is it aborted after the grace?",
    );
    let (parent, alive) = (CancellationToken::new(), DropCounter::new());
    let children = vec![stubborn(&alive), after(5400, Ok(1)), after(5800, Ok(2))];
    let group = group_of(&parent, children);
    spawn(async move {
        sleep(ms(5000)).await;
        note("the parent is cancelled");
        parent.cancel();
    });
    let (joined, took) = timed("join", join(group)).await;
    require!(
        on_time(took, ms(5000) + GRACE),
        "`join` did not end one grace after the cancellation. Does the grace start again whenever \
         a child ends, as a `sleep` that is made inside the loop does?",
        "It took {took:?}."
    );
    require_eq!(joined, Err(Failure::Overdue), "A child was aborted, and `join` did not say so.");
}

#[check]
async fn an_aborted_child_is_gone_when_join_returns() {
    let alive = DropCounter::new();
    let joined = join(group(vec![stubborn(&alive), after(1, Err("the cause"))])).await;
    require!(
        alive.alive() == 0,
        "`join` returned while a child that it had aborted was still there. An abort is only a \
         request: is that task joined too?"
    );
    require_eq!(
        joined,
        Err(Failure::Child("the cause")),
        "One child failed and another was aborted, and `join` did not give the error."
    );
}

#[check]
async fn dropping_the_group_or_its_join_aborts_the_children() {
    let alive = DropCounter::new();
    let unjoined = group(vec![stubborn(&alive)]);
    let mut joining = Task::new("join", join(group(vec![stubborn(&alive)])));
    let _ = joining.poll();
    until_idle().await;
    note("one group is dropped, and the `join` of another");
    drop((unjoined, joining));
    until_idle().await;
    require!(
        alive.alive() == 0,
        "A group, or the future of its `join`, was dropped, and a child ran on. Dropping a \
         `JoinHandle` only detaches its task: are they in a `JoinSet`?"
    );
}
