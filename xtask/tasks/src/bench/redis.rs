//! The reference of the key-value server, built in release, beside `redis-server`.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use wakelab::Side;

use super::table::{Table, Target};
use super::workshop::{Workshop, cargo, time};

const EXERCISE: &str = "38_key_value_server";
const REQUESTS: u32 = 1_000_000;
/// The clients, the requests in each pipeline, the keys, and the bytes in a value.
const LOADS: [[u32; 4]; 4] =
    [[50, 16, 1, 3], [50, 16, 100_000, 256], [1000, 16, 100_000, 32], [50, 128, 100_000, 32]];

struct Server {
    process: Child,
    port: u16,
}

pub fn beside_redis(workshop: &Workshop<'_>, table: &mut Table) -> Result<()> {
    let exercise = workshop.original.exercise(EXERCISE)?;
    workshop.save(&workshop.root, Side::Visible, &exercise, &exercise.reference()?)?;
    let build = ["build", "--release", "--example", "demo", "--package", &exercise.package_name];
    time(cargo(&workshop.root).args(build))?;

    let own = Server::start(Command::new(workshop.root.join("target/release/examples/demo")))?;
    let mut redis = Command::new("redis-server");
    redis.current_dir(workshop.scratch("redis")?);
    redis.args(["--bind", "127.0.0.1", "--save", "", "--appendonly", "no", "--port"]);
    let peer = Server::start(redis)?;

    for load @ [clients, pipeline, keys, bytes] in LOADS {
        for command in ["SET", "GET"] {
            let times =
                workshop.medians(|_| Ok([own.time(command, load)?, peer.time(command, load)?]))?;
            let what = format!("{command}: {clients} clients × {pipeline}, {keys} keys, {bytes} B");
            table.compare(&what, times, "ms", Target::FasterBy(1.0));
        }
    }
    Ok(())
}

impl Server {
    /// The port is to be the last argument of `command`.
    fn start(mut command: Command) -> Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let process = command.arg(port.to_string()).stdout(Stdio::null()).spawn();
        let process = process.with_context(|| format!("could not run {command:?}"))?;
        let mut server = Self { process, port };
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            ensure!(server.process.try_wait()?.is_none(), "{command:?} ended");
            thread::sleep(Duration::from_millis(10));
        }
        Ok(server)
    }

    /// The milliseconds that it takes to serve all of the requests.
    fn time(&self, command: &str, [clients, pipeline, keys, bytes]: [u32; 4]) -> Result<f64> {
        let options = format!(
            "-h 127.0.0.1 -p {} -t {command} -n {REQUESTS} -c {clients} -P {pipeline} -r {keys} \
             -d {bytes} -q",
            self.port
        );
        time(Command::new("redis-benchmark").args(options.split(' ')))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
