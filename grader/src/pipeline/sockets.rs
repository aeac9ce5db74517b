//! The TCP sockets that the grader makes for one check, which may make none itself.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

const MOST_LISTENERS: usize = 32;
const MOST_CONNECTIONS: usize = 2100;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Sockets {
    /// Kept open, so that no other program can come to own one of their ports.
    listeners: Vec<TcpListener>,
    connections: usize,
}

impl Sockets {
    pub fn listen(&mut self) -> io::Result<Option<&TcpListener>> {
        if self.listeners.len() == MOST_LISTENERS {
            return Ok(None);
        }
        self.listeners.push(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        Ok(self.listeners.last())
    }

    /// Connects only to one of this check's own listeners.
    pub fn connect(&mut self, port: u16) -> Option<TcpStream> {
        let mut own = self.listeners.iter().filter_map(|own| own.local_addr().ok());
        let address = own.find(|address| address.port() == port)?;
        if self.connections == MOST_CONNECTIONS {
            return None;
        }
        let stream = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).ok();
        // After a failure, each further try could keep the grader waiting as long.
        self.connections = if stream.is_some() { self.connections + 1 } else { MOST_CONNECTIONS };
        stream
    }
}
