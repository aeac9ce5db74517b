//! Canvas's and Moodle's downloads, and the sheets that go back to them.

use pretty_assertions::assert_eq;

use crate::support::*;

fn work(first: &str) -> Vec<u8> {
    zip_of(submission_files(first))
}

/// Grades `download.zip`. Gives each row's student, score, lateness and attention.
fn grade(course: &Course, roster: impl AsRef<[u8]>, flags: &[&str]) -> Vec<String> {
    write(course.beside("roster.csv"), roster);
    run(course
        .command(&["class", "../download.zip", "--out=../out", "--roster=../roster.csv"])
        .args(flags))
    .exits(0);
    let rows = rows_of(&course.beside("out/gradebook.csv"));
    let brief = |row: &Vec<String>| {
        [&row[0], &row[1], &row[row.len() - 2], &row[row.len() - 1]].map(String::as_str).join("|")
    };
    rows[1..].iter().map(brief).collect()
}

fn canvas_download(course: &Course) {
    let files = [
        ("lovelaceada_LATE_4711_200_06_work-1.zip", work(REFERENCE)),
        ("team_7_42_300_work.zip", work(&forgetful())),
        ("excused_9_400_work.zip", work(REFERENCE)),
        ("stranger_666_500_work.zip", work(REFERENCE)),
        ("typist_8_text.html", b"<p>see email</p>".to_vec()),
    ];
    write(course.beside("download.zip"), zip_of(files));
}

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (1),Wakers (5821),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
\"Lovelace, Ada\",4711,S1,ada,\"One, \"\"A\"\"\",4.00,@a,
Team 7,42,S2,t7,One,,@b,
Absent,7,S3,abs,One,,3.00,
Excused,9,S4,exc,One,,EX,
Typist,8,S5,typ,One,,,
";

/// The same without the other assignment, whose old grades Canvas would take for changes.
const IMPORTED: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Wakers (5821)
,,,,,Manual Posting
    Points Possible,,,,,20.00
\"Lovelace, Ada\",4711,S1,ada,\"One, \"\"A\"\"\",20.00
Team 7,42,S2,t7,One,18.67
Absent,7,S3,abs,One,3.00
Excused,9,S4,exc,One,EX
Typist,8,S5,typ,One,
";

#[test]
fn a_canvas_download_fills_in_the_exported_sheet() {
    let course = Course::new();
    canvas_download(&course);
    assert_eq!(
        grade(&course, CANVAS.replace("@a", "").replace("@b", ""), &["--grade-column=wakers"]),
        [
            "Absent|||No submission. The sheet has the grade 3.00, which is not from here. It is kept, \
             until the adjustments give a mark for the whole assignment.",
            "Excused|30||The sheet's grade is excused or locked, so it stays.",
            "Lovelace, Ada|30|late|",
            "stranger|30||This matches nobody on the roster.",
            "Team 7|28||",
            "Typist|||No answer was found. Each belongs in `exercises/NAME/src/lib.rs`.",
        ]
    );
    assert_eq!(read(course.beside("out/import.csv")), IMPORTED);
    let returned = unzipped(&std::fs::read(course.beside("out/feedback.zip")).unwrap());
    let names: Vec<_> = returned.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(
        names,
        [
            "excused_9_400_work.zip",
            "lovelaceada_4711_200_06_work-1.zip",
            "stranger_666_500_work.zip",
            "team-7_42_300_work.zip"
        ]
    );
    // Canvas shows it as `work.zip`, so that is what it has to be.
    let feedback = read(course.beside("out/feedback/Team_7_42.txt")).into_bytes();
    assert_eq!(unzipped(&returned[3].1), [("feedback.txt".into(), feedback)]);

    let unsure = ["class", "../download.zip", "--out=../out", "--roster=../roster.csv"];
    course.run(&unsure).refuses("`--grade-column`: `Essay (1)`, `Wakers (5821)`");
    write(course.beside("roster.csv"), b"Student\nZo\xeb\n");
    course.run(&unsure).refuses("CSV UTF-8");
    write(course.beside("roster.csv"), CANVAS.replace("20.00", "twenty"));
    run(course.command(&unsure).arg("--grade-column=Wakers"))
        .refuses("line 3: `twenty` is not a maximum");
}

