//! From all that was found to one answer for each exercise, and a list of what is left.

use std::collections::BTreeSet;

use super::answer::{Answer, Submission};
use super::catalogue::Catalogue;
use super::collect::Found;
use super::copy::{Choice, Copy, Standing, choose};
use super::outline::spare_files;
use super::strays::{self, Placed, Stray};
use crate::error::Result;

pub fn sort<'a>(found: Found, catalogue: &Catalogue<'a>) -> Result<Submission<'a>> {
    let Found { in_place, mut strays, unread, problems, damaged, is_a_full_course } = found;
    let mut unused = BTreeSet::from_iter(unread);
    let mut copies = vec![Vec::new(); catalogue.exercises.len()];
    for ((exercise, ..), mut copy) in in_place {
        let spare = take_spare_files(&mut copy);
        if !copy.has_work(&catalogue.exercises[exercise]) {
            // The work may be in `src/lib (1).rs`.
            let folder = &copy.folder;
            let stray = |(name, text)| Stray {
                upload: String::new(),
                path: format!("{folder}/{name}"),
                text,
            };
            strays.extend(spare.into_iter().map(stray));
        } else {
            let own = spare.iter().filter(|(_, text)| !catalogue.gives(text));
            unused.extend(own.map(|(name, _)| format!("{}/{name}", copy.folder)));
            // A macro may declare a module that no token names, so they stay in the answer.
            copy.files.0.extend(spare);
            if let Some(meant) = catalogue.misfiled(exercise, &copy.files)? {
                let paths = vec![format!("{}/lib.rs", copy.folder)];
                copies[meant].push(Copy { standing: Standing::Fits, paths, ..copy.clone() });
            }
        }
        copies[exercise].push(copy);
    }
    if is_a_full_course {
        strays.retain(|stray| !stray.is_among_solutions());
    }
    strays.sort_by(|a, b| a.path.cmp(&b.path));
    let Placed { copies: of_strays, left_over } = strays::place(&strays, catalogue)?;
    unused.extend(left_over);
    for (exercise, copy) in of_strays {
        copies[exercise].push(copy);
    }

    let (mut answers, mut all_used) = (Vec::new(), Vec::new());
    for (exercise, copies) in catalogue.exercises.iter().zip(copies) {
        let Choice { mut taken, used, passed_over } = choose(exercise, copies);
        if damaged && taken.answer == Answer::Missing {
            taken.answer = Answer::Refused(problems.join(" "));
        }
        unused.extend(passed_over);
        all_used.extend(used);
        answers.push((exercise, taken));
    }
    unused.retain(|path| !all_used.contains(path));
    Ok(Submission { answers, problems, used: all_used, unused: Vec::from_iter(unused) })
}

fn take_spare_files(copy: &mut Copy) -> Vec<(String, String)> {
    let spare = spare_files(&copy.files).0;
    for name in spare.keys() {
        copy.files.0.remove(name);
        copy.paths.retain(|path| *path != format!("{}/{name}", copy.folder));
    }
    Vec::from_iter(spare)
}
