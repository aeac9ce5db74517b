//! Grading a class: who sent what, a record for each student, and the files
//! that a teacher takes away.
//!
//! ```text
//! batch + earlier results → members → a record each → summary → sheets
//! ```
//!
//! The sheets are derived from the records. That is what lets a killed run
//! resume, a later batch be added, and shards be merged into what one run gives.

mod batch;
mod bulk;
mod copies;
mod feedback;
mod folder;
mod gradebook;
mod grading;
mod identity;
mod layout;
mod ledger;
mod members;
mod merge;
mod names;
mod output;
mod page;
mod person;
mod record;
mod roster;
mod run;
mod shard;
mod sheet;
mod student;
mod summary;

pub use self::batch::Batch;
pub use self::grading::Grading;
pub use self::layout::Columns;
pub use self::merge::merge;
pub use self::output::{Finished, Output};
pub use self::roster::Roster;
pub use self::run::Run;
pub use self::shard::Shard;
