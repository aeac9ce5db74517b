//! Joining shards into what one run would have given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folder::resolve;
use super::history::History;
use super::ledger::Ledger;
use super::members::{Member, Origin};
use super::output::{Finished, Output, STARTERS};
use super::pairs::KnownCode;
use super::record::Record;
use super::run::Run;
use super::shard::Shard;
use super::student::Student;
use crate::error::{Error, Result};

/// The results of one shard.
struct Part {
    run: Run,
    ledger: Ledger,
}

/// The shards are one batch to whatever results `out` holds already.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Finished> {
    let parts = read_parts(folders, &resolve(out)?)?;
    let first = &parts[0];
    let whole =
        Run { shard: Shard::WHOLE, finished: false, faults: BTreeMap::new(), ..first.run.clone() };
    let mut output = Output::open(out, whole)?;
    if first.run.sheet().is_some() {
        output.history.exports.add(History::read(first.ledger.folder(), Some(&first.run))?.exports);
    }

    let (mut batch, mut absent) = (Vec::new(), BTreeMap::new());
    for student in &first.run.students {
        let Some(part) = parts.iter().find(|part| part.run.owns(student)) else { continue };
        if student.sent_something {
            // The merged results choose their own stems.
            batch.push((Student { file: String::new(), ..student.clone() }, (part, student)));
        } else {
            absent.insert(student.on_roster, (part, student));
        }
    }
    for Member { student, origin } in output.enrol(batch)? {
        let source = match origin {
            Origin::ThisBatch(source) => Some(source),
            Origin::Roster => absent.remove(&student.on_roster),
            Origin::EarlierBatch => None,
        };
        if let Some((part, in_part)) = source {
            copy_student(part, in_part, &mut output, &student)?;
        }
    }
    output.copy_folder(&first.ledger, STARTERS, STARTERS)?;
    output.copy_file(&first.ledger, KnownCode::FILE, KnownCode::FILE)?;
    output.finish()
}

fn copy_student(part: &Part, from: &Student, output: &mut Output, to: &Student) -> Result<()> {
    if let Some(fault) = part.run.faults.get(&from.file) {
        output.give_up_on(to, fault.clone());
        return Ok(());
    }
    if Record::read(part.ledger.folder(), from)?.is_none() {
        return output.withdraw(to);
    }
    output.copy_folder(&part.ledger, &from.answers_path(), &to.answers_path())?;
    output.copy_file(&part.ledger, &from.feedback_path(), &to.feedback_path())?;
    output.copy_file(&part.ledger, &from.record_path(), &to.record_path())
}

/// Fails unless `folders` hold each shard of one run, once.
fn read_parts(folders: &[PathBuf], out: &Path) -> Result<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    for folder in folders {
        let refuse = |problem: &str| Err(Error::file(folder, problem));
        let (run, place) = (Run::read(folder)?, resolve(folder)?);
        if !run.finished {
            return refuse("this shard did not finish; run it again");
        }
        if let Some(what) = parts.first().and_then(|first| first.run.difference_from_shard(&run)) {
            let first = folders[0].display();
            return refuse(&format!("this shard has a different {what} from {first}"));
        }
        if parts.iter().any(|part| part.run.shard == run.shard) {
            return refuse(&format!("shard {} is given twice", run.shard));
        }
        if place.starts_with(out) || out.starts_with(&place) {
            return refuse("`--out` may not be a shard, hold one, or be inside one");
        }
        parts.push(Part { run, ledger: Ledger::read(folder)? });
    }
    let count = parts[0].run.shard.count;
    for shard in (1..=count).map(|number| Shard { number, count }) {
        if !parts.iter().any(|part| part.run.shard == shard) {
            return Err(Error::Usage(format!("shard {shard} is missing")));
        }
    }
    Ok(parts)
}
