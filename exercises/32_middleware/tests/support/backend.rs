//! The service at the bottom of the stack, which holds its callers to tower's contract.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt;
use std::future::pending;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use futures::FutureExt;
use futures::future::BoxFuture;
use middleware::Repeat;
use probe::{DropCounter, Gate, GateWait, fail, note};
use probe_tokio::ms;
use tokio::time::sleep;
use tower::Service;

pub enum Request {
    Look,
    /// Not to be done twice.
    Pay,
}

impl Repeat for Request {
    fn repeat(&self) -> Option<Self> {
        match self {
            Self::Look => Some(Self::Look),
            Self::Pay => None,
        }
    }
}

/// How a call ends, and after how many milliseconds.
#[derive(Clone, Copy, Debug)]
pub enum Reply {
    Succeeds(u64),
    Fails(u64),
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The number of the call that failed, from 1.
    OfCall(usize),
    /// From `poll_ready`.
    Dead,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl Error for Fault {}

/// What all clones of a [`Client`] talk to. A response is the number of its call.
#[derive(Clone, Default)]
pub struct Backend {
    /// One for each future of a response.
    pub responses: DropCounter,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    busy_until: Option<Gate>,
    is_dead: bool,
}

impl Backend {
    /// Calls beyond the script get no reply.
    pub fn with(script: &[Reply]) -> Self {
        let backend = Self::default();
        backend.state.lock().unwrap().script.extend(script);
        backend
    }

    pub fn client(&self) -> Client {
        Client { backend: self.clone(), readiness: Readiness::Unasked, wait: None }
    }

    pub fn calls(&self) -> usize {
        self.responses.made()
    }

    /// No client becomes ready until the gate is opened.
    pub fn become_busy(&self) -> Gate {
        note("the service inside becomes busy");
        let gate = Gate::new("room in the service inside");
        self.state.lock().unwrap().busy_until = Some(gate.clone());
        gate
    }

    pub fn die(&self) {
        note("the service inside dies");
        self.state.lock().unwrap().is_dead = true;
    }
}

pub struct Client {
    backend: Backend,
    readiness: Readiness,
    wait: Option<GateWait>,
}

enum Readiness {
    Unasked,
    Cloned,
    Reserved,
    Spent,
}

impl Clone for Client {
    fn clone(&self) -> Self {
        Self { readiness: Readiness::Cloned, ..self.backend.client() }
    }
}

impl Service<Request> for Client {
    type Response = usize;
    type Error = Fault;
    type Future = BoxFuture<'static, Result<usize, Fault>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Fault>> {
        if matches!(self.readiness, Readiness::Reserved) {
            return Poll::Ready(Ok(()));
        }
        let state = self.backend.state.lock().unwrap();
        let (is_dead, busy_until) = (state.is_dead, state.busy_until.clone());
        drop(state);
        if is_dead {
            return Poll::Ready(Err(Fault::Dead));
        }
        if let Some(gate) = busy_until {
            ready!(self.wait.insert(gate.wait()).poll_unpin(context));
        }
        self.readiness = Readiness::Reserved;
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Request) -> Self::Future {
        match std::mem::replace(&mut self.readiness, Readiness::Spent) {
            Readiness::Reserved => {}
            Readiness::Unasked => fail!(
                "The service inside was called, and had never said that it was ready. Does your \
                 `poll_ready` ask it, and return its answer?"
            ),
            Readiness::Cloned => fail!(
                "A clone of the service inside was called, and had never said that it was ready. \
                 Readiness is not cloned. Do you call a clone in place of the one that you asked, \
                 or send a retry without waiting for `ready`?"
            ),
            Readiness::Spent => fail!(
                "The service inside was called a second time, and had not said that it was ready \
                 again. Readiness is good for one call. Do you wait for it before each?"
            ),
        }
        let token = self.backend.responses.token();
        let number = self.backend.calls();
        let reply = self.backend.state.lock().unwrap().script.pop_front().unwrap_or(Reply::Never);
        note(format!("call {number} reaches the service inside"));
        Box::pin(async move {
            let _token = token;
            match reply {
                Reply::Succeeds(after) => sleep(ms(after)).map(|()| Ok(number)).await,
                Reply::Fails(after) => {
                    sleep(ms(after)).await;
                    note(format!("call {number} fails"));
                    Err(Fault::OfCall(number))
                }
                Reply::Never => pending().await,
            }
        })
    }
}
