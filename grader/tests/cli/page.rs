//! The teacher's page, in a real browser.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::results::*;
use crate::support::*;

const USE_THE_PAGE: &str = r#"(() => {
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).filter((e) => e.checkVisibility()).map((e) => e.textContent);
const sorted = () => (all("th button")[1].click(), texts("tbody td:nth-child(2)[data-value]"));
const found = (words) => {
  search.value = words;
  search.dispatchEvent(new Event("input"));
  return texts("details[id] > summary bdi");
};
all("details").forEach((details) => (details.open = true));
const summary = all("details[id] > summary").at(-1);
const [name, score] = [...summary.children].map((part) => part.getBoundingClientRect());
return JSON.stringify({
  title: document.title, images: document.images.length,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  nameThenScore: name.right <= score.left,
  held: texts("h2 + p + ul li a").slice(0, 1),
  rates: texts(".rates tr").slice(0, 2),
  unsafeLines: texts("mark.mixed"),
  sides: texts(".pair h4"),
  orders: [sorted(), sorted()],
  searches: [found("JOSE"), found("ليلى"), found("").length],
});
})()"#;

#[test]
fn the_page_sorts_searches_and_fits_a_phone() {
    let course = Course::new();
    write(course.root.join("assignments/one.toml"), "title = 'Futures <by> hand'\nexercises = [3]");
    let unchecked = "// unsafe </pre><img src=x>\nunsafe { n.unchecked_mul(2) }";
    for (student, answer) in [
        ("a <img src=x onerror=document.title='owned'>".into(), doubling(unchecked)),
        ("José".into(), long_answer(1)),
        (
            "ليلى حسن".into(),
            disguised(&long_answer(1)).replace("context.waker().wake_by_ref();", ""),
        ),
        ("long".repeat(20), "broken".into()),
        ("held".to_owned(), STARTER.into()),
    ] {
        write(course.beside("class").join(student).join(answer_path("03_raw")), answer);
    }
    write(course.beside("class/held/work.rar"), "");
    course.run(&["class", "../class", "--out=../out", "--assignment=one"]).exits(0);
    let Some(seen) = browser::ask(&course.beside("out/index.html"), 390, USE_THE_PAGE) else {
        return;
    };
    assert_eq!(
        serde_json::from_str::<Value>(&seen).unwrap(),
        json!({
            "title": "Futures <by> hand",
            "images": 0,
            "overflow": 0,
            "nameThenScore": true,
            "held": ["held"],
            "rates": ["doubles_two3 of 3100%", "finishes2 of 366%"],
            "unsafeLines": ["6unsafe { n.unchecked_mul(2) }"],
            "sides": ["ليلى حسن", "José"],
            "orders": [["–", "0", "8", "10", "10"], ["10", "10", "8", "0", "–"]],
            "searches": [["José"], ["ليلى حسن"], 5],
        })
    );
}
