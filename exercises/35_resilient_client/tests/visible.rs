//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use futures::future::join_all;
use probe::{check, if_stuck, require, require_eq};
use probe_tokio::{ms, on_time, timed};
use resilient_client::{GaveUp, RateLimit};

use self::support::{Server, Shelf, ask, outcomes};

#[check]
async fn the_pauses_double_up_to_the_longest() {
    let server = Server::new(10, 80);
    require_eq!(
        server.retry_for(1_000_000).await,
        Ok(81),
        "The server failed 80 times and then succeeded, well within the budget, and `retry` did \
         not give that value."
    );
    let full = [100, 200, 400, 800].into_iter().chain(std::iter::repeat(1000));
    let is_within = |(pause, full): (u64, u64)| (full / 2..=full + 3).contains(&pause);
    let pauses = server.pauses();
    require!(
        pauses.iter().copied().zip(full).all(is_within),
        "The pauses between attempts were not `first`, twice that, and so on up to `longest`. Is \
         the `sleep` awaited, before the pause is doubled? Is it capped?",
        "They began {:?}.",
        &pauses[..8]
    );
}

#[check(points = 2)]
async fn the_budget_covers_every_attempt_and_pause() {
    if_stuck(
        "The server always fails, and `retry` never gave up. Does each attempt get a new budget?",
    );
    let server = Server::new(10, 50);
    let (result, took) = timed("retry", server.retry_for(2000)).await;
    require!(
        took <= ms(2003),
        "`retry` went on past its budget. Does the budget start again for each attempt? Can it \
         cut a pause short?",
        "It took {took:?} of 2 s."
    );
    require!(took >= ms(1000), "`retry` gave up while there was time for another attempt.");
    let ended = server.requests.made();
    require!(
        matches!(result, Err(GaveUp { last_error: Some(last) }) if last == ended),
        "`retry` gave up, and did not give the error of the last attempt. Does each error \
         replace the one before? Is it kept outside the future that the timeout drops?",
        "It gave {result:?} after {ended} attempts."
    );
}

#[check(stage = 2, points = 2)]
async fn callers_who_come_together_go_one_gap_apart() {
    let limit = RateLimit::new(ms(100));
    let callers = join_all([(); 4].map(|()| timed("caller", limit.wait()))).await;
    let mut waits: Vec<_> = callers.into_iter().map(|((), took)| took).collect();
    waits.sort();
    require!(
        (0..).zip(&waits).all(|(turn, &took)| on_time(took, ms(100 * turn))),
        "Four callers came together, and did not go at once and then one gap apart. Does each \
         book its turn before it sleeps? If not, all sleep until the same moment.",
        "They waited {waits:?}."
    );
}

#[check(stage = 3, points = 2)]
async fn all_who_ask_share_one_fetch() {
    if_stuck(
        "Three callers asked for one key, and not all got an answer. What wakes those who wait?",
    );
    let (cache, server) = (Shelf::default(), Server::new(100, 0));
    require_eq!(
        outcomes([(); 3].map(|()| ask(&cache, "a", &server))).await,
        vec![Some(Ok(1)); 3],
        "Three callers asked for one key at once, and did not all get the value of one fetch. \
         Does the map have anything for a key while its fetch is on its way?"
    );
    require_eq!(
        outcomes([ask(&cache, "a", &server)]).await,
        vec![Some(Ok(1))],
        "A key's value had come, and a later caller did not get it. Is it kept?"
    );
    require!(
        server.requests.made() == 1,
        "`fetch` was called for a key that was known or on its way. Is it called before the look?"
    );
}

#[check(stage = 4, points = 2)]
async fn an_error_is_shared_and_then_forgotten() {
    if_stuck("A fetch failed, and a caller that waited for it was never told.");
    let (cache, server) = (Shelf::default(), Server::new(100, 1));
    require_eq!(
        outcomes([(); 3].map(|()| ask(&cache, "a", &server))).await,
        vec![Some(Err(1)); 3],
        "Three callers waited for a fetch that failed, and did not all get its error. If each \
         then tries for itself, a failing server gets the whole stampede."
    );
    require_eq!(
        outcomes([ask(&cache, "a", &server)]).await,
        vec![Some(Ok(2))],
        "A fetch had failed, and a later caller did not fetch again. Does the error stay in the map?"
    );
}
