//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use chat_room::Event;
use probe::{check, note, require, require_eq};
use probe_tokio::ms;
use tokio::time::sleep;

use self::support::{HEARTBEAT, join, lines, room, topic};

#[check(points = 2)]
async fn each_hears_the_others_and_not_itself() {
    let room = room();
    let [mut ann, mut bob, mut cy] = ["ann", "bob", "cy"].map(|name| join(&room, name).0);
    for text in ["one", "two"] {
        ann.say(text).await;
    }
    bob.say("three").await;
    require_eq!(
        cy.talk().await,
        lines(&["ann: one", "ann: two", "bob: three"]),
        "A member did not get what the others said, in order. Does its session wait for its own \
         input and for the room at once, in a `select!` in a loop? Does it wait for room in its \
         output, where `try_send` would lose the event?"
    );
    require_eq!(
        ann.talk().await,
        lines(&["bob: three"]),
        "A member that spoke did not get just what the others said. A `broadcast` reaches every \
         receiver: does the session pass over its own messages?"
    );
}

#[check(stage = 2)]
async fn a_member_is_told_the_topic_and_each_change() {
    let room = room();
    let (mut ann, _) = join(&room, "ann");
    require_eq!(
        ann.events().await,
        vec![topic("tea")],
        "A new member was not told just the topic, once. `changed` does not fire for the value \
         that was there when its receiver was made. An `interval` does tick at once."
    );
    note("the topic becomes cake");
    room.set_topic("cake");
    require_eq!(
        ann.events().await,
        vec![topic("cake")],
        "A member was not told of a new topic, once."
    );
}

#[check(stage = 3)]
async fn a_member_whose_input_has_ended_goes_on_listening() {
    let room = room();
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| join(&room, name).0);
    ann.fall_silent().await;
    bob.say("still there?").await;
    require_eq!(
        ann.talk().await,
        lines(&["bob: still there?"]),
        "A member's input ended, and it heard no more. Does that end the whole loop, and not \
         just one branch?"
    );
}

#[check(stage = 4, points = 2)]
async fn pings_keep_time_however_much_is_said() {
    let room = room();
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| join(&room, name).0);
    ann.events().await;
    sleep(ms(10)).await;
    for third in 1..=6 {
        sleep(HEARTBEAT / 3).await;
        bob.say("chatter").await;
        ann.say("more chatter").await;
        let pings = ann.events().await.into_iter().filter(|event| *event == Event::Ping).count();
        require!(
            pings == usize::from(third % 3 == 0),
            "A member in a busy room did not get one ping in each heartbeat. Is its timer made \
             inside the loop, or reset, so that a line which it hears or types starts it again?",
            "It got {pings} after {third} thirds of a heartbeat."
        );
    }
}
