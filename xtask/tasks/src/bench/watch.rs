//! A running `watch`, and the verdicts that it prints.

use std::io::{BufRead as _, BufReader, Write as _};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result};
use wakelab::Exercise;

use super::workshop::{Workshop, time};

/// With no terminal, it prints a verdict only when the last check has ended. So the time to a
/// failure is the most that a learner waits for the first.
pub struct Watch {
    process: Child,
    verdicts: Receiver<()>,
}

impl Watch {
    pub fn start(workshop: &Workshop<'_>, exercise: &Exercise) -> Result<Self> {
        // Otherwise it would begin by grading the other answers that have changed.
        time(&mut workshop.xtask(&["list"]))?;
        let mut watch = workshop.xtask(&["watch", &exercise.name]);
        let mut process = watch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().context("it is piped")?).lines();
        let (sender, verdicts) = mpsc::channel();
        thread::spawn(move || {
            // Each page ends with the keys.
            for _ in lines.map_while(Result::ok).filter(|line| line.ends_with("quit")) {
                let _ = sender.send(());
            }
        });
        let watch = Self { process, verdicts };
        watch.await_verdict()?;
        watch.await_quiet();
        Ok(watch)
    }

    pub fn await_verdict(&self) -> Result<()> {
        self.verdicts.recv_timeout(Duration::from_secs(120)).context("`watch` gave no verdict")
    }

    /// Clippy follows a pass, and should be out of the way of whatever is timed next.
    pub fn await_quiet(&self) {
        while self.verdicts.recv_timeout(Duration::from_millis(500)).is_ok() {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(mut keys) = self.process.stdin.take() {
            let _ = keys.write_all(b"q\n");
        }
        let _ = self.process.wait();
    }
}
