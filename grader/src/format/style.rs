//! Colours. They are always written, and `anstream` strips them where they are unwanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::schema::Status;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const MIXED: Style = AnsiColor::Yellow.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();

pub fn style_of(status: Status) -> Style {
    match status {
        Status::Untouched => QUIET,
        Status::Passed => GOOD,
        Status::Partial => MIXED,
        _ => BAD,
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn strip(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}
