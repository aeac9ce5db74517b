//! A check: a test or a compile case.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::layout::Side;

/// One scored item.
pub struct Check {
    pub name: String,
    pub side: Side,
    /// Counted from 1.
    pub stage: usize,
    pub points: u16,
    /// The starter passes it, so it scores only beside a check that is no guard.
    pub guard: bool,
    pub method: Method,
}

pub enum Method {
    Test(Test),
    Case(Case),
}

pub struct Test {
    /// How long it may compute, and how long it may sleep.
    pub time_limit: Duration,
}

pub struct Case {
    /// From the course's root.
    pub path: String,
    pub diagnosis: String,
    /// Empty in a case that must compile.
    pub offences: Vec<Offence>,
    /// The case with any offending lines left blank. This must compile.
    pub control: String,
    /// It says `crate::`, and so means something else as a module of a larger program.
    pub names_its_crate_root: bool,
}

/// A line that the compiler must refuse.
pub struct Offence {
    /// Counted from 1.
    pub line: usize,
    pub codes: Vec<String>,
    /// For errors that have no code.
    pub phrases: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Visible,
    Hidden,
    CompileFail,
    CompilePass,
}

impl Check {
    pub fn case(&self) -> Option<&Case> {
        match &self.method {
            Method::Case(case) => Some(case),
            Method::Test(_) => None,
        }
    }

    pub fn test(&self) -> Option<&Test> {
        match &self.method {
            Method::Test(test) => Some(test),
            Method::Case(_) => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match (&self.method, self.side) {
            (Method::Test(_), Side::Visible) => Kind::Visible,
            (Method::Test(_), Side::Hidden) => Kind::Hidden,
            (Method::Case(case), _) if case.offences.is_empty() => Kind::CompilePass,
            (Method::Case(_), _) => Kind::CompileFail,
        }
    }
}

pub(super) fn parse_number(key: &str, value: &str) -> Result<u16, String> {
    let number = value.trim().parse().ok().filter(|number| (1..=1000).contains(number));
    number.ok_or_else(|| format!("`{key}` must be a whole number from 1 to 1000, not `{value}`"))
}
