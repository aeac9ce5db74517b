//! A `tracing` subscriber that shows which spans are open, and in which each event happened.
//!
//! A future that waits keeps its span open, so the open spans are a dump of what is waiting.

use std::collections::BTreeMap;
use std::fmt::{Debug, Write as _};
use std::sync::{Arc, Mutex};

use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::DefaultGuard;
use tracing::{Event, Metadata};
use tracing_subscriber::Registry;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Hears of this thread's spans and events until it is dropped.
pub struct Dump {
    seen: Arc<Mutex<Seen>>,
    _installed: DefaultGuard,
}

#[derive(Default)]
struct Seen {
    /// In the order of their making.
    open: Vec<Open>,
    events: Vec<String>,
}

struct Open {
    id: Id,
    parent: Option<Id>,
    name: &'static str,
    fields: Fields,
}

#[derive(Default)]
struct Fields(BTreeMap<&'static str, String>);

struct Recorder(Arc<Mutex<Seen>>);

impl Dump {
    pub fn install() -> Self {
        let seen = Arc::default();
        let subscriber = Registry::default().with(Recorder(Arc::clone(&seen)));
        Self { seen, _installed: tracing::subscriber::set_default(subscriber) }
    }

    /// A line for each open span, with its fields, indented under its parent.
    pub fn open_spans(&self) -> String {
        let mut tree = String::new();
        self.seen.lock().unwrap().draw(None, 0, &mut tree);
        tree
    }

    /// Each event since the last call, after the spans that it was in, as in `order ann: sold`.
    /// A span's `who` is shown with its name.
    pub fn take_events(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().unwrap().events)
    }
}

impl Seen {
    fn draw(&self, parent: Option<&Id>, depth: usize, tree: &mut String) {
        for span in self.open.iter().filter(|span| span.parent.as_ref() == parent) {
            *tree += &format!("{}{}", "  ".repeat(depth), span.name);
            for (name, value) in &span.fields.0 {
                let _ = write!(tree, " {name}={value}");
            }
            tree.push('\n');
            self.draw(Some(&span.id), depth + 1, tree);
        }
    }

    fn path_to(&self, id: Option<&Id>) -> String {
        let Some(span) = self.open.iter().find(|span| Some(&span.id) == id) else {
            return String::new();
        };
        let who = span.fields.0.get("who").map(|who| format!(" {who}")).unwrap_or_default();
        format!("{}{}{who}: ", self.path_to(span.parent.as_ref()), span.name)
    }
}

impl Layer<Registry> for Recorder {
    /// Tokio can be built to make spans of its own.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, Registry>) -> bool {
        !["tokio", "runtime"].iter().any(|target| metadata.target().starts_with(target))
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        let parent = context.span(id).and_then(|span| span.parent()).map(|parent| parent.id());
        let name = attributes.metadata().name();
        self.0.lock().unwrap().open.push(Open { id: id.clone(), parent, name, fields });
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, _: Context<'_, Registry>) {
        if let Some(span) = self.0.lock().unwrap().open.iter_mut().find(|span| span.id == *id) {
            values.record(&mut span.fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, Registry>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let mut seen = self.0.lock().unwrap();
        let path = seen.path_to(context.event_span(event).map(|span| span.id()).as_ref());
        seen.events.push(path + &fields.0.remove("message").unwrap_or_default());
    }

    fn on_close(&self, id: Id, _: Context<'_, Registry>) {
        self.0.lock().unwrap().open.retain(|span| span.id != id);
    }
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
