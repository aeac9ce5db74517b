//! The lessons as a book. Its sources are made under `target/` on each build,
//! so each lesson is kept in one place.

use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, ensure};
use fs_err as fs;
use wakelab::Course;

const SETTINGS: &str = r#"
[book]
title = "wakelab: async Rust from poll to runtime"

[build]
build-dir = "html"

[rust]
edition = "2024"

# The examples use the course's crates, which the playground does not have.
[output.html.playground]
runnable = false
"#;

pub fn build(course: &Course) -> Result<ExitCode> {
    let book = course.root.join("target/book");
    let sources = book.join("src");
    if sources.exists() {
        fs::remove_dir_all(&sources)?;
    }
    fs::create_dir_all(&sources)?;
    fs::write(book.join("book.toml"), SETTINGS)?;
    fs::copy(course.root.join("docs/learning.md"), sources.join("learning.md"))?;

    let mut summary = String::from("# Summary\n\n[How to take the course](learning.md)\n");
    let mut part = String::new();
    for exercise in course.select(&[])? {
        if exercise.settings.part != part {
            part.clone_from(&exercise.settings.part);
            summary += &format!("\n# {part}\n\n");
        }
        let page = format!("{}.md", exercise.name);
        fs::copy(exercise.lesson(), sources.join(&page))?;
        summary += &format!("- [{}]({page})\n", exercise.settings.title);
    }
    fs::write(sources.join("SUMMARY.md"), summary)?;

    let status = Command::new("mdbook").arg("build").arg(&book).status();
    ensure!(
        status.context("could not run mdbook; try `cargo install mdbook`")?.success(),
        "mdbook failed"
    );
    println!("Open {}", book.join("html/index.html").display());
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lesson_is_a_page_under_its_part() -> Result<()> {
        let course = Course::find(env!("CARGO_MANIFEST_DIR").as_ref())?;
        let book = course.root.join("target/book");
        fs::create_dir_all(book.join("src"))?;
        fs::write(book.join("src/00_removed.md"), "")?;

        let built = build(&course);
        assert!(!book.join("src/00_removed.md").exists());
        let summary = fs::read_to_string(book.join("src/SUMMARY.md"))?;
        let exercises = course.select(&[])?;
        for exercise in &exercises {
            let entry = format!("- [{}]({}.md)", exercise.settings.title, exercise.name);
            let (before, _) = summary.split_once(&entry).context(entry)?;
            let heading = before.lines().rfind(|line| line.starts_with('#'));
            assert_eq!(heading, Some(format!("# {}", exercise.settings.part).as_str()));
        }

        let has_mdbook = Command::new("mdbook").arg("--version").output().is_ok();
        if !has_mdbook && std::env::var_os("WAKELAB_REQUIRE_MDBOOK").is_none() {
            assert!(built.unwrap_err().to_string().contains("cargo install mdbook"));
            return Ok(());
        }
        built?;
        for exercise in &exercises {
            let page = fs::read_to_string(book.join(format!("html/{}.html", exercise.name)))?;
            assert!(page.contains("<h1 id="), "{} has no lesson", exercise.name);
        }
        Ok(())
    }
}
