//! Giving each of tokio's tasks a lane in the trace.
//!
//! The grader builds tokio with the instrumentation that `tokio-console` reads: a span
//! `runtime.spawn` for each task, and an event for each use of its waker. A span is
//! entered for every poll, and once more to drop the future.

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
    /// A task that has finished is dropped straight after its poll. One that is aborted is not.
    Task { task: Followed, last_poll: Poll<()> },
    /// Between the polls of this future, it is the runtime that acts on its thread.
    BlockOn { back_to_the_caller: Option<Box<dyn FnOnce() + Send>> },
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
            Subject::Task { task, last_poll: Poll::Pending }
        };
        let of = match fields.kind.as_str() {
            "block_on" => Subject::BlockOn { back_to_the_caller: None },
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
        let follows_at_once = spans.just_left.take().as_ref() == Some(id);
        match spans.open.get_mut(id).map(|span| &mut span.of) {
            Some(Subject::Task { task, last_poll }) => {
                *last_poll = if follows_at_once { Poll::Ready(()) } else { Poll::Pending };
                task.enter();
            }
            Some(Subject::BlockOn { back_to_the_caller }) => {
                back_to_the_caller.take().into_iter().for_each(|undo| undo());
            }
            None => {}
        }
    }

    fn exit(&self, id: &Id) {
        let mut spans = self.spans();
        spans.just_left = Some(id.clone());
        match spans.open.get_mut(id).map(|span| &mut span.of) {
            Some(Subject::Task { task, .. }) => task.leave(),
            Some(Subject::BlockOn { back_to_the_caller }) => {
                *back_to_the_caller = Some(Box::new(probe::act_as("tokio")));
            }
            None => {}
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
            Some(Subject::Task { task, last_poll }) => task.end(last_poll),
            Some(Subject::BlockOn { back_to_the_caller: Some(undo) }) => undo(),
            _ => {}
        }
        true
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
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
