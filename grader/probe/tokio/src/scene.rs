//! Race scenes in which tokio's tasks run on other threads than the scene's own.

use std::cell::RefCell;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use probe::threads::until_asleep;
use probe::{Task, race};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc;

/// A timeout for a scene that is not meant to fire.
pub const LONG: Duration = Duration::from_secs(60);

type Scene = Box<dyn Fn() + Send + Sync>;

thread_local! {
    /// Those of the scene that runs on this thread.
    static DRIVERS: RefCell<Vec<Driver>> = const { RefCell::new(Vec::new()) };
}

/// Where the spawned tasks of a scene run.
#[derive(Clone, Copy)]
pub enum Tasks {
    /// All on one thread, so they meet only the scene's parties. This is the quickest.
    Together,
    /// On two threads, and never on that of the task which spawned them. A worker would
    /// keep such a task, and one that it wakes, until its own poll has ended.
    ApartFromParent,
    /// On two workers, so that tasks with the same parent meet too.
    OnWorkers,
}

/// Like [`race::explore_briefly`], with a new runtime entered for each run. The scene polls
/// its own futures by hand, with [`finish`] or a [`Task`].
pub fn explore(tasks: Tasks, scene: impl Fn() + Send + Sync + 'static) {
    race::explore_briefly(with_a_runtime(tasks, Box::new(scene)));
}

/// Like [`explore`], and also with several pauses in a run. That is for small scenes.
pub fn explore_deeply(tasks: Tasks, scene: impl Fn() + Send + Sync + 'static) {
    race::explore(with_a_runtime(tasks, Box::new(scene)));
}

/// Like [`race::two`], with the runtime entered on both threads.
pub fn two<A, B: Send>(
    first: (&'static str, impl FnOnce() -> A),
    (name, second): (&'static str, impl FnOnce() -> B + Send),
) -> (A, B) {
    let handle = race::calmly(Handle::current);
    let entered = || {
        let _context = race::calmly(|| handle.enter());
        second()
    };
    race::two(first, (name, entered))
}

/// Does `act` as a party, once the tasks have gone as far as they can or one is held up.
pub fn beside_the_tasks<T>(name: &'static str, act: impl FnOnce() -> T) -> T {
    race::two((name, act), ("", || ())).0
}

/// Under [`Tasks::ApartFromParent`], has tasks run on their parent's thread from now on.
///
/// One that was spawned before this can then meet a sibling from after it. That takes
/// far fewer runs than [`Tasks::OnWorkers`], whose threads also meet each other.
pub fn spawn_beside_the_parent() {
    DRIVERS.with_borrow(|drivers| {
        for Driver { own, children, .. } in drivers {
            let _ = children.send(own.clone());
        }
    });
    let _ = until_asleep();
}

/// Runs `task` to its end with a new waker, as [`Task::finish`] does. It counts as stuck
/// if it had to wait for a [`LONG`] timeout, which can make good a lost wake.
#[track_caller]
pub fn finish<T>(task: &mut Task<'_, T>) -> T {
    let start = race::calmly(Instant::now);
    task.replace_waker();
    let output = task.finish();
    if race::calmly(|| start.elapsed()) > LONG / 2 {
        probe::give_up();
    }
    output
}

/// Does `set_up`, and lets the other threads come to rest, with no pause in any.
pub fn settled<T>(set_up: impl FnOnce() -> T) -> T {
    race::calmly(|| {
        let made = set_up();
        let _ = until_asleep();
        made
    })
}

// Not generic, so that tokio's runtime is compiled here and not on every save.
fn with_a_runtime(tasks: Tasks, scene: Scene) -> Scene {
    Box::new(move || {
        let threads = settled(|| Threads::start(tasks));
        let context = threads.handle.enter();
        scene();
        drop(context);
        race::end_the_scene();
        threads.stop();
    })
}

struct Threads {
    handle: Handle,
    workers: Option<Runtime>,
}

/// A thread that runs the tasks of one runtime.
struct Driver {
    own: Handle,
    /// Says where their children are to go. The thread ends when this is dropped.
    children: mpsc::UnboundedSender<Handle>,
    thread: JoinHandle<()>,
}

impl Threads {
    fn start(tasks: Tasks) -> Self {
        let build = |builder: &mut Builder| builder.enable_time().build().expect("it can start");
        let single = || build(&mut race::fix_the_lots(Builder::new_current_thread));
        let first = match tasks {
            Tasks::OnWorkers => {
                build(race::fix_the_lots(Builder::new_multi_thread).worker_threads(2))
            }
            _ => single(),
        };
        let handle = first.handle().clone();
        let (workers, drivers) = match tasks {
            Tasks::Together => (None, vec![drive(first, handle.clone())]),
            Tasks::ApartFromParent => {
                let second = single();
                (None, vec![drive(first, second.handle().clone()), drive(second, handle.clone())])
            }
            Tasks::OnWorkers => (Some(first), Vec::new()),
        };
        DRIVERS.set(drivers);
        Self { handle, workers }
    }

    fn stop(self) {
        drop(self.workers);
        for Driver { children, thread, .. } in DRIVERS.take() {
            drop(children);
            thread.join().expect("a runtime catches the panics of its tasks");
        }
    }
}

/// Runs the tasks of `runtime` on a new thread. Those that they spawn go to `children`.
fn drive(runtime: Runtime, first: Handle) -> Driver {
    let (own, (children, mut changes)) = (runtime.handle().clone(), mpsc::unbounded_channel());
    let thread = thread::spawn(move || {
        runtime.block_on(async {
            let mut next = Some(first);
            while let Some(children) = next {
                let _context = children.enter();
                next = changes.recv().await;
            }
        });
    });
    Driver { own, children, thread }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_can_be_put_on_two_threads() {
        explore(Tasks::ApartFromParent, || {
            let here = || thread::current().id();
            let parent = || tokio::spawn(async move { tokio::spawn(async move { here() }).await });
            let thread_of_a_child = || finish(&mut Task::new("parent", parent())).unwrap().unwrap();
            let first = thread_of_a_child();
            spawn_beside_the_parent();
            assert_ne!(first, thread_of_a_child());
        });
    }

    #[test]
    fn a_task_runs_apart_from_its_parent() {
        explore(Tasks::ApartFromParent, || {
            let here = || thread::current().id();
            let parent = async move { (here(), tokio::spawn(async move { here() }).await) };
            let (parent, child) = finish(&mut Task::new("parent", tokio::spawn(parent))).unwrap();
            let child = child.unwrap();
            assert!(parent != child && ![parent, child].contains(&here()));
        });
    }
}
