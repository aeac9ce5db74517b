//! The compiler's messages, from its JSON.

use serde::Deserialize;

use crate::course::Offence;
use crate::verdict::Location;

/// More than anyone reads.
const MOST_TEXT: usize = 16 * 1024;

pub struct Diagnostics {
    messages: Vec<Diagnostic>,
    /// Lines that were not JSON, as from a crash.
    other: String,
}

#[derive(Deserialize)]
pub struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    rendered: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    line_end: usize,
    column_start: usize,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostics {
    pub fn parse(output: &str) -> Self {
        let mut diagnostics = Self { messages: Vec::new(), other: String::new() };
        for line in output.lines() {
            match serde_json::from_str(line) {
                Ok(message) => diagnostics.messages.push(message),
                Err(_) => diagnostics.other.extend([line, "\n"]),
            }
        }
        diagnostics
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_error = |message: &&Diagnostic| {
            message.level.starts_with("error") && !message.message.starts_with("aborting due to")
        };
        self.messages.iter().filter(is_error)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        // One without a span only counts the others.
        self.messages
            .iter()
            .filter(|message| message.level == "warning" && !message.spans.is_empty())
    }

    /// Whether `lint` fired. An answer can nest macros until a message is too
    /// deep to parse, so this looks in the raw lines too.
    pub fn has_lint(&self, lint: &str) -> bool {
        self.messages.iter().any(|message| message.code() == Some(lint))
            || self.other.contains(&format!(r#""code":"{lint}""#))
    }

    /// Why the build failed, in the compiler's words.
    pub fn error_text(&self) -> String {
        shorten(text_of(self.errors()) + &self.other, MOST_TEXT)
    }
}

/// Whether rustc, under `--json=artifacts`, has just said that its product is written.
pub fn ends_with_link_notice(output: &[u8]) -> bool {
    output.ends_with(b"\"emit\":\"link\"}\n")
}

pub fn text_of<'a>(messages: impl Iterator<Item = &'a Diagnostic>) -> String {
    shorten(messages.map(Diagnostic::text).collect(), MOST_TEXT)
}

/// Cuts the middle out of text that is longer than `most` bytes.
pub fn shorten(text: String, most: usize) -> String {
    if text.len() <= most {
        return text;
    }
    let boundary = |near| (0..=near).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0);
    let (head, tail) = (boundary(most / 2), boundary(text.len() - most / 2));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

impl Diagnostic {
    pub fn text(&self) -> &str {
        self.rendered.as_deref().unwrap_or(&self.message)
    }

    pub fn headline(&self) -> String {
        shorten(self.text().lines().next().unwrap_or_default().to_owned(), 400)
    }

    pub fn code(&self) -> Option<&str> {
        self.code.as_ref().map(|code| code.code.as_str())
    }

    pub fn location(&self) -> Option<Location> {
        let span = self.primary_spans().last()?;
        let file = span.file_name.replace('\\', "/");
        Some(Location { file, line: span.line_start, column: span.column_start })
    }

    /// Whether this is an error that `offence`, in `file`, accepts.
    pub fn refuses(&self, file: &str, offence: &Offence) -> bool {
        let on_the_line = self.primary_spans().any(|span| {
            span.file_name.replace('\\', "/") == file
                && (span.line_start..=span.line_end).contains(&offence.line)
        });
        on_the_line
            && (offence.codes.iter().any(|code| self.code() == Some(code))
                || offence.phrases.iter().any(|phrase| self.message.contains(phrase)))
    }

    /// Each primary span, followed by the macro calls that it came from.
    fn primary_spans(&self) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(|span| span.is_primary).flat_map(|span| {
            std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
        })
    }
}
