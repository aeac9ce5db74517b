//! Splitting a stranger's Rust into tokens.
//!
//! This runs unconfined, so it never recurses and never fails: any text gives
//! some tokens, in time that is linear in its length.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Lifetime,
    Literal,
    /// One character of punctuation, or `::`.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Counted from 1.
    pub line: u32,
}

/// The tokens of `source`, without its comments.
pub fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut start, mut line) = (source.as_bytes(), 0, 1);
    std::iter::from_fn(move || {
        while start < bytes.len() {
            let (kind, length) = next_piece(&bytes[start..]);
            let (piece, first_line) = (start..bytes.len().min(start + length), line);
            start = piece.end;
            if matches!(kind, None | Some(Kind::Literal)) {
                line += bytes[piece.clone()].iter().filter(|&&byte| byte == b'\n').count() as u32;
            }
            if let Some(kind) = kind {
                return Some(Token { kind, text: &source[piece], line: first_line });
            }
        }
        None
    })
}

/// What `rest` starts with, and its length. Space and comments are of no kind.
fn next_piece(rest: &[u8]) -> (Option<Kind>, usize) {
    let (kind, length) = match rest {
        [first, ..] if first.is_ascii_whitespace() => {
            return (None, run_of(rest, |byte| byte.is_ascii_whitespace()));
        }
        [b'/', b'/', ..] => return (None, run_of(rest, |byte| byte != b'\n')),
        [b'/', b'*', ..] => return (None, block_comment(rest)),
        [b'"', ..] => (Kind::Literal, quoted(rest, b'"')),
        [b'b' | b'c', b'"', ..] => (Kind::Literal, 1 + quoted(&rest[1..], b'"')),
        [b'b', b'\'', ..] => (Kind::Literal, 1 + quoted(&rest[1..], b'\'')),
        [b'\'', after @ ..] => match run_of(after, is_in_word) {
            name if name > 0 && after.get(name) != Some(&b'\'') => (Kind::Lifetime, 1 + name),
            _ => (Kind::Literal, quoted(rest, b'\'')),
        },
        [b':', b':', ..] => (Kind::Mark, 2),
        [b'0'..=b'9', ..] => (Kind::Literal, run_of(rest, is_in_word)),
        [first, ..] if is_in_word(*first) => match raw_string(rest) {
            Some(length) => (Kind::Literal, length),
            None => (Kind::Word, run_of(rest, is_in_word)),
        },
        _ => (Kind::Mark, 1),
    };
    (Some(kind), length)
}

/// Every byte of a character beyond ASCII is, so no token ends inside one.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn run_of(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    let mut length = 0;
    while length < bytes.len() && belongs(bytes[length]) {
        length += 1;
    }
    length
}

fn block_comment(rest: &[u8]) -> usize {
    let (mut depth, mut end) = (1_usize, 2);
    while depth > 0 && end < rest.len() {
        (depth, end) = match rest[end..] {
            [b'/', b'*', ..] => (depth + 1, end + 2),
            [b'*', b'/', ..] => (depth - 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    end
}

fn quoted(rest: &[u8], quote: u8) -> usize {
    let mut end = 1;
    while end < rest.len() && rest[end] != quote {
        end += if rest[end] == b'\\' { 2 } else { 1 };
    }
    end + 1
}

fn raw_string(rest: &[u8]) -> Option<usize> {
    let prefix = match rest {
        [b'r', ..] => 1,
        [b'b' | b'c', b'r', ..] => 2,
        _ => return None,
    };
    let hashes_at = |start: usize| run_of(&rest[start..], |byte| byte == b'#');
    let opening = prefix + hashes_at(prefix);
    if rest.get(opening) != Some(&b'"') {
        return None;
    }
    let hashes = opening - prefix;
    let closes = |&end: &usize| rest[end] == b'"' && hashes_at(end + 1) >= hashes;
    Some((opening + 1..rest.len()).find(closes).map_or(rest.len(), |end| end + 1 + hashes))
}

/// How many of `tokens` there are up to the end of the item or block that they start with:
/// its `;`, or the brace that closes it.
pub fn length_of_item(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match (token.text, depth) {
            (";", 0) | ("}", 1) => return index + 1,
            (")" | "]" | "}", 0) => return index.max(1),
            ("(" | "[" | "{", _) => depth += 1,
            (")" | "]" | "}", _) => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_quotes_hide_what_is_in_them() {
        let source = "a /* b /* c */ */ 'd' '\\'' 'e::f // g\n r#\"h\"\n\"# b\"\\\"\" é";
        let found: Vec<_> = tokens(source).map(|token| (token.text, token.line)).collect();
        let first_line = ["a", "'d'", "'\\''", "'e", "::", "f"].map(|text| (text, 1));
        assert_eq!(found[..6], first_line);
        assert_eq!(found[6..], [("r#\"h\"\n\"#", 2), ("b\"\\\"\"", 3), ("é", 3)]);
    }

    #[test]
    fn any_text_gives_tokens_that_are_pieces_of_it() {
        let pieces = ["r", "b", "#", "\"", "'", "\\", "/", "*", "é", "李", "\n", " ", ":", "0"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let source: String = (0..12).map(|_| rng.choice(pieces).unwrap()).collect();
            let mut rest = source.as_str();
            for token in tokens(&source) {
                assert!(!token.text.is_empty(), "{source:?}");
                rest = rest.split_once(token.text).unwrap().1;
            }
        }
    }
}
