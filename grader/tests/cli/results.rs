//! Grading a class's first exercise into `out`, and reading what is there.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Canvas's sheet, with the grades of Ada, Bo and Cy. The assignment is worth 20.
pub fn sheet([ada, bo, cy]: [&str; 3]) -> String {
    format!(
        "Student,ID,SIS Login ID,Section,Wakers (7)\nPoints Possible,,,,20.00\n\
         Ada A,1,ada,One,{ada}\nBo B,2,bo,One,{bo}\nCy C,3,cy,One,{cy}\n"
    )
}

pub fn class_command(course: &Course, batch: &str, flags: &[&str]) -> Command {
    let mut command = course.command(&["class", &format!("../{batch}"), "--exercise=1"]);
    if !flags.iter().any(|flag| flag.starts_with("--out")) {
        command.arg("--out=../out");
    }
    command.args(flags);
    command
}

pub fn class(course: &Course, batch: &str, flags: &[&str]) -> Ran {
    run(&mut class_command(course, batch, flags))
}

/// Each row as `student score/max_score attention`.
pub fn marks(results: &Path) -> Vec<String> {
    let brief = |row: &Vec<String>| {
        format!("{} {}/{} {}", row[0], row[1], row[2], row[row.len() - 1]).trim_end().to_owned()
    };
    rows_of(&results.join("gradebook.csv"))[1..].iter().map(brief).collect()
}

pub fn contents(folder: &Path) -> Vec<(String, String)> {
    files_in(folder)
        .into_iter()
        .map(|(name, path)| (name, String::from_utf8_lossy(&std::fs::read(path).unwrap()).into()))
        .collect()
}

/// Adds a line to each file, or makes it. Gives their new texts.
pub fn edit_all(results: &Path, paths: &[&str]) -> Vec<String> {
    let edit = |path: &&str| {
        let old = std::fs::read_to_string(results.join(path)).unwrap_or_default();
        let text = format!("{old}// A note on {path}\n");
        write(results.join(path), &text);
        text
    };
    paths.iter().map(edit).collect()
}

#[track_caller]
pub fn holds_somewhere(results: &Path, texts: &[String]) {
    let all = contents(results);
    for text in texts {
        assert!(all.iter().any(|(_, found)| found == text), "this is lost:\n{text}");
    }
}

/// The cells of the gradebook under `headings`, with a `|` between them, for each student.
pub fn columns(results: &Path, headings: &[&str]) -> Vec<String> {
    let rows = rows_of(&results.join("gradebook.csv"));
    let column = |heading: &&str| rows[0].iter().position(|own| own == heading).unwrap();
    let columns: Vec<_> = headings.iter().map(column).collect();
    let cells =
        |row: &Vec<String>| columns.iter().map(|&at| &*row[at]).collect::<Vec<_>>().join("|");
    rows[1..].iter().map(cells).collect()
}

/// A student's feedback, with its lines joined again.
pub fn feedback(results: &Path, stem: &str) -> String {
    read(results.join(format!("feedback/{stem}.txt"))).replace('\n', " ")
}

/// Runs git in `folder`, on a clock that stands at `time`.
pub fn git(folder: &Path, time: &str, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).args(["-c", "user.name=t", "-c", "user.email=t@example.org"]);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_COMMITTER_DATE", time)
        .env("GIT_AUTHOR_DATE", time);
    run(git.args(arguments)).exits(0).stdout.trim().to_owned()
}

/// Commits all that is in `folder`, which becomes a repository if it is none. Gives the hash.
pub fn commit(folder: &Path, time: &str) -> String {
    if !folder.join(".git").exists() {
        git(folder, time, &["init", "-q", "-b", "main"]);
    }
    git(folder, time, &["add", "-A"]);
    git(folder, time, &["commit", "-qm", "work"]);
    git(folder, time, &["rev-parse", "HEAD"])
}

/// A right answer that is long enough to be known again. Each `seed` gives another.
pub fn long_answer(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let methods = [
        "wrapping_add",
        "wrapping_mul",
        "wrapping_sub",
        "saturating_add",
        "saturating_mul",
        "saturating_sub",
        "min",
        "max",
        "abs_diff",
        "midpoint",
    ];
    let operands = [
        "7",
        "noise >> 3",
        "noise ^ 9",
        "!noise",
        "noise / 5",
        "noise % 3",
        "noise | 1",
        "noise & 6",
    ];
    let mut body = String::from("let noise = u64::from(n);\nlet noise = noise");
    for _ in 0..30 {
        body += &format!("\n.{}({})", rng.choice(methods).unwrap(), rng.choice(operands).unwrap());
    }
    doubling(&(body + ";\nassert!(noise != 1 || n > 0, \"just noise\");\nn * 2"))
}

/// With other names, strings and comments, and with its first function last.
pub fn disguised(answer: &str) -> String {
    let renamed =
        answer.replace("noise", "state").replace("yielded", "done").replace(";\n", "; // mine\n");
    let (start, end) =
        (renamed.find("pub fn double").unwrap(), renamed.find("#[must_use]").unwrap());
    [&renamed[end..], &renamed[start..end], &renamed[..start]].concat()
}
