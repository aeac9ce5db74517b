//! Reading keys from a terminal or from lines of plain input.

use std::io::{self, IsTerminal as _};
use std::sync::mpsc::{self, Sender};
use std::thread;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::event::{Event, TICK};
use super::keys::Key;

pub fn read_terminal(sender: &Sender<Event>) {
    while let Ok(event) = event::read() {
        let event = match event {
            event::Event::Resize(..) => Some(Event::Resized),
            event::Event::Key(key) if key.kind == KeyEventKind::Release => None,
            event::Event::Key(key) if key.code == KeyCode::Char('e') => {
                edit(sender);
                None
            }
            event::Event::Key(key) => meaning_of(key),
            _ => None,
        };
        event.map(|event| sender.send(event));
    }
    // The terminal has gone.
    let _ = sender.send(Event::Key(Key::Quit));
}

fn edit(sender: &Sender<Event>) {
    let (hold, released) = mpsc::channel();
    let _ = sender.send(Event::Edit(hold));
    let _ = released.recv();
}

fn meaning_of(key: KeyEvent) -> Option<Event> {
    let with_control = key.modifiers == KeyModifiers::CONTROL;
    Some(Event::Key(match key.code {
        KeyCode::Char('z') if with_control => return Some(Event::Suspend),
        KeyCode::Char('c' | 'd') if with_control => Key::Quit,
        KeyCode::Char(letter) => Key::of_letter(letter)?,
        KeyCode::Down => Key::Move(1),
        KeyCode::Up => Key::Move(-1),
        KeyCode::PageDown => Key::Move(10),
        KeyCode::PageUp => Key::Move(-10),
        KeyCode::Enter => Key::Choose,
        KeyCode::Esc => Key::Back,
        _ => return None,
    }))
}

/// A terminal can close with no signal, and crossterm then reads from it for ever.
pub fn quit_when_the_terminal_closes(sender: &Sender<Event>) {
    while io::stdin().is_terminal() {
        thread::sleep(TICK);
    }
    let _ = sender.send(Event::Key(Key::Quit));
}

/// The end of the input is no reason to quit: there may never have been any.
pub fn read_lines(sender: &Sender<Event>) {
    for line in io::stdin().lines().map_while(Result::ok) {
        let key = line.trim().chars().next().and_then(Key::of_letter);
        key.map(|key| sender.send(Event::Key(key)));
    }
}
