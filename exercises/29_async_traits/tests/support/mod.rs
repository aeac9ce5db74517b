//! What the visible and hidden checks share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_traits::{Page, Store, measure};
use probe::{Gate, Log, block_on, yield_times};

pub fn page(text: &str, children: &[&str]) -> Page {
    Page { text: text.to_owned(), children: children.iter().map(|&title| title.into()).collect() }
}

pub fn text_of(page: Option<Page>) -> Option<String> {
    page.map(|page| page.text)
}

/// A store that logs each request, and answers on a later poll. Clones are the same store.
#[derive(Clone, Default)]
pub struct Remote {
    pub log: Log,
    /// If there is one, each request waits for it.
    pub gate: Option<Gate>,
    pages: Arc<Mutex<HashMap<String, Page>>>,
}

impl Remote {
    pub fn with(pages: &[(&str, &str, &[&str])]) -> Self {
        let remote = Self::default();
        for &(title, text, children) in pages {
            remote.pages.lock().unwrap().insert(title.to_owned(), page(text, children));
        }
        remote
    }

    /// What is stored, with no request.
    pub fn text(&self, title: &str) -> Option<String> {
        text_of(self.pages.lock().unwrap().get(title).cloned())
    }

    async fn travel(&self, request: String) {
        self.log.push(request);
        match &self.gate {
            Some(gate) => gate.wait().await,
            None => yield_times(1).await,
        }
    }
}

impl Store for Remote {
    async fn get(&self, title: &str) -> Option<Page> {
        self.travel(format!("get {title}")).await;
        self.pages.lock().unwrap().get(title).cloned()
    }

    async fn put(&self, title: &str, page: Page) {
        self.travel(format!("put {title}")).await;
        self.pages.lock().unwrap().insert(title.to_owned(), page);
    }
}

/// What `measure` returns, and what it reports.
pub fn measured(store: &Remote, title: &str) -> (usize, Log) {
    let reports = Log::new();
    let log = reports.clone();
    let mut report = move |title: &str, total: usize| log.push(format!("{title}: {total}"));
    (block_on(measure(store, title, &mut report)), reports)
}
