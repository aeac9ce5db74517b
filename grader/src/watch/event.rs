//! What other threads tell the loop.

use std::path::PathBuf;
use std::time::Duration;

use super::keys::Key;
use super::state::{Finished, Stage};
use crate::error::Result;

/// How often to look for a signal, and for a save that sent no event.
pub const TICK: Duration = Duration::from_millis(400);

pub enum Event {
    Key(Key),
    Resized,
    Suspend,
    Touched(Vec<PathBuf>),
    Progress(Stage),
    Finished(Box<Result<Finished>>),
}
