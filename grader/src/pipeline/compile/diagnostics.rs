//! The compiler's messages, from its JSON.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::course::Offence;
use crate::files::shorten;
use crate::verdict::{CompilerErrors, Location};

/// More than anyone reads.
const MOST_TEXT: usize = 16 * 1024;

/// Errors about a crate's or a module's file, which may have been unreadable for a moment.
const CODES_ABOUT_FILES: [&str; 8] =
    ["E0460", "E0461", "E0462", "E0463", "E0464", "E0514", "E0583", "E0786"];
const WORDS_ABOUT_FILES: [&str; 4] =
    ["(os error ", "metadata stub", "extern location", "proc macro panicked"];

pub struct Diagnostics {
    messages: Vec<Diagnostic>,
    /// Lines that were not JSON, as from a crash.
    other: String,
}

#[derive(Deserialize)]
pub struct Diagnostic {
    pub message: String,
    level: String,
    code: Option<Code>,
    /// Parsed on demand, since an answer can nest macros until a span is too deep for that.
    spans: Vec<Box<RawValue>>,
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

/// Where a span itself ends. Those inside it, such as a desugaring's definition, may be empty.
#[derive(Deserialize)]
struct Extent {
    byte_end: usize,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostics {
    pub fn parse(output: &str) -> Self {
        let mut diagnostics = Self { messages: Vec::new(), other: String::new() };
        for line in
            output.lines().filter(|line| !line.starts_with(r#"{"$message_type":"artifact""#))
        {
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
        self.messages.iter().filter(|message| message.level == "warning" && message.has_place())
    }

    /// Whether there are errors, and only the source that was compiled can have caused them.
    pub fn blame_the_code(&self) -> bool {
        let is_about_code = |error: &Diagnostic| error.has_place() && !error.is_about_a_file();
        self.errors().next().is_some() && self.errors().all(is_about_code)
    }

    pub fn blame_the_linker(&self) -> bool {
        let mut unplaced = self.errors().filter(|error| !error.has_place());
        unplaced
            .any(|error| error.message.contains("linking with") || error.message.contains("linker"))
    }

    /// What the compiler said that points at no line, and so quotes no answer.
    pub fn unplaced_text(&self) -> String {
        let unplaced: Vec<_> = self.errors().filter(|error| !error.has_place()).collect();
        shorten(&(text_of(&unplaced) + &self.other), MOST_TEXT)
    }

    /// Why the build failed, in the compiler's words.
    pub fn to_errors(&self) -> CompilerErrors {
        let errors = errors_from(&self.errors().collect::<Vec<_>>());
        CompilerErrors { text: errors.text + &shorten(&self.other, MOST_TEXT), ..errors }
    }
}

/// Whether rustc, under `--json=artifacts`, has just said that its product is written.
pub fn ends_with_link_notice(output: &[u8]) -> bool {
    output.ends_with(b"\"emit\":\"link\"}\n")
}

pub fn text_of(messages: &[&Diagnostic]) -> String {
    shorten(&messages.iter().map(|message| message.text()).collect::<String>(), MOST_TEXT)
}

pub fn errors_from(messages: &[&Diagnostic]) -> CompilerErrors {
    let location = messages.first().and_then(|first| first.location());
    CompilerErrors { secret: false, text: text_of(messages), location, note: None }
}

impl Diagnostic {
    pub fn code(&self) -> Option<&str> {
        self.code.as_ref().map(|code| code.code.as_str())
    }

    pub fn is_a_crash(&self) -> bool {
        self.level.contains("internal compiler error")
    }

    /// Whether a constant did not fit. An answer can word an error, but not one with this code.
    pub fn is_for_want_of_memory(&self) -> bool {
        self.code() == Some("E0080") && self.message.starts_with("tried to allocate more memory")
    }

    /// The crate that this error says is not there, unless the compiler has a better guess.
    pub fn missing_crate(&self) -> Option<&str> {
        let text = self.text();
        if text.contains("consider importing") || text.contains("with a similar name") {
            return None;
        }
        let phrases = ["unlinked crate `", "can't find crate for `", "no external crate `"];
        let (_, rest) = phrases.iter().find_map(|phrase| text.split_once(phrase))?;
        rest.split('`').next()
    }

    /// Whether this is an error that `offence`, in `file`, accepts.
    pub fn refuses(&self, file: &str, offence: &Offence) -> bool {
        let on_the_line = self.primary_spans().iter().any(|span| {
            span.file_name == file && (span.line_start..=span.line_end).contains(&offence.line)
        });
        on_the_line
            && (offence.codes.iter().any(|code| self.code() == Some(code))
                || offence.phrases.iter().any(|phrase| self.message.contains(phrase)))
    }

    pub fn text(&self) -> &str {
        self.rendered.as_deref().unwrap_or(&self.message)
    }

    fn has_place(&self) -> bool {
        // What rustc says of a crate that no line names, such as `std`, has an empty span.
        let is_empty = |span: &RawValue| {
            matches!(serde_json::from_str(span.get()), Ok(Extent { byte_end: 0 }))
        };
        self.spans.iter().any(|span| !is_empty(span))
    }

    fn is_about_a_file(&self) -> bool {
        self.code().is_some_and(|code| CODES_ABOUT_FILES.contains(&code))
            || WORDS_ABOUT_FILES.iter().any(|words| self.message.contains(words))
    }

    fn location(&self) -> Option<Location> {
        let Span { file_name, line_start, column_start, .. } = self.primary_spans().pop()?;
        Some(Location { file: file_name, line: line_start, column: column_start })
    }

    /// Each primary span, followed by the macro calls that it came from.
    fn primary_spans(&self) -> Vec<Span> {
        let mut chain = Vec::new();
        for raw in &self.spans {
            let mut next =
                serde_json::from_str(raw.get()).ok().filter(|span: &Span| span.is_primary);
            while let Some(mut span) = next {
                next = span.expansion.take().map(|expansion| expansion.span);
                chain.push(Span { file_name: span.file_name.replace('\\', "/"), ..span });
            }
        }
        chain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(message: &str, code: &str, spans: &str) -> Diagnostics {
        let code = format!(r#"{{"code":"{code}"}}"#);
        Diagnostics::parse(&format!(
            r#"{{"message":"{message}","level":"error","code":{code},"spans":[{spans}],"rendered":null}}"#
        ))
    }

    #[test]
    fn only_an_error_at_a_line_and_not_about_a_file_is_surely_the_codes() {
        let span = r#"{"file_name":"a\\b.rs","line_start":3,"line_end":3,"column_start":5,"is_primary":true}"#;
        let typo = error("mismatched types", "E0308", span);
        assert!(typo.blame_the_code());
        assert_eq!(
            typo.to_errors().location,
            Some(Location { file: "a/b.rs".into(), line: 3, column: 5 })
        );

        assert!(!error("can't find crate for `mio`", "E0463", span).blame_the_code());
        assert!(
            !error("couldn't read `a.rs`: Too many open files (os error 24)", "", span)
                .blame_the_code()
        );
        let nowhere = span.replace("{", r#"{"byte_start":0,"byte_end":0,"#);
        assert!(!error("cannot resolve a prelude import", "", &nowhere).blame_the_code());
        let expansion = format!(r#"{{"byte_end":9,"expansion":{{"def_site_span":{nowhere}}},"#);
        let desugared = span.replace("{", &expansion);
        assert!(error("future cannot be sent", "", &desugared).blame_the_code());
        assert!(!error("failed to write", "", "").blame_the_code());
        assert!(!Diagnostics::parse("Segmentation fault\n").blame_the_code());
        assert!(error("linking with `cc` failed", "", "").blame_the_linker());
        assert!(!error("linking with `cc` failed", "", span).blame_the_linker());
    }
}
