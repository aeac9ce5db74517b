//! How the class did as a whole.

use std::io::{self, Write};

use super::html::prose;
use crate::class::summary::{PassRate, Summary};
use crate::format::text::markup;

const MOST_MISTAKES: usize = 15;

pub fn spread(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let (mut scores, mut tenths) = (Vec::new(), [0; 10]);
    for row in summary.students() {
        let Some(score) = row.score() else { continue };
        tenths[((score.number() * 10.0 / f64::from(row.mark.out_of.max(1))) as usize).min(9)] += 1;
        scores.push(score);
    }
    scores.sort();
    let (Some(lowest), Some(highest)) = (scores.first(), scores.last()) else { return Ok(()) };
    let median = (scores[(scores.len() - 1) / 2] + scores[scores.len() / 2]).share(1.0, 2.0);
    writeln!(out, "<h2>Spread of scores</h2>")?;
    writeln!(
        out,
        "<p>Lowest {lowest}, median {median}, highest {highest}.</p><div class=\"spread\">"
    )?;
    let tallest = tenths.into_iter().max().unwrap_or(1);
    for (tenth, students) in tenths.into_iter().enumerate() {
        let (height, from) = (120 * students / tallest, tenth * 10);
        let bar = format!("<div class=\"bar\" style=\"height: {height}px\"></div>");
        writeln!(out, "<div>{students}{bar}<span class=\"quiet\">{from}%</span></div>")?;
    }
    writeln!(out, "</div>")
}

pub fn pass_rates(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    writeln!(out, "<h2 id=\"checks\">Checks</h2>")?;
    writeln!(
        out,
        "<p class=\"quiet\">Passes among the answers that compile, in the order of the report.</p>"
    )?;
    // A whole course has hundreds.
    let open = if summary.checks.len() <= 4 { " open" } else { "" };
    for (exercise, rates) in &summary.checks {
        writeln!(
            out,
            "<details{open}><summary>{}</summary><table class=\"rates\">",
            markup(exercise)
        )?;
        for PassRate { check, passed, tried } in rates {
            let (check, percent) = (markup(check).replace('_', "_<wbr>"), passed * 100 / tried);
            writeln!(
                out,
                "<tr><td>{check}</td><td class=\"number\">{passed} of {tried}</td>\
                 <td><meter max=\"{tried}\" value=\"{passed}\"></meter></td><td class=\"number\">{percent}%</td></tr>"
            )?;
        }
        writeln!(out, "</table></details>")?;
    }
    Ok(())
}

pub fn mistakes(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    if summary.mistakes.is_empty() {
        return Ok(());
    }
    let mut mistakes: Vec<_> = summary.mistakes.iter().collect();
    mistakes.sort_by_key(|&(_, students)| std::cmp::Reverse(students));
    writeln!(out, "<h2>Most common mistakes</h2>")?;
    writeln!(out, "<table><tr><th>students</th><th>diagnosis</th></tr>")?;
    for ((exercise, diagnosis), students) in mistakes.into_iter().take(MOST_MISTAKES) {
        let (exercise, diagnosis) = (markup(exercise), prose(diagnosis));
        let what = format!("<span class=\"quiet\">{exercise}</span> {diagnosis}");
        writeln!(out, "<tr><td class=\"number\">{students}</td><td>{what}</td></tr>")?;
    }
    writeln!(out, "</table>")
}
