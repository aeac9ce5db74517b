//! No work is overlooked: it is graded wherever it lies, or the grade is held back.

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

/// The second exercise gets a function more, so that its API tells it from the first.
const OWN_API: &str = "pub fn two() {}\npub fn too() {}\npub fn to() {}\n";

fn course() -> Course {
    let course = Course::new();
    write(course.root.join("exercises/02_second/.starter/lib.rs"), format!("{STARTER}{OWN_API}"));
    std::fs::remove_dir_all(course.root.join("exercises/03_raw")).unwrap();
    course
}

fn grade(course: &Course, submissions: &str) -> Vec<String> {
    course.run(&["class", submissions, "--out=../out"]).exits(0);
    columns(&course.beside("out"), &["student", "score", "01_first", "02_second"])
}

/// A student's folder, with the first exercise's starter in place.
fn beside_the_starter(course: &Course, student: &str, path: &str, contents: impl AsRef<[u8]>) {
    let folder = course.beside("class").join(student);
    write(folder.join(answer_path("01_first")), STARTER);
    write(folder.join(path), contents);
}

#[test]
fn an_untouched_starter_never_wins_over_work() {
    let course = course();
    let places = [
        "lib.rs",
        "01_first/lib.rs",
        "exercises/01_first/src/lib (1).rs",
        "exercises/01_first/src/main.rs",
        "exercises/01_first/src/lib.rs.txt",
        "exercises/01_first/lib.rs",
        "exercises/01_first - Copy/src/lib.rs",
        "solutions/01_first/src/lib.rs",
        "my work/final.rs",
    ];
    for (index, path) in places.iter().enumerate() {
        beside_the_starter(&course, &format!("s{index}"), path, forgetful());
    }
    write(course.beside("class/s0").join(answer_path("01_first")), format!("// Ada\n{STARTER}"));
    let rows = grade(&course, "../class");
    assert_eq!(rows, Vec::from_iter((0..places.len()).map(|index| format!("s{index}|8|8|0"))));
    contains(&marks(&course.beside("out"))[0], "`lib.rs` was graded, since");
}

#[test]
fn an_answer_is_found_in_any_archive_by_its_path_its_name_or_its_api() {
    let course = course();
    let (first, second) = (forgetful(), format!("{REFERENCE}{OWN_API}"));
    let in_place = || [(answer_path("01_first"), &first), (answer_path("02_second"), &second)];
    let with_a_module = "mod idle;\npub use idle::*;";
    let download = [
        ("a_1_1_work.tar.gz", gzipped(&tar_of(in_place()))),
        ("b_2_1_work.tar-1.gz", gzipped(&tar_of([("inner.zip", zip_of(in_place()))]))),
        (
            "c_3_1_outer.zip",
            zip_of([("work/inner.ZIP", zip_of([("deep.tar", tar_of(in_place()))]))]),
        ),
        ("d_4_1_01_first.rs", first.clone().into()),
        ("d_4_2_lib-1.rs", second.clone().into()),
        (
            "e_5_100_exercise-1.zip",
            zip_of([("src/lib.rs", with_a_module), ("src/idle.rs", &first)]),
        ),
        ("e_5_101_exercise-2.zip", zip_of([("src/lib.rs", &second)])),
        ("f_6_1_first.rs", with_a_module.into()),
        ("f_6_2_idle-1.rs", first.clone().into()),
        (
            "f_6_3_02_second.zip",
            zip_of([("src/lib.rs", &second), ("tests/mine.rs", &String::new())]),
        ),
    ];
    write(course.beside("download.zip"), zip_of(download));
    let rows = grade(&course, "../download.zip");
    assert_eq!(rows, ["a", "b", "c", "d", "e", "f"].map(|name| format!("{name}|18|8|10")));
    assert_eq!(columns(&course.beside("out"), &["attention"]), [""; 6]);

    write(course.beside("01_first.tgz"), gzipped(&tar_of([("src/lib.rs", &first)])));
    let report = course.grade_submission(&course.beside("01_first.tgz"), &["--format=json"]).json();
    assert_eq!(scores(&report), [8, 0]);
}

