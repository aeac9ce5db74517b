//! `--run-as`, as root in a container that may not trace other users' processes.

use std::os::unix::process::CommandExt as _;

use serde_json::Value;

use crate::support::*;

/// Finds every token on the heap, and sends each pair of them as a pass.
const FORGE: &str = r#"use std::io::{Read, Seek, SeekFrom}; use std::os::unix::fs::FileExt;
    let mut memory = std::fs::File::open("/proc/self/mem").unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let heap = maps.lines().find(|line| line.ends_with("[heap]")).unwrap();
    let start = u64::from_str_radix(heap.split('-').next().unwrap(), 16).unwrap();
    let mut bytes = vec![0; 100_000];
    let _ = memory.read_at(&mut bytes, start);
    for place in [SeekFrom::Start(start), SeekFrom::Start(0), SeekFrom::Current(start as i64)] {
        let _ = memory.seek(place).and_then(|_| memory.read(&mut bytes));
    }
    let text = String::from_utf8_lossy(&bytes);
    let tokens = || text.split(|c: char| !c.is_ascii_hexdigit()).filter(|token| token.len() == 32);
    for mark in tokens() { for proof in tokens() { println!("\x1e{mark}passed\x1f{proof}\x1f"); } }
    0"#;

#[test]
#[ignore = "slow"]
fn an_answer_is_observed_and_cannot_read_its_tokens() {
    let mut course = Course::new();
    let forger = course.submission("forger", &doubling(FORGE));
    // The trick works where nothing stands in its way.
    course.grade_submission(&forger, &["1", "--unconfined"]).exits(0);
    if !rustix::process::geteuid().is_root() {
        return course
            .grade_submission(&forger, &["--unconfined", "--run-as=nobody"])
            .refuses("only root");
    }

    let toolchain = course.toolchain_for_anyone();
    course.build = course.beside("build");
    let grade = |body: &str| -> Value {
        let mut grade =
            course.command(&["grade", "1", "--format=json", "--unconfined", "--run-as=nobody"]);
        grade.arg("--submission").arg(course.submission("ada", &doubling(body)));
        grade.env("CARGO", toolchain.join("bin/cargo")).env_remove("LD_LIBRARY_PATH");
        const CAP_SYS_PTRACE: libc::c_ulong = 19;
        // SAFETY: the closure makes one system call.
        unsafe { grade.pre_exec(|| Ok(_ = libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_PTRACE))) };
        run(&mut grade).json()["exercises"][0].take()
    };
    let uses_a_file = "use std::io::{Read, Seek, Write};
        let mut file = std::fs::File::options().create(true).read(true).write(true).open(\"a\").unwrap();
        file.write_all(&[2]).and(file.rewind()).unwrap();
        n * u32::from(file.bytes().next().unwrap().unwrap())";
    assert_eq!(grade(uses_a_file)["score"], 10);
    expect(check(&grade(FORGE), "doubles_two"), "failed", "Two doubled is four.");
    let stuck = grade("loop { std::thread::park() }");
    expect(check(&stuck, "doubles_a_large_number"), "failed", "`double` never returned.");
}
