//! A heartbeat, beside a login that may stall it.
//!
//! Try a `std::thread::sleep` of your own in `login`.

use std::time::Duration;

use blocking::{check_password, wait_until_up};
use tokio::time::{Instant, sleep};

const BEAT: Duration = Duration::from_millis(100);
const SLOW: Duration = Duration::from_millis(350);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    tokio::spawn(heartbeat());
    probe::traced("login", login()).await;
}

async fn heartbeat() {
    loop {
        let last = Instant::now();
        sleep(BEAT).await;
        let remark = if last.elapsed() > BEAT * 2 { ": STALLED" } else { "" };
        println!("    beat after {} ms{remark}", last.elapsed().as_millis());
    }
}

async fn login() {
    sleep(BEAT / 2).await;
    println!("waiting for the database");
    wait_until_up(|| false, 2, SLOW).await;
    sleep(BEAT / 4).await;

    println!("checking a password");
    let verify = || {
        std::thread::sleep(SLOW);
        true
    };
    println!("the password check gives {}", check_password(verify).await);
    sleep(BEAT / 4).await;
}
