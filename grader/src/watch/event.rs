//! What other threads tell the loop.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::job::{Finished, Headway};
use super::keys::Key;
use crate::error::Result;
use crate::verdict::Outcome;

/// How often to look for a signal, and for a save that sent no event.
pub const TICK: Duration = Duration::from_millis(400);

pub enum Event {
    Key(Key),
    Resized,
    Suspend,
    /// No key is read until this is dropped, so that an editor in the terminal gets them all.
    Edit(Sender<()>),
    Touched(Vec<PathBuf>),
    Progress(Headway),
    FirstFailure(Box<Outcome>),
    Finished(Box<Result<Finished>>),
}
