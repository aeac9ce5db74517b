//! Writes no `async fn`, erases one method for both requests, and fetches siblings at once.

use std::collections::HashMap;
use std::sync::Mutex;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all, lazy};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub text: String,
    pub children: Vec<String>,
}

pub trait Store: Sync {
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send;
    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send;
}

#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, Page>>);

impl Store for Memory {
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send {
        lazy(move |_| self.0.lock().unwrap().get(title).cloned())
    }

    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send {
        lazy(move |_| drop(self.0.lock().unwrap().insert(title.into(), page)))
    }
}

enum Request {
    Get,
    Put(Page),
}

trait Serve {
    fn serve<'a>(&'a self, title: &'a str, request: Request) -> BoxFuture<'a, Option<Page>>;
}

impl<S: Store> Serve for S {
    fn serve<'a>(&'a self, title: &'a str, request: Request) -> BoxFuture<'a, Option<Page>> {
        match request {
            Request::Get => self.get(title).boxed(),
            Request::Put(page) => self.put(title, page).map(|()| None).boxed(),
        }
    }
}

pub struct AnyStore(Box<dyn Serve + Send + Sync>);

impl AnyStore {
    pub fn new(store: impl Store + Send + 'static) -> Self {
        Self(Box::new(store))
    }
}

impl Store for AnyStore {
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send {
        async move { self.0.serve(title, Request::Get).await }
    }

    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send {
        async move { drop(self.0.serve(title, Request::Put(page)).await) }
    }
}

pub fn edit<T, E>(
    store: &impl Store,
    title: &str,
    change: impl AsyncFnOnce(&mut Page) -> Result<T, E>,
) -> impl Future<Output = Result<T, E>> {
    async move {
        let mut page = store.get(title).await.unwrap_or_default();
        let output = change(&mut page).await?;
        store.put(title, page).await;
        Ok(output)
    }
}

/// The totals of a tree, in the order in which they are reported.
fn totals(store: &impl Store, title: String) -> BoxFuture<'_, Vec<(String, usize)>> {
    Box::pin(async move {
        let Some(page) = store.get(&title).await else { return Vec::new() };
        let below = join_all(page.children.into_iter().map(|child| totals(store, child))).await;
        let sum: usize = below.iter().filter_map(|tree| tree.last()).map(|root| root.1).sum();
        let mut all = below.concat();
        all.push((title, sum + page.text.len()));
        all
    })
}

pub fn measure(
    store: &impl Store,
    title: &str,
    report: &mut impl FnMut(&str, usize),
) -> impl Future<Output = usize> {
    totals(store, title.into()).map(move |totals| {
        totals.iter().for_each(|(title, total)| report(title, *total));
        totals.last().map_or(0, |root| root.1)
    })
}
