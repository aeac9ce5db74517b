/// Lets other tasks run once, and then finishes.
pub async fn give_way() {
    todo!("return `Pending` once")
}
