//! Putting the view on a terminal, or printing it as plain lines.

use std::io::{self, IsTerminal as _, Write as _};
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use super::event::Event;
use super::state::{Page, State};
use super::{fit, input, view};
use crate::error::{Error, Result};
use crate::format::links::Links;
use crate::format::paths::Paths;
use crate::format::style::{self, QUIET, paint};
use crate::format::text::{WIDTH, counted};

pub enum Screen {
    Terminal { colour: bool, links: Links },
    Plain { news_told: Option<u64> },
}

impl Screen {
    /// Also starts the threads that send the keys.
    pub fn open(sender: Sender<Event>, links: Links) -> Result<Self> {
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            let sender = sender.clone();
            thread::spawn(move || input::quit_when_the_terminal_closes(&sender));
        }
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() || is_dumb {
            thread::spawn(move || input::read_lines(&sender));
            return Ok(Self::Plain { news_told: None });
        }
        let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        // Made first, so that its drop undoes a set-up that fails halfway.
        let screen = Self::Terminal { colour, links };
        take_terminal().map_err(terminal_error)?;
        thread::spawn(move || input::read_terminal(&sender));
        Ok(screen)
    }

    /// Gives the terminal back while `other` runs, such as the shell or an editor.
    pub fn give_way<T>(&self, other: impl FnOnce() -> T) -> Result<T> {
        restore_terminal();
        let result = other();
        take_terminal().map_err(terminal_error)?;
        Ok(result)
    }

    pub fn show(&mut self, state: &mut State<'_>, paths: &Paths) -> Result<()> {
        match self {
            Self::Terminal { colour, links } => {
                draw(state, paths, *colour, links).map_err(terminal_error)?
            }
            Self::Plain { news_told } if *news_told != Some(state.news) && !state.is_grading() => {
                *news_told = Some(state.news);
                let page = view::header(state, paths) + &view::body(state, paths);
                let text = format!("{page}{}\n{}\n\n", view::progress(state), view::keys(state));
                io::stdout().write_all(style::strip(&text).as_bytes()).map_err(pipe_error)?;
            }
            Self::Plain { .. } => {}
        }
        Ok(())
    }
}

fn draw(state: &mut State<'_>, paths: &Paths, colour: bool, links: &Links) -> io::Result<()> {
    let size = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0);
    let (columns, rows) =
        size.map_or((WIDTH, 24_usize), |(columns, rows)| (columns.into(), rows.into()));
    let fit = |text: String| fit::to_width(&text, columns);
    let (mut lines, mut body) = (fit(view::header(state, paths)), fit(view::body(state, paths)));
    let room = rows.saturating_sub(lines.len() + 3).max(1);
    if let Page::List { selected } = state.page {
        state.scroll = selected.saturating_sub(room / 2);
    }
    state.scroll = state.scroll.min(body.len().saturating_sub(room));
    let below = body.len().saturating_sub(state.scroll + room);

    body.drain(..state.scroll);
    body.resize(room, String::new());
    lines.extend(body);
    lines.push(match (state.scroll, below) {
        (0, 0) => String::new(),
        (above, 0) => {
            paint(QUIET, format!("↑ {}; scroll with ↑↓ or PgUp", counted(above, "more line")))
        }
        (_, below) => {
            paint(QUIET, format!("↓ {}; scroll with ↑↓ or PgDn", counted(below, "more line")))
        }
    });
    lines.extend([view::progress(state), view::keys(state)]);

    // One write for the whole frame, with no clear before it, so nothing flickers.
    let mut frame = Vec::new();
    for (row, line) in (0..).zip(lines.iter().take(rows)) {
        queue!(frame, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
        frame.extend(if colour { links.add_to(line) } else { style::strip(line) }.bytes());
    }
    io::stdout().write_all(&frame)?;
    io::stdout().flush()
}

impl Drop for Screen {
    fn drop(&mut self) {
        if let Self::Terminal { .. } = self {
            restore_terminal();
        }
    }
}

fn take_terminal() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)
}

fn restore_terminal() {
    let _ = execute!(
        io::stdout(),
        cursor::Show,
        terminal::EnableLineWrap,
        terminal::LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}

/// Closing the terminal is a way to leave, and no fault.
fn terminal_error(error: io::Error) -> Error {
    if io::stdout().is_terminal() { error.into() } else { Error::Interrupted }
}

/// So is closing the pipe, as `head` does.
fn pipe_error(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::BrokenPipe { Error::Interrupted } else { error.into() }
}
