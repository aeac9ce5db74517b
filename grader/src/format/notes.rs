//! What a compiler's error means in async code.

use crate::course::Topic;
use crate::verdict::Note;

pub fn worded(note: &Note) -> String {
    match note {
        Note::OfTheExercise(text) => text.clone(),
        Note::On { topic, lesson: None } => meaning_of(*topic).to_owned(),
        Note::On { topic, lesson: Some(lesson) } => {
            format!("{} The lesson of {lesson} explains it.", meaning_of(*topic))
        }
    }
}

fn meaning_of(topic: Topic) -> &'static str {
    match topic {
        Topic::AwaitOutsideAsync => {
            "Only an `async` function or block can pause, and a plain closure inside one cannot. \
             Move the `.await` out, or make what holds it `async`."
        }
        Topic::BorrowInSpawn => {
            "What you spawn may outlive this function, so it cannot borrow from it. Make an \
             owned copy before the block or closure, not inside it, and take that in with `move`."
        }
        Topic::ContextInThread => {
            "A `Context` is lent for one poll, on one thread. Give the other thread \
             `context.waker().clone()` in its place."
        }
        Topic::DynNotSend => {
            "A `dyn Future` hides its type, so it is `Send` only if it says so. Write `dyn \
             Future<Output = …> + Send` wherever you name it."
        }
        Topic::GuardAcrossAwait => {
            "A future stores what is alive at an `.await`, and this guard may not change \
             threads. End its scope with a block before the `.await`."
        }
        Topic::MissingAwait => {
            "Calling an `async fn` gives a future, not its result, and runs none of it. Add \
             `.await`."
        }
        Topic::MoveOutOfPollFn => {
            "`poll_fn` calls its closure on every poll, so the closure cannot give away what it \
             captures. Keep the value in an `Option`, and `take` it once you are sure to return it."
        }
        Topic::NotGeneralEnough => {
            "A closure here takes a reference, and the compiler cannot prove that it works for \
             every lifetime. Give its parameter a type, or have it take an owned value."
        }
        Topic::NotSend => {
            "A task or a waker may move to another thread, with all that it holds, and a future \
             holds whatever is alive at an `.await`. The compiler names the part that cannot move."
        }
        Topic::NotSync => {
            "Two threads would share this, as they share a waker or whatever a task borrows. Put \
             it behind a `Mutex`, or give each its own."
        }
        Topic::NotUnpin => {
            "This value may point into itself, so `Pin` gives out no plain `&mut` to it. To poll \
             a future, pin it with `pin!` or `Box::pin`. To change a field of a pinned struct, \
             box the future in it, or project: `get_unchecked_mut`, where `unsafe` is allowed."
        }
        Topic::OptionNotPinned => {
            "`as_pin_mut` and `set` are methods of `Pin<&mut Option<F>>`, and this `Option` is \
             not pinned. Mark a field of `pin_project!` with `#[pin]`, or pin a local with `pin!`."
        }
        Topic::PollNeedsPin => {
            "`poll` is a method of `Pin<&mut F>`, not of `F`. Pin the future with `pin!` or \
             `Box::pin`, or with `Pin::new` if it is `Unpin`."
        }
        Topic::PollOnPin => {
            "`poll` takes a `Pin<&mut F>` by value. `.as_mut()` lends one from a pinned box or \
             reference: `future.as_mut().poll(context)`."
        }
        Topic::Recursion => {
            "A future holds each future that it awaits, so one that awaits itself would have no \
             end to its size. Await `Box::pin(…)` of the inner call."
        }
    }
}
