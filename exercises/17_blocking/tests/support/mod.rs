//! What the visible and hidden checks share.

use std::fs;
use std::path::Path;

pub const NOT_ITS_VERDICT: &str = "`check_password` should return what `verify` returns. Awaiting \
    the handle gives a `Result`: do you return the `bool` inside it?";

/// Boxed, so that tokio's code for a blocking job is compiled once.
pub type Verify = Box<dyn FnOnce() -> bool + Send>;

pub async fn check_password(verify: Verify) -> bool {
    blocking::check_password(verify).await
}

/// A file in the working folder, which is removed when this is dropped.
pub struct Scratch(pub &'static Path);

impl Scratch {
    pub fn new(name: &'static str, contents: &[u8]) -> Self {
        let file = Self(Path::new(name));
        file.write(contents);
        file
    }

    pub fn write(&self, contents: &[u8]) {
        fs::write(self.0, contents).expect("the working folder is writable");
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.0);
    }
}
