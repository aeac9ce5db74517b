//! Erases the store with two boxed closures, locks with tokio, and walks with no recursion.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::RwLock;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub text: String,
    pub children: Vec<String>,
}

pub trait Store: Send + Sync {
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send;
    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send;
}

#[derive(Default)]
pub struct Memory(RwLock<BTreeMap<String, Page>>);

impl Store for Memory {
    async fn get(&self, title: &str) -> Option<Page> {
        self.0.read().await.get(title).cloned()
    }

    async fn put(&self, title: &str, page: Page) {
        self.0.write().await.insert(title.into(), page);
    }
}

pub struct AnyStore {
    get: Box<dyn Fn(String) -> BoxFuture<'static, Option<Page>> + Send + Sync>,
    put: Box<dyn Fn(String, Page) -> BoxFuture<'static, ()> + Send + Sync>,
}

impl AnyStore {
    pub fn new<S: Store + 'static>(store: S) -> Self {
        let reader = Arc::new(store);
        let writer = Arc::clone(&reader);
        Self {
            get: Box::new(move |title| {
                let store = Arc::clone(&reader);
                async move { store.get(&title).await }.boxed()
            }),
            put: Box::new(move |title, page| {
                let store = Arc::clone(&writer);
                async move { store.put(&title, page).await }.boxed()
            }),
        }
    }
}

impl Store for AnyStore {
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send {
        (self.get)(title.into())
    }

    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send {
        (self.put)(title.into(), page)
    }
}

pub async fn edit<S, F, T, E>(store: &S, title: &str, change: F) -> Result<T, E>
where
    S: Store,
    F: AsyncFnOnce(&mut Page) -> Result<T, E>,
{
    let mut page = store.get(title).await.unwrap_or_default();
    let result = change(&mut page).await;
    if result.is_ok() {
        store.put(title, page).await;
    }
    result
}

enum Step {
    Enter(String),
    Leave { title: String, before: usize },
}

pub async fn measure<S: Store, R: FnMut(&str, usize)>(
    store: &S,
    title: &str,
    report: &mut R,
) -> usize {
    let mut seen = 0;
    let mut steps = vec![Step::Enter(title.into())];
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(title) => {
                if let Some(page) = store.get(&title).await {
                    steps.push(Step::Leave { title, before: seen });
                    seen += page.text.len();
                    steps.extend(page.children.into_iter().rev().map(Step::Enter));
                }
            }
            Step::Leave { title, before } => report(&title, seen - before),
        }
    }
    seen
}
