//! The files that a lesson links to.

/// What comes before the target of a link or an image, in Markdown or in HTML.
const OPENINGS: [&str; 4] = ["](", "]:", "src=", "href="];

/// As written, less any fragment. Some are addresses, or code that looks like a link.
pub fn targets(markdown: &str) -> Vec<String> {
    let mut targets = Vec::new();
    for opening in OPENINGS {
        for rest in markdown.split(opening).skip(1).map(str::trim_start) {
            let target = match rest.strip_prefix(['<', '"', '\'']) {
                Some(quoted) => quoted.split(['>', '"', '\'', '#', '?']).next(),
                None => rest.split([')', ' ', '\n', '>', '#', '?']).next(),
            };
            targets.extend(target.map(|target| target.replace("%20", " ")));
        }
    }
    targets
}
