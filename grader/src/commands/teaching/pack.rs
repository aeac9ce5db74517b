//! `pack`: the learner's answers as one zip to hand in.

use std::path::PathBuf;

use crate::commands::selection::Selection;
use crate::commands::{Conclusion, Context};
use crate::distribute::Tree;
use crate::error::{Error, Result};
use crate::format::text::one_line;
use crate::learner;
use crate::submission::{Answer, spare_files};

#[derive(clap::Args)]
pub struct Args {
    /// The zip to write [default: answers.zip in the course]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (_, exercises) = self.selection.of(&course)?;
        let out =
            self.out.unwrap_or_else(|| context.paths(&course).in_course("answers.zip").into());
        if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return Err(Error::file(out, "the name must end in `.zip`"));
        }
        let width = exercises.iter().map(|exercise| exercise.name.len()).max().unwrap_or(0);
        let (mut tree, mut listing, mut has_work) = (Tree::default(), String::new(), false);
        for (exercise, taken) in learner::answers(&exercises)? {
            let folder = exercise.answer_folder();
            let (what, files) = match &taken.answer {
                Answer::Refused(reason) => return Err(Error::file(folder, reason)),
                Answer::Missing => (format!("MISSING: there is no {folder}/lib.rs"), None),
                Answer::Files(files) if taken.work_on(exercise).is_none() => {
                    ("not started".into(), Some(files))
                }
                Answer::Files(files) => {
                    has_work = true;
                    let describe = |(name, text): (&String, &String)| {
                        format!("{name} ({} lines)", text.lines().count())
                    };
                    (files.0.iter().map(describe).collect::<Vec<_>>().join(", "), Some(files))
                }
            };
            listing += &format!("  {:width$}  {}\n", exercise.name, one_line(&what));
            let Some(files) = files else { continue };
            for name in spare_files(files).0.keys() {
                let name = one_line(name);
                listing += &format!(
                    "  {:width$}  warning: lib.rs does not use {name}; your answer belongs in lib.rs\n",
                    ""
                );
            }
            files
                .0
                .iter()
                .for_each(|(name, text)| tree.add(&format!("{folder}/{name}"), text.as_str()));
        }
        context.print(&listing)?;
        if !has_work {
            return Err(Error::Usage(
                "there is no work to hand in; have you saved your files?".into(),
            ));
        }
        tree.write_zip(&out)?;
        context.wrote("these answers, ready to upload,", &out)
    }
}
