//! The lessons as a book. Its sources are made under `target/` on each build,
//! so each lesson is kept in one place.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, ensure};
use clap::Parser as _;
use fs_err as fs;
use wakelab::{Cli, Course, Exercise, Side};

const SETTINGS: &str = r#"
[book]
title = "wakelab: async Rust from poll to runtime"

[build]
build-dir = "html"

[rust]
edition = "2024"

[output.html]
additional-js = ["frames.js"]

# The examples use the course's crates, which the playground does not have.
[output.html.playground]
runnable = false
"#;

/// Gives each trace's frame the height that its page asks for.
const FRAMES_SCRIPT: &str = r#"addEventListener("message", ({ source, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find(frame => frame.contentWindow === source);
  if (frame && data.traceHeight) frame.height = data.traceHeight;
});
"#;

/// The traces are recorded in `build_folder`, or else in the usual one.
pub fn build(course: &Course, build_folder: Option<&Path>) -> Result<ExitCode> {
    let book = course.root.join("target/book");
    let sources = book.join("src");
    if sources.exists() {
        fs::remove_dir_all(&sources)?;
    }
    fs::create_dir_all(&sources)?;
    fs::write(book.join("book.toml"), SETTINGS)?;
    fs::write(book.join("frames.js"), FRAMES_SCRIPT)?;
    fs::copy(course.root.join("docs/learning.md"), sources.join("learning.md"))?;

    let mut summary = String::from("# Summary\n\n[How to take the course](learning.md)\n");
    let mut part = String::new();
    for exercise in course.select(&[])? {
        if exercise.settings.part != part {
            part.clone_from(&exercise.settings.part);
            summary += &format!("\n# {part}\n\n");
        }
        let page = format!("{}.md", exercise.name);
        fs::write(sources.join(&page), chapter(&exercise, &sources, build_folder)?)?;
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

/// The lesson as a page of the book. Its pictures and traces go in a folder beside it.
fn chapter(exercise: &Exercise, sources: &Path, build_folder: Option<&Path>) -> Result<String> {
    let (name, pictures) = (&exercise.name, exercise.folder(Side::Visible).join("pictures"));
    fs::create_dir_all(sources.join(name))?;
    if pictures.is_dir() {
        for picture in fs::read_dir(pictures)? {
            let picture = picture?;
            fs::copy(picture.path(), sources.join(name).join(picture.file_name()))?;
        }
    }

    let mut page = String::new();
    for line in fs::read_to_string(exercise.lesson())?.lines() {
        match line.strip_prefix("<!-- trace: ").and_then(|rest| rest.strip_suffix(" -->")) {
            // A handout has no reference to record.
            Some(_) if exercise.reference_if_any()?.is_none() => {}
            Some(subject) => {
                let file = format!("{name}/{subject}.html");
                record(exercise, subject, &sources.join(&file), build_folder)?;
                page += &format!(
                    "<iframe src=\"{file}\" title=\"A trace to step through\" width=\"100%\" \
                     height=\"720\" style=\"border: 1px solid #8886\"></iframe>"
                );
            }
            None => page += &line.replace("](pictures/", &format!("]({name}/")),
        }
        page.push('\n');
    }
    Ok(page)
}

/// Traces the demo or a check on the reference, whose source stays out of the page.
fn record(
    exercise: &Exercise,
    subject: &str,
    page: &Path,
    build_folder: Option<&Path>,
) -> Result<()> {
    let (name, course, page) =
        (&exercise.name, exercise.root.to_string_lossy(), page.to_string_lossy());
    let command = match subject {
        "demo" => vec!["wakelab", "run", name],
        check => vec!["wakelab", "trace", name, check],
    };
    let options = ["--solutions", "--no-source", "--course", &course, "--html", &page];
    let mut cli: Cli = Cli::try_parse_from(command.into_iter().chain(options))?;
    cli.globals.build_dir = build_folder.map(Path::to_owned);
    ensure!(cli.run() == ExitCode::SUCCESS, "could not trace `{subject}` for the lesson of {name}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn every_lesson_is_a_page_under_its_part() -> Result<()> {
        let course = Course::find(env!("CARGO_MANIFEST_DIR").as_ref())?;
        let book = course.root.join("target/book");
        fs::create_dir_all(book.join("src"))?;
        fs::write(book.join("src/00_removed.md"), "")?;

        // The test of the course has built every set of dependencies there.
        let built = build(&course, Some(&course.root.join("target/tmp/course")));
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
            for embedded in page.split(&format!(" src=\"{}/", exercise.name)).skip(1) {
                let file = embedded.split('"').next().context("an attribute ends")?;
                let text = fs::read_to_string(book.join("html").join(&exercise.name).join(file))?;
                assert!(!text.contains(r#""frames":[]"#), "{}/{file} has no step", exercise.name);
                assert!(
                    !text.contains(r#"lib.rs":["#),
                    "{}/{file} has the reference",
                    exercise.name
                );
            }
            assert!(!page.contains("<!-- trace") && !page.contains("\"pictures/"));
        }
        Ok(())
    }
}
