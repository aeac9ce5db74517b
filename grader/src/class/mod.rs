//! Grading a class: who sent what, a record for each student, and the files
//! that a teacher takes away.
//!
//! ```text
//! batch + earlier results → members → a record each ┐
//!                          assignment + adjustments ┴→ a mark each → sheets, feedback, page
//! ```
//!
//! A record holds only what the checks found, and all else is derived afresh. That is what lets
//! a killed run resume, a later batch be added, an adjustment outlive a regrade, and shards be
//! merged into what one run gives.

mod adjustments;
mod batch;
mod bulk;
pub mod collect;
mod dates;
mod decision;
mod exports;
mod feedback;
mod folder;
mod gradebook;
mod grading;
mod history;
mod identity;
mod import;
mod lateness;
mod layout;
mod ledger;
mod mark;
mod members;
mod merge;
mod names;
mod output;
mod page;
mod pairs;
mod person;
mod points;
mod record;
mod returns;
mod roster;
mod row;
mod run;
mod sender;
mod shard;
mod sheet;
mod student;
mod summary;
mod term;

pub use self::adjustments::Adjustments;
pub use self::batch::Batch;
pub use self::folder::Kept;
pub use self::grading::Grading;
pub use self::layout::Columns;
pub use self::merge::merge;
pub use self::output::{Finished, Output};
pub use self::pairs::KnownCode;
pub use self::roster::Roster;
pub use self::run::Run;
pub use self::shard::Shard;
pub use self::term::Term;
