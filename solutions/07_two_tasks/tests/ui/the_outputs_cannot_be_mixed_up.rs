//@ stage: 1
//@ guard
//@ diagnosis: The result must have the type `(A::Output, B::Output)`, so that the compiler
//@ diagnosis: refuses a caller who mixes the two up.

fn main() {
    let outputs = two_tasks::run_two(async { 1_u8 }, async { "two" });
    let _: (&str, u8) = outputs; //~ E0308
}

#[cfg(feature = "reference")]
extern crate two_tasks_solution as two_tasks;
