//! The hidden checks: members who are slow, who come and go, or who outlast the room.

use chat_room::Event;
use probe::threads::until_asleep;
use probe::{check, note, require, require_eq};
use probe_tokio::scene::{self, Tasks, settled};
use probe_tokio::{ms, spawn, until_idle};
use tokio::time::sleep;

use crate::visible::support::{CAPACITY, Client, HEARTBEAT, enter, join, lines, room, topic};

/// All that a client of a race scene is told, once the tasks have done what they can.
fn told(client: &mut Client) -> Vec<Event> {
    let _ = until_asleep();
    std::iter::from_fn(|| settled(|| client.output.try_recv().ok())).collect()
}

#[check]
async fn namesakes_hear_each_other() {
    let room = room();
    let [mut first, mut second] = ["ann", "ann"].map(|name| join(&room, name).0);
    first.say("hello").await;
    require_eq!(
        second.talk().await,
        lines(&["ann: hello"]),
        "Two members have one name, and one did not hear the other. Does a session know its own \
         messages by the name?"
    );
}

#[check]
async fn membership_begins_at_the_call() {
    let room = room();
    let (mut ann, _) = join(&room, "ann");
    ann.say("before").await;
    let (mut bob, session) = enter(&room, "bob");
    ann.say("after").await;
    note("the session of bob is spawned");
    spawn(session);
    require_eq!(
        bob.talk().await,
        lines(&["ann: after"]),
        "A member did not get just what was said after `join` was called. Does it subscribe \
         inside the `async` block, at the first poll?"
    );
}

#[check(points = 2)]
async fn a_slow_member_misses_the_oldest_and_stalls_nobody() {
    let room = room();
    let [mut ann, mut slow, mut quick] = ["ann", "slow", "quick"].map(|name| join(&room, name).0);
    for number in 0..30 {
        require!(
            ann.say(&number.to_string()).await && quick.talk().await == [format!("ann: {number}")],
            "One member read nothing, and the others could no longer talk. Does a speaker wait \
             for room in each listener's queue?"
        );
    }
    let talk = slow.talk().await;
    let accounted_for = talk.iter().try_fold(0, |next, line| match line.strip_prefix("missed ") {
        Some(count) => count.parse::<usize>().ok()?.checked_add(next),
        None => (*line == format!("ann: {next}")).then_some(next + 1),
    });
    require!(
        accounted_for == Some(30) && (CAPACITY..CAPACITY + 6).contains(&talk.len()),
        "A slow member did not get the latest messages, with a `Missed` that counts each gap. \
         `Lagged` is no reason to stop: does the session tell of it, and go on?",
        "It got {talk:?}."
    );
}

#[check]
async fn a_session_ends_when_its_client_has_gone() {
    let room = room();
    let [(mut ann, _), (Client { input: _open, output, .. }, session)] =
        ["ann", "bob"].map(|name| join(&room, name));
    until_idle().await;
    note("the output of bob is closed");
    drop(output);
    ann.say("hello?").await;
    require!(
        session.is_finished() && session.await.is_ok(),
        "A member's output was closed, and its session did not return at the next event. Is the \
         result of `send` ignored, or unwrapped?"
    );
}

#[check]
async fn a_newcomer_is_not_taken_for_an_earlier_member() {
    let room = room();
    let [(_ann, session), (mut bob, _)] = ["ann", "bob"].map(|name| join(&room, name));
    note("the session of ann is dropped");
    session.abort();
    until_idle().await;
    let (mut cy, _) = join(&room, "cy");
    bob.say("welcome").await;
    require_eq!(
        cy.talk().await,
        lines(&["bob: welcome"]),
        "One member left and another joined, who does not hear a third. Is a member's number how \
         many are there at the time? That repeats once someone has left."
    );
}

#[check(seconds = 10)]
fn two_may_join_at_once() {
    scene::explore(Tasks::Together, || {
        let room = settled(room);
        let ((mut ann, first), (mut bob, second)) = scene::two(
            ("ann joins", || enter(&room, "ann")),
            ("bob joins", || enter(&room, "bob")),
        );
        let said = Event::Said { from: "ann".into(), text: "hello".into() };
        let has_heard = settled(|| {
            let _sessions = [first, second].map(spawn);
            told(&mut ann);
            let _ = ann.input.as_ref().map(|input| input.try_send("hello".into()));
            told(&mut bob).contains(&said)
        });
        require!(
            has_heard,
            "Two members joined at once, and one does not hear the other. Can both get the same \
             number?"
        );
    });
}

