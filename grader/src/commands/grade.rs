//! `grade`: score the working copy, the references or one submission.

use std::env;
use std::io::{self, IsTerminal as _, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::early::EarlyFailures;
use super::selection::chosen;
use super::{Conclusion, Context, SandboxArgs};
use crate::course::{Course, Exercise};
use crate::error::{Error, Result};
use crate::files;
use crate::format::paths::Paths;
use crate::format::schema::Report;
use crate::format::terminal::{self, Detail};
use crate::format::text::one_line;
use crate::format::{Format, classroom50, editor, github, gradescope, json, junit, wording};
use crate::learner;
use crate::pipeline::{Grader, Owner};
use crate::report::ExerciseReport;
use crate::sandbox::Confinement;
use crate::submission::{self, Answer, Catalogue, Submission, Taken, Upload};

#[derive(clap::Args)]
pub struct Args {
    /// The exercises to grade [default: all]
    #[arg(value_name = "EXERCISE")]
    exercises: Vec<String>,
    /// Grade the exercises of `assignments/NAME.toml`
    #[arg(long, value_name = "NAME", conflicts_with = "exercises")]
    assignment: Option<String>,
    /// Grade this folder or archive, confined, in place of the working copy
    #[arg(long, value_name = "DIR|ZIP")]
    submission: Option<PathBuf>,
    /// Grade the references
    #[arg(long, conflicts_with = "submission")]
    solutions: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Leave out whatever could reveal a hidden check
    #[arg(long)]
    for_learner: bool,
    /// Show every failure and warning, not only the first
    #[arg(long, short)]
    verbose: bool,
    /// Exit 0 whatever the score
    #[arg(long)]
    exit_zero: bool,
    /// Stop after this long, and score what is left as over the time limit
    #[arg(long, value_name = "SECONDS", requires = "submission")]
    deadline: Option<u64>,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

/// Whose answers are graded, and how.
struct Plan<'a> {
    grader: Grader,
    answers: Vec<(&'a Exercise, Taken)>,
    owner: Owner,
    paths: Paths,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (_, exercises) = chosen(&course, &self.exercises, self.assignment.as_deref())?;
        // Only for someone who is waiting. A file gets the same text however long it took.
        let is_watched = self.format == Format::Terminal && io::stdout().is_terminal();
        let is_brief = !self.verbose && !self.for_learner;
        let is_own = self.submission.is_none() && !self.solutions;
        let early = (is_watched && is_brief && is_own).then(EarlyFailures::new);
        let plan = match &self.submission {
            #[cfg(feature = "teaching")]
            Some(path) => self.plan_submission(context, &course, &exercises, path)?,
            #[cfg(not(feature = "teaching"))]
            Some(_) => {
                return Err(Error::Usage("`--submission` needs the feature `teaching`".into()));
            }
            None if self.solutions => self.plan_references(context, &course, &exercises)?,
            None => self.plan_working_copy(context, &course, &exercises, early.as_ref())?,
        };

        let show = |name: &str, so_far| {
            let Some(exercise) = exercises.iter().find(|exercise| exercise.name == name) else {
                return;
            };
            let report = wording::exercise(&ExerciseReport::in_part(exercise, so_far));
            // The report that follows meets the same error.
            let _ = context.print(&terminal::first_failure(&report, &plan.paths));
        };
        let grade = || {
            context.progress.during("Grading", exercises.len(), |step| {
                plan.grader.report(&plan.answers, &plan.owner, step)
            })
        };
        let (graded, shown) = match early {
            Some(early) => early.during(show, grade),
            None => (grade(), Vec::new()),
        };
        let report = if self.for_learner || self.format.goes_to_learners() {
            wording::report(&graded.map_err(Error::without_secrets)?).without_secrets()
        } else {
            wording::report(&graded?)
        };
        self.print(context, &plan, &report, &shown)?;
        Ok(Conclusion::success_if(self.exit_zero || report.score == report.max_score))
    }

    fn plan_working_copy<'a>(
        &self,
        context: &Context,
        course: &Course,
        exercises: &'a [Exercise],
        early: Option<&EarlyFailures>,
    ) -> Result<Plan<'a>> {
        let mut options = context.options(course, Confinement::None);
        if let Some(early) = early {
            let (listen, draw) = (early.listener(), options.on_progress);
            options.on_progress = Box::new(move |progress| {
                listen(&progress);
                draw(progress);
            });
        }
        let (grader, answers) = (Grader::new(course, options)?, learner::answers(exercises)?);
        Ok(Plan { grader, answers, owner: Owner::Learner, paths: context.paths(course) })
    }

    #[cfg(feature = "teaching")]
    fn plan_submission<'a>(
        &self,
        context: &Context,
        course: &Course,
        exercises: &'a [Exercise],
        path: &Path,
    ) -> Result<Plan<'a>> {
        let path = files::canonical(path)?;
        let upload = Upload::at(&path);
        if !path.is_dir() && !submission::may_hold_work(&upload.name) {
            return Err(Error::file(path, "a submission is a folder, an archive or a Rust file"));
        }
        let mut options = context.options(course, self.sandbox.for_submissions()?);
        options.cancel = options.cancel.or_after(self.deadline.map(Duration::from_secs));
        let grader = Grader::new(course, options)?;
        let Submission { mut answers, mut problems, unused, .. } =
            Submission::take(&[upload], &Catalogue::new(course, exercises))?;
        // A platform shows the student the report, and not our warnings.
        match answers.iter_mut().find(|(exercise, taken)| taken.work_on(exercise).is_none()) {
            Some((_, taken)) => taken.notes.extend(submission::not_used(&unused)),
            None => problems.extend(submission::not_used(&unused)),
        }
        for problem in problems {
            eprintln!("warning: {}", one_line(&problem));
        }
        let paths = Paths::new(&course.root, &path, &context.working_folder);
        Ok(Plan { grader, answers, owner: Owner::Submission(path), paths })
    }

    fn plan_references<'a>(
        &self,
        context: &Context,
        course: &Course,
        exercises: &'a [Exercise],
    ) -> Result<Plan<'a>> {
        course.require_solutions()?;
        let grader = match self.sandbox.confinement()? {
            Confinement::Full => context.grader_confined_if_possible(course)?,
            chosen => context.grader(course, chosen)?,
        };
        let answers = exercises.iter().map(|e| Ok((e, Taken::from_reference(e)?)));
        let answers = answers.collect::<Result<_>>()?;
        Ok(Plan { grader, answers, owner: Owner::Course, paths: context.paths(course) })
    }

    /// The exercises in `shown` have had their first failure printed.
    fn print(
        &self,
        context: &Context,
        plan: &Plan<'_>,
        report: &Report,
        shown: &[String],
    ) -> Result<()> {
        let in_words = || terminal::rest_of_report(report, &plan.paths, self.detail(), shown);
        context.print(&match self.format {
            Format::Terminal => {
                context.print(&in_words())?;
                return self.print_guidance(context, plan, report);
            }
            Format::Editor => editor::failures(report, &plan.paths) + &in_words(),
            Format::Json => json(report),
            Format::Junit => junit::render(report),
            Format::Gradescope => gradescope::render(report),
            Format::Classroom50 => {
                classroom50::render(report, classroom50::Run::from_environment()?)
            }
            Format::Github => {
                if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY") {
                    let mut file =
                        fs_err::OpenOptions::new().create(true).append(true).open(path)?;
                    file.write_all(github::summary(report).as_bytes())?;
                }
                github::annotations(report) + &in_words()
            }
        })
    }

    fn detail(&self) -> Detail {
        if self.verbose { Detail::Everything } else { Detail::FirstFailure }
    }

    fn print_guidance(&self, context: &Context, plan: &Plan<'_>, report: &Report) -> Result<()> {
        if self.submission.is_some() && !self.for_learner {
            return context.print(&terminal::forgeable_marks(report));
        }
        match &plan.answers[..] {
            _ if self.submission.is_some() || self.solutions => Ok(()),
            _ if report.score < report.max_score => {
                context.print(&terminal::next_step(report, &plan.paths))
            }
            // After the verdict, and only for someone who is there to read it.
            [(exercise, Taken { answer: Answer::Files(files), .. })]
                if io::stdout().is_terminal() =>
            {
                let advice = plan.grader.advice(exercise, files)?;
                context.print(&terminal::advice(&advice, &report.exercises[0], &plan.paths))
            }
            _ => Ok(()),
        }
    }
}
