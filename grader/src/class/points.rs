//! Marks with two decimals, which add up exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// In hundredths.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Points(i64);

impl Points {
    pub const ZERO: Self = Self(0);

    /// As Canvas and Moodle read one: the last `.` or `,` is the decimal mark.
    pub fn read(text: &str) -> Option<Self> {
        let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
        let whole = whole.replace(['.', ',', ' '], "");
        let is_a_number = whole.chars().chain(fraction.chars()).all(|c| c.is_ascii_digit());
        let number: f64 = format!("{whole}.{fraction}").parse().ok().filter(|_| is_a_number)?;
        Some(Self((number * 100.0).round() as i64))
    }

    /// `part` out of `whole` of these, with a half rounded up.
    pub fn share(self, part: f64, whole: f64) -> Self {
        Self((self.0 as f64 * part / whole).round() as i64)
    }

    pub fn number(self) -> f64 {
        self.0 as f64 / 100.0
    }

    pub fn scaled(self, from: u32, to: Self) -> Self {
        self.share(to.0 as f64, f64::from(from) * 100.0)
    }
}

impl From<u32> for Points {
    fn from(points: u32) -> Self {
        Self(i64::from(points) * 100)
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::ZERO, Add::add)
    }
}

/// With no needless decimals, unless a precision asks for them.
impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}
