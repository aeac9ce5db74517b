//! The reference, against clients that know nothing of it.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::time::Duration;

use redis::TypedCommands;
use tokio::runtime::Runtime;

/// Serves for as long as the runtime lives.
fn server() -> (Runtime, u16) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    listener.set_nonblocking(true).unwrap();
    let runtime = Runtime::new().unwrap();
    runtime.spawn(async {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        key_value_server::serve(listener, std::future::pending()).await;
    });
    (runtime, port)
}

/// What one of Redis's own tools prints. Nothing if it is not installed, unless it is required.
fn output_of(tool: &str, port: u16, arguments: &str) -> Option<String> {
    let mut command = Command::new(tool);
    command.args(["-h", "127.0.0.1", "-p", &port.to_string()]).args(arguments.split(' '));
    let Ok(output) = command.output() else {
        assert!(std::env::var_os("WAKELAB_REQUIRE_REDIS").is_none(), "{tool} is not installed");
        eprintln!("skipped: {tool} is not installed");
        return None;
    };
    assert!(output.status.success(), "{output:?}");
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_redis_crate_works() -> redis::RedisResult<()> {
    let (_runtime, port) = server();
    let client = redis::Client::open(("127.0.0.1", port))?;
    let (mut first, mut second) = (client.get_connection()?, client.get_connection()?);
    first.set("greeting", "hello\r\n")?;
    first.set_ex("n", 40, 3600)?;
    assert_eq!(second.get("greeting")?.as_deref(), Some("hello\r\n"));
    assert_eq!((second.incr("n", 2)?, second.del(&["greeting", "nothing"])?), (42, 1));
    assert!(second.hget("no", "hashes").is_err());

    // It sends all of a pipeline before it reads any reply.
    let mut pipeline = redis::pipe();
    for _ in 0..20_000 {
        pipeline.incr("count", 1);
    }
    assert!(pipeline.query::<Vec<u32>>(&mut first)?.into_iter().eq(1..=20_000));

    let mut subscriber = first.as_pubsub();
    subscriber.set_read_timeout(Some(Duration::from_secs(60)))?;
    subscriber.subscribe("news")?;
    assert_eq!(second.publish("news", "extra")?, 1);
    assert_eq!(subscriber.get_message()?.get_payload::<String>()?, "extra");
    drop(subscriber);
    assert_eq!((second.publish("news", "late")?, first.get_int("n")?), (0, Some(42)));
    Ok(())
}

#[test]
fn redis_cli_and_redis_benchmark_work() {
    let (_runtime, port) = server();
    let load = "-t ping,set,get,incr -n 2000 -c 50 -P 8 --csv";
    let Some(figures) = output_of("redis-benchmark", port, load) else { return };
    assert_eq!(figures.lines().count(), 6, "{figures}");
    let cli = |command| output_of("redis-cli", port, command).unwrap();
    assert!(cli("GET counter:__rand_int__").trim().parse::<u32>().unwrap() >= 2000);
    assert_eq!([cli("SET a b EX 60"), cli("GET a"), cli("DEL a")], ["OK\n", "b\n", "1\n"]);
}
