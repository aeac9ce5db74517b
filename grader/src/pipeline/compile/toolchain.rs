//! Finding the Rust toolchain, once, so that rustup's proxy is not paid for on
//! every call.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::seal::{self, Times};
use crate::error::Result;
use crate::parallel::Cancel;
use crate::pipeline::cache::{Cache, Key, Subject};
use crate::{files, parallel, sandbox};

/// The parts of cargo's profile that change how a build behaves, or whether it links.
/// The environment overrides a personal configuration, and a manifest does not.
const PROFILE: [(&str, &str); 6] = [
    ("PANIC", "unwind"),
    ("LTO", "false"),
    ("OPT_LEVEL", "0"),
    ("DEBUG", "false"),
    ("DEBUG_ASSERTIONS", "true"),
    ("OVERFLOW_CHECKS", "true"),
];

#[derive(Serialize, Deserialize)]
pub struct Toolchain {
    sysroot: PathBuf,
    /// Where the standard library is.
    pub libraries: PathBuf,
    /// All of `rustc -vV`.
    pub identity: String,
    pub linkage: Linkage,
}

/// How checks are linked with their dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Linkage {
    /// Against one shared library, which is much quicker than linking each anew.
    Dynamic,
    Static,
}

impl Toolchain {
    pub fn find(course: &Path, cache: &Cache, cancel: &Cancel) -> Result<Self> {
        // Under `cargo xtask` the compiler lies beside cargo, and what it said
        // last time holds until its file changes.
        let cargo = PathBuf::from(env::var_os("CARGO").unwrap_or_default());
        let rustc = cargo.with_file_name(executable("rustc"));
        let sysroot = rustc.ancestors().nth(2).filter(|_| rustc.is_absolute());
        match sysroot {
            Some(sysroot)
                if files::is_folder(&sysroot.join("lib/rustlib"))? && files::is_file(&rustc)? =>
            {
                let key = Key::new(
                    "toolchains",
                    &Subject::Toolchain(&seal::fingerprint(&rustc, Times::Exact)?),
                    sandbox::is_portable(),
                );
                cache.get_or_make(&key, || Self::ask(rustc.as_ref(), course, cancel))
            }
            _ => Self::ask("rustc".as_ref(), course, cancel),
        }
    }

    fn ask(rustc: &OsStr, course: &Path, cancel: &Cancel) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            let mut rustc = Command::new(rustc);
            rustc.args(arguments).current_dir(course);
            sandbox::output_of(rustc, "could not run `rustc`", cancel)
        };
        let (facts, identity) = parallel::join(
            || ask(&["--print=sysroot", "--print=target-libdir", "--print=cfg"]),
            || ask(&["-vV"]),
        )?;
        let mut facts = facts.lines();
        let [sysroot, libraries] = [(); 2].map(|()| facts.next().unwrap_or_default().into());
        // As with musl, for which rustc makes no shared library.
        let is_static = facts.any(|setting| setting == r#"target_feature="crt-static""#);
        let linkage =
            if sandbox::is_portable() || is_static { Linkage::Static } else { Linkage::Dynamic };
        Ok(Self { sysroot, libraries, identity, linkage })
    }

    /// Such as `rustc 1.95.0 (59807616e 2026-04-14)`.
    pub fn version(&self) -> &str {
        self.identity.lines().next().unwrap_or_default()
    }

    /// Such as `x86_64-unknown-linux-gnu`.
    pub fn host(&self) -> Option<&str> {
        self.identity.lines().find_map(|line| line.strip_prefix("host: "))
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(executable(name))
    }

    /// What a confined compiler reads. The sysroot itself may be all of `/usr`.
    pub fn folders(&self) -> [PathBuf; 2] {
        ["bin", "lib"].map(|name| self.sysroot.join(name))
    }

    /// Cargo, with `flags` for rustc, and deaf to the settings that would change a build.
    pub fn cargo(&self, subcommand: &str, flags: &[&str]) -> Command {
        let own = self.program("cargo");
        let mut cargo = Command::new(if own.is_file() { own } else { "cargo".into() });
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let prefixes = ["RUSTC", "CARGO_BUILD_", "CARGO_PROFILE_", "CARGO_MAKEFLAGS"];
            if prefixes.iter().any(|prefix| text.starts_with(prefix)) {
                cargo.env_remove(&name);
            }
        }
        cargo.arg(subcommand);
        cargo.args(self.host().map(|host| format!("--target={host}")));
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        // Set and empty, these also override cargo's configuration files.
        for name in ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
            cargo.env(name, "");
        }
        cargo.envs(PROFILE.map(|(setting, value)| (format!("CARGO_PROFILE_DEV_{setting}"), value)));
        cargo.env("RUSTC", self.program("rustc")).env("CARGO_INCREMENTAL", "0");
        cargo
    }
}

pub fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}
