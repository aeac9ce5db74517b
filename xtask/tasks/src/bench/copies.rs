//! The copy finder, on the course's references and alternatives.

use std::fmt;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use wakelab::copies::{Finder, Known, Original};
use wakelab::{Exercise, Sources};

use super::disguise::{Effort, disguised};
use super::table::Table;
use super::workshop::milliseconds_since;

const DISGUISES_OF_EACH: usize = 3;
const CLASS: usize = 300;
const EXERCISES_IN_AN_ASSIGNMENT: usize = 3;

#[derive(Default)]
struct Rate {
    count: usize,
    of: usize,
}

pub fn found_and_accused(exercises: &[Exercise], table: &mut Table) -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    let mut all = exercises.iter().map(Known::of).collect::<Result<Vec<_>, _>>()?;
    let (mut short, mut accused) = (Rate::default(), Rate::default());
    let mut found = [Effort::Renamed, Effort::Padded]
        .map(|effort| (effort, [Rate::default(), Rate::default()]));
    for (exercise, known) in exercises.iter().zip(&all) {
        // To this one, the public answers are a class's own.
        let (knowing, unknowing) =
            (Finder::new(known), Finder::new(&Known { public: Vec::new(), ..known.clone() }));
        let class =
            || known.public.iter().map(|(_, answer)| unknowing.print(answer)).collect::<Vec<_>>();
        let pairs = unknowing.pairs(&class(), |_, _| false);
        for (index, (name, answer)) in known.public.iter().enumerate() {
            let is_accused = pairs
                .iter()
                .any(|pair| pair.answer == index || pair.original == Original::Classmate(index));
            if accused.add(is_accused) {
                table.note(&format!("  accused in {}", exercise.name), name);
            }
            if short.add(knowing.print(answer).is_too_short_to_tell()) {
                continue;
            }
            for (effort, [of_public, of_a_classmate]) in &mut found {
                for _ in 0..DISGUISES_OF_EACH {
                    let copy = copy_of(answer, known, *effort, rng)?;
                    of_public.add(!knowing.pairs(&[knowing.print(&copy)], |_, _| false).is_empty());
                    let mut class = class();
                    class.push(unknowing.print(&copy));
                    let pairs = unknowing.pairs(&class, |_, _| false);
                    of_a_classmate.add(pairs.iter().any(|pair| pair.answer == known.public.len()));
                }
            }
        }
    }
    table.note("answers too short to tell", short);
    for (effort, rates) in found {
        let how = if effort == Effort::Renamed { "renamed" } else { "padded too" };
        for (whose, rate) in ["a public answer", "a classmate"].into_iter().zip(rates) {
            let what = format!("found, {how}: {whose}");
            match effort {
                Effort::Renamed => table.hold(&what, &rate, "95%", rate.percent() >= 95.0),
                Effort::Padded => table.note(&what, rate),
            }
        }
    }
    table.hold("accused, with no copy among them", &accused, "< 1%", accused.percent() < 1.0);

    all.sort_by_key(|known| {
        std::cmp::Reverse(known.public[0].1.0.values().map(String::len).sum::<usize>())
    });
    let mut milliseconds = 0.0;
    for known in all.iter().take(EXERCISES_IN_AN_ASSIGNMENT) {
        milliseconds += time_for_a_class(known, rng)?;
    }
    let what = format!("{CLASS} students, the longest exercises");
    table.hold(&what, format!("{milliseconds:.0} ms"), "< 10 s", milliseconds < 10_000.0);
    Ok(())
}

fn copy_of(answer: &Sources, known: &Known, effort: Effort, rng: &mut Rng) -> Result<Sources> {
    let mut copy = answer.clone();
    for text in copy.0.values_mut() {
        *text = disguised(text, &known.starter.0["lib.rs"], effort, rng)?;
    }
    Ok(copy)
}

/// Everyone has copied, which leaves the most to compare.
fn time_for_a_class(known: &Known, rng: &mut Rng) -> Result<f64> {
    let originals = known.public.iter().cycle().take(CLASS);
    let class = originals.map(|(_, answer)| copy_of(answer, known, Effort::Padded, rng));
    let class = class.collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    let finder = Finder::new(known);
    let prints: Vec<_> = class.iter().map(|answer| finder.print(answer)).collect();
    std::hint::black_box(finder.pairs(&prints, |_, _| false));
    Ok(milliseconds_since(start))
}

impl Rate {
    fn add(&mut self, counts: bool) -> bool {
        (self.count, self.of) = (self.count + usize::from(counts), self.of + 1);
        counts
    }

    fn percent(&self) -> f64 {
        100.0 * self.count as f64 / self.of as f64
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}, {:.1}%", self.count, self.of, self.percent())
    }
}
