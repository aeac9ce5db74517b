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
    files_in(folder).into_iter().map(|(name, path)| (name, read(path))).collect()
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
