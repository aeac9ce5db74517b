//! The teacher's page, in a real browser.

use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::results::*;
use crate::support::*;

/// Chromium's window has a least width, so the page is put in a frame as wide as a phone.
const PHONE: &str = r#"<iframe width="390" height="800" style="border: 0" srcdoc="PAGE"></iframe>
<script>addEventListener("message", (event) => { document.body.textContent = event.data; });</script>"#;

const USE_THE_PAGE: &str = r#"<script>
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
parent.postMessage(JSON.stringify({
  title: document.title, images: document.images.length,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  nameThenScore: name.right <= score.left,
  held: texts("h2 + p + ul li a").slice(0, 1),
  rates: texts(".rates tr").slice(0, 2),
  unsafeLines: texts("mark.mixed"),
  sides: texts(".pair h4"),
  orders: [sorted(), sorted()],
  searches: [found("JOSE"), found("ليلى"), found("").length],
}), "*");
</script>"#;

#[test]
fn the_page_sorts_searches_and_fits_a_phone() {
    if Command::new("chromium").arg("--version").output().is_err() {
        assert!(std::env::var_os("WAKELAB_REQUIRE_BROWSER").is_none(), "chromium is not installed");
        return eprintln!("skipped: chromium is not installed");
    }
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
    let page = read(course.beside("out/index.html")) + USE_THE_PAGE;
    let framed = PHONE.replace("PAGE", &html_escape::encode_quoted_attribute(&page));
    write(course.beside("phone.html"), format!("<meta charset=\"utf-8\">{framed}"));

    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    chromium.arg("--virtual-time-budget=5000");
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", course.beside("profile").display()));
    let shown = run(chromium.arg(course.beside("phone.html"))).stdout;
    let body = shown.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    assert_eq!(
        serde_json::from_str::<Value>(&html_escape::decode_html_entities(body)).unwrap(),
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
