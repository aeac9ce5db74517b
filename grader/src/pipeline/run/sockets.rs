//! The TCP sockets that the grader makes for one check, which may make none itself.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use crate::sandbox;

const MOST_LISTENERS: usize = 32;
const MOST_CONNECTIONS: usize = 2100;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Sockets {
    /// Kept open, so that no other program can come to own one of their ports.
    listeners: Vec<TcpListener>,
    connections: usize,
    /// After one failure, each further try could keep the grader waiting as long.
    gave_up: bool,
}

impl Sockets {
    pub fn listen(&mut self) -> io::Result<Option<&TcpListener>> {
        if self.listeners.len() == MOST_LISTENERS {
            return Ok(None);
        }
        self.listeners.push(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        Ok(self.listeners.last())
    }

    /// Connects only to one of this check's own listeners. Gives nothing where the
    /// check or the answer is the cause, and an error where the machine is.
    pub fn connect(&mut self, port: u16) -> io::Result<Option<TcpStream>> {
        let has_port = |own: &&TcpListener| own.local_addr().is_ok_and(|own| own.port() == port);
        let listener = self.listeners.iter().find(has_port);
        let Some(listener) =
            listener.filter(|_| !self.gave_up && self.connections < MOST_CONNECTIONS)
        else {
            return Ok(None);
        };
        self.connections += 1;
        match TcpStream::connect_timeout(&listener.local_addr()?, CONNECT_TIMEOUT) {
            Ok(stream) => Ok(Some(stream)),
            // Only our own timeout has no code. It means that nobody accepts the waiting clients.
            Err(error) if error.raw_os_error().is_none() || !sandbox::is_listening(listener)? => {
                self.gave_up = true;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// How many files the check may have had open: both ends of each connection, and its own.
    pub fn open_files_needed(&self) -> u64 {
        (self.listeners.len() + 2 * self.connections) as u64 + 32
    }
}
