//! Comparing people's names and ids, however they were written.

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::is_combining_mark;

/// A name without the ` (1)` of a second download, and without letter case.
pub fn before_copies(name: &str) -> String {
    let copy = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
    folded(copy.filter(|(_, number)| is_number(number)).map_or(name, |(name, _)| name))
}

/// `name` without letter case, and with each accent composed. macOS decomposes them in file names.
pub fn folded(name: &str) -> String {
    let name = name.trim().to_lowercase();
    if name.is_ascii() { name } else { name.nfc().collect() }
}

/// The words of `name`, without case and accents.
fn words(name: &str) -> Vec<String> {
    let mut plain = name.to_lowercase();
    if !plain.is_ascii() {
        // Only the accents of alphabets: in other scripts, a mark may be a vowel.
        plain = plain.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect();
    }
    let words = plain.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `name` as it is left where a platform has cleaned it for a file's name.
pub fn letters(name: &str) -> String {
    words(name).concat()
}

/// The ways to run `name` together. `Lovelace, Ada`, `Ada Lovelace` and `lovelaceada` share one.
pub fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    if words.iter().all(|word| is_number(word)) {
        return Vec::new();
    }
    (0..words.len()).map(|first| words[first..].concat() + &words[..first].concat()).collect()
}

/// Whether two names can be one person's, though one may have more words than the other.
pub fn may_be_one(a: &str, b: &str) -> bool {
    let is_within = |short: &str, long: &str| {
        let (short, long) = (words(short), words(long));
        !short.is_empty() && short.iter().all(|word| long.contains(word))
    };
    let of_b = spellings(b);
    spellings(a).iter().any(|of_a| of_b.contains(of_a)) || is_within(a, b) || is_within(b, a)
}

/// `4711`, of an id that a spreadsheet has made `4711.0` of, or that had zeros before it.
pub fn as_a_number(id: &str) -> Option<&str> {
    let digits = id.strip_suffix(".0").unwrap_or(id);
    is_number(digits).then(|| digits.trim_start_matches('0'))
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
