//! The files that a lesson links to or names, where a reader can see it.

/// What comes before the target of a link or an image, in Markdown or in HTML.
const OPENINGS: [&str; 4] = ["](", "]:", "src=", "href="];

/// A lesson without its comments.
pub struct Visible(String);

impl Visible {
    /// What looks like a comment inside code goes too, since a file too few is the safer error.
    pub fn of(mut markdown: &str) -> Self {
        let mut text = String::new();
        while let Some((before, rest)) = markdown.split_once("<!--") {
            text += before;
            // One that is never closed hides all the rest if it begins a line, and else nothing.
            let begins_a_line = text.rsplit('\n').next().is_none_or(|line| line.trim().is_empty());
            let unclosed = if begins_a_line { "" } else { rest };
            markdown = rest.split_once("-->").map_or(unclosed, |(_, after)| after);
        }
        text += markdown;
        // Markdown's own idiom for a comment is `[//]: # (text)`.
        let is_comment = |line: &str| ["]: # ", "]: <> "].iter().any(|idiom| line.contains(idiom));
        Self(text.split_inclusive('\n').filter(|line| !is_comment(line)).collect())
    }

    /// As written, less any fragment. Some are addresses, or code that looks like a link.
    pub fn link_targets(&self) -> Vec<String> {
        let mut targets = Vec::new();
        for opening in OPENINGS {
            for rest in self.0.split(opening).skip(1).map(str::trim_start) {
                let target = match rest.strip_prefix(['<', '"', '\'']) {
                    Some(quoted) => quoted.split(['>', '"', '\'', '#', '?']).next(),
                    None => rest.split([')', ' ', '\n', '>', '#', '?']).next(),
                };
                targets.extend(target.map(|target| target.replace("%20", " ")));
            }
        }
        targets
    }

    /// Each word that could be a path, and the two paths that an `--example NAME` may mean.
    pub fn named_paths(&self) -> Vec<String> {
        let words = self.0.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
        let words = words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty());
        let (mut paths, mut previous) = (Vec::new(), "");
        for word in words {
            if previous == "--example" {
                paths.extend([format!("examples/{word}.rs"), format!("examples/{word}")]);
            } else if word.contains('/') {
                paths.push(word.to_owned());
            }
            previous = word;
        }
        paths
    }
}
