//! The hidden checks: each repair keeps the behaviour that the lesson states.

use std::future::ready;
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::pin::pin;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::BoxFuture;
use probe::{Task, check, fail, if_stuck, note, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish};
use probe_tokio::{ms, on_time, timed};
use send_and_static::{Cache, Database, Order, cached_price, run_scripts, save, total};
use tokio::task::JoinError;
use tokio::time::sleep;

use crate::visible::support::{database, price_of_tea_during};

#[check(stage = 1, points = 1, guard)]
async fn total_still_has_no_limit() {
    note("call `total` on 300 items");
    let (sum, took): (u64, _) = timed("total", total(database().0, vec!["tea".into(); 300])).await;
    require_eq!(
        sum,
        900,
        "`total` should add up every price, however many there are. Is the list cut short, or the \
         sum read before all have come?"
    );
    require!(
        on_time(took, ms(10)),
        "Some lookups of a long list waited for others. Ask for all the prices at once."
    );
}

/// A database that answers at once. An item costs its name's length.
struct Quick;

impl Database for Quick {
    fn price(&self, item: &str) -> BoxFuture<'static, u64> {
        Box::pin(ready(item.len() as u64))
    }

    fn save(&self, _: &Order) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}

#[check(stage = 1, points = 1, guard, seconds = 10)]
fn lookups_may_end_on_two_threads() {
    if_stuck(
        "`total` never finished, though the database answers at once. Does it block, take a lock \
         twice, or wait for a message that is never sent?",
    );
    scene::explore(Tasks::OnWorkers, || {
        let sum = total(Arc::new(Quick), vec!["tea".into(), "milk".into()]);
        require_eq!(
            finish(&mut Task::new("total", sum)),
            7_u64,
            "On a runtime with two threads, `total` gave the wrong sum. Can two lookups update it \
             at once, or can it be read before both have?"
        );
    });
}

#[check(stage = 2, points = 1)]
async fn the_cache_still_caches() {
    let (database, log) = database();
    let cache = Cache::default();
    cache.lock().unwrap().insert("egg".into(), 1);
    let another_request = async {
        sleep(ms(5)).await;
        note("another request tries the lock, to store two prices");
        let Ok(mut prices) = cache.try_lock() else {
            fail!(
                "`cached_price` holds the lock while it waits for the database. Does the guard's \
                 block end before the `.await`?"
            )
        };
        prices.insert("jam".into(), 99);
        prices.insert("egg".into(), 2);
    };
    price_of_tea_during(database.clone(), cache.clone(), pin!(another_request)).await;
    let stored = |item: &str| cache.lock().unwrap().get(item).copied();
    require!(
        stored("jam").is_some() && stored("egg") == Some(2),
        "A price that was stored during the lookup has gone. Do you write an old copy of the map \
         back? Insert into the shared one."
    );
    for (item, expected) in [("tea", 3), ("jam", 99)] {
        note(format!("call `cached_price` for {item}"));
        let price: u64 = cached_price(database.clone(), cache.clone(), item.into()).await;
        require_eq!(
            price,
            expected,
            "On a hit, `cached_price` should return the cached price. Does it look in the cache \
             first, and return there?"
        );
    }
    log.require(
        &["ask the price of tea"],
        "Ask the database only on a miss, and store the price in the shared cache. Is the price \
         inserted after the lookup, into the map itself and not a copy?",
    );
}

#[check(stage = 2, points = 1, guard, seconds = 10)]
fn handlers_may_run_on_two_threads() {
    if_stuck(
        "`cached_price` never finished, though the database answers at once. Does it block, take \
         a lock twice, or wait for a message that is never sent?",
    );
    // The other request misses, or finds a price that the database would not give.
    for (other, price) in [("milk", 4), ("egg", 1)] {
        scene::explore_deeply(Tasks::Together, move || {
            let cache = Cache::default();
            cache.lock().unwrap().insert("egg".into(), 1);
            let look_up = |item: &str| -> u64 {
                let request = cached_price(Arc::new(Quick), cache.clone(), item.into());
                finish(&mut Task::new(item, request))
            };
            let given = scene::two(("tea", || look_up("tea")), (other, || look_up(other)));
            let stored = |item: &str| cache.lock().unwrap().get(item).copied();
            require!(
                given == (3, price) && (stored("tea"), stored(other)) == (Some(3), Some(price)),
                "Two calls of `cached_price` ran on two threads, and a price is wrong or is not in \
                 the cache. Does one write an old copy back, or give up on a busy lock?",
                "they gave {given:?}, and the cache is {cache:?}"
            );
        });
    }
}

#[check(stage = 3, points = 1, guard)]
async fn save_is_still_lazy_and_leaks_nothing() {
    let (database, log) = database();
    let order = Order { id: 7, items: Arc::from(["tea".to_owned()]) };

    note("call `save`, and never poll its future");
    let unpolled = save(&database, &order);
    sleep(ms(20)).await;
    drop(unpolled);
    log.require(
        &[],
        "`save` called the database before its future was polled. Only copy the arguments at the \
         call, and make the request inside the block.",
    );

    note("call `save`, and await it");
    let () = save(&database, &order).await;
    log.require(
        &[r#"save 7 ["tea"]"#, "saved"],
        "`save` should store the order once, and wait until that is done. Does the block `.await` \
         the request, and not only make it?",
    );
    sleep(ms(1)).await;
    require!(
        Arc::strong_count(&database) == 1 && Arc::strong_count(&order.items) == 1,
        "A copy of an argument of `save` outlived its future. Have you leaked a copy? `'static` \
         does not ask for data that lives for ever: move in a clone, which is freed with the \
         future."
    );
}

#[check(stage = 4, points = 1, guard)]
async fn scripts_are_still_concurrent_tasks() {
    if_stuck(
        "`run_scripts` never finished. Are its tasks on a `LocalSet`? They run only while the \
         set itself is awaited.",
    );
    let ids = Arc::new(Mutex::new(Vec::new()));
    let script = |millis: u64| -> BoxFuture<'static, u64> {
        let ids = Arc::clone(&ids);
        Box::pin(async move {
            if let (Some(id), mut ids) = (tokio::task::try_id(), ids.lock().unwrap())
                && !ids.contains(&id)
            {
                ids.push(id);
            }
            sleep(ms(millis)).await;
            if millis == 15 {
                note("this script panics");
                resume_unwind(Box::new("a faulty script"));
            }
            millis
        })
    };
    note("call `run_scripts` on scripts of 30, 15, 10 and 20 ms");
    let running =
        AssertUnwindSafe(run_scripts(vec![script(30), script(15), script(10), script(20)]));
    let (results, took) = timed("scripts", running.catch_unwind()).await;
    let Ok(results): Result<Vec<Result<u64, JoinError>>, _> = results else {
        fail!(
            "`run_scripts` panicked. Has each script a task of its own, whose panic you return \
             as an error? Do you call `spawn_local` only inside a `LocalSet`?"
        )
    };
    let mut outputs = Vec::new();
    for result in &results {
        outputs.push(result.as_ref().ok().copied());
    }
    require_eq!(
        outputs,
        vec![Some(30), None, Some(10), Some(20)],
        "There should be a result for each script, in order, with an error for the one that \
         panics. Are the handles awaited in the order of the scripts, with each error kept?"
    );
    require_eq!(
        ids.lock().unwrap().len(),
        4,
        "Each script should run as a task of its own. Is each given to `spawn_local`, and not \
         only joined?"
    );
    require!(
        on_time(took, ms(30)),
        "The scripts took longer than the longest of them. Do you spawn them all before you \
         await any?"
    );
}
