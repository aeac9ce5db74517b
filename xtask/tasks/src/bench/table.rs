//! Printing measurements, and holding them to their targets.

use std::fmt::Display;
use std::process::ExitCode;

use anyhow::Result;
use wakelab::Exercise;

#[derive(Clone, Copy)]
pub enum Target {
    FasterBy(f64),
    AtMostTimes(f64),
    AtMostMore(f64),
}

#[derive(Default)]
pub struct Table {
    missed: bool,
}

impl Table {
    /// `own` and `peer` are both in `unit`.
    pub fn compare(&mut self, what: &str, [own, peer]: [f64; 2], unit: &str, target: Target) {
        let (result, goal, met) = match target {
            Target::FasterBy(x) => {
                (format!("{:.1}x faster", peer / own), format!("{x}x"), peer / own >= x)
            }
            Target::AtMostTimes(x) => {
                (format!("{:.2}x", own / peer), format!("≤ {x}x"), own / peer <= x)
            }
            Target::AtMostMore(x) => {
                (format!("{:+.0} {unit}", own - peer), format!("≤ +{x} {unit}"), own - peer <= x)
            }
        };
        self.hold(what, format!("{own:.0} {unit} beside {peer:.0} {unit}: {result}"), &goal, met);
    }

    pub fn hold(&mut self, what: &str, figure: impl Display, goal: &str, met: bool) {
        self.missed |= !met;
        let verdict = if met { "met" } else { "MISSED" };
        self.note(what, format!("{figure} (target {goal}, {verdict})"));
    }

    /// Prints our time and the peer's for each exercise. Gives the pair of the
    /// median exercise, and then of the worst.
    pub fn over_exercises<'a>(
        &self,
        exercises: impl IntoIterator<Item = &'a Exercise>,
        mut measure: impl FnMut(&Exercise) -> Result<[f64; 2]>,
    ) -> Result<[[f64; 2]; 2]> {
        let mut pairs = Vec::new();
        for exercise in exercises {
            let [own, peer] = measure(exercise)?;
            let figures = format!("{own:.0} ms beside {peer:.0} ms: {:.1}x faster", peer / own);
            self.note(&format!("  {}", exercise.name), figures);
            pairs.push([own, peer]);
        }
        pairs.sort_by(|[own, peer], [other, its_peer]| (peer / own).total_cmp(&(its_peer / other)));
        Ok([pairs[(pairs.len() - 1) / 2], pairs[0]])
    }

    pub fn time(&self, what: &str, milliseconds: f64) {
        self.note(what, format!("{milliseconds:.0} ms"));
    }

    pub fn note(&self, what: &str, figure: impl Display) {
        println!("{what:42} {figure}");
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
