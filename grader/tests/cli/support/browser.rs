//! Opening a page in Chromium.

use std::path::Path;
use std::process::Command;

use super::{read, run, write};

/// What the JavaScript expression `question` gives on `page`, in a window `width` pixels wide.
/// Nothing where there is no browser, unless one is required.
pub fn ask(page: &Path, width: u32, question: &str) -> Option<String> {
    if Command::new("chromium").arg("--version").output().is_err() {
        assert!(std::env::var_os("WAKELAB_REQUIRE_BROWSER").is_none(), "chromium is not installed");
        eprintln!("skipped: chromium is not installed");
        return None;
    }
    // A headless window has a least width, which a frame in it has not.
    let folder = tempfile::tempdir().unwrap();
    let script =
        format!("<script>parent.postMessage({{ answer: String({question}) }}, '*')</script>");
    write(folder.path().join("page.html"), read(page) + &script);
    let window = format!(
        "<script>onmessage = ({{ data }}) => {{ if (data.answer) document.title = data.answer }}\
         </script><iframe src=page.html width={width} height=800></iframe>"
    );
    write(folder.path().join("window.html"), format!("<meta charset=utf-8>{window}"));

    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args(["--disable-sync", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--virtual-time-budget=5000", "--dump-dom"]);
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let dom = run(chromium.arg(folder.path().join("window.html"))).stdout;
    let title = dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    let (answer, _) = title.unwrap_or_else(|| panic!("the page gave no answer:\n{dom}"));
    Some(html_escape::decode_html_entities(answer).into_owned())
}