/// However a spreadsheet saved the sheet, no cell that stays is changed but the grades.
#[test]
fn every_other_byte_of_a_sheet_is_kept() {
    let course = Course::new();
    canvas_download(&course);
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..24 {
        let [has_no_total, is_untidy, is_reordered] = [(); 3].map(|()| rng.bool());
        let start = rng.choice(["", "\u{feff}"]).unwrap().to_owned()
            + rng.choice(["", "Grades, spring\n\n"]).unwrap();
        let (delimiter, line_end) =
            (rng.choice([",", ";", "\t"]).unwrap(), rng.choice(["\n", "\r\n"]).unwrap());
        let saved = |sheet: &str| {
            let mut sheet = sheet.to_owned();
            if is_untidy {
                sheet =
                    sheet.replace("Team 7", "\n,,,\nTeam 7").replace("Student,ID", "STUDENT,id");
                sheet = sheet.replace("Points Possible", "Points\u{a0}Possible");
            }
            if is_reordered {
                let team = sheet.lines().find(|line| line.starts_with("Team")).unwrap().to_owned();
                sheet = sheet.replace(&team, "") + &team;
            }
            format!("{start}{sheet}").replace(',', delimiter).replace('\n', line_end)
        };
        let mut export = CANVAS.to_owned();
        if has_no_total {
            export = export
                .replace(",Current Score", "")
                .replace(",(read only)", "")
                .replace(",\n", "\n");
        }
        let blank = rng.choice(["", "\"\"", " ", "-"]).unwrap();
        grade(
            &course,
            saved(&export).replace("@a", blank).replace("@b", blank),
            &["--grade-column=Wakers (5821)"],
        );
        assert_eq!(read(course.beside("out/import.csv")), saved(IMPORTED));
    }
}

#[test]
fn a_moodle_download_fills_in_the_worksheet_in_any_language() {
    let course = Course::new();
    let loose = submission_files(&forgetful()).into_iter();
    let loose = loose.map(|(path, text)| {
        (format!("Zoë Ng_13_assignsubmission_file_/{path}"), text.into_bytes())
    });
    let zipped = [
        ("Ada Lovelace_5512_assignsubmission_file/work.zip".to_owned(), work(REFERENCE)),
        ("Ada Lovelace_5512_assignsubmission_onlinetext/onlinetext.html".to_owned(), Vec::new()),
        ("Ada Lovelace_77_assignsubmission_file_work.zip".to_owned(), work("broken")),
        ("Bo_5_assignsubmission_file/../../escaped.rs".to_owned(), Vec::new()),
    ];
    write(course.beside("download.zip"), zip_of(loose.chain(zipped)));

    let english = "Identifier,\"Full name\",Status,Grade,\"Maximum grade\",\"Last modified (grade)\"\n\
        \"Participant 5512\",\"Ada Lovelace\",Submitted,@a,100.00,-\n\
        \"Participant 77\",\"Ada Lovelace\",Submitted,@b,100.00,-\n\
        \"Participant 5\",Bo,Submitted,,100.00,-\n\
        \"Participant 13\",\"Zoë Ng\",Submitted,@c,100.00,-\n";
    let with = |sheet: &str, [a, b, c]: [&str; 3]| {
        sheet.replace("@a", a).replace("@b", b).replace("@c", c)
    };
    let rows = grade(&course, with(english, [""; 3]), &[]);
    assert_eq!(
        [&rows[0], &rows[1], &rows[3]],
        ["Ada Lovelace|30||", "Ada Lovelace|20||", "Zoë Ng|28||"]
    );
    contains(&rows[2], "its path is not safe");
    assert_eq!(read(course.beside("out/import.csv")), with(english, ["100.00", "66.67", "93.33"]));

    let german = english
        .replace(',', ";")
        .replace("100.00", "100,00")
        .replace(
            "Identifier;\"Full name\";Status;Grade;\"Maximum grade\"",
            "ID;Name;Status;Bewertung;Bestwertung",
        )
        .replace("Participant ", "Teilnehmer/in");
    let german = german + "Summe;;;;;\n";
    grade(&course, with(&german, [""; 3]), &["--id-column=ID", "--grade-column=Bewertung"]);
    assert_eq!(
        read(course.beside("out/import.csv")),
        with(&german, ["\"100,00\"", "\"66,67\"", "\"93,33\""])
    );
}

#[test]
fn a_plain_list_matches_repositories_by_login() {
    let course = Course::new();
    let files = ["rust-hw1-ann.zip", "rust-hw1-jo-ann.zip"]
        .map(|name| (format!("all/{name}"), work(REFERENCE)));
    write(course.beside("download.zip"), zip_of(files));
    assert_eq!(
        grade(&course, "Name,Login\nAnn A,ANN\nBo B,bo\n", &[]),
        [
            "Ann A|30||",
            "Bo B|||No submission.",
            "rust-hw1-jo-ann|30||This matches nobody on the roster."
        ]
    );
    assert!(!course.beside("out/import.csv").exists());
}

