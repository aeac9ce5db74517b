//! Having cargo build a set of dependencies, through a generated package.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, toml};

use super::hooks::{Hooks, SCHEDULER};
use super::seal::{Seal, Times};
use super::toolchain::{Linkage, Toolchain};
use crate::course::Exercise;
use crate::error::Result;
use crate::fault::Fault;
use crate::files;
use crate::pipeline::machine::Machine;
use crate::sandbox::{Exit, Finished, Policy, Tool};

/// The generated package. Linking it links the whole set.
pub const BUNDLE: &str = "wakelab_bundle";
/// The kit compiles this file too, from outside its own folder.
pub const PROTOCOL: &str = include_str!("../../protocol.rs");

/// With this, tokio reports on its tasks if a trace asks it to.
const FOLLOWING_TASKS: &str = "--cfg=tokio_unstable";

/// Otherwise each check, as it starts, looks up some ten thousand of the bundle's own functions.
const OWN_FUNCTIONS_FIRST: &str = "-Clink-arg=-Wl,-Bsymbolic-functions";

pub struct Cargo<'a> {
    pub machine: &'a Machine,
    pub toolchain: &'a Toolchain,
    pub hooks: Hooks,
    /// Cargo runs here, to find the course's own configuration.
    pub course: &'a Path,
    /// Holds the generated package, and cargo's target folder.
    pub folder: &'a Path,
}

/// What a build left.
#[derive(Debug, Default, PartialEq)]
pub struct Products {
    /// Each library's name and files.
    pub libraries: Vec<(String, Vec<PathBuf>)>,
    /// Where build scripts have told the linker to look.
    pub link_paths: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact { target: Target, filenames: Vec<PathBuf> },
    BuildScriptExecuted { linked_paths: Vec<String> },
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

impl Cargo<'_> {
    pub fn build(&self, exercise: &Exercise, lock_file: &str) -> Result<Products> {
        let package = self.folder.join("package");
        let imports = exercise.dependencies.keys().map(|name| crate_name(name));
        let source: String = imports.map(|name| format!("pub extern crate {name};\n")).collect();
        files::write(&package.join("src/lib.rs"), source + self.hooks.source_of_the_bundle())?;
        files::write(&package.join("Cargo.toml"), self.manifest(exercise).to_string())?;
        files::write(&package.join("Cargo.lock"), lock_file)?;

        let jobs = format!("--jobs={}", self.machine.jobs);
        let mut options = vec!["--lib", "--message-format=json-render-diagnostics", &jobs];
        options.push("--");
        options.extend(self.hooks.for_the_bundle());
        if self.toolchain.linkage == Linkage::Dynamic {
            options.extend(["-Cprefer-dynamic", OWN_FUNCTIONS_FIRST]);
        }
        let seal = Seal { folder: self.target(), label: PROTOCOL.into(), times: Times::Exact };
        seal.keep_if_intact()?;
        let built =
            self.clean_changed(exercise).and_then(|()| self.run(exercise, "rustc", &options));
        seal.apply()?;
        Ok(Products::parse(&built?))
    }

    pub fn target(&self) -> PathBuf {
        self.folder.join("target")
    }

    /// Cargo goes by the times of a local package's files, which can lie.
    fn clean_changed(&self, exercise: &Exercise) -> Result<()> {
        let path = self.target().join("local-packages.json");
        let mut digests: BTreeMap<PathBuf, String> =
            if files::is_file(&path)? { files::read_json(&path)? } else { BTreeMap::new() };
        for package in &exercise.local_packages {
            let earlier = digests.insert(package.folder.clone(), package.digest.clone());
            if earlier.is_some_and(|earlier| earlier != package.digest) {
                self.run(exercise, "clean", &["--package", &package.name])?;
            }
        }
        files::write_atomically(&path, serde_json::to_vec(&digests).map_err(std::io::Error::from)?)
    }

    fn run(&self, exercise: &Exercise, subcommand: &str, options: &[&str]) -> Result<String> {
        let flags = [vec![FOLLOWING_TASKS], self.hooks.for_dependencies()].concat();
        let mut cargo = self.toolchain.cargo(subcommand, &flags);
        cargo.current_dir(self.course).args(["--color=never", "--manifest-path"]);
        cargo.arg(self.folder.join("package/Cargo.toml")).args(options);
        cargo.env("CARGO_TARGET_DIR", self.target()).env("CARGO_BUILD_BUILD_DIR", self.target());
        let Finished { exit, output } =
            Tool::start(cargo, Policy::TRUSTED)?.finish(&self.machine.cancel)?;
        if exit == Exit::SUCCESS {
            return Ok(output);
        }
        let is_noise =
            |line: &str| line.starts_with('{') || line.trim_start().starts_with("Compiling");
        let text: Vec<_> = output.lines().filter(|line| !is_noise(line)).collect();
        let problem = format!("could not build the dependencies of {}", exercise.name);
        Err(Fault::tool(problem, text.join("\n")).into())
    }

    fn manifest(&self, exercise: &Exercise) -> Table {
        let crate_type = if self.toolchain.linkage == Linkage::Dynamic { "dylib" } else { "rlib" };
        let dependencies = exercise.dependencies.clone();
        // It takes a hand in every step of a race check.
        let settings = toml! {
            opt-level = 2
            debug-assertions = false
        };
        let optimised = Table::from_iter([(SCHEDULER.to_owned(), settings.into())]);
        toml! {
            dependencies = dependencies
            [profile.dev]
            package = optimised
            [package]
            name = BUNDLE
            edition = "2024"
            [lib]
            crate-type = [crate_type]
            [workspace]
        }
    }
}

impl Products {
    fn parse(output: &str) -> Self {
        let mut products = Self::default();
        for message in output.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match message {
                Message::CompilerArtifact { target, .. } if target.kind == ["custom-build"] => {}
                Message::CompilerArtifact { target, filenames } => {
                    products.libraries.push((target.name, filenames));
                }
                Message::BuildScriptExecuted { linked_paths } => {
                    // Each may say what kind of library it holds.
                    let kinds = ["native=", "framework=", "crate=", "dependency=", "all="];
                    for path in &linked_paths {
                        let bare = kinds.iter().find_map(|kind| path.strip_prefix(kind));
                        products.link_paths.push(bare.unwrap_or(path).into());
                    }
                }
            }
        }
        products
    }
}

pub fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_messages_give_the_libraries_and_the_link_paths() {
        let output = r#"   Compiling winapi v0.3.9
{"reason":"compiler-artifact","target":{"kind":["custom-build"],"name":"build-script-build"},"filenames":["build.exe"]}
{"reason":"build-script-executed","linked_libs":[],"linked_paths":["native=C:/winapi/lib","C:/a=b"]}
{"reason":"compiler-artifact","target":{"kind":["lib"],"name":"winapi"},"filenames":["libwinapi.rlib","libwinapi.rmeta"]}
{"reason":"build-finished","success":true}"#;
        let files = vec!["libwinapi.rlib".into(), "libwinapi.rmeta".into()];
        let link_paths = vec!["C:/winapi/lib".into(), "C:/a=b".into()];
        assert_eq!(
            Products::parse(output),
            Products { libraries: vec![("winapi".into(), files)], link_paths }
        );
    }
}
