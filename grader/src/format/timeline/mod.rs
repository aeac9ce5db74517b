//! Drawing a trace: a lane for each task, and a row for each step.
//!
//! `rows` puts the steps into words, and `folding` shortens what repeats. The rows are
//! then laid out as `text` for a terminal, or as a `page` to step through.

mod columns;
mod folding;
pub mod page;
mod rows;
mod standing;
mod text;

pub use self::text::draw;
