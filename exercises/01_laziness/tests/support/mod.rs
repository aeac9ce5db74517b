//! A café that writes down what it is asked to do.

use std::cell::Cell;

use laziness::Cafe;
use probe::{Gate, Log, require, spy, yield_times};

#[derive(Default)]
pub struct Diary {
    pub log: Log,
    /// If there is one, no slow step ends before it opens.
    pub hold: Option<Gate>,
    pub tickets: Cell<u32>,
}

impl Diary {
    fn slow_step(&self, name: &'static str) -> impl Future<Output = ()> {
        let step = async move {
            self.log.push(format!("{name} starts"));
            match &self.hold {
                Some(gate) => gate.wait().await,
                None => yield_times(1).await,
            }
            self.log.push(format!("{name} ends"));
        };
        spy(name, step).0
    }

    /// Fails unless exactly `expected` has happened, and says how it differs.
    #[track_caller]
    pub fn require(&self, expected: &[&str]) {
        let entries = self.log.entries();
        for step in expected {
            let times = entries.iter().filter(|entry| entry == step).count();
            let missing = if step.ends_with("starts") {
                "A step never ran. Was it never called, or was its future never polled? The call \
                 only makes a future, which you must await."
            } else {
                "A step is missing, or was left unfinished. Await each one to its end."
            };
            require!(times > 0, missing, "missing: {step}\nhappened: {entries:?}");
            require!(
                times == 1,
                "A step happened more than once. Is its method called twice, or called both here \
                 and in `make_coffee`?",
                "happened: {entries:?}"
            );
        }
        self.log.require(
            expected,
            "The steps were out of order, or one does not belong. Compare them with the lesson's \
             rules. A step that takes time runs where it is awaited, not where its future is made.",
        );
    }
}

impl Cafe for Diary {
    fn take_ticket(&self) -> u32 {
        self.tickets.set(self.tickets.get() + 1);
        self.log.push("take a ticket");
        self.tickets.get()
    }

    fn grind(&self) -> impl Future<Output = ()> {
        self.slow_step("grind")
    }

    fn brew(&self) -> impl Future<Output = ()> {
        self.slow_step("brew")
    }

    fn serve(&self, ticket: u32) {
        self.log.push(format!("serve {ticket}"));
    }

    fn wash_up(&self) -> impl Future<Output = ()> {
        self.slow_step("wash")
    }

    fn lock_door(&self) {
        self.log.push("lock the door");
    }
}
