//! One exercise: its settings, its starter and the sources of its checks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::check::Check;
use super::layout::{Layout, Side};
use super::manifest::{ExerciseManifest, Metadata, Settings, Teaching, undeclared};
use super::packages::{LocalPackage, Packages};
use super::stage::{self, Stage};
use super::{case, folders, tests_file};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files::{self, Sources};

pub struct Exercise {
    /// The folder's name, such as `06_sleep`.
    pub name: String,
    pub settings: Settings,
    pub teaching: Teaching,
    /// At least one.
    pub stages: Vec<Stage>,
    pub package_name: String,
    /// The name that checks import the answer by.
    pub crate_name: String,
    pub declares_lib_path: bool,
    /// What the answer and the checks are built against.
    pub dependencies: BTreeMap<String, toml::Table>,
    /// Every path dependency of the answer and the checks, and theirs in turn.
    pub local_packages: Vec<LocalPackage>,
    pub starter: Sources,
    /// By their path from the course's root.
    pub check_sources: Sources,
    pub has_hidden_checks: bool,
    /// Of everything in the exercise that a verdict depends on.
    pub digest: String,
    pub root: PathBuf,
    checks: OnceLock<Vec<Check>>,
}

impl Exercise {
    pub(super) fn load(root: &Path, name: &str, packages: &mut Packages) -> Result<Self> {
        let layout = Layout::of(name);
        let has_hidden_checks = folders::has_hidden_side(root, name)?;
        let folder = root.join(layout.folder(Side::Visible));
        let manifest_path = root.join(layout.manifest(Side::Visible));
        let manifest: ExerciseManifest = files::read_toml(&manifest_path)?;
        let Metadata { wakelab: settings, teaching } = manifest.package.metadata;
        let stages = stage::read(root, layout, &settings, &teaching)?;
        let starter = Sources::read(&root.join(layout.starter_folder()))?;
        let check_sources = read_check_sources(root, layout, sides(has_hidden_checks))?;

        let declared = manifest.dependencies.on_this_system();
        let declared = declared.map_err(|problem| Error::file(&manifest_path, problem))?;
        // Other dev-dependencies are for examples, or for a learner's own tests.
        let for_checks = declared.dev_dependencies.keys().filter(|dependency| {
            let path = format!("{}::", dependency.replace('-', "_"));
            dependency.starts_with("probe")
                || check_sources.0.values().any(|source| source.contains(&path))
        });
        let workspace = packages.workspace_of(root)?;
        let mut dependencies = BTreeMap::new();
        for name in settings.crates.iter().chain(for_checks) {
            let own = declared.dependencies.get(name).or(declared.dev_dependencies.get(name));
            let own = own.ok_or_else(|| undeclared(name, &folder))?;
            dependencies.insert(name.clone(), workspace.resolve(name, own, &folder)?);
        }

        let crate_name = manifest.lib.name;
        let Settings { crates, allows_unsafe, .. } = &settings;
        let Teaching { leaves_out, if_unfit, .. } = &teaching;
        let rules = (&crate_name, crates, allows_unsafe, leaves_out, if_unfit);
        Ok(Self {
            digest: digest((name, rules, &starter, &check_sources)),
            name: name.to_owned(),
            package_name: manifest.package.name,
            declares_lib_path: manifest.lib.path.is_some(),
            local_packages: packages.reached_from(dependencies.values())?,
            has_hidden_checks,
            root: root.to_owned(),
            checks: OnceLock::new(),
            settings,
            teaching,
            stages,
            crate_name,
            dependencies,
            starter,
            check_sources,
        })
    }

    /// The checks by stage, and in each the visible ones first. They are parsed on
    /// demand, since a cached verdict has no need of them.
    pub fn checks(&self) -> Result<&[Check]> {
        if let Some(checks) = self.checks.get() {
            return Ok(checks);
        }
        let mut checks = Vec::new();
        let mut names = BTreeSet::new();
        for &side in self.sides() {
            let cases = self.layout().cases_folder(side) + "/";
            let tests = self.tests_file(side);
            let case_files = self.check_sources.0.keys().filter(|path| path.starts_with(&cases));
            for path in [&tests].into_iter().chain(case_files) {
                let malformed = |problem| Error::file(self.root.join(path), problem);
                let source = &self.check_sources.0[path];
                let found = if *path == tests {
                    tests_file::parse(source, side)
                } else {
                    case::parse(path, source, side).map(|case| vec![case])
                };
                for check in found.map_err(malformed)? {
                    if !names.insert(check.name.clone()) {
                        return Err(malformed(format!("two checks are called `{}`", check.name)));
                    }
                    if check.stage > self.stages.len() {
                        let (name, stage) = (&check.name, check.stage);
                        return Err(malformed(format!(
                            "`{name}`: the manifest has no stage {stage}"
                        )));
                    }
                    checks.push(check);
                }
            }
        }
        checks.sort_by_key(|check| check.stage);
        Ok(self.checks.get_or_init(|| checks))
    }

    pub fn sides(&self) -> &'static [Side] {
        sides(self.has_hidden_checks)
    }

    pub fn layout(&self) -> Layout<'_> {
        Layout::of(&self.name)
    }

    pub fn weight(&self) -> u32 {
        self.settings.weight.map_or(1, |weight| weight.get().into())
    }

    pub fn folder(&self, side: Side) -> PathBuf {
        self.root.join(self.layout().folder(side))
    }

    /// Where the answer lies in the course or in a submission.
    pub fn answer_folder(&self) -> String {
        self.layout().answer_folder()
    }

    pub fn tests_file(&self, side: Side) -> String {
        self.layout().tests_file(side)
    }

    pub fn lesson(&self) -> PathBuf {
        self.root.join(self.layout().lesson())
    }

    /// What the author has to say to a learner who has passed.
    pub fn debrief(&self) -> Result<Option<String>> {
        self.text_if_any(&self.layout().debrief())
    }

    /// The source of its demo.
    pub fn demo(&self) -> Result<Option<String>> {
        self.text_if_any(&self.layout().demo())
    }

    fn text_if_any(&self, path: &str) -> Result<Option<String>> {
        let path = self.root.join(path);
        files::is_file(&path)?.then(|| files::read_text(&path)).transpose()
    }

    pub fn reference(&self) -> Result<Sources> {
        let path = self.root.join(self.layout().reference_folder()).join("lib.rs");
        self.reference_if_any()?.ok_or_else(|| Error::file(path, "the exercise has no reference"))
    }

    pub fn reference_if_any(&self) -> Result<Option<Sources>> {
        let folder = self.root.join(self.layout().reference_folder());
        files::is_file(&folder.join("lib.rs"))?.then(|| Sources::read(&folder)).transpose()
    }
}

fn sides(has_hidden_checks: bool) -> &'static [Side] {
    if has_hidden_checks { &Side::BOTH } else { &[Side::Visible] }
}

/// Each side's file of tests, and the folders beside it. Other files there are
/// cargo's own test targets.
fn read_check_sources(root: &Path, layout: Layout<'_>, sides: &[Side]) -> Result<Sources> {
    let mut sources = Sources::default();
    for &side in sides {
        let file = layout.tests_file(side);
        let text = files::read_text(&root.join(&file))?;
        sources.0.insert(file, text);
        for entry in fs_err::read_dir(root.join(layout.tests_folder(side)))? {
            let path = entry?.path();
            if files::is_folder(&path)? {
                let folder = files::relative(&path, root);
                let inside = Sources::read(&path)?.0.into_iter();
                sources.0.extend(inside.map(|(name, text)| (format!("{folder}/{name}"), text)));
            }
        }
    }
    Ok(sources)
}
