//! Failing a check with a diagnosis.
//!
//! A diagnosis is a `&'static str`, fixed by the check, because it is all that
//! a learner in a class gets back. Anything that came from the answer goes in
//! the detail, which only those who hold the hidden checks can see.

use std::fmt::Debug;
use std::panic::Location;

use crate::{protocol, session};

/// Longer values are spread over lines, so that a diff can find where they differ.
const LONGEST_LINE: usize = 76;

/// Fails the check: `fail!("diagnosis")` or `fail!("diagnosis", "detail {x}")`.
///
/// It works from any thread or task, and the answer cannot catch it.
#[macro_export]
macro_rules! fail {
    ($diagnosis:expr $(,)?) => {
        $crate::Failure::new($diagnosis).raise()
    };
    ($diagnosis:expr, $($detail:tt)+) => {
        $crate::Failure::new($diagnosis).detail(::std::format!($($detail)+)).raise()
    };
}

/// Fails the check, as [`fail!`] does, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($failure:tt)+) => {
        match $condition {
            true => {}
            false => $crate::fail!($($failure)+),
        }
    };
}

/// `require_eq!(actual, expected, "diagnosis")` fails with a diff of the two.
///
/// Both have one type, so that an answer cannot bring its own `PartialEq`.
#[macro_export]
macro_rules! require_eq {
    ($actual:expr, $expected:expr, $diagnosis:expr $(,)?) => {
        $crate::require_equal(&$actual, &$expected, $diagnosis)
    };
}

/// The body of [`require_eq!`].
#[track_caller]
pub fn require_equal<T: PartialEq + Debug>(actual: &T, expected: &T, diagnosis: &'static str) {
    if actual != expected {
        Failure::new(diagnosis).values(actual, expected).raise();
    }
}

/// Why a check failed.
pub struct Failure(Box<protocol::Failure>);

impl Failure {
    /// A failure at the caller's line.
    #[track_caller]
    pub fn new(diagnosis: &'static str) -> Self {
        let caller = Location::caller();
        Self(Box::new(protocol::Failure {
            diagnosis: diagnosis.to_owned(),
            location: Some((
                caller.file().into(),
                caller.line() as usize,
                caller.column() as usize,
            )),
            ..Default::default()
        }))
    }

    /// Adds text that may depend on the answer.
    pub fn detail(mut self, detail: String) -> Self {
        self.0.detail = detail;
        self
    }

    fn values(mut self, actual: &dyn Debug, expected: &dyn Debug) -> Self {
        let lines = (format!("{actual:?}"), format!("{expected:?}"));
        let is_short = lines.0.len().max(lines.1.len()) <= LONGEST_LINE;
        self.0.values =
            Some(if is_short { lines } else { (format!("{actual:#?}"), format!("{expected:#?}")) });
        self
    }

    /// Ends the check.
    pub fn raise(self) -> ! {
        session::fail(*self.0)
    }
}