#[test]
fn what_is_left_unused_beside_a_zero_is_named_and_holds_the_grade_back() {
    let course = course();
    let mut nested = zip_of([(answer_path("01_first"), REFERENCE)]);
    for level in 0..4 {
        nested = zip_of([(format!("{level}.zip"), nested)]);
    }
    let long_name = "a/".repeat(1 << 20) + "lib.rs";
    for (student, path, contents) in [
        ("ada", "attempt.rs", b"fn double(n: u32) -> u32 { n * 2 }".to_vec()),
        ("bo", "work.7z", b"7z".to_vec()),
        ("cy", "work.zip", b"PK".to_vec()),
        ("di", "work.zip", zip_of([("answer.docx", "")])),
        ("ed", "work.zip", nested),
        ("fay", "work.tgz", gzipped(&tar_of([(long_name, REFERENCE)]))),
        ("gus", "huge.rs", vec![b' '; 2 << 20]),
    ] {
        beside_the_starter(&course, student, path, contents);
    }
    write(
        course.beside("class/ada").join(answer_path("02_second")),
        format!("{REFERENCE}{OWN_API}"),
    );
    write(course.beside("roster.csv"), sheet([""; 3]));
    course.run(&["class", "../class", "--out=../out", "--roster=../roster.csv"]).exits(0);
    let out = course.beside("out");
    assert_eq!(columns(&out, &["score", "01_first"]), ["|"; 7]);
    assert_eq!(read(out.join("import.csv")), sheet([""; 3]));
    let stems = ["Ada_A_1", "Bo_B_2", "Cy_C_3", "di", "ed", "fay", "gus"];
    let files = ["attempt.rs", "work.7z", "work.zip", "work.zip", "0.zip", "work.tgz", "huge.rs"];
    for ((row, stem), file) in marks(&out).iter().zip(stems).zip(files) {
        let feedback = feedback(&out, stem);
        for text in [row, &feedback] {
            contains(text, &format!("{file}`"));
        }
        assert!(!feedback.contains("Score") && !feedback.contains(" 0/"), "{feedback}");
    }

    let on_gradescope =
        course.grade_submission(&course.beside("class/bo"), &["--format=gradescope"]);
    contains(on_gradescope.json()["output"].as_str().unwrap(), "Not used in any answer: `work.7z`");

    write(course.beside("hand.csv"), "student,exercise,score\nada,1,3\n");
    course.run(&["class", "../class", "--out=../out", "--adjustments=../hand.csv"]).exits(0);
    assert_eq!(read(out.join("import.csv")), sheet(["13.00", "", ""]));
}

#[test]
fn a_copy_of_the_course_with_no_work_in_it_is_a_plain_zero() {
    let course = course();
    let clone = course.beside("class/ada");
    course.save("02_second", format!("{STARTER}{OWN_API}"));
    copy(&course.root, &clone);
    write(clone.join("grader/src/lib.rs"), REFERENCE);
    write(clone.join("exercises/01_first/examples/demo.rs"), "fn main() {}");
    // The reference of an older version of the course.
    write(clone.join("solutions/01_first/src/lib.rs"), forgetful());
    write(clone.join(answer_path("02_second")), REFERENCE);
    class(&course, "class", &[]).exits(0);
    assert_eq!(marks(&course.beside("out")), ["ada 0/10"]);
}

#[test]
fn an_answer_in_another_exercises_folder_counts_for_its_own() {
    let course = course();
    let second = format!("{STARTER}pub fn a() {{}}\npub fn b() {{}}\n{OWN_API}");
    write(course.root.join("exercises/02_second/.starter/lib.rs"), second);
    write(course.beside("class/ada").join(answer_path("02_second")), forgetful());
    assert_eq!(grade(&course, "../class"), ["ada|16|8|8"]);
}

#[test]
fn pack_makes_one_file_that_class_grades_and_says_what_is_in_it() {
    let course = Course::new();
    course.run(&["pack"]).refuses("no work to hand in");
    course.save("01_first", "mod whole;\npub use whole::*;");
    write(course.root.join("exercises/01_first/src/whole.rs"), forgetful());
    write(course.root.join("exercises/02_second/src/lib (1).rs"), REFERENCE);
    write(course.root.join("assignments/two.toml"), "exercises = [1, 'second']");
    let said = course.run(&["pack", "--assignment=two", "--out=../class/ada.zip"]).exits(0).stdout;
    contains(&said, "01_first   lib.rs (2 lines), whole.rs (24 lines)");
    contains(&said, "lib.rs does not use lib (1).rs");
    assert!(!said.contains("03_raw"));
    assert_eq!(grade(&course, "../class"), ["ada|18|8|10"]);

    contains(&course.run(&["pack"]).exits(0).stdout, "03_raw     not started");
    course.save("03_raw", REFERENCE);
    course.run(&["pack"]).exits(0);
    let again = course.grade_submission(&course.root.join("answers.zip"), &["--format=json"]);
    assert_eq!(scores(&again.json()), [8, 10, 10]);
    write(course.beside("mine.zip"), "mine");
    course.run(&["pack", "--out=../mine.zip"]).refuses("in the way");
}
