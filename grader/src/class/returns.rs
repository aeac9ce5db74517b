//! `feedback.zip`: everyone's feedback, named so that the platform hands each file to its student.

use std::io::{self, Write as _};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::run::Run;
use super::sender::{self, Platform, Sender};
use super::shard::Shard;
use super::student::Student;
use super::summary::Summary;
use crate::distribute::Tree;
use crate::error::Result;
use crate::submission::Packing;

const FEEDBACK: &str = "feedback.txt";

/// Nothing if no platform is known to take it. The files are read back, so edits go too.
pub fn zipped(run: &Run, summary: &Summary, results: &Path) -> Result<Option<Vec<u8>>> {
    let mut tree = Tree::default();
    for row in summary.students().filter(|_| run.shard == Shard::WHOLE) {
        if !row.sender().sent_something && row.score().is_none() {
            continue;
        }
        let feedback = || fs_err::read(results.join(row.student.feedback_path()));
        if let Some(name) = for_moodle(&row.student, run) {
            tree.add(&name, feedback()?);
        } else if let Some((name, original)) = for_canvas(&row.student) {
            tree.add(&name, packed_like(&original, feedback()?)?);
        }
    }
    if tree.is_empty() { Ok(None) } else { tree.zipped().map(Some) }
}

/// Moodle splits the name at `_`, and goes by the id alone. Only the worksheet's is surely a person's.
fn for_moodle(student: &Student, run: &Run) -> Option<String> {
    let person = run.person(student).filter(|person| person.participant.is_some())?;
    let words = student.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join(" ");
    Some(format!("{name}_{}_assignsubmission_file_{FEEDBACK}", person.id))
}

/// Canvas takes the first two numbers for the user's id and that of a file that they uploaded.
/// Gives the name of that file too.
fn for_canvas(student: &Student) -> Option<(String, String)> {
    let sent_as =
        student.sent_as.as_ref().filter(|sent| sent.platform == Some(Platform::Canvas))?;
    let mut readings = sender::canvas(student.upload()?).into_iter();
    let Sender { name, id, sequence, file, .. } =
        readings.find(|sender| sender.id == sent_as.id)?;
    let who = if id.is_empty() { name } else { format!("{}_{id}", name.replace('_', "-")) };
    (sequence > 0).then(|| (format!("{who}_{sequence}_{file}"), file))
}

/// Canvas shows the feedback under the name of the student's own file, so it has to open as one.
fn packed_like(original: &str, feedback: Vec<u8>) -> Result<Vec<u8>> {
    match Packing::of(original) {
        None => Ok(feedback),
        Some(Packing::Zip) => {
            let mut tree = Tree::default();
            tree.add(FEEDBACK, feedback);
            tree.zipped()
        }
        Some(Packing::Tar) => Ok(tarred(&feedback)?),
        Some(Packing::TarGz) => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&tarred(&feedback)?)?;
            Ok(encoder.finish()?)
        }
    }
}

fn tarred(feedback: &[u8]) -> io::Result<Vec<u8>> {
    let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(feedback.len() as u64);
    header.set_mode(0o644);
    tar.append_data(&mut header, FEEDBACK, feedback)?;
    tar.into_inner()
}
