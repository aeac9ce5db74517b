//! Grading a batch into the results. A fault costs one student's row, until the next run.

use std::path::PathBuf;
use std::sync::Mutex;

use super::batch::{Batch, Delivery};
use super::identity;
use super::members::Origin;
use super::output::{Finished, Output};
use super::pairs::KnownCode;
use super::record::Record;
use super::run::Run;
use super::student::Student;
use crate::copies::{Finder, Known};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files;
use crate::format::schema::{Report, Status};
use crate::format::wording;
use crate::parallel::{self, Cancel};
use crate::pipeline::{Grader, Owner, Reuse};
use crate::submission::{Answer, Catalogue, Submission};

pub struct Grading<'a> {
    catalogue: &'a Catalogue<'a>,
    known: &'a KnownCode,
    cancel: &'a Cancel,
    run: Run,
    root: PathBuf,
    output: Mutex<Output>,
    /// Those whose records are not up to date.
    waiting: Vec<(Student, Delivery)>,
}

/// A submission as it was read, with the digests that its record will have.
struct Work<'a> {
    submission: Submission<'a>,
    digest: String,
    inputs: String,
}

impl<'a> Grading<'a> {
    /// Adds the batch to the class, and finds who has to be graded.
    pub fn begin(
        batch: &'a Batch,
        catalogue: &'a Catalogue<'a>,
        known: &'a KnownCode,
        mut output: Output,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let mut deliveries = batch.deliveries(output.run.roster.as_ref());
        let senders = deliveries.iter_mut().map(|(student, _)| student);
        identity::find_prefixes(senders, output.earlier_students(), output.run.roster.as_ref());
        let members = output.enrol(deliveries)?;
        output.write_known(known)?;

        let (run, root) = (output.run.clone(), output.root.clone());
        let output = Mutex::new(output);
        let mut grading = Self { catalogue, known, cancel, run, root, output, waiting: Vec::new() };
        for member in members {
            let delivery = match member.origin {
                Origin::ThisBatch(delivery) => delivery,
                Origin::Roster => Delivery::default(),
                Origin::EarlierBatch => continue,
            };
            let student = member.student;
            if grading.attempt(&student, || grading.review(&student, &delivery))?
                == Some(Review::Due)
            {
                grading.waiting.push((student, delivery));
            }
        }
        Ok(grading)
    }

    pub fn students_waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Grades them, calling `step` after each, and writes the sheets.
    pub fn finish(self, grader: &Grader, step: &(dyn Fn() + Sync)) -> Result<Finished> {
        let mut finders = Vec::new();
        // They take a while to make, and a regrade may have nobody to grade.
        if !self.waiting.is_empty() {
            let known =
                self.catalogue.exercises.iter().map(|exercise| &self.known.0[&exercise.name]);
            finders.extend(known.map(finder_of_the_reference));
        }
        parallel::map(&self.waiting, grader.workers(), |(student, delivery)| {
            self.attempt(student, || self.grade(student, delivery, grader, &finders))
                .map(|_| step())
        })?;
        self.output.into_inner().unwrap().finish()
    }

    /// Does a job for one student. If it fails, they have no mark, and the others go on.
    fn attempt<T>(&self, student: &Student, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.cancel.check()?;
        match job() {
            Ok(done) => Ok(Some(done)),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(fault) => {
                // Ctrl-C also reaches the tools, and may be why one failed.
                self.cancel.check()?;
                self.output.lock().unwrap().give_up_on(student, fault.to_string());
                Ok(None)
            }
        }
    }

    /// Marks for replaced work go before anyone is graded, so that a killed run leaves none.
    fn review(&self, student: &Student, delivery: &Delivery) -> Result<Review> {
        let Some(record) = Record::read(&self.root, student)? else { return Ok(Review::Due) };
        let work = self.read(student, delivery)?;
        if record.work.as_ref().is_some_and(|graded| *graded != work.digest) {
            let mut output = self.output.lock().unwrap();
            // The results may hold the only copy of that answer.
            if work.lacks_an_answer_of(&record) {
                output.set_aside(student)?;
            }
            output.withdraw(student)?;
            return Ok(Review::Due);
        }
        let is_current = record.inputs == work.inputs && !record.is_doubtful();
        let is_whole = is_current && files::exists(&self.root.join(student.answers_path()))?;
        Ok(if is_whole { Review::UpToDate } else { Review::Due })
    }

    fn read(&self, student: &Student, delivery: &Delivery) -> Result<Work<'a>> {
        let mut submission = Submission::take(&delivery.uploads, self.catalogue)?;
        submission.problems.extend_from_slice(&delivery.problems);
        submission.unused.extend_from_slice(&delivery.unused);
        if delivery.uploads.is_empty() && !delivery.problems.is_empty() {
            // Nothing arrived, which does not say that there is nothing.
            for (_, taken) in &mut submission.answers {
                taken.answer = Answer::Refused(submission.problems.join(" "));
            }
        }
        let taken: Vec<_> = submission.answers.iter().map(|(_, taken)| taken).collect();
        let work = digest((taken, &submission.problems, &submission.unused));
        let inputs = digest((&student.name, &work, &self.run.produced_by, &self.run.references));
        Ok(Work { submission, digest: work, inputs })
    }

    /// Writes the student's record and answers. There is a finder for each exercise.
    fn grade(
        &self,
        student: &Student,
        delivery: &Delivery,
        grader: &Grader,
        finders: &[Finder],
    ) -> Result<()> {
        let Work { submission, digest, inputs } = self.read(student, delivery)?;
        let (mut reports, mut copies_of_reference, mut files) =
            (Vec::new(), Vec::new(), Vec::new());
        for ((exercise, taken), finder) in submission.answers.iter().zip(finders) {
            reports.push(wording::exercise(&grader.grade(
                exercise,
                taken,
                &Owner::Student,
                Reuse::AnyOfThisRun,
            )?));
            if let Some(answer) = taken.work_on(exercise) {
                files.push((exercise.name.as_str(), answer));
                if !finder.pairs(&[finder.print(answer)], |_, _| false).is_empty() {
                    copies_of_reference.push(exercise.name.clone());
                }
            }
        }
        let record = Record {
            student: student.name.clone(),
            inputs,
            work: Some(digest),
            problems: submission.problems,
            unused: submission.unused,
            copies_of_reference,
            report: Report::new(self.run.produced_by.clone(), reports),
        };
        self.output.lock().unwrap().store(student, &record, &files)
    }
}

/// It knows no other public answer.
fn finder_of_the_reference(known: &Known) -> Finder {
    let mut known = known.clone();
    known.public.retain(|(name, _)| name == Known::REFERENCE);
    Finder::new(&known)
}

impl Work<'_> {
    fn lacks_an_answer_of(&self, earlier: &Record) -> bool {
        let mut pairs = self.submission.answers.iter().zip(&earlier.report.exercises);
        pairs.any(|((exercise, taken), report)| {
            let had =
                !matches!(report.status, Status::Missing | Status::Refused | Status::Untouched);
            had && taken.work_on(exercise).is_none()
        })
    }
}

#[derive(PartialEq)]
enum Review {
    UpToDate,
    Due,
}
