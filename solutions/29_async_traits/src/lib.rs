//! The storage of a wiki, behind a trait that generic code can spawn.

use std::collections::HashMap;
use std::sync::Mutex;

use futures::future::BoxFuture;

/// A page of the wiki.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// What it says.
    pub text: String,
    /// The titles of the pages below it.
    pub children: Vec<String>,
}

/// A place to keep pages. An `impl` may write both methods as `async fn`.
pub trait Store: Send + Sync {
    /// Gives the page of that title, if there is one.
    fn get(&self, title: &str) -> impl Future<Output = Option<Page>> + Send;

    /// Stores `page`, in place of any other of that title.
    fn put(&self, title: &str, page: Page) -> impl Future<Output = ()> + Send;
}

/// A store that keeps its pages in memory.
#[derive(Default)]
pub struct Memory {
    pages: Mutex<HashMap<String, Page>>,
}

// Neither method awaits. They are still `async`, so that they do nothing until polled.
impl Store for Memory {
    async fn get(&self, title: &str) -> Option<Page> {
        self.pages.lock().unwrap().get(title).cloned()
    }

    async fn put(&self, title: &str, page: Page) {
        self.pages.lock().unwrap().insert(title.to_owned(), page);
    }
}

/// A store of any type, chosen at run time.
pub struct AnyStore {
    inner: Box<dyn DynStore>,
}

impl AnyStore {
    /// Hides the type of `store`.
    pub fn new(store: impl Store + 'static) -> Self {
        Self { inner: Box::new(store) }
    }
}

impl Store for AnyStore {
    async fn get(&self, title: &str) -> Option<Page> {
        self.inner.get_boxed(title).await
    }

    async fn put(&self, title: &str, page: Page) {
        self.inner.put_boxed(title, page).await;
    }
}

/// [`Store`] with one type of future for all stores, which is what `dyn` needs.
trait DynStore: Send + Sync {
    fn get_boxed<'a>(&'a self, title: &'a str) -> BoxFuture<'a, Option<Page>>;
    fn put_boxed<'a>(&'a self, title: &'a str, page: Page) -> BoxFuture<'a, ()>;
}

impl<S: Store> DynStore for S {
    fn get_boxed<'a>(&'a self, title: &'a str) -> BoxFuture<'a, Option<Page>> {
        Box::pin(self.get(title))
    }

    fn put_boxed<'a>(&'a self, title: &'a str, page: Page) -> BoxFuture<'a, ()> {
        Box::pin(self.put(title, page))
    }
}

/// Lends a page to `change`, and stores the result if that gives `Ok`.
pub async fn edit<T, E>(
    store: &impl Store,
    title: &str,
    change: impl AsyncFnOnce(&mut Page) -> Result<T, E>,
) -> Result<T, E> {
    let mut page = store.get(title).await.unwrap_or_default();
    let output = change(&mut page).await?;
    store.put(title, page).await;
    Ok(output)
}

/// Gives the bytes of text in a page and all the pages below it. Each of those
/// pages is reported with its own such total, after its children.
pub async fn measure(
    store: &impl Store,
    title: &str,
    report: &mut impl FnMut(&str, usize),
) -> usize {
    let Some(page) = store.get(title).await else { return 0 };
    let mut total = page.text.len();
    for child in &page.children {
        // A box with no `dyn` keeps the type, so this is `Send` exactly when `report` is.
        total += Box::pin(measure(store, child, report)).await;
    }
    report(title, total);
    total
}