#[check(stage = 2)]
async fn a_topic_that_is_set_in_an_empty_room_is_kept() {
    let room = room();
    note("the topic becomes cake");
    room.set_topic("cake");
    require_eq!(
        join(&room, "ann").0.events().await,
        vec![topic("cake")],
        "The topic was set while the room was empty, and a newcomer was told another. With no \
         receiver, the `send` of a `watch` channel stores nothing."
    );
}

#[check(seconds = 10)]
fn a_new_topic_may_meet_a_newcomer() {
    scene::explore(Tasks::Together, || {
        let room = settled(room);
        let ((mut ann, _session), ()) =
            scene::two(("join", || join(&room, "ann")), ("set_topic", || room.set_topic("cake")));
        require!(
            told(&mut ann).last() == Some(&topic("cake")),
            "The topic changed just as a member joined, and the member was left with the old one. \
             Is the topic read before its receiver is made, and not from that receiver?"
        );
    });
}

#[check(stage = 3)]
async fn the_talk_outlives_the_room_and_then_every_session_ends() {
    let room = room();
    let [(mut ann, first), (mut bob, second)] = ["ann", "bob"].map(|name| join(&room, name));
    ann.events().await;
    bob.events().await;
    note("the `Room` is dropped");
    drop(room);
    ann.fall_silent().await;
    bob.say("anyone?").await;
    require_eq!(
        ann.talk().await,
        lines(&["bob: anyone?"]),
        "The `Room` was dropped, and its members could no longer talk. Does the end of the \
         topic's channel end the whole loop?"
    );
    bob.fall_silent().await;
    require!(
        first.is_finished() && second.is_finished(),
        "The `Room` is gone and every input has ended, and a session still waits. Does it keep a \
         `broadcast::Sender` that it has no more use for? Is a branch left that can never end?"
    );
    require!(
        first.await.is_ok() && second.await.is_ok(),
        "A session panicked once nothing more could happen. Does its `select!` have an `else`?"
    );
}

#[check]
async fn a_session_passes_on_what_is_left() {
    // A `select!` draws lots among the branches that are ready, so one round may be lucky.
    for _ in 0..32 {
        let room = room();
        let [mut ann, mut bob] = ["ann", "bob"].map(|name| join(&room, name).0);
        for text in ["one", "two"] {
            bob.say(text).await;
        }
        bob.fall_silent().await;
        ann.fall_silent().await;
        note("the topic becomes cake, and the `Room` is dropped");
        room.set_topic("cake");
        drop(room);
        let events = ann.events().await;
        let said = events.iter().filter(|event| matches!(event, Event::Said { .. })).count();
        require!(
            said == 2 && events.contains(&topic("cake")),
            "The `Room` was dropped and every input had ended, and a slow member did not get the \
             last lines and the last topic. Does the session return when one channel has closed, \
             though another still has something?",
            "It got {events:?}."
        );
        require!(
            bob.events().await.contains(&topic("cake")),
            "The topic changed just before the `Room` was dropped, and a member was never told. \
             Does the session return when the talk has closed, though the topic is still to come?"
        );
    }
}

#[check(stage = 4)]
async fn missed_pings_are_not_made_up() {
    let room = room();
    let (mut ann, _) = join(&room, "ann");
    note("ann reads nothing for ten heartbeats");
    sleep(HEARTBEAT * 10 + ms(10)).await;
    let events = ann.events().await;
    require!(
        events.len() <= 4,
        "A member read nothing for ten heartbeats, and then got a burst of pings. What does an \
         `interval` do by default about the ticks that it missed?",
        "It got {events:?}."
    );
    sleep(HEARTBEAT + ms(10)).await;
    require_eq!(
        ann.events().await,
        vec![Event::Ping],
        "After a stall, the pings did not go on as before."
    );
}

#[check]
async fn a_member_whose_input_has_ended_gets_no_ping() {
    let room = room();
    let (mut ann, _) = join(&room, "ann");
    ann.events().await;
    ann.fall_silent().await;
    sleep(HEARTBEAT * 2).await;
    require_eq!(
        ann.events().await,
        vec![],
        "A member whose input had ended was pinged. Does the timer's branch have a guard?"
    );
}
