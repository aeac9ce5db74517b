//! A site that answers when the check says so, and writes down what is done to it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use probe::{Gate, GateWait, Log, require};
use state_machine::{Address, Site};

pub struct FakeSite {
    pub address: Option<Address>,
    pub remote: Remote,
}

/// The check's hold on a site that it has given away.
#[derive(Clone)]
pub struct Remote {
    pub log: Log,
    pub looked_up: Gate,
    pub downloaded: Gate,
}

impl Remote {
    /// Runs `poll`, and explains a panic that comes between making a child and polling it.
    #[track_caller]
    pub fn explaining_a_panic<T>(&self, poll: impl FnOnce() -> T) -> T {
        let panic = match catch_unwind(AssertUnwindSafe(poll)) {
            Ok(polled) => return polled,
            Err(panic) => panic,
        };
        for (made, polled) in [("make lookup", "poll lookup"), ("make download", "poll download")] {
            require!(
                !self.log.contains(made) || self.log.contains(polled),
                "`Fetch` made a child, and panicked before it had polled it. Was that in the arm \
                 for `Done`? `mem::replace` leaves `Done` behind, so an arm must store the next \
                 state before it goes round."
            );
        }
        resume_unwind(panic)
    }
}

pub fn site(address: Option<Address>) -> (FakeSite, Remote) {
    let (looked_up, downloaded) = (
        Gate::new("the way for the lookup to finish"),
        Gate::new("the way for the download to finish"),
    );
    let remote = Remote { log: Log::new(), looked_up, downloaded };
    (FakeSite { address, remote: remote.clone() }, remote)
}

impl FakeSite {
    fn child<T>(&self, name: &'static str, gate: &Gate, output: T) -> Child<T> {
        let log = self.remote.log.clone();
        log.push(format!("make {name}"));
        Child { name, wait: gate.wait(), output: Some(output), polls: 0, log }
    }
}

impl Site for FakeSite {
    type Lookup = Child<Option<Address>>;
    type Download = Child<String>;

    fn look_up(&self) -> Self::Lookup {
        self.child("lookup", &self.remote.looked_up, self.address)
    }

    fn download(&self, address: Address) -> Self::Download {
        self.child("download", &self.remote.downloaded, format!("page at {address}"))
    }
}

impl Drop for FakeSite {
    fn drop(&mut self) {
        self.remote.log.push("drop site");
    }
}

pub struct Child<T> {
    name: &'static str,
    wait: GateWait,
    output: Option<T>,
    polls: usize,
    log: Log,
}

impl<T: Unpin> Future for Child<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        self.log.push(format!("poll {}", self.name));
        self.polls += 1;
        require!(
            self.polls < 100,
            "A pending child was polled in a loop. When it is `Pending`, return `Pending`."
        );
        require!(
            self.output.is_some(),
            "A child was polled again after it had returned `Ready`. Move on to the next state."
        );
        Pin::new(&mut self.wait).poll(context).map(|()| self.output.take().unwrap())
    }
}

impl<T> Drop for Child<T> {
    fn drop(&mut self) {
        self.log.push(format!("drop {}", self.name));
    }
}
