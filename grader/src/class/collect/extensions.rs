//! Which repository each extension is for. One given to a partner is for the one that they share.

use std::collections::HashMap;

use crate::assignment::Time;
use crate::class::adjustments::{Adjustments, Directory};
use crate::class::members;
use crate::class::names::folded;
use crate::class::roster::Roster;
use crate::class::student::Student;
use crate::error::Result;

/// The same for each way in which the sheet names one person.
#[derive(PartialEq, Eq, Hash)]
enum Who {
    Known(Vec<usize>),
    /// A partner need have no repository, and there may be no roster.
    Called(String),
}

/// For each of the `listed` students.
pub fn of(
    adjustments: &Adjustments,
    listed: &[Student],
    roster: Option<&Roster>,
) -> Result<Vec<Option<Time>>> {
    let absent = roster.map(|roster| members::absent(listed, roster));
    let class = [listed, &absent.unwrap_or_default()].concat();
    let everyone = Directory::of(&class, roster);
    let who =
        |name: &str| everyone.find(name).map_or_else(|_| Who::Called(folded(name)), Who::Known);
    let mut partners = HashMap::new();
    for row in &adjustments.rows {
        partners.extend(row.partner.as_ref().map(|partner| (who(&row.student), partner)));
    }

    let directory = Directory::of(listed, roster);
    let (mut extensions, mut problems) = (vec![None; listed.len()], Vec::new());
    for row in adjustments.of_people(&everyone).filter(|row| row.due.is_some()) {
        let mut sender = &row.student;
        // Partners may lead in a circle, which `class` refuses.
        for _ in 0..partners.len() {
            let Some(partner) = partners.get(&who(sender)) else { break };
            sender = partner;
        }
        match directory.find(sender) {
            Ok(found) => {
                for index in found {
                    extensions[index] = extensions[index].max(row.due);
                }
            }
            Err(problem) => problems.push(format!("line {}: {problem}", row.line)),
        }
    }
    adjustments.refuse_if_any(problems)?;
    Ok(extensions)
}
