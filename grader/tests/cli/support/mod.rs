//! Courses, answers and submissions for the tests.

#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

#[cfg(target_os = "linux")]
pub mod browser;

use std::fs;
use std::io::{Cursor, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const WAKELAB: &str = env!("CARGO_BIN_EXE_wakelab");
/// The variable that has Linux grade as macOS and Windows do.
pub const PORTABLE: &str = "WAKELAB_PORTABLE";
/// Each is worth 10 points. The last allows `unsafe`.
pub const EXERCISES: [&str; 3] = ["01_first", "02_second", "03_raw"];
/// Every hidden file of the fixture has this in it.
pub const SECRET: &str = "only_in_hidden_source";
pub const REFERENCE: &str = include_str!("../../fixture/solution/src/lib.rs");
pub const STARTER: &str = include_str!("../../fixture/exercise/.starter/lib.rs");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The reference, with `body` as the body of `double(n: u32) -> u32`.
pub fn doubling(body: &str) -> String {
    REFERENCE.replace("n * 2", body)
}

/// The reference without its wake. It scores 8.
pub fn forgetful() -> String {
    REFERENCE.replace("context.waker().wake_by_ref();", "let _ = context;")
}

/// A small course in a folder of its own, with room beside it for submissions.
pub struct Course {
    pub root: PathBuf,
    pub build: PathBuf,
    home: TempDir,
}

impl Course {
    pub fn new() -> Self {
        // Every test thus runs in a path with a space and a letter beyond ASCII.
        let home = tempfile::Builder::new().prefix("wakelab tëst ").tempdir().unwrap();
        let root = home.path().join("course");
        let probe = repository().join("grader/probe");
        let manifest = format!(
            "[workspace]\nmembers = [\"exercises/*\"]\nresolver = \"3\"\n\
             [workspace.metadata.wakelab]\nquotas = [\"1-3\"]\n\
             [workspace.dependencies]\nprobe = {{ path = {probe:?} }}\n"
        );
        write(root.join("Cargo.toml"), manifest);
        write(root.join("Cargo.lock"), read(repository().join("Cargo.lock")));
        // Shared, so that the probe kit is built once for all the tests.
        let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wakelab");
        let course = Self { root, build, home };

        let fixture = repository().join("grader/tests/fixture");
        for name in EXERCISES {
            let exercise = course.root.join("exercises").join(name);
            copy(&fixture.join("exercise"), &exercise);
            copy(&fixture.join("solution"), &course.root.join("solutions").join(name));
            write(
                exercise.join("Cargo.toml"),
                read(exercise.join("manifest.toml")).replace("NAME", name),
            );
            course.save(name, STARTER);
            // No verdict of an earlier test, or an earlier run, then answers for this course.
            let checks = exercise.join("tests/visible.rs");
            write(&checks, format!("{}// {}\n", read(&checks), fastrand::u64(..)));
        }
        course.edit("exercises/03_raw/Cargo.toml", "part =", "unsafe = true\npart =");
        course
    }

    /// A path beside the course.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Leaves the exercise's checks with nothing to be held against but its starter.
    pub fn remove_reference(&self, exercise: &str) {
        fs::remove_dir_all(self.root.join("solutions").join(exercise).join("src")).unwrap();
    }

    /// A copy of the toolchain that any user can read, as in Rust's image.
    pub fn toolchain_for_anyone(&self) -> PathBuf {
        let toolchain = self.beside("toolchain");
        let link = r#"mkdir "$0" && chmod 755 .. && own=$(rustc --print sysroot) &&
            { cp -al "$own/bin" "$own/lib" "$0" || cp -af "$own/bin" "$own/lib" "$0"; }"#;
        run(self.program("sh").args(["-c", link]).arg(&toolchain)).exits(0);
        toolchain
    }

    pub fn answer_file(&self, exercise: &str) -> PathBuf {
        self.root.join(answer_path(exercise))
    }

    pub fn save(&self, exercise: &str, answer: impl AsRef<[u8]>) {
        write(self.answer_file(exercise), answer);
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = read(self.root.join(path));
        assert!(text.contains(from), "{path} does not say {from}");
        write(self.root.join(path), text.replace(from, to));
    }

    /// Gives the manifest at `path` these `keys` on its teaching.
    pub fn teach(&self, path: &str, keys: &str) {
        self.edit(path, "[lib]", &format!("[package.metadata.teaching]\n{keys}\n[lib]"));
    }

    /// A submission with `first` for the first exercise, and right answers for the rest.
    pub fn submission(&self, name: &str, first: &str) -> PathBuf {
        let folder = self.beside(name);
        submission_files(first).iter().for_each(|(path, text)| write(folder.join(path), text));
        folder
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(WAKELAB);
        command.args(arguments);
        command
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).stdin(Stdio::null()).env("WAKELAB_BUILD_DIR", &self.build);
        for name in ["CLICOLOR_FORCE", "NO_COLOR", "GITHUB_STEP_SUMMARY"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        run(&mut self.command(arguments))
    }

    /// The report on `answer`, saved as the first exercise.
    pub fn grade(&self, answer: &str) -> Value {
        self.save(EXERCISES[0], answer);
        self.run(&["grade", "1", "--format=json"]).json()["exercises"][0].take()
    }

    pub fn grade_submission(&self, submission: &Path, arguments: &[&str]) -> Ran {
        run(self.command(&["grade", "--submission"]).arg(submission).args(arguments))
    }
}

pub fn answer_path(exercise: &str) -> String {
    format!("exercises/{exercise}/src/lib.rs")
}

pub fn submission_files(first: &str) -> Vec<(String, String)> {
    let right = doubling("[n, n].iter().sum()");
    EXERCISES
        .iter()
        .zip([first, &right, &right])
        .map(|(e, text)| (answer_path(e), text.into()))
        .collect()
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code(), stdout, stderr }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// It could not do its job, and said `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        contains(&self.exits(2).stderr.replace('\\', "/"), cause);
    }
}

