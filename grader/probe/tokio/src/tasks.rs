//! Giving each of tokio's tasks a lane in the trace.
//!
//! The grader builds tokio with the instrumentation that `tokio-console` reads: a span
//! `runtime.spawn` for each task, and an event for each use of its waker. A span is
//! entered for every poll, and once more to drop the future.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use probe::Followed;
use tracing_core::field::{Field, Visit};
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Dispatch, Event, Metadata, Subscriber, dispatcher};

/// In a run for a trace, follows every task from here on.
pub fn follow_tasks() {
    if probe::is_detailed() {
        // A check may start a second runtime, and the first follower then serves both.
        let _ = dispatcher::set_global_default(Dispatch::new(Follower::default()));
    }
}

thread_local! {
    /// The span that this thread left last, if it has entered none since.
    static JUST_LEFT_HERE: Cell<Option<Id>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Follower(Mutex<Spans>);

#[derive(Default)]
struct Spans {
    open: HashMap<Id, Span>,
    made: u64,
    /// The span that was left last, if nothing has happened since.
    just_left: Option<Id>,
}

struct Span {
    handles: usize,
    of: Subject,
}

enum Subject {
    Task {
        task: Followed,
        entered: Entered,
    },
    /// Tokio starts its workers as blocking tasks. Their threads have lanes already.
    Worker,
    /// Between the polls of this future, it is the runtime that acts on its thread.
    BlockOn {
        back_to_the_caller: Option<Box<dyn FnOnce() + Send>>,
    },
}

/// How a task's latest entry follows the one before. A task that has finished is dropped
/// straight after its poll, and one that is aborted mostly is not.
#[derive(Clone, Copy)]
enum Entered {
    AtOnce,
    /// At once on its thread, but another thread did something in between.
    NextOnItsThread,
    Later,
}

/// Those of a span or an event that a trace needs.
#[derive(Default)]
struct Fields {
    kind: String,
    file: String,
    line: u64,
    operation: String,
    task: Option<Id>,
}

impl Follower {
    fn spans(&self) -> MutexGuard<'_, Spans> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subscriber for Follower {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("tokio::task")
    }

    fn new_span(&self, attributes: &Attributes<'_>) -> Id {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        let task = |kind| {
            let task = Followed::spawned(kind, &fields.file, fields.line);
            Subject::Task { task, entered: Entered::Later }
        };
        let of = match fields.kind.as_str() {
            "block_on" => Subject::BlockOn { back_to_the_caller: None },
            "blocking" if fields.file.contains("multi_thread") => Subject::Worker,
            "blocking" => task("blocking"),
            _ => task("task"),
        };
        let mut spans = self.spans();
        spans.made += 1;
        let id = Id::from_u64(spans.made);
        spans.open.insert(id.clone(), Span { handles: 1, of });
        id
    }

    fn enter(&self, id: &Id) {
        let mut spans = self.spans();
        let how = match [spans.just_left.take(), JUST_LEFT_HERE.take()] {
            [Some(last), _] if last == *id => Entered::AtOnce,
            [_, Some(last)] if last == *id => Entered::NextOnItsThread,
            _ => Entered::Later,
        };
        match spans.open.get_mut(id).map(|span| &mut span.of) {
            Some(Subject::Task { task, entered }) => {
                *entered = how;
                task.enter();
            }
            Some(Subject::BlockOn { back_to_the_caller }) => {
                back_to_the_caller.take().into_iter().for_each(|undo| undo());
            }
            Some(Subject::Worker) | None => {}
        }
    }

    fn exit(&self, id: &Id) {
        let mut spans = self.spans();
        spans.just_left = Some(id.clone());
        JUST_LEFT_HERE.set(Some(id.clone()));
        match spans.open.get_mut(id).map(|span| &mut span.of) {
            Some(Subject::Task { task, .. }) => task.leave(),
            Some(Subject::BlockOn { back_to_the_caller }) => {
                *back_to_the_caller = Some(Box::new(probe::act_as("tokio")));
            }
            Some(Subject::Worker) | None => {}
        }
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let spans = self.spans();
        let span = fields.task.and_then(|id| spans.open.get(&id));
        let Some(Span { of: Subject::Task { task, .. }, .. }) = span else { return };
        match fields.operation.as_str() {
            "waker.clone" => task.waker_cloned(),
            "waker.drop" => task.clone_released(),
            "waker.wake_by_ref" => task.woken(),
            "waker.wake" => {
                task.woken();
                task.clone_released();
            }
            _ => {}
        }
    }

    fn clone_span(&self, id: &Id) -> Id {
        self.spans().open.entry(id.clone()).and_modify(|span| span.handles += 1);
        id.clone()
    }

    fn try_close(&self, id: Id) -> bool {
        let mut spans = self.spans();
        spans.open.entry(id.clone()).and_modify(|span| span.handles -= 1);
        if spans.open.get(&id).is_none_or(|span| span.handles > 0) {
            return false;
        }
        match spans.open.remove(&id).map(|span| span.of) {
            Some(Subject::Task { task, entered }) => task.end(entered.last_poll()),
            Some(Subject::BlockOn { back_to_the_caller: Some(undo) }) => undo(),
            _ => {}
        }
        true
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

impl Entered {
    /// Call it while the task is being dropped.
    fn last_poll(self) -> Poll<()> {
        // A backtrace leaves no doubt, and is too slow to read for every task.
        let is_aborted = || Backtrace::force_capture().to_string().contains("cancel_task");
        match self {
            Self::AtOnce => Poll::Ready(()),
            Self::NextOnItsThread if !is_aborted() => Poll::Ready(()),
            _ => Poll::Pending,
        }
    }
}

impl Visit for Fields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "loc.line" => self.line = value,
            "task.id" => self.task = Some(Id::from_u64(value)),
            _ => {}
        }
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "kind" => value.clone_into(&mut self.kind),
            "loc.file" => value.clone_into(&mut self.file),
            "op" => value.clone_into(&mut self.operation),
            _ => {}
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
