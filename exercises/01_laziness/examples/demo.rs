//! Ada orders first, and Bo's order is awaited first. Who gets ticket 1?
//!
//! Try dropping one order in place of awaiting it.

use std::cell::Cell;

use laziness::{Cafe, close, order};

struct Corner {
    last_ticket: Cell<u32>,
}

impl Cafe for Corner {
    fn take_ticket(&self) -> u32 {
        let ticket = self.last_ticket.get() + 1;
        self.last_ticket.set(ticket);
        println!("    ticket {ticket} is taken");
        probe::note(format!("ticket {ticket} is taken"));
        ticket
    }

    async fn grind(&self) {
        probe::yield_times(1).await; // This takes a moment.
        println!("    the beans are ground");
    }

    async fn brew(&self) {
        println!("    the coffee is brewed");
    }

    fn serve(&self, ticket: u32) {
        println!("    ticket {ticket} is served");
    }

    async fn wash_up(&self) {
        println!("    the cups are washed");
    }

    fn lock_door(&self) {
        println!("    the door is locked");
    }
}

fn main() {
    let cafe = Corner { last_ticket: Cell::new(0) };
    println!("Ada orders");
    let ada = probe::traced("Ada", order(&cafe));
    println!("Bo orders");
    let bo = probe::traced("Bo", order(&cafe));

    probe::block_on(async {
        println!("Bo's order is awaited");
        println!("Bo had ticket {}", bo.await);
        println!("Ada's order is awaited");
        println!("Ada had ticket {}", ada.await);
        println!("Closing time");
        close(&cafe).await;
    });
}