#[track_caller]
pub fn contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn check<'a>(exercise: &'a Value, name: &str) -> &'a Value {
    exercise["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

/// Requires a verdict's status, and a part of its message.
#[track_caller]
pub fn expect(verdict: &Value, status: &str, message: &str) {
    assert_eq!(verdict["status"], status, "{verdict:#}");
    contains(verdict["message"].as_str().unwrap(), message);
}

pub fn scores(report: &Value) -> Vec<u64> {
    report["exercises"].as_array().unwrap().iter().map(|e| e["score"].as_u64().unwrap()).collect()
}

/// Waits for `probe` to give something. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match probe() {
            Ok(found) => return found,
            Err(seen) => assert!(start.elapsed() < Duration::from_secs(180), "gave up on: {seen}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Writes a shell script that stands in for a program.
#[cfg(unix)]
pub fn write_script(path: &Path, body: &str) {
    write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}

/// The value of `PATH`, with `folder` first.
pub fn path_with(folder: &Path) -> String {
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    fs_err::read_to_string(path.as_ref()).unwrap()
}

/// Each file under `folder`, by its path from there.
pub fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|path| (path.strip_prefix(folder).unwrap().to_string_lossy().into(), path)).collect()
}

pub fn copy(from: &Path, to: &Path) {
    files_in(from).iter().for_each(|(name, path)| write(to.join(name), fs::read(path).unwrap()));
}

pub fn zip_of(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name.to_string(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unzipped(zip: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        std::io::copy(&mut file, &mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(entry).collect()
}

pub fn tar_of(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.as_ref().len() as u64);
        tar.append_data(&mut header, name, contents.as_ref()).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each row of a CSV file, headings included.
pub fn rows_of(path: &Path) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(path).unwrap();
    reader.into_records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect()
}

/// An answer that says which process it is, in the file `pid`, and then blocks.
pub fn announcing_its_process(pid: &Path) -> String {
    doubling(&format!(
        "if n == 2 {{ std::fs::write({pid:?}, std::process::id().to_string()).unwrap(); }}
         std::thread::sleep(std::time::Duration::from_secs(900)); n"
    ))
}

pub fn announced_process(pid: &Path) -> u32 {
    eventually(|| {
        fs::read_to_string(pid).unwrap_or_default().parse().map_err(|_| "the check's start".into())
    })
}

pub fn wait_until_gone(pid: u32) {
    eventually(|| match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) if !stat.contains(") Z ") => Err(format!("the end of {stat}")),
        _ => Ok(()),
    });
}
