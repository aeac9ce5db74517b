//! Showing where the answer's threads stood.

use super::style::{ACCENT, QUIET, paint};
use super::text::source_line;
use crate::race::Line;
use crate::stand::{Doing, Stand};

/// `path_of` gives the path that opens one of the answer's files.
pub fn draw(stands: &[Stand], path_of: &dyn Fn(&str) -> String) -> String {
    let mut out = String::new();
    for Stand { doing, at } in stands {
        out += &format!("\n  {}\n", paint(ACCENT, heading(*doing)));
        for (depth, Line { file, line, text }) in at.iter().enumerate() {
            let lead = paint(QUIET, if depth == 0 { "at" } else { "called from" });
            let text = source_line(text);
            out += &format!("  {lead} {}:{line}\n      {text}\n", path_of(file));
        }
    }
    out
}

fn heading(doing: Doing) -> &'static str {
    match doing {
        Doing::Panicking => "It panicked here:",
        Doing::Crashing => "It crashed here:",
        Doing::TakingItsOwnLock => {
            "A lock is taken twice. This thread waits for one that it holds:"
        }
        Doing::TakingALock => "A thread is blocked, waiting for a lock:",
        Doing::Running => "A thread is still running here:",
        Doing::Sleeping => "A thread is asleep here:",
        Doing::Waiting => "A thread is blocked here:",
        Doing::Pending => "A task is pending here, and nothing woke it:",
    }
}
