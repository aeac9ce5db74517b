//! The `main` of the program that the grader builds from an exercise's checks.

use std::any::Any;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, panic, thread};

use crate::link::Link;
use crate::protocol::{Ending, GREETING, Order, Record, VERSION};
use crate::{os, session, timekeeper, trace};

/// Runs the one check that the grader asks for, and ends the process.
pub fn serve(checks: &[(&str, fn())]) -> ! {
    println!("{GREETING}{VERSION}");
    // This drains the secrets before any of the answer's code has run.
    let mut line = String::new();
    io::stdin().read_line(&mut line).expect("the grader sends an order");
    let order = Order::from_line(&line).expect("this program is for the grader to run");
    let &(_, check) = checks.iter().find(|check| check.0 == order.check).expect("the check exists");

    let (is_assisted, time_limit) = (order.assisted, Duration::from_secs(order.seconds));
    if is_assisted {
        os::reserve_descriptors();
    }
    let (reply_sender, replies) = mpsc::channel();
    let link = Link::open(order, replies);
    trace::keep(link.detail());
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        probe_scheduler::quietly(|| link.saw_panic(message_of(panic.payload()), panic.location()));
        print_panic(panic);
    }));
    let run = move || {
        if is_assisted {
            os::report_stands_on_signals();
        }
        link.send([Record::Started]);
        match panic::catch_unwind(check) {
            Ok(()) => link.pass(),
            Err(payload) => {
                // The answer may have set a hook of its own.
                link.saw_panic(message_of(&*payload), None);
                link.fall_short(Ending::Panicked)
            }
        }
    };
    if !is_assisted {
        let keep_time =
            move || probe_scheduler::quietly(|| timekeeper::keep_time(link, time_limit));
        thread::Builder::new().spawn(keep_time).expect("a thread can start");
    }
    thread::Builder::new().name("check".into()).spawn(run).expect("a thread can start");

    if is_assisted {
        while let Some(reply) = os::receive_reply() {
            let _ = reply_sender.send(reply);
        }
    } else {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
    // The grader hangs up to ask a stuck check for its last words.
    link.fail(session::stuck())
}

/// The text of a panic, if it has one.
pub fn message_of(payload: &dyn Any) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref().copied()).unwrap_or_default()
}
