//! Recognising the errors that async code typically draws, by their codes and facts.

use super::diagnostics::{Diagnostic, Diagnostics};
use crate::course::{Exercise, Topic};
use crate::error::Result;
use crate::verdict::{CompilerErrors, Note};

/// The errors in `diagnostics`, with a note on the first that has a topic.
pub fn with_a_note(diagnostics: &Diagnostics, exercise: &Exercise) -> Result<CompilerErrors> {
    let folder = exercise.answer_folder();
    let mut errors = diagnostics.errors().filter(|error| !asks_too_much(error, &folder));
    let note = match errors.find_map(topic_of) {
        Some(topic) => Some(Note::On { topic, lesson: topic.explained_in(&exercise.root)? }),
        None => None,
    };
    Ok(CompilerErrors { note, ..diagnostics.to_errors() })
}

/// The same, for checks that do not fit the answer. The exercise may know why.
pub fn of_a_misfit(diagnostics: &Diagnostics, exercise: &Exercise) -> Result<CompilerErrors> {
    match exercise.teaching.if_unfit.clone().map(Note::OfTheExercise) {
        None => with_a_note(diagnostics, exercise),
        note => Ok(CompilerErrors { note, ..diagnostics.to_errors() }),
    }
}

/// Whether a check cannot meet a bound of the answer's. The usual advice, on how to meet
/// it, would be the wrong way round.
fn asks_too_much(error: &Diagnostic, answer_folder: &str) -> bool {
    let is_in_the_answer = |text: &str| {
        let place = text.lines().find(|line| line.contains("-->")).unwrap_or_default();
        place.replace('\\', "/").contains(answer_folder)
    };
    let parts = error.text().split_once("note: required by a bound in");
    parts.is_some_and(|(error, bound)| is_in_the_answer(bound) && !is_in_the_answer(error))
}

/// What `error` is about, where the compiler's own words leave no doubt.
fn topic_of(error: &Diagnostic) -> Option<Topic> {
    let (says, shows) =
        (|words| error.message.contains(words), |words| error.text().contains(words));
    let is_about_threads = says("between threads safely");
    let is_a_borrow = matches!(error.code(), Some("E0373" | "E0521" | "E0597"));
    let is_of_a_context = shows("required because it appears within the type `Context<")
        || shows("required because it appears within the type `std::task::Context<");
    let lends_a_context =
        is_a_borrow && shows("Context<") && shows("thread::spawn") && shows(".waker()");
    let is_of_a_dyn_future = ["`dyn Future<", "`(dyn Future<"].into_iter().any(says);
    Some(match error.code().unwrap_or_default() {
        _ if (is_about_threads && is_of_a_context) || lends_a_context => Topic::ContextInThread,
        _ if is_about_threads && shows("MutexGuard<") && says("future") => Topic::GuardAcrossAwait,
        _ if says("cannot be sent between threads safely") && is_of_a_dyn_future => {
            Topic::DynNotSend
        }
        _ if says("cannot be sent between threads safely") => Topic::NotSend,
        _ if says("cannot be shared between threads safely") => Topic::NotSync,
        _ if says("is not general enough") || says("higher-ranked lifetime") => {
            Topic::NotGeneralEnough
        }
        _ if is_a_borrow && (says("may outlive") || shows("`'static`")) && shows("spawn") => {
            Topic::BorrowInSpawn
        }
        _ if shows("consider `await`ing on") => Topic::MissingAwait,
        "E0599" if says("no method named `poll") && says("`Pin<") => Topic::PollOnPin,
        "E0599"
            if says("no method named `poll") && (shows("consider pinning") || says("Future<")) =>
        {
            Topic::PollNeedsPin
        }
        "E0599" if says("no method named `as_pin_mut`") && says("Option<") && !says("Pin<") => {
            Topic::OptionNotPinned
        }
        "E0599" if says("no method named `set` found for mutable reference `&mut Option<") => {
            Topic::OptionNotPinned
        }
        "E0382" | "E0507" if shows("poll` takes ownership of the receiver") => Topic::PollOnPin,
        "E0507" if says("captured variable in an `FnMut` closure") && shows("poll_fn") => {
            Topic::MoveOutOfPollFn
        }
        "E0277" if says("cannot be unpinned") => Topic::NotUnpin,
        "E0594" | "E0596" if says("dereference of `Pin<") => Topic::NotUnpin,
        "E0728" => Topic::AwaitOutsideAsync,
        "E0733" => Topic::Recursion,
        _ => return None,
    })
}
