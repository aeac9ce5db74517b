//! The visible checks of behaviour. The programs that must compile are in `ui/`.

pub mod support;

use async_traits::{AnyStore, Memory, Page, Store, edit};
use probe::{block_on, check, if_stuck, require, require_eq};
use support::{Remote, measured, page, text_of};

#[check(stage = 1, points = 1)]
fn memory_gives_what_was_last_put() {
    let store = Memory::default();
    for text in ["first draft", "second draft"] {
        block_on(store.put("home", page(text, &[])));
        for _ in 0..2 {
            require_eq!(
                text_of(block_on(store.get("home"))).as_deref(),
                Some(text),
                "`get` did not give the page that was last put. Does `put` replace an older \
                 page, and does `get` leave the page in the map?"
            );
        }
    }
    require!(block_on(store.get("news")).is_none(), "`get` gave a page that nobody had put.");
}

/// One `Vec` holds stores of two types.
#[check(stage = 2, points = 1)]
fn any_store_passes_each_request_on() {
    if_stuck(
        "A request to an `AnyStore` never ended. Does it call the boxed method on `self`, and not \
         on its field? It is a `Store` too, so that goes round in a circle. Or does it block on \
         the future of the store inside?",
    );
    let remote = Remote::default();
    for store in [AnyStore::new(remote.clone()), AnyStore::new(Memory::default())] {
        block_on(store.put("home", page("welcome", &[])));
        require_eq!(
            text_of(block_on(store.get("home"))).as_deref(),
            Some("welcome"),
            "A page that was put through an `AnyStore` did not come back. Is the boxed future \
             awaited, in both methods?"
        );
    }
    remote.log.require(
        &["put home", "get home"],
        "The store inside did not get each request once. Does `AnyStore` keep pages of its own?",
    );
}

/// This closure changes the page before its future starts. The one in `ui/` does so later.
#[check(stage = 3, points = 1)]
fn an_edit_is_stored() {
    let store = Remote::with(&[("home", "welcome", &[])]);
    for (title, expected) in [("home", "welcome!"), ("new", "!")] {
        let result: Result<u8, ()> = block_on(edit(&store, title, |page: &mut Page| {
            page.text.push('!');
            Box::pin(async { Ok(7) })
        }));
        require_eq!(
            store.text(title).as_deref(),
            Some(expected),
            "The store does not hold the changed page. Is the page put back after the change, \
             and is that `put` awaited? A title with no page starts from `Page::default()`."
        );
        require_eq!(result, Ok(7), "`edit` did not give what the closure's future gave.");
    }
}

#[check(stage = 4, points = 1)]
fn a_page_is_reported_after_its_children() {
    let store = Remote::with(&[
        ("home", "1", &["pets", "news"]),
        ("pets", "22", &["cats"]),
        ("cats", "4444", &[]),
        ("news", "88888888", &[]),
    ]);
    let (total, reports) = measured(&store, "home");
    require_eq!(
        total,
        15,
        "`measure` did not give the length of all the texts. Does it add the page's own, and go \
         on below the children?"
    );
    reports.require(
        &["cats: 4", "pets: 6", "news: 8", "home: 15"],
        "The reports are not as expected. Is each page reported once, after its children, with \
         their totals in its own? Do the children come in the order of their list?",
    );
}
