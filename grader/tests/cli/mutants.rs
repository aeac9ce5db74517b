//! `mutants`, with what cargo-mutants 27.1 lists for the fixture's reference.

use crate::support::*;

fn mutants(course: &Course, stand_in: &str) -> Ran {
    write_script(&course.beside("bin/cargo-mutants"), stand_in);
    let mut mutants = course.command(&["mutants", "1"]);
    mutants.env("RECORDED", repository().join("grader/tests/fixture/mutants.json"));
    run(mutants.env("PATH", path_with(&course.beside("bin"))))
}

const RECORDED: &str = r#"[ "$*" = "mutants --list --json" ] && cat "$RECORDED""#;

#[test]
fn a_mutant_survives_a_weak_check_unless_it_is_listed_as_harmless() {
    let course = Course::new();
    let caught = mutants(&course, RECORDED).exits(0).stdout;
    contains(&caught, "01_first: 5 caught, 0 harmless, 0 survived, 3 did not compile");

    course.edit("solutions/01_first/tests/hidden.rs", "31_337", "2");
    course.edit("solutions/01_first/tests/hidden.rs", "62_674", "4");
    let survived = mutants(&course, RECORDED).exits(1).stdout;
    contains(&survived, "survived: solutions/01_first/src/lib.rs:5:7: replace * with + in double");

    let mistakes = course.root.join("solutions/01_first/mistakes.toml");
    let harmless = "[[harmless]]\nmutant = 'replace * with + in double'\nwhy = 'Two is enough.'";
    write(&mistakes, read(&mistakes) + harmless);
    contains(&mutants(&course, RECORDED).exits(0).stdout, "4 caught, 1 harmless, 0 survived");
}

#[test]
fn a_tool_that_fails_or_lists_something_else_is_an_error() {
    let course = Course::new();
    for stand_in in ["exit 1", "echo '[{}]'"] {
        mutants(&course, stand_in).refuses("cargo install --locked cargo-mutants");
    }
}
