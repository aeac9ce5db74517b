//! Telling whether the program was built from the files as they are now.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

/// Everything that the program is built from. A folder is taken whole.
const SOURCES: [&str; 5] =
    [".cargo/config.toml", "Cargo.lock", "Cargo.toml", "grader", "xtask/tasks"];

/// The files' sizes and times. Only a change counts, so a wrong clock does no harm.
pub struct Stamp(DefaultHasher);

impl Stamp {
    pub fn of_sources(root: &Path) -> io::Result<Self> {
        let mut hasher = DefaultHasher::new();
        let tests = root.join("grader/tests");
        for source in SOURCES {
            visit_files(&root.join(source), &mut |path, file| {
                if !path.starts_with(&tests) {
                    (path, file.len(), file.modified().ok()).hash(&mut hasher);
                }
            })?;
        }
        Ok(Self(hasher))
    }

    pub fn is_on(&self, program: &Path) -> bool {
        let noted = fs::read(program.with_extension("stamp"));
        matches!((noted, self.with(program)), (Ok(then), Ok(now)) if then == now)
    }

    pub fn put_on(&self, program: &Path) -> io::Result<()> {
        fs::write(program.with_extension("stamp"), self.with(program)?)
    }

    fn with(&self, program: &Path) -> io::Result<[u8; 8]> {
        let (mut hasher, program) = (self.0.clone(), fs::metadata(program)?);
        (program.len(), program.modified()?).hash(&mut hasher);
        Ok(hasher.finish().to_le_bytes())
    }
}

/// Cargo rebuilds the launcher on every call while one of its files is dated ahead of the clock.
/// That costs only time, so a file that cannot be changed is left as it is.
pub fn backdate_launcher(root: &Path) {
    let now = SystemTime::now();
    let _ = visit_files(&root.join("xtask/src"), &mut |path, file| {
        if file.modified().is_ok_and(|time| time > now) {
            let _ = fs::File::options().write(true).open(path).and_then(|f| f.set_modified(now));
        }
    });
}

/// Leaves out builds, editors' hidden files, and whatever has gone since it was listed.
fn visit_files(path: &Path, visit: &mut impl FnMut(&Path, &fs::Metadata)) -> io::Result<()> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?,
    };
    if !metadata.is_dir() {
        visit(path, &metadata);
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name();
        if name != "target" && !name.as_encoded_bytes().starts_with(b".") {
            visit_files(&path.join(name), visit)?;
        }
    }
    Ok(())
}
