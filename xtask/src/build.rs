//! Building an edition into a program.
//!
//! Cargo refuses the course's workspace if one exercise's manifest is broken, or
//! is a copy of another's. So the program is built in a workspace of its own.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::edition::Edition;

const NO_LINKER: &str = "it did not build, and there is no `cc`, which Rust links with. Install \
    `build-essential` on Debian or Ubuntu, or `gcc` on Fedora, or run `xcode-select --install` on macOS";

pub fn program(cargo: &OsStr, edition: Edition, root: &Path, workspace: &Path) -> io::Result<()> {
    write_workspace(edition, root, workspace)?;
    let mut cargo = Command::new(cargo);
    cargo.args(["build", "--profile=xtask", "--manifest-path"]).arg(workspace.join("Cargo.toml"));
    if cargo.status()?.success() {
        return Ok(());
    }
    let lacks_linker = cfg!(unix) && Command::new("cc").arg("--version").output().is_err();
    Err(io::Error::other(if lacks_linker { NO_LINKER } else { "it did not build" }))
}

fn write_workspace(edition: Edition, root: &Path, workspace: &Path) -> io::Result<()> {
    let (program, (package, folder)) = (edition.program(), edition.package());
    let folder = root.join(folder).to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
    let manifest = format!(
        r#"
        workspace = {{}}
        package = {{ name = "{program}", edition = "2024" }}
        bin = [{{ name = "{program}", path = "main.rs" }}]
        dependencies.{package} = {{ path = "{folder}", default-features = false }}
        "#
    );
    fs::write(workspace.join("Cargo.toml"), manifest)?;
    fs::write(workspace.join("main.rs"), edition.main_source())?;
    // Cargo keeps the versions that the course has locked, and drops the rest.
    match fs::read(root.join("Cargo.lock")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        lock => fs::write(workspace.join("Cargo.lock"), lock?),
    }
}
