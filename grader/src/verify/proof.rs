//! Which failures prove that a check tests something.

use crate::protocol::NEVER_FINISHED;
use crate::verdict::{Failure, Verdict};

/// An answer that panics, crashes, hangs or does not build fails even a check with no
/// assertion. So only a diagnosis counts, or a panic in the check's own source.
pub fn is_the_checks_own(verdict: &Verdict) -> bool {
    match verdict {
        Verdict::Failed(Failure::Diagnosed(diagnosis), _) => diagnosis != NEVER_FINISHED,
        Verdict::Failed(Failure::OverLimit { limit, diagnosis: Some(diagnosis), .. }, _) => {
            limit.is_on_time() && diagnosis != NEVER_FINISHED
        }
        Verdict::Failed(Failure::Panic { in_the_check, .. }, _) => *in_the_check,
        verdict => matches!(verdict, Verdict::CaseAccepted { .. } | Verdict::CaseRefused { .. }),
    }
}
