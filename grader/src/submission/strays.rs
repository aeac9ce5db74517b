//! Making answers of the Rust files that are not in an exercise's `src/`.

use super::catalogue::{Catalogue, Guess};
use super::copy::{Copy, Standing, can_store};
use super::names::{before_repeats, stem};
use super::outline::{is_the_same_code, take_modules};
use crate::course::Side;
use crate::error::Result;
use crate::files::{self, Sources};

pub struct Stray {
    /// The name that the student gave the upload that it is in.
    pub upload: String,
    /// From the submission's root.
    pub path: String,
    pub text: String,
}

impl Stray {
    pub fn is_among_solutions(&self) -> bool {
        self.path.split('/').any(|part| part == Side::Hidden.top_folder())
    }
}

/// A stray with the others that are its modules.
struct Crate<'s> {
    root: &'s Stray,
    files: Sources,
    paths: Vec<String>,
}

#[derive(Default)]
pub struct Placed {
    /// Each with the index of its exercise.
    pub copies: Vec<(usize, Copy)>,
    /// The paths of those that are plainly for no exercise.
    pub left_over: Vec<String>,
}

pub fn place(strays: &[Stray], catalogue: &Catalogue<'_>) -> Result<Placed> {
    let crates: Vec<_> = strays.iter().map(|root| Crate::around(root, strays)).collect();
    let mut placed = Placed::default();
    for found in &crates {
        let Stray { upload, path, text } = found.root;
        let owns_it = |other: &Crate<'_>| {
            other.paths[1..].contains(path) && !found.paths.contains(&other.root.path)
        };
        if crates.iter().any(owns_it) || (found.paths.len() == 1 && catalogue.gives(text)) {
            continue;
        }
        let named: Vec<_> = [upload.as_str()].into_iter().chain(path.split('/')).collect();
        let (exercise, standing) = match catalogue.guess(&named, &found.files)? {
            Some(Guess::Fits(exercise)) => (exercise, Standing::Fits),
            Some(Guess::Named(exercise)) => (exercise, Standing::Named),
            None => {
                placed.left_over.extend_from_slice(&found.paths);
                continue;
            }
        };
        let is_reference = found.root.is_among_solutions()
            && (catalogue.exercises[exercise].reference_if_any()?)
                .is_some_and(|reference| is_the_same_code(&reference, &found.files));
        if !is_reference {
            let (files, paths) = (found.files.clone(), found.paths.clone());
            let folder = folder_of(path).unwrap_or(".").to_owned();
            placed
                .copies
                .push((exercise, Copy { folder, files, paths, standing, ..Copy::default() }));
        }
    }
    Ok(placed)
}

impl<'s> Crate<'s> {
    fn around(root: &'s Stray, strays: &[Stray]) -> Self {
        let (mut pool, mut origins) = (Sources::default(), Vec::new());
        for other in strays.iter().filter(|other| other.path != root.path) {
            let inside = match folder_of(&root.path) {
                Some(folder) => files::inside(&other.path, folder),
                None => Some(other.path.as_str()),
            };
            let Some(name) = inside.map(name_as_a_module) else { continue };
            let parts: Vec<_> = name.split('/').collect();
            if !pool.0.contains_key(&name) && name != "lib.rs" && can_store(&pool, &parts) {
                pool.0.insert(name.clone(), other.text.clone());
                origins.push((name, &other.path));
            }
        }
        let mut files = take_modules(&root.text, &mut pool);
        origins.retain(|(name, _)| files.0.contains_key(name));
        files.0.insert("lib.rs".into(), root.text.clone());
        let paths = [&root.path].into_iter().chain(origins.into_iter().map(|(_, path)| path));
        Self { root, files, paths: paths.cloned().collect() }
    }
}

fn folder_of(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}

/// `parts/idle.rs`, where a platform has made `parts/idle-1.rs` of it.
fn name_as_a_module(path: &str) -> String {
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}{}.rs", before_repeats(stem(file)))
}
