//! The hidden checks: clients that are hostile or slow, and commands that meet.

use std::io;

use futures::future::{BoxFuture, join};
use probe::threads::until_asleep;
use probe::{Task, check, if_stuck, note, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, until_idle};
use tokio::time::{Instant, sleep, timeout};
use wire::{BACKLOG, GRACE, LONGEST_LINE, LONGEST_REQUEST, MOST_WORDS};

use crate::visible::support::{CLOSED, Client, SILENCE, Server, connect, request};

/// Eight of these make a backlog.
fn large() -> String {
    "x".repeat(BACKLOG / 8)
}

fn now<T>(future: BoxFuture<'_, T>) -> T {
    finish(&mut Task::new("client", future))
}

/// Like [`now`], for a client that only looks on. No thread is held up for the sake of its steps.
fn look<T>(future: BoxFuture<'_, T>) -> T {
    race::quietly(|| now(future))
}

/// A server on which two clients, served on two threads, have had the replies to their `commands`.
fn ready_to_race(commands: [&[&str]; 2]) -> (Server, [Client; 2]) {
    if_stuck("The server came to a halt. Are two locks taken in different orders?");
    settled(|| {
        let server = Server::start();
        let ready = |name, commands: &[&str]| {
            let mut client = server.connect(name);
            for command in commands {
                now(Box::pin(client.ask(command)));
            }
            client
        };
        let ann = ready("ann", commands[0]);
        scene::spawn_beside_the_parent();
        let bob = ready("bob", commands[1]);
        (server, [ann, bob])
    })
}

