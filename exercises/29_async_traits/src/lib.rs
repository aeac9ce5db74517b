//! The storage of a wiki. The lesson is in `README.md`.

use std::collections::HashMap;
use std::sync::Mutex;

/// A page of the wiki.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// What it says.
    pub text: String,
    /// The titles of the pages below it.
    pub children: Vec<String>,
}

/// A place to keep pages. Generic code cannot spawn these futures yet.
#[allow(async_fn_in_trait, reason = "this warning is about the fault that you are to repair")]
pub trait Store: Send + Sync {
    /// Gives the page of that title, if there is one.
    async fn get(&self, title: &str) -> Option<Page>;

    /// Stores `page`, in place of any other of that title.
    async fn put(&self, title: &str, page: Page);
}

/// A store that keeps its pages in memory.
#[derive(Default)]
#[allow(dead_code, reason = "nothing reads the field until you write `get`")]
pub struct Memory {
    pages: Mutex<HashMap<String, Page>>,
}

impl Store for Memory {
    async fn get(&self, title: &str) -> Option<Page> {
        todo!("look {title} up")
    }

    async fn put(&self, title: &str, page: Page) {
        todo!("store {page:?} as {title}")
    }
}

/// A store of any type, chosen at run time.
pub struct AnyStore {
    // Add a field that holds the store.
}

impl AnyStore {
    /// Hides the type of `store`.
    pub fn new(store: impl Store + 'static) -> Self {
        drop(store);
        todo!("keep the store instead, behind a `dyn`")
    }
}

impl Store for AnyStore {
    async fn get(&self, title: &str) -> Option<Page> {
        todo!("ask the store inside for {title}")
    }

    async fn put(&self, title: &str, page: Page) {
        todo!("have the store inside keep {page:?} as {title}")
    }
}

/// Lends a page to `change`, and stores the result if that gives `Ok`.
/// With these bounds, the future of `change` cannot use the page.
pub async fn edit<T, E, F, Fut>(store: &impl Store, title: &str, change: F) -> Result<T, E>
where
    F: FnOnce(&mut Page) -> Fut,
    Fut: Future<Output = Result<T, E>>,
{
    let _ = (store, change);
    todo!("repair the bounds, and edit {title}")
}

/// Gives the bytes of text in a page and all the pages below it. Each of those
/// pages is reported with its own such total, after its children.
pub async fn measure(
    store: &impl Store,
    title: &str,
    report: &mut impl FnMut(&str, usize),
) -> usize {
    let _ = (store, report);
    todo!("measure {title}")
}
