//! What the shipped lessons and the README say of the course, against the course itself.

use std::fs;

use regex_lite::Regex;
use wakelab::{Course, Route, Side};

fn course() -> Course {
    Course::find(env!("CARGO_MANIFEST_DIR").as_ref()).unwrap()
}

#[test]
fn each_lesson_states_a_time_and_the_crates_that_its_manifest_allows() {
    for exercise in course().select(&[]).unwrap() {
        let lesson = fs::read_to_string(exercise.lesson()).unwrap();
        let line = lesson.lines().find(|line| line.starts_with("**Time:** about "));
        let crates = line.and_then(|line| line.split_once("**Crates:**")).map(|(_, crates)| crates);
        let quoted = crates.expect(&exercise.name).split('`').skip(1).step_by(2);
        let stated: Vec<_> = quoted.filter(|&name| name != "std").collect();
        assert_eq!(stated, exercise.settings.crates, "{}", exercise.name);
    }
}

#[test]
fn each_exercise_has_its_hints_its_demo_and_its_debrief() {
    let course = course();
    for exercise in course.select(&[]).unwrap() {
        let name = &exercise.name;
        assert!(exercise.stages.iter().all(|stage| stage.hints.len() == 3), "{name}: hints");
        assert!(course.root.join(exercise.layout().demo()).is_file(), "{name}: demo");
        assert!(exercise.debrief().unwrap().is_some(), "{name}: debrief");
        assert!(!exercise.teaching.routes.is_empty(), "{name}: route");
    }
}

#[test]
fn each_prediction_has_a_folded_answer_in_its_section() {
    let prompt = Regex::new("predict[ :]").unwrap();
    for exercise in course().select(&[]).unwrap() {
        let lesson = fs::read_to_string(exercise.lesson()).unwrap().to_lowercase();
        for rest in prompt.split(&lesson).skip(1) {
            let section = rest.split("\n## ").next().unwrap();
            assert!(section.contains("<details>"), "{}: predict {section}", exercise.name);
        }
    }
}

#[test]
fn the_readme_gives_the_routes_that_the_manifests_make() {
    let course = course();
    let readme = fs::read_to_string(course.root.join("README.md")).unwrap();
    let exercises = course.select(&[]).unwrap();
    for route in Route::all(&exercises) {
        let row =
            readme.lines().find_map(|line| line.strip_prefix(&format!("| `{}` | ", route.name)));
        let (stated, _) = row.and_then(|row| row.split_once(" |")).expect(route.name);
        let stated = course.select(&[stated.to_owned()]).unwrap();
        let stops = route.stops.iter().map(|&index| &exercises[index].name);
        assert!(stated.iter().map(|exercise| &exercise.name).eq(stops), "{}", route.name);
    }
}

#[test]
fn the_first_release_can_read_each_manifest_in_order_to_update() {
    let course = course();
    for exercise in course.select(&[]).unwrap() {
        let path = course.root.join(exercise.layout().manifest(Side::Visible));
        let manifest: toml::Table = fs::read_to_string(path).unwrap().parse().unwrap();
        let settings = manifest["package"]["metadata"]["wakelab"].as_table().unwrap();
        let is_optional = |key: &&String| ["crates", "unsafe", "weight"].contains(&key.as_str());
        let mut others: Vec<_> = settings.keys().filter(|key| !is_optional(key)).collect();
        others.sort();
        assert_eq!(others, ["hints", "part", "title"], "{}", exercise.name);
    }
}
