//! A running `watch`, and what it draws. util-linux's `script` gives it a terminal, since
//! only there does it show a failure while later checks still run.

use std::io::{Read as _, Write as _};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result};
use wakelab::Exercise;

use super::workshop::{Workshop, as_from_a_shell, time};

/// The last of the keys, which are the last line of each frame.
const END_OF_FRAME: &str = "q quit";

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    Grading,
    FirstFailure,
    Verdict,
}

pub struct Watch {
    process: Child,
    frames: Receiver<Frame>,
    latest: Frame,
}

impl Watch {
    pub fn start(workshop: &Workshop<'_>, exercise: &Exercise) -> Result<Self> {
        // Otherwise it would begin by grading the other answers that have changed.
        time(&mut workshop.xtask(&["list"]))?;
        let mut script = as_from_a_shell("script".as_ref(), &workshop.root);
        script.args(["--quiet", "--command", r#"cargo xtask watch "$EXERCISE""#, "/dev/null"]);
        script.envs([("EXERCISE", exercise.name.as_str()), ("TERM", "xterm"), ("NO_COLOR", "1")]);
        let process = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.context("could not run `script`")?;
        let screen = process.stdout.take().context("it is piped")?;
        let (sender, frames) = mpsc::channel();
        let a_check = format!("{}::", exercise.name);
        thread::spawn(move || read_frames(screen, &a_check, &sender));
        let mut watch = Self { process, frames, latest: Frame::Grading };
        watch.await_quiet()?;
        Ok(watch)
    }

    /// After a save, waits for the first failure, or else for the verdict.
    pub fn await_news(&mut self) -> Result<()> {
        self.wait_for(|frame| frame == Frame::Grading)?;
        self.wait_for(|frame| frame != Frame::Grading)
    }

    /// Clippy follows a pass, and should be out of the way of whatever is timed next.
    pub fn await_quiet(&mut self) -> Result<()> {
        self.wait_for(|frame| frame == Frame::Verdict)?;
        while self.frames.recv_timeout(Duration::from_millis(500)).is_ok() {}
        Ok(())
    }

    fn wait_for(&mut self, is_wanted: impl Fn(Frame) -> bool) -> Result<()> {
        while !is_wanted(self.latest) {
            let next = self.frames.recv_timeout(Duration::from_secs(120));
            self.latest = next.context("`watch` gave no verdict")?;
        }
        Ok(())
    }
}

/// Only a failure names `a_check`.
fn read_frames(mut screen: ChildStdout, a_check: &str, frames: &Sender<Frame>) {
    let (mut drawn, mut bytes) = (String::new(), [0; 1 << 16]);
    while let Ok(count @ 1..) = screen.read(&mut bytes) {
        drawn += &String::from_utf8_lossy(&bytes[..count]);
        while let Some((frame, rest)) = drawn.split_once(END_OF_FRAME) {
            let is_busy = ["Grading", "dependencies, once"].iter().any(|say| frame.contains(say));
            let _ = frames.send(match (is_busy, frame.contains(a_check)) {
                (true, false) => Frame::Grading,
                (true, true) => Frame::FirstFailure,
                (false, _) => Frame::Verdict,
            });
            drawn = rest.to_owned();
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(mut keys) = self.process.stdin.take() {
            let _ = keys.write_all(b"q");
        }
        let _ = self.process.wait();
    }
}
