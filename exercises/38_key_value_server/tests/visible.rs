//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use probe::{check, note, require, require_eq};
use probe_tokio::{ms, until_idle};
use tokio::time::{sleep, timeout};

use self::support::{CLOSED, Server, request};

#[check]
async fn it_answers_two_clients_side_by_side() {
    let server = Server::start();
    let (mut first, mut second) = (server.connect("ann"), server.connect("bob"));
    let script = [("PING", "PONG"), ("ECHO hello", "hello"), ("NONSENSE", "(error)")];
    first
        .expect(
            &script,
            "A client that sent one whole request at a time did not get each reply. Is the \
             request taken out of the buffer, and the reply written before the next read?",
        )
        .await;
    second
        .expect(
            &script,
            "A second client got no reply while the first was still connected. Does each have \
             a task of its own?",
        )
        .await;
}

#[check]
async fn a_request_may_be_split_at_any_byte() {
    let server = Server::start();
    let mut client = server.connect("ann");
    let text = "two\r\nlines";
    client
        .expect(
            &[(&format!("ECHO {text}"), text)],
            "A word with a line end in it did not come back whole. Only its length says where a \
             word ends: is it read as a line?",
        )
        .await;
    for byte in request(&format!("ECHO {text}")).split_inclusive(|_| true) {
        client.send_bytes(byte).await;
        until_idle().await;
    }
    require_eq!(
        client.reply().await,
        text.to_owned(),
        "A request that came one byte at a time did not get its reply. When a request is not yet \
         whole, does all of it stay in the buffer until the next read has added to it?"
    );
}

#[check(stage = 2)]
async fn it_stores_deletes_and_counts() {
    let server = Server::start();
    let (mut first, mut second) = (server.connect("ann"), server.connect("bob"));
    let stores = [
        ("GET a", "(nil)"),
        ("SET a 1", "OK"),
        ("SET a longer", "OK"),
        ("GET a", "longer"),
        ("SET a 5", "OK"),
        ("GET a", "5"),
    ];
    first.expect(&stores, "`GET` did not give what the last `SET` stored, or else `Nil`.").await;
    let shared = "One client did not see what another had stored. Do all share one map?";
    second.expect(&[("GET a", "5")], shared).await;
    let counts = [("INCR a", "6"), ("INCRBY b -2", "-2"), ("GET a", "6"), ("GET b", "-2")];
    let counting = "An increment gave or stored a wrong sum. Does a missing key count as 0?";
    first.expect(&counts, counting).await;
    let refusals = [
        ("SET c x", "OK"),
        ("INCR c", "(error)"),
        ("GET c", "x"),
        ("INCRBY a 9223372036854775807", "(error)"),
        ("GET a", "6"),
    ];
    let refusing = "An increment of no integer, or one that overflows, must give an error and \
        change nothing. Does it use `checked_add`?";
    first.expect(&refusals, refusing).await;
    let deletions = [("DEL a z b a", "2"), ("GET a", "(nil)"), ("GET b", "(nil)"), ("GET c", "x")];
    let deleting = "`DEL` did not remove each of its keys, or did not count just those it removed.";
    first.expect(&deletions, deleting).await;
}

#[check(stage = 3)]
async fn a_key_lives_exactly_as_long_as_it_should() {
    let server = Server::start();
    let mut client = server.connect("ann");
    for key in ["a", "b", "c"] {
        let command = format!("SET {key} 7 PX 1234");
        client.expect(&[(&command, "OK")], "A `SET` with a lifetime did not give `OK`.").await;
    }
    sleep(ms(1233)).await;
    client.expect(&[("GET a", "7")], "A key was gone before its time.").await;
    sleep(ms(3)).await;
    client
        .expect(
            &[("GET a", "(nil)"), ("DEL b", "0"), ("INCR c", "1")],
            "A command saw a key whose time was up. Does every command look at the deadline, \
             and on tokio's clock? A task that sweeps now and then is too late by itself.",
        )
        .await;
}

#[check(stage = 4)]
async fn each_subscriber_gets_the_messages_of_its_channels() {
    let server = Server::start();
    let [mut both, mut one, mut publisher] = ["ann", "bob", "cy"].map(|name| server.connect(name));
    let confirming = "`SUBSCRIBE` must confirm each channel, with how many the client then has. \
        Does a channel that is named twice count once?";
    both.expect(&[("SUBSCRIBE a b", "[subscribe a 1]")], confirming).await;
    require_eq!(both.reply().await, "[subscribe b 2]".to_owned(), confirming);
    one.expect(&[("SUBSCRIBE b", "[subscribe b 1]"); 2], confirming).await;
    let publishing = [("PUBLISH a x", "1"), ("PUBLISH b y", "2"), ("PUBLISH c z", "0")];
    let counting = "`PUBLISH` did not give the number of its channel's subscribers.";
    publisher.expect(&publishing, counting).await;

    let mut heard = [both.reply().await, both.reply().await, one.reply().await];
    heard[..2].sort();
    require_eq!(
        heard,
        ["[message a x]", "[message b y]", "[message b y]"].map(str::to_owned),
        "A subscriber did not get the messages of its channels. Does its task wait for those \
         and for its client's input at once, in a `select!`?"
    );
    one.expect(
        &[("PING", "[pong ]")],
        "A subscriber's `PING` did not get a subscriber's reply. Does its task go on reading, \
         and tell `Command::parse` how many subscriptions it has?",
    )
    .await;
}

#[check(stage = 5)]
async fn it_closes_idle_connections_and_returns() {
    let mut server = Server::start();
    let [mut idle, mut halfway, mut subscriber] = ["ann", "bob", "cy"].map(|n| server.connect(n));
    idle.ask("PING").await;
    halfway.send_bytes("*1\r\n$4\r\nPI").await;
    subscriber.ask("SUBSCRIBE a").await;
    server.stop.give();
    require!(
        matches!(timeout(ms(1000), server.task).await, Ok(Ok(()))),
        "Nobody was owed a reply, and `serve` had not returned a second after the signal. Does \
         its loop watch `stop`? Does each connection hear of it while it waits for input?"
    );
    note("`serve` has returned");
    for client in [&mut idle, &mut halfway, &mut subscriber] {
        require_eq!(
            timeout(ms(0), client.reply()).await.ok().as_deref(),
            Some(CLOSED),
            "`serve` returned while a connection was still open. Does it join its tasks?"
        );
    }
}
