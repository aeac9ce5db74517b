//! Showing a learner their first failure while slow checks are still running.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crate::pipeline::Progress;
use crate::verdict::Outcome;

/// A report that comes within this time is shown in one piece.
const PATIENCE: Duration = Duration::from_secs(1);

enum News {
    /// An exercise, and its verdicts as far as the first failure.
    Failed(String, Outcome),
    Done,
}

pub struct EarlyFailures {
    sender: Sender<News>,
    news: Receiver<News>,
}

impl EarlyFailures {
    pub fn new() -> Self {
        let (sender, news) = mpsc::channel();
        Self { sender, news }
    }

    /// Call this with the grader's progress.
    pub fn listener(&self) -> impl Fn(&Progress<'_>) + Send + Sync + use<> {
        let sender = self.sender.clone();
        move |progress| {
            if let Progress::FirstFailure { exercise, so_far } = *progress {
                let _ = sender.send(News::Failed(exercise.name.clone(), so_far.clone()));
            }
        }
    }

    /// Runs `grade`, and `show`s each exercise's first failure if that takes long.
    /// Also gives the exercises that were shown.
    pub fn during<T>(
        self,
        show: impl Fn(&str, Outcome) + Send,
        grade: impl FnOnce() -> T,
    ) -> (T, Vec<String>) {
        let Self { sender, news } = self;
        thread::scope(|scope| {
            // With no thread to spare, the report simply comes at the end.
            let herald = thread::Builder::new().spawn_scoped(scope, move || relay(&news, show));
            let graded = {
                let _done = DoneOnDrop(sender);
                grade()
            };
            (graded, herald.ok().and_then(|herald| herald.join().ok()).unwrap_or_default())
        })
    }
}

/// The scope waits for the herald, so it has to be told after a panic too.
struct DoneOnDrop(Sender<News>);

impl Drop for DoneOnDrop {
    fn drop(&mut self) {
        let _ = self.0.send(News::Done);
    }
}

fn relay(news: &Receiver<News>, show: impl Fn(&str, Outcome)) -> Vec<String> {
    let (due, mut held, mut shown) = (Instant::now() + PATIENCE, Vec::new(), Vec::new());
    loop {
        let wait = if held.is_empty() { Duration::MAX } else { due - Instant::now() };
        match news.recv_timeout(wait) {
            Ok(News::Done) => return shown,
            Ok(News::Failed(exercise, so_far)) => held.push((exercise, so_far)),
            Err(_) => {
                for (exercise, so_far) in held.drain(..) {
                    // After a fault, an answer is graded a second time.
                    if !shown.contains(&exercise) {
                        show(&exercise, so_far);
                        shown.push(exercise);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic;

    use super::*;

    #[test]
    fn a_panic_while_grading_is_no_hang() {
        let (sender, ended) = mpsc::channel();
        thread::spawn(move || {
            let early = EarlyFailures::new();
            let _listener = early.listener();
            let grade = || early.during(|_, _| {}, || panic::resume_unwind(Box::new(())));
            sender.send(panic::catch_unwind(grade).is_err())
        });
        assert_eq!(ended.recv_timeout(Duration::from_secs(60)), Ok(true));
    }
}
