//! An exercise's stages. The manifest names them, and their hints lie in a file of their own.

use std::collections::BTreeMap;
use std::path::Path;

use super::layout::{Layout, Side};
use super::manifest::{Settings, Teaching};
use crate::error::{Error, Result};
use crate::files;

/// A part of an exercise that can be written, and can pass, before the next.
pub struct Stage {
    pub title: String,
    pub hints: Vec<String>,
}

/// At least one: an exercise that names none is one stage, under its own title.
pub fn read(
    root: &Path,
    layout: Layout<'_>,
    settings: &Settings,
    teaching: &Teaching,
) -> Result<Vec<Stage>> {
    let path = root.join(layout.hints());
    let has_file = files::is_file(&path)?;
    if !settings.hints.is_empty() {
        if has_file || !teaching.stages.is_empty() {
            let manifest = root.join(layout.manifest(Side::Visible));
            return Err(Error::file(manifest, format!("move `hints` to {}", layout.hints())));
        }
        return Ok(vec![Stage { title: settings.title.clone(), hints: settings.hints.clone() }]);
    }

    let mut hints: BTreeMap<String, Vec<String>> =
        if has_file { files::read_toml(&path)? } else { BTreeMap::new() };
    let titles = match &teaching.stages[..] {
        [] => std::slice::from_ref(&settings.title),
        titles => titles,
    };
    let mut stages = Vec::new();
    for title in titles {
        stages.push(Stage { title: title.clone(), hints: hints.remove(title).unwrap_or_default() });
    }
    match hints.keys().next() {
        Some(title) => {
            Err(Error::file(path, format!("the manifest has no stage called {title:?}")))
        }
        None => Ok(stages),
    }
}
