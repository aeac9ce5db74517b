//! How much the grader's control group and its own limits leave for its children.

use std::fs;
use std::path::Path;

use rustix::process::{self, Resource};

use crate::sandbox::Ceilings;

pub fn ceilings() -> Ceilings {
    // A machine that does not say is taken to have no limit.
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let in_group = |files| lowest(Path::new("/sys/fs/cgroup"), &membership, files);
    let threads = [in_group(THREADS), process::getrlimit(Resource::Nproc).current];
    // The grader can raise a child's limit on data to the hard one, and leaves the other alone.
    let space =
        [process::getrlimit(Resource::As).current, process::getrlimit(Resource::Data).maximum];
    Ceilings {
        address_space: space.into_iter().flatten().min(),
        memory: in_group(MEMORY),
        threads: threads.into_iter().flatten().min(),
        open_files: process::getrlimit(Resource::Nofile).maximum,
    }
}

/// A controller and its file, in version 2 of control groups and in version 1.
type Files = [(&'static str, &'static str); 2];
const MEMORY: Files = [("", "memory.max"), ("memory", "memory.limit_in_bytes")];
const THREADS: Files = [("", "pids.max"), ("pids", "pids.max")];

/// Every group above this process binds it. A container sees its own group as the root.
fn lowest(mount: &Path, membership: &str, files: Files) -> Option<u64> {
    let mut limits = Vec::new();
    for line in membership.lines() {
        let [_, controller, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let Some((_, file)) = files.iter().find(|known| known.0 == controller) else { continue };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let limit = fs::read_to_string(mount.join(controller).join(group).join(file));
            limits.extend(limit.ok().and_then(|limit| limit.trim().parse::<u64>().ok()));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_above_the_process_counts_in_either_version() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "768\n"),
            ("memory.max", "4096\n"),
            ("memory/memory.limit_in_bytes", "512\n"),
        ] {
            crate::files::write(&mount.path().join(file), limit).unwrap();
        }
        let memory = |membership| lowest(mount.path(), membership, MEMORY);
        assert_eq!(memory("0::/a/b\n"), Some(768));
        assert_eq!(memory("5:cpu:/\n4:memory:/docker/unseen\n"), Some(512));
        assert_eq!(lowest(mount.path(), "0::/a/b\n", THREADS), None);
    }
}
