//! One task spawns six jobs on its own worker, and then keeps that worker busy.
//!
//! Try a pool of one worker, and then of seven.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use probe::traced;
use work_stealing::Pool;

const WORKERS: usize = 3;

fn main() {
    let start = Instant::now();
    let pool = Pool::new(WORKERS);
    let spawner = pool.spawner();
    let (report, reports) = mpsc::channel();
    // The sleep stands for computation: it keeps its worker.
    let compute = move |name: String, millis| {
        thread::sleep(Duration::from_millis(millis));
        let _ = report.send((start.elapsed(), name, thread::current().id()));
    };

    pool.spawner().spawn(traced("hog", async move {
        for number in 1..=6 {
            let (name, compute) = (format!("job {number}"), compute.clone());
            spawner.spawn(traced(&name.clone(), async move { compute(name, 50) }));
        }
        compute("the hog".into(), 300);
    }));

    for (time, name, worker) in reports.iter().take(7) {
        println!("{:>4} ms  {name:<7} is done, on {worker:?}", time.as_millis());
    }
    pool.shutdown();
}
