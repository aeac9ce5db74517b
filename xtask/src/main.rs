//! `cargo xtask` starts here, and goes on to the grader.
//!
//! Before `cargo run` starts a program, it reads the manifest of each of its
//! dependencies. For the grader's, that takes as long as compiling an answer. So
//! this has none, and calls cargo only when one of the grader's files has changed.

mod build;
mod edition;
mod sources;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use self::edition::Edition;
use self::sources::Stamp;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let program = up_to_date_program(Edition::least_for(&arguments));
    program.and_then(|program| run(&program, &arguments)).unwrap_or_else(|error| {
        eprintln!("error: could not start the grader: {error}");
        ExitCode::from(2)
    })
}

fn up_to_date_program(least: Edition) -> io::Result<PathBuf> {
    let misused = || io::Error::other("run this as `cargo xtask`");
    let cargo = env::var_os("CARGO").ok_or_else(misused)?;
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").ok_or_else(misused)?);
    let xtask = package.ancestors().find(|folder| folder.ends_with("xtask"));
    let root = xtask.and_then(Path::parent).ok_or_else(misused)?;
    sources::backdate_launcher(root);

    let launcher = env::current_exe()?;
    let path_of = |edition: Edition| {
        launcher.with_file_name(format!("{}{}", edition.program(), env::consts::EXE_SUFFIX))
    };
    // Whoever has needed the whole once is spared the building of both.
    let edition = if path_of(Edition::Whole).exists() { Edition::Whole } else { least };
    let program = path_of(edition);
    let stamp = Stamp::of_sources(root)?;
    if !stamp.is_on(&program) {
        let workspace = launcher.with_file_name("workspace");
        fs::create_dir_all(&workspace)?;
        // Two commands may start at once. Not every file system can lock.
        let turn = fs::File::create(workspace.join("turn"))?;
        let _ = turn.lock();
        build::program(&cargo, edition, root, &workspace)?;
        stamp.put_on(&program)?;
    }
    Ok(program)
}

/// Runs it in place of this process, so that a signal reaches the grader itself.
#[cfg(unix)]
fn run(program: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(Command::new(program).args(arguments)))
}

/// Ctrl-C reaches every process of a console. This one waits for the grader to stop, or the
/// prompt would come back while the grader still writes.
#[cfg(windows)]
fn run(program: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }
    extern "system" fn call_it_handled(_event: u32) -> i32 {
        1
    }
    // SAFETY: the handler has the type that Windows calls, and touches nothing.
    unsafe { SetConsoleCtrlHandler(call_it_handled, 1) };
    let status = Command::new(program).args(arguments).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(2).into())
}
