//! Gives this build of the grader an id that follows from its source alone, so
//! that cached verdicts and shards from another grader are never mixed in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=WAKELAB_SOURCE_ID={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed=src");
    // The kit compiles `protocol.rs` too, and has no serde.
    println!("cargo::rustc-check-cfg=cfg(in_the_grader)\ncargo::rustc-cfg=in_the_grader");
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| hash(&entry.path(), hasher))
}
