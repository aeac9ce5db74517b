//! Each pair of copies, side by side.

use std::io::Write;

use super::Results;
use super::html::{link, listing, name, searchable};
use crate::class::pairs::{Compared, stored_answer};
use crate::copies::{Original, Pair};
use crate::error::Result;
use crate::format::text::{counted, markup};

pub fn section(out: &mut impl Write, results: &Results<'_>) -> Result<()> {
    writeln!(
        out,
        "<h2 id=\"copies\">Copies</h2>\n<p class=\"quiet\">The same code apart from names, order, \
         strings and comments, less what the course gives. This is evidence to read: it changes no \
         mark, and cannot tell who wrote it first.</p>"
    )?;
    for compared in &results.copies.0 {
        let Compared { exercise, pairs, answers, too_short, .. } = compared;
        let (found, answers) = (counted(pairs.len(), "pair"), counted(*answers, "answer"));
        let short =
            if *too_short > 0 { format!(", {too_short} too short to tell") } else { String::new() };
        writeln!(
            out,
            "<h3>{} <span class=\"quiet\">{found} among {answers}{short}</span></h3>",
            markup(exercise)
        )?;
        pairs.iter().try_for_each(|pair| side_by_side(out, pair, compared, results))?;
        // The first release keeps no reference to show.
        let rows = results.summary.rows.iter().filter(|_| compared.known.public.is_empty());
        for row in rows.filter(|row| row.copies_of_reference.contains(exercise)) {
            writeln!(out, "<p>{} has the reference.</p>", link(&row.student))?;
        }
    }
    Ok(())
}

fn side_by_side(
    out: &mut impl Write,
    pair: &Pair,
    compared: &Compared,
    results: &Results<'_>,
) -> Result<()> {
    let answer_of = |index: usize| {
        stored_answer(results.root, &results.summary.rows[index].student, &compared.exercise)
    };
    let mut rows = vec![&results.summary.rows[pair.answer]];
    let original = match pair.original {
        Original::Public(index) => compared.known.public[index].1.clone(),
        Original::Classmate(index) => {
            rows.push(&results.summary.rows[index]);
            answer_of(index)?
        }
    };
    let answer = answer_of(pair.answer)?;
    let [one, other] =
        [&rows[0].student.name, compared.name_of(pair.original, results.summary)].map(name);
    let (keys, percent) = (searchable(&rows, results.run), pair.percent);
    writeln!(
        out,
        "<details class=\"pair\" {keys}><summary>{one} and {other} <span class=\"quiet\">{percent}% \
         alike</span></summary><div class=\"beside\">"
    )?;
    let shared = compared.finder.shared_lines([&answer, &original]);
    for ((who, own), shared) in [(one, &answer), (other, &original)].into_iter().zip(shared) {
        writeln!(out, "<div><h4>{who}</h4>")?;
        listing(out, own, |file, line| shared.contains(&(file, line)).then_some("shared"))?;
        writeln!(out, "</div>")?;
    }
    Ok(writeln!(out, "</div></details>")?)
}
