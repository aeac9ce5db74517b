//! Fills a wiki from spawned tasks, and measures it. The clock is paused.
//!
//! Try `cargo xtask run 29 -- memory`, which chooses another store at run time.

use std::sync::Arc;
use std::time::Duration;

use async_traits::{AnyStore, Memory, Page, Store, edit, measure};
use tokio::time::{Instant, sleep};

/// A store that is ten milliseconds away.
struct Distant(Memory);

impl Store for Distant {
    async fn get(&self, title: &str) -> Option<Page> {
        sleep(Duration::from_millis(10)).await;
        self.0.get(title).await
    }

    async fn put(&self, title: &str, page: Page) {
        sleep(Duration::from_millis(10)).await;
        self.0.put(title, page).await;
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let store = Arc::new(match std::env::args().nth(1).as_deref() {
        Some("memory") => AnyStore::new(Memory::default()),
        _ => AnyStore::new(Distant(Memory::default())),
    });
    let start = Instant::now();

    let mut writers = Vec::new();
    for (title, children) in [("home", &["pets", "news"][..]), ("pets", &["cats"]), ("cats", &[])] {
        let store = Arc::clone(&store);
        let children = children.iter().map(|&child| child.to_owned()).collect();
        let page = Page { text: format!("All about {title}."), children };
        writers.push(tokio::spawn(async move { store.put(title, page).await }));
    }
    for writer in writers {
        writer.await.unwrap();
    }
    println!("Three tasks have each put a page, after {:?}.", start.elapsed());

    let announce = |page: &mut Page| {
        page.text.push_str("We have a wiki.");
        async { Ok::<(), ()>(()) }
    };
    probe::traced("edit", edit(&*store, "news", announce)).await.unwrap();
    println!("The news is edited, after {:?}.", start.elapsed());

    let mut report = |title: &str, total: usize| println!("{total:>6} bytes  {title}");
    probe::traced("measure", measure(&*store, "home", &mut report)).await;
    println!("The wiki is measured, after {:?}.", start.elapsed());
}
