//! Finding the Rust toolchain, once, so that rustup's proxy is not paid for on
//! every call.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use crate::digest::digest;
use crate::error::Result;
use crate::{parallel, sandbox};

#[derive(Serialize, Deserialize)]
pub struct Toolchain {
    sysroot: PathBuf,
    /// Where the standard library is.
    pub libraries: PathBuf,
    /// All of `rustc -vV`.
    pub identity: String,
}

impl Toolchain {
    pub fn find(course: &Path, cache: &Cache) -> Result<Self> {
        // Under `cargo xtask` the compiler lies beside cargo, and what it said
        // last time holds until its file changes.
        let beside_cargo = env::var_os("CARGO").and_then(|cargo| {
            let rustc = Path::new(&cargo).with_file_name(executable("rustc"));
            let is_real = rustc.ancestors().nth(2)?.join("lib/rustlib").is_dir();
            let file = rustc.metadata().ok().filter(|_| is_real)?;
            Some((digest((&rustc, file.len(), file.modified().ok()?)), rustc))
        });
        let Some((key, rustc)) = beside_cargo else {
            return Self::ask("rustc".as_ref(), course);
        };
        if let Some(toolchain) = cache.get("toolchains", &key) {
            return Ok(toolchain);
        }
        let toolchain = Self::ask(rustc.as_ref(), course)?;
        cache.put("toolchains", &key, &toolchain)?;
        Ok(toolchain)
    }

    fn ask(rustc: &OsStr, course: &Path) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            let problem = "could not run `rustc`; is Rust installed?";
            sandbox::output_of(Command::new(rustc).args(arguments).current_dir(course), problem)
        };
        let (paths, identity) =
            parallel::join(|| ask(&["--print=sysroot", "--print=target-libdir"]), || ask(&["-vV"]));
        let paths = paths?;
        let mut paths = paths.lines().map(PathBuf::from);
        Ok(Self {
            sysroot: paths.next().unwrap_or_default(),
            libraries: paths.next().unwrap_or_default(),
            identity: identity?,
        })
    }

    /// Such as `rustc 1.95.0 (59807616e 2026-04-14)`.
    pub fn version(&self) -> &str {
        self.identity.lines().next().unwrap_or_default()
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(executable(name))
    }

    /// What a confined compiler reads. The sysroot itself may be all of `/usr`.
    pub fn folders(&self) -> [PathBuf; 2] {
        ["bin", "lib"].map(|name| self.sysroot.join(name))
    }

    /// Cargo, deaf to the settings in the environment that would change a build.
    pub fn cargo(&self) -> Command {
        let own = self.program("cargo");
        let mut cargo = Command::new(if own.is_file() { own } else { "cargo".into() });
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let prefixes = ["RUSTC", "CARGO_BUILD_", "CARGO_PROFILE_", "CARGO_MAKEFLAGS"];
            if prefixes.iter().any(|prefix| text.starts_with(prefix)) {
                cargo.env_remove(&name);
            }
        }
        let host = self.identity.lines().find_map(|line| line.strip_prefix("host: "));
        cargo.envs(host.map(|host| ("CARGO_BUILD_TARGET", host)));
        // Set and empty, these also override cargo's configuration files.
        for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
            cargo.env(name, "");
        }
        cargo.env("RUSTC", self.program("rustc")).env("CARGO_INCREMENTAL", "0");
        cargo
    }
}

pub fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}