/// Sends the two at once, and gives the first reply that each client gets.
fn meet([ann, bob]: &mut [Client; 2], commands: [&'static str; 2]) -> [String; 2] {
    scene::two(
        (commands[0], || now(Box::pin(ann.send(commands[0])))),
        (commands[1], || now(Box::pin(bob.send(commands[1])))),
    );
    [look(Box::pin(ann.reply())), look(Box::pin(bob.reply()))]
}

#[check]
async fn a_pipeline_is_answered_in_order() {
    let server = Server::start();
    let mut client = server.connect("ann");
    let (half, rest) = ("*2\r\n$4\r\nEC", "HO\r\n$1\r\n3\r\n");
    client.send_bytes(&(request("ECHO 1") + &request("ECHO 2") + half)).await;
    require_eq!(
        [client.reply().await, client.reply().await],
        ["1", "2"].map(str::to_owned),
        "Two requests and the start of a third came in one read, and the two were not both \
         answered. Is every whole request in the buffer run, and answered, before the next read?"
    );
    client.send_bytes(&format!("{rest}ECHO  4\r\n\r\n*0\r\nECHO 5\n")).await;
    client.finish_sending().await;
    let mut replies = Vec::new();
    for _ in 0..4 {
        replies.push(client.reply().await);
    }
    require_eq!(
        replies,
        ["3", "4", "5", CLOSED].map(str::to_owned).to_vec(),
        "A client sent inline requests and empty ones, and ended its input. It did not get just \
         the replies, and then the end. Is an empty request passed over? Does a read of 0 bytes \
         close the connection, once the replies are written?"
    );
}

#[check]
async fn a_request_past_a_limit_is_refused_at_once() {
    let server = Server::start();
    // The word's length takes more digits than the `0` of an empty one.
    let more_digits = LONGEST_REQUEST.ilog10() as usize;
    let longest = "x".repeat(LONGEST_REQUEST - request("ECHO ").len() - more_digits);
    server
        .connect("ann")
        .expect(
            &[(&format!("ECHO {longest}"), &longest)],
            "A request of just the longest length did not get its whole reply. Does the buffer \
             grow to take it? Is the reply written to its end?",
        )
        .await;
    let half = format!("${}\r\n{}\r\n", LONGEST_REQUEST / 2, "x".repeat(LONGEST_REQUEST / 2));
    for start in [
        format!("*{}\r\n", MOST_WORDS + 1),
        "*1\r\n$4000000000000\r\n".into(),
        format!("*3\r\n{half}${}\r\n", LONGEST_REQUEST / 2),
        "x".repeat(LONGEST_LINE + 1),
        format!("*1\r\n${}", "0".repeat(LONGEST_LINE)),
    ] {
        let mut client = server.connect("bob");
        client.send_bytes(&start).await;
        require_eq!(
            [client.reply().await, client.reply().await],
            ["(error)", CLOSED].map(str::to_owned),
            "The start of a request showed it to be past a limit, and it did not get an error and \
             then the end. Is each count, each sum of lengths and each line with no end held to \
             its limit, before the server waits for more?"
        );
    }
}

#[check]
async fn trouble_with_one_client_harms_no_other() {
    let server = Server::start();
    let mut bystander = server.connect("ann");
    for garbage in ["*x\r\n", "*1\r\n$-3\r\n", "*1\r\n:4\r\n", "*1\r\n$4\r\nPINGxx"] {
        let mut client = server.connect("bob");
        client.send_bytes(&(request("PING") + garbage)).await;
        require_eq!(
            [client.reply().await, client.reply().await, client.reply().await],
            ["PONG", "(error)", CLOSED].map(str::to_owned),
            "A good request and then a malformed one did not get a reply, an error and the end. Is \
             each length a number from 0 up, after a `$`, and is `\\r\\n` after each word?"
        );
    }
    server.connect("cy").send_bytes("*2\r\n$4\r\nEC").await;
    note("`accept` fails once");
    let _ = server.backlog.send(Err(io::ErrorKind::ConnectionAborted.into()));
    let goes_on = "The server stopped serving after an error from `accept`, or after a client had \
        left. Does either end its loop?";
    server.connect("di").expect(&[("PING", "PONG")], goes_on).await;
    bystander.expect(&[("PING", "PONG")], goes_on).await;
}

#[check(stage = 2)]
async fn a_client_that_does_not_read_is_held_back() {
    let server = Server::start();
    let [mut deaf, mut other] = ["ann", "bob"].map(|name| server.connect(name));
    let value = large();
    deaf.ask(&format!("SET large {value}")).await;
    deaf.send_bytes(&(request("GET large") + &request("INCR n")).repeat(48)).await;
    sleep(ms(100)).await;
    let run = other.ask("INCRBY n 0").await;
    require!(
        run != SILENCE,
        "One client did not read its replies, and another got none. Is a lock held while \
         writing?"
    );
    require!(
        run.parse().is_ok_and(|run: usize| run <= 32),
        "A client read nothing, and its commands were run until more than four times `BACKLOG` of \
         replies waited. Does the loop that runs them stop to write, when much has piled up?"
    );
    for count in 1..=48 {
        require!(
            deaf.reply().await == value && deaf.reply().await == count.to_string(),
            "A client that was slow to read did not get all of its replies. Once they are \
             written, are the requests that are still in the buffer run before the next read?"
        );
    }
}

#[check(seconds = 10)]
fn two_changes_may_meet() {
    scene::explore(Tasks::ApartFromParent, || {
        let (_server, mut clients) = ready_to_race([&["SET n 0"], &["PING"]]);
        let mut sums = meet(&mut clients, ["INCR n", "INCRBY n 1"]);
        sums.sort();
        require!(
            sums == ["1", "2"],
            "Two clients added 1 to 0 at once, and did not get 1 and 2. Are the read and the \
             write under one hold of the lock?"
        );
        race::end_the_scene();
    });
    scene::explore(Tasks::ApartFromParent, || {
        let (_server, mut clients) = ready_to_race([&["SET a 1"], &["SET b 2"]]);
        let mut counts = meet(&mut clients, ["DEL a b", "DEL b a"]);
        counts.sort();
        require!(
            counts == ["0", "2"],
            "Two clients deleted the same two keys at once, and did not get 2 and 0. A command is \
             one step: are all of its keys removed under one hold of the lock?"
        );
        race::end_the_scene();
    });
}

#[check(stage = 3)]
async fn a_later_command_decides_a_keys_lifetime() {
    let server = Server::start();
    let mut client = server.connect("ann");
    for key in ["plain", "longer", "shorter", "deleted", "counted"] {
        client.ask(&format!("SET {key} 1 PX 100")).await;
    }
    let changes = ["SET plain 2", "SET longer 2 EX 9", "SET shorter 2 PX 20", "DEL deleted"];
    for command in changes.into_iter().chain(["INCR deleted", "INCR counted"]) {
        client.ask(command).await;
    }
    sleep(ms(30)).await;
    let sooner = "A key that was set again with a shorter lifetime outlived it.";
    client.expect(&[("GET shorter", "(nil)")], sooner).await;
    sleep(ms(1000)).await;
    client
        .expect(
            &[("GET plain", "2"), ("GET longer", "2"), ("GET deleted", "1")],
            "A key was set again, or deleted and made anew, and vanished at its old deadline. \
             Does a timer or a record of that deadline outlive the value that it was for?",
        )
        .await;
    let kept = "A key lost its deadline when it was incremented. Does that go through `SET`?";
    client.expect(&[("GET counted", "(nil)")], kept).await;
}

#[check(seconds = 10)]
fn an_expiry_may_meet_a_set() {
    scene::explore(Tasks::ApartFromParent, || {
        let (_server, mut clients) = ready_to_race([&["SET k old PX 1"], &["PING"]]);
        settled(|| std::thread::sleep(ms(3)));
        meet(&mut clients, ["GET k", "SET k new"]);
        require!(
            settled(|| look(Box::pin(clients[0].ask("GET k")))) == "new",
            "One client found a key expired while another set it anew, and the new value is \
             gone. Are the look at the deadline and the removal under one hold of the lock?"
        );
        race::end_the_scene();
    });
}

#[check(stage = 4)]
async fn a_subscription_ends_with_its_client_or_its_word() {
    let server = Server::start();
    let [mut stays, mut leaves, mut publisher] = ["ann", "bob", "cy"].map(|n| server.connect(n));
    for channel in ["SUBSCRIBE a", "SUBSCRIBE b"] {
        stays.ask(channel).await;
        leaves.ask(channel).await;
    }
    note("bob hangs up");
    drop(leaves);
    let ending = "`UNSUBSCRIBE` did not confirm its channel, with how many are left. With no \
        channel named, it ends every subscription, and confirms even if there was none.";
    stays.expect(&[("UNSUBSCRIBE a", "[unsubscribe a 1]")], ending).await;
    until_idle().await;
    publisher
        .expect(
            &[("PUBLISH a x", "0"), ("PUBLISH b y", "1")],
            "One subscriber had hung up and one had left a channel, and `PUBLISH` did not count \
             just those who were left. Is a subscription removed however its task ends?",
        )
        .await;
    stays.reply().await;
    let all = [("UNSUBSCRIBE", "[unsubscribe b 0]"), ("UNSUBSCRIBE", "[unsubscribe (nil) 0]")];
    stays.expect(&all, ending).await;
    let free = "A client had no subscription left, and could not use the store again.";
    stays.expect(&[("GET k", "(nil)")], free).await;
}

#[check]
async fn a_slow_subscriber_stalls_nobody() {
    let server = Server::start();
    let [mut slow, mut quick, mut publisher] = ["ann", "bob", "cy"].map(|n| server.connect(n));
    slow.ask("SUBSCRIBE a").await;
    quick.ask("SUBSCRIBE a").await;
    let (filler, mut counted) = (large(), 0);
    for number in 0..34 {
        let start = Instant::now();
        let count = publisher.ask(&format!("PUBLISH a {number}{filler}")).await;
        let message = quick.reply().await;
        require!(
            message != CLOSED,
            "A subscriber that read each message at once was disconnected. Does the count of its \
             waiting bytes go down as they leave its queue? Has each subscriber a count and a \
             token of its own, and is the limit `BACKLOG`?"
        );
        require!(
            message == format!("[message a {number}{filler}]") && start.elapsed() < ms(50),
            "One subscriber read nothing, and the publisher or another subscriber had to wait. \
             Does `PUBLISH` await room in a queue, or write to a subscriber's socket?"
        );
        counted += usize::from(count == "2");
    }
    require!(
        counted >= 7,
        "A subscriber was given up while less than `BACKLOG` waited for it. Is the limit one of \
         bytes?"
    );
    for number in 0.. {
        let reply = slow.reply().await;
        if reply == CLOSED {
            break;
        }
        require!(
            number < 32 && reply.starts_with(&format!("[message a {number}x")),
            "A subscriber fell more than four times `BACKLOG` behind, and was not disconnected. \
             Does its queue grow with no limit, or lose messages without a word?"
        );
    }
}

#[check(seconds = 10)]
fn a_publish_may_meet_a_change_of_subscription() {
    const MISCOUNTED: &str = "A subscription changed just as a message was published. The \
        subscriber did not get it exactly if `PUBLISH` counted it, between its confirmations. Is \
        it subscribed before that is confirmed? To unsubscribe, does it leave the channel first, \
        then empty its queue, and confirm last?";
    let changes = [
        ("PING", "SUBSCRIBE a", &["[subscribe a 1]", "[message a x]"]),
        ("SUBSCRIBE a", "UNSUBSCRIBE a", &["[message a x]", "[unsubscribe a 0]"]),
    ];
    for (before, change, if_counted) in changes {
        scene::explore(Tasks::ApartFromParent, move || {
            let (_server, mut clients) = ready_to_race([&[before], &["PING"]]);
            let [first, count] = meet(&mut clients, [change, "PUBLISH a x"]);
            let mut replies = vec![first];
            let _ = until_asleep();
            settled(|| {
                replies.extend((count == "1").then(|| look(Box::pin(clients[0].reply()))));
                let last = look(Box::pin(clients[0].ask("PING")));
                require!(["PONG", "[pong ]"].contains(&&*last), MISCOUNTED);
            });
            let is_expected = |reply: &&&str| count == "1" || !reply.starts_with("[message");
            require!(replies.iter().eq(if_counted.iter().filter(is_expected)), MISCOUNTED);
            race::end_the_scene();
        });
    }
}

#[check(stage = 5)]
async fn every_command_that_has_run_gets_its_reply() {
    let mut server = Server::start();
    let [mut owed, mut subscriber, mut other] = ["ann", "bob", "cy"].map(|n| server.connect(n));
    let value = large();
    subscriber.ask("SUBSCRIBE a").await;
    other.ask(&format!("SET large {value}")).await;
    owed.send_bytes(&(request("INCR n") + &request("GET large")).repeat(3)).await;
    for _ in 0..12 {
        other.ask(&format!("PUBLISH a {}", &value[..BACKLOG / 16])).await;
    }
    let run: usize = other.ask("INCRBY n 0").await.parse().unwrap_or(0);
    server.stop.give();
    sleep(GRACE - ms(100)).await;

    let (replies, messages) = join(rest_of(&mut owed), rest_of(&mut subscriber)).await;
    require!(
        replies.len() + 1 >= 2 * run && replies.len() >= 2,
        "The signal came while replies waited for a slow client, and it did not get them all \
         within `GRACE`. Does its task write what is left before it ends? Is it aborted too soon?"
    );
    require!(
        messages.len() == 12,
        "The signal came while messages waited for a subscriber, and it did not get them all. \
         Does its task empty its queue before it ends?"
    );
}

async fn rest_of(client: &mut Client) -> Vec<String> {
    let mut replies = Vec::new();
    loop {
        match client.reply().await {
            end if end == CLOSED || end == SILENCE => return replies,
            reply => replies.push(reply),
        }
    }
}

#[check]
async fn a_client_that_never_reads_gets_only_the_grace() {
    let mut server = Server::start();
    let mut deaf = server.connect("ann");
    deaf.send(&format!("ECHO {}", large())).await;
    until_idle().await;
    server.stop.give();
    require!(
        matches!(timeout(GRACE + ms(1000), server.task).await, Ok(Ok(()))),
        "A client never took its reply, and `serve` was still waiting a second after `GRACE`. \
         Is the wait for the tasks inside a `timeout`?"
    );
    require!(
        deaf.reply().await == CLOSED,
        "`serve` returned, and a connection was still being served. Are the tasks that outlast \
         `GRACE` aborted?"
    );
}

#[check(seconds = 10)]
fn the_signal_may_meet_a_new_client() {
    scene::explore(Tasks::ApartFromParent, || {
        let Server { backlog, mut stop, task } = settled(Server::start);
        let start = Instant::now();
        let (mut client, ()) =
            scene::two(("connect", || connect(&backlog, "ann")), ("signal", || stop.give()));
        // A client that was never accepted lives for as long as the backlog does.
        drop(backlog);
        if_stuck("A client came just as the signal did, and `serve` never returned.");
        look(Box::pin(async {
            require!(task.await.is_ok(), "`serve` panicked.");
            require!(
                client.reply().await == CLOSED && start.elapsed() < GRACE,
                "A client came just as the signal did, and the server waited out `GRACE` or left \
                 it connected. Does a task that begins late still see the signal?"
            );
        }));
        race::end_the_scene();
    });
}
