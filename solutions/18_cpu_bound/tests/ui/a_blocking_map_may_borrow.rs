//@ stage: 3
//@ guard
//@ diagnosis: `map_blocking` waits for its work, so its items and its closure may borrow.
//@ diagnosis: It needs no `'static` bound.

pub fn tool(pool: &rayon::ThreadPool, text: &str) -> Vec<usize> {
    let words: Vec<&str> = text.split(' ').collect();
    cpu_bound::map_blocking(pool, &words, |word| text.len() - word.len())
}

fn main() {}

#[cfg(feature = "reference")]
extern crate cpu_bound_solution as cpu_bound;
