//@ stage: 4
//@ guard
//@ diagnosis: `join` must take the group by value, so that no child can be spawned that nobody joins.

pub async fn late(mut group: task_group::TaskGroup<(), ()>) {
    let _ = group.join().await;
    group.spawn(|_| async { Ok(()) }); //~ E0382
}

fn main() {}

#[cfg(feature = "reference")]
extern crate task_group_solution as task_group;
