//! Finding the answer in a backtrace.

/// The part of a backtrace that concerns the answer.
pub(crate) struct Frames {
    /// Each file within the answer's folder, and line, from the innermost out. There is one at least.
    pub places: Vec<(String, usize)>,
    /// What the innermost has called, as far as the hooks. Each has its place, if that is known.
    callees: Vec<String>,
}

impl Frames {
    /// `backtrace` has a line for each function, and below it one with its place, if known.
    pub fn find(backtrace: &str, folder: &str) -> Option<Self> {
        let (mut places, mut callees) = (Vec::new(), Vec::<String>::new());
        for text in backtrace.lines().map(str::trim) {
            match text.strip_prefix("at ").map(|place| within(folder, place)) {
                Some(Some(place)) => places.push(place),
                _ if !places.is_empty() => {}
                Some(None) => callees.last_mut()?.push_str(text),
                None => callees.push(text.to_owned()),
            }
        }
        callees.pop().filter(|_| !places.is_empty())?;
        let is_ours = |name: &String| name.contains("__tsan_") || name.contains("probe_scheduler");
        callees.drain(..callees.iter().rposition(is_ours).map_or(0, |hook| hook + 1));
        places.dedup();
        Some(Self { places, callees })
    }

    /// Whether the name of some callee has all of `words` in it.
    pub fn calls(&self, words: &[&str]) -> bool {
        self.callees.iter().any(|callee| words.iter().all(|word| callee.contains(word)))
    }

    pub fn counts_references(&self) -> bool {
        self.callees.iter().any(|callee| is_in(callee, "alloc", "sync"))
    }

    pub fn is_plain_atomic(&self) -> bool {
        self.callees.iter().all(|callee| is_in(callee, "core", "sync::atomic"))
    }
}

/// The file and the line of `place`, which is `PATH:LINE:COLUMN`, if that is within `folder`.
pub(crate) fn within(folder: &str, place: &str) -> Option<(String, usize)> {
    let place = place.replace('\\', "/");
    let mut parts = place.rsplit_once(&format!("{folder}/"))?.1.split(':');
    Some((parts.next()?.to_owned(), parts.next()?.parse().ok()?))
}

/// A function that has a place may have only a short name.
fn is_in(callee: &str, library: &str, module: &str) -> bool {
    callee.contains(&format!("{library}::{module}::"))
        || callee.contains(&format!("/{library}/src/{}.rs", module.replace("::", "/")))
}
