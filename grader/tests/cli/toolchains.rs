//! Toolchains, configurations and kits other than the usual ones.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::*;

/// A course that shares no built dependency, with a right answer to the first exercise.
fn unbuilt_course() -> Course {
    let mut course = Course::new();
    course.build = course.beside("build");
    course.save("01_first", REFERENCE);
    course
}

fn depend_on_parts(course: &Course, manifest: &str, source: &str) {
    let parts = course.root.join("exercises/01_first/parts");
    write(
        parts.join("Cargo.toml"),
        format!("[package]\nname = 'parts'\nedition = '2024'\n{manifest}"),
    );
    write(parts.join("src/lib.rs"), source);
    let dependency = "crates = ['parts']\n[dependencies]\nparts.path = 'parts'\n[lib]";
    course.edit("exercises/01_first/Cargo.toml", "[lib]", dependency);
}

#[test]
#[ignore = "slow"]
fn a_personal_profile_changes_nothing_and_a_change_deep_in_a_path_dependency_does() {
    let course = unbuilt_course();
    write(course.beside(".cargo/config.toml"), "[profile.dev]\npanic = 'abort'\nlto = true");
    depend_on_parts(&course, "[dependencies]\ninner.path = '../inner'", "pub use inner::FACTOR;");
    let inner = course.root.join("exercises/01_first/inner");
    write(inner.join("Cargo.toml"), "[package]\nname = 'inner'\nedition = '2024'");
    for (factor, score) in [(2, 10), (3, 5), (2, 10)] {
        write(inner.join("src/lib.rs"), format!("pub const FACTOR: u32 = {factor};"));
        // Cargo would take it for unchanged.
        let file = fs::File::options().write(true).open(inner.join("src/lib.rs")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_eq!(course.grade(&doubling("n * parts::FACTOR"))["score"], score);
    }
}

/// As on musl, and as with the import libraries of `x86_64-pc-windows-gnu`.
#[test]
#[ignore = "slow"]
fn without_shared_libraries_checks_link_statically_and_find_a_build_scripts_libraries() {
    let course = unbuilt_course();
    depend_on_parts(&course, "", "#[link(name = \"absent\")] unsafe extern \"C\" {}");
    write(course.beside("native/libabsent.a"), "!<arch>\n");
    let script = format!(
        "fn main() {{ println!(\"cargo::rustc-link-search=native={{}}\", {:?}) }}",
        course.beside("native")
    );
    write(course.root.join("exercises/01_first/parts/build.rs"), script);
    let rustc =
        run(course.program("rustc").arg("--print=sysroot")).stdout.trim().to_owned() + "/bin/rustc";
    let static_host = format!(
        "{rustc:?} \"$@\"; case \"$*\" in *cfg*) echo 'target_feature=\"crt-static\"'; esac"
    );
    write_script(&course.beside("bin/rustc"), &static_host);

    let mut grade = course.command(&["grade", "1", "--solutions"]);
    run(grade.env_remove("CARGO").env("PATH", path_with(&course.beside("bin")))).exits(0);
    let built = files_in(&course.build.join("dependencies"));
    assert!(built.iter().all(|(name, _)| !name.contains("libwakelab_bundle.so")));
}

#[test]
#[ignore = "slow"]
fn libraries_whose_metadata_cargo_keeps_apart_are_used() {
    let course = unbuilt_course();
    // A stand-in toolchain, whose cargo and rustc unlock what is not yet stable.
    let real = run(course.program("rustc").arg("--print=sysroot")).stdout.trim().to_owned();
    let own = course.beside("toolchain");
    let rustc = format!(
        "case \"$*\" in *print=sysroot*target-libdir*) echo {own:?}; shift; esac; exec {real:?}/bin/rustc \"$@\""
    );
    write_script(&own.join("bin/rustc"), &rustc);
    let unlocked = "RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_NO_EMBED_METADATA=true";
    write_script(&own.join("bin/cargo"), &format!("{unlocked} exec {real:?}/bin/cargo \"$@\""));

    let mut grade = course.command(&["grade", "1"]);
    run(grade.env_remove("CARGO").env("PATH", path_with(&own.join("bin")))).exits(0);
    let built = files_in(&course.build.join("dependencies"));
    assert!(
        built.iter().any(|(name, _)| name.ends_with("libwakelab_bundle.rmeta")),
        "the metadata was embedded"
    );
}

#[test]
#[ignore = "slow"]
fn a_kit_of_another_version_is_refused() {
    let course = unbuilt_course();
    let probe = repository().join("grader/probe");
    copy(&probe, &course.beside("grader/probe"));
    let protocol = read(repository().join("grader/src/protocol.rs"));
    write(
        course.beside("grader/src/protocol.rs"),
        protocol.replace("VERSION: u32 = ", "VERSION: u32 = 9"),
    );
    let package = "version = '0.1.0'\nedition = '2024'\nrust-version = '1.89'\nlicense = 'MIT'";
    write(course.beside("grader/Cargo.toml"), format!("[workspace.package]\n{package}"));
    course.edit("Cargo.toml", &format!("{probe:?}"), "'../grader/probe'");
    course.run(&["grade", "1"]).refuses("the course's kit speaks version 9");

    // The first kit had no greeting, and could not read today's order.
    course.edit(
        "../grader/probe/src/serve.rs",
        "println!(\"{GREETING}{VERSION}\");",
        "assert!(checks.is_empty());",
    );
    course.run(&["grade", "1"]).refuses("the course's kit speaks version 1.");
}

#[test]
fn any_number_of_jobs_will_do() {
    let course = Course::new();
    course.run(&["grade", "1", "--solutions", "-j", &usize::MAX.to_string()]).exits(0);
}