#[test]
fn a_lone_file_answers_a_lone_exercise() {
    let course = Course::new();
    write(
        course.beside("download.zip"),
        zip_of([("ada_1_2_lib-1.rs", REFERENCE), ("bo_3_4_lib.rs", &forgetful())]),
    );
    assert_eq!(grade(&course, "Name\nada\nbo\n", &["--exercise=1"]), ["ada|10||", "bo|8||"]);
}

#[test]
fn a_groups_id_is_never_taken_for_a_participants() {
    let course = Course::new();
    let files = [("Team B_12_assignsubmission_file/work.zip", work(&forgetful()))];
    write(course.beside("download.zip"), zip_of(files));
    let worksheet = "Identifier,Full name,Group,Grade,Maximum grade\n\
        Participant 12,Stranger,Team A,,30.00\nParticipant 5,Bo,Team B,,30.00\nParticipant 6,Cy,Team B,,30.00\n";
    assert_eq!(grade(&course, worksheet, &[]), ["Bo|28||", "Cy|28||", "Stranger|||No submission."]);
    assert_eq!(read(course.beside("out/import.csv")), worksheet.replace("B,,", "B,28.00,"));

    let german =
        worksheet.replace("Identifier,Full name,Group,Grade", "ID,Ganzer Name,Gruppe,Note");
    grade(&course, &german, &["--id-column=ID", "--grade-column=Note"]);
    assert_eq!(read(course.beside("out/import.csv")), german.replace("B,,", "B,28.00,"));

    let ungrouped = worksheet.replace(",Group,", ",Room,");
    assert_eq!(
        grade(&course, &ungrouped, &[])[3],
        "Team B|28||This matches nobody on the roster. Stranger has that id under another name, \
         so it may be a group's."
    );
    assert_eq!(read(course.beside("out/import.csv")), ungrouped);
    assert!(!course.beside("out/feedback.zip").exists());
}

#[test]
fn what_lies_among_clones_and_rows_changes_no_match() {
    let course = Course::new();
    let clones = ["rust-hw1-jose\u{301}.zip", "rust-hw1-bo.zip", "rust-hw1-cy_li.tar"];
    let files = clones.map(|name| {
        (
            name,
            if name.ends_with("tar") {
                tar_of(submission_files(REFERENCE))
            } else {
                work(REFERENCE)
            },
        )
    });
    let others = [("README.md", Vec::new()), ("rust-notes.pdf", Vec::new())];
    write(course.beside("download.zip"), zip_of(files.into_iter().chain(others)));
    let rows = grade(&course, "Name,Login\nJosé G,josé\nBo B,bo\n\"Li, Cy\",\nTotal,3\n", &[]);
    assert_eq!(rows[..3], ["Bo B|30||", "José G|30||", "Li, Cy|30||"]);
    assert_eq!(rows.len(), 4, "{rows:?}");
    assert!(read(course.beside("out/gradebook.csv")).starts_with("\u{feff}student,"));
}

#[test]
fn moodle_says_who_is_late_and_a_sheet_with_no_maximum_is_named() {
    let course = Course::new();
    write(
        course.beside("download.zip"),
        zip_of([("Bo_5_assignsubmission_file/work.zip", work(REFERENCE))]),
    );
    let worksheet = "Identifier,Full name,Status,Grade,Maximum grade\n\
        Participant 5,Bo,Submitted for grading - 2 days 3 hours late,,30.00\n";
    assert_eq!(grade(&course, worksheet, &[]), ["Bo|30|late|"]);
    let assignment = "exercises = '1-3'\ndue = 2027-02-01T12:00:00Z\nlate_percent_per_day = 10";
    write(course.root.join("assignments/all.toml"), assignment);
    run(&mut course.command(&["class", "../download.zip", "--out=../out", "--assignment=all"]))
        .exits(0);
    assert_eq!(crate::results::marks(&course.beside("out")), ["Bo 21/30"]);

    write(course.beside("roster.csv"), "Student,ID,Section,Wakers (7)\nBo,99,One,\n");
    let unscaled = ["class", "../download.zip", "--out=../other", "--roster=../roster.csv"];
    contains(&course.run(&unscaled).exits(0).stdout, "no `Points Possible` row");
    contains(&read(course.beside("other/import.csv")), "Bo,99,One,30.00");
}
