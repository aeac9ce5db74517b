//@ stage: 2
//@ guard
//@ diagnosis: The slice from `read` can be kept after the reader has gone. `from_raw_parts` gives
//@ diagnosis: any lifetime that you ask for, so the signature must tie it to `self`.

fn main() {
    let mut reader = self_reference::Reader::boxed([0; 8]);
    let bytes: &[u8] = reader.as_mut().read(4);
    drop(reader); //~ E0505
    println!("{bytes:?}");
}

#[cfg(feature = "reference")]
extern crate self_reference_solution as self_reference;
