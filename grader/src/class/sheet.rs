//! CSV files. One is read so that some cells can be changed and every other byte kept.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use crate::error::{Error, Result};
use crate::format::text::one_line;

/// A title may stand above the headings, but no more than this.
const MOST_TITLE_ROWS: usize = 10;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
const MOST_BYTES: u64 = 16 << 20;
/// Without it, a spreadsheet on Windows garbles every letter beyond ASCII.
const BOM: &str = "\u{feff}";

/// The text of a teacher's sheet or list, with its BOM if it has one.
pub fn read_text(path: &Path) -> Result<String> {
    if fs_err::metadata(path)?.len() > MOST_BYTES {
        return Err(Error::file(path, format!("a sheet may have {} MiB", MOST_BYTES >> 20)));
    }
    let bytes = fs_err::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Error::file(path, "this is not UTF-8 text; save it as \"CSV UTF-8\""));
    }
    let bom = if encoding_rs::Encoding::for_bom(&bytes).is_some() { BOM } else { "" };
    Ok(format!("{bom}{text}"))
}

/// Writes a sheet of our own. Each cell that is no number must have been through [`text`].
pub fn write(mut out: impl Write, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    out.write_all(BOM.as_bytes())?;
    let mut csv = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| csv.write_record(row)).map_err(io::Error::from)?;
    Ok(csv.flush()?)
}

/// A cell that no spreadsheet will run as a formula.
pub fn text(text: &str) -> String {
    let starts_formula = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let guard = if text.trim_start().starts_with(starts_formula) { "'" } else { "" };
    // Where `;` separates cells, a formula could start after one too.
    let text = starts_formula.iter().fold(one_line(text), |text, start| {
        text.replace(&format!(";{start}"), &format!(";'{start}"))
    });
    format!("{guard}{text}")
}

pub fn number(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

pub struct Sheet {
    /// Rows with no letter or digit in them are left out.
    pub rows: Vec<Row>,
}

pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub text: String,
    /// Where it is in the file, quotes included.
    pub bytes: Range<usize>,
}

impl Sheet {
    /// Reads `text` with each delimiter that spreadsheets use, the likeliest first.
    pub fn readings(text: &str) -> Vec<Self> {
        let mut sheets = DELIMITERS.map(|delimiter| Self::parse(text, delimiter));
        let is_wide = |row: &&Row| row.cells.len() > 1;
        sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.rows.iter().filter(is_wide).count()));
        sheets.into()
    }

    /// Each row that could be the headings, the highest first, with the rows below it.
    pub fn tables(&self) -> impl Iterator<Item = (&Row, &[Row])> {
        (0..=MOST_TITLE_ROWS).map_while(|at| self.rows.get(at..)?.split_first())
    }

    fn parse(text: &str, delimiter: u8) -> Self {
        let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let mut buffer = vec![0; text.len() + 1];
        let (mut rows, mut cells) = (Vec::new(), Vec::new());
        let (mut start, mut position, mut length) = (0, 0, 0);
        let (mut line, mut counted_to) = (1, 0);
        loop {
            let (result, read, written) =
                reader.read_field(&text.as_bytes()[position..], &mut buffer[length..]);
            (position, length) = (position + read, length + written);
            let record_end = match result {
                csv_core::ReadFieldResult::Field { record_end } => record_end,
                csv_core::ReadFieldResult::End => return Self { rows },
                _ => continue,
            };
            if cells.is_empty() {
                start =
                    text.len() - text[start..].trim_start_matches(['\r', '\n', '\u{feff}']).len();
                line += text[counted_to..start].replace("\r\n", "\n").matches(['\r', '\n']).count();
                counted_to = start;
            }
            // What was read includes the delimiter or line end, unless the file ended.
            let end = position - usize::from(read > 0);
            let cell = String::from_utf8_lossy(&buffer[..length]).trim().to_owned();
            cells.push(Cell { text: cell, bytes: start..end.max(start) });
            (start, length) = (position, 0);
            if record_end {
                let cells = std::mem::take(&mut cells);
                if cells.iter().any(|cell| cell.text.contains(char::is_alphanumeric)) {
                    rows.push(Row { line, cells });
                }
            }
        }
    }
}

impl Row {
    /// The text in `column`, or nothing where the row is too short.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    /// The first column whose heading is one of `names`, tried in their order.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.columns(name).next())
    }

    /// Each column that is headed `name`, in whatever case, spacing and punctuation.
    pub fn columns(&self, name: &str) -> impl Iterator<Item = usize> {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
        }
        (0..self.cells.len()).filter(move |&column| letters(self.text(column)).eq(letters(name)))
    }

    /// Whether it sums up the others, and is nobody's.
    pub fn is_a_total(&self) -> bool {
        let first = self.cells.iter().find(|cell| !cell.text.is_empty());
        first.is_some_and(|cell| is_a_label_of_totals(&cell.text))
    }
}

pub fn is_a_label_of_totals(text: &str) -> bool {
    let labels = ["total", "totals", "grand total", "sum", "average", "mean", "median", "count"];
    labels.iter().any(|label| text.trim_end_matches(':').eq_ignore_ascii_case(label))
}
