//! A check, and how tests declare theirs.

use std::time::Duration;

use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};

use super::{Case, Side};

/// One scored item.
pub struct Check {
    pub name: String,
    pub side: Side,
    pub points: u16,
    /// The starter passes it, so it scores only beside a check that is no guard.
    pub guard: bool,
    pub method: Method,
}

pub enum Method {
    Test(Test),
    Case(Case),
}

pub struct Test {
    /// How long it may compute, and how long it may sleep.
    pub time_limit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Visible,
    Hidden,
    CompileFail,
    CompilePass,
}

impl Check {
    pub fn case(&self) -> Option<&Case> {
        match &self.method {
            Method::Case(case) => Some(case),
            Method::Test(_) => None,
        }
    }

    pub fn test(&self) -> Option<&Test> {
        match &self.method {
            Method::Test(test) => Some(test),
            Method::Case(_) => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match (&self.method, self.side) {
            (Method::Test(_), Side::Visible) => Kind::Visible,
            (Method::Test(_), Side::Hidden) => Kind::Hidden,
            (Method::Case(case), _) if case.offences.is_empty() => Kind::CompilePass,
            (Method::Case(_), _) => Kind::CompileFail,
        }
    }
}

pub(super) fn parse_number(key: &str, value: &str) -> Result<u16, String> {
    let number = value.trim().parse().ok().filter(|number| (1..=1000).contains(number));
    number.ok_or_else(|| format!("`{key}` must be a whole number from 1 to 1000, not `{value}`"))
}

/// Finds the functions marked `#[check]`. This reads tokens, so that a comment
/// or a string is never taken for one.
pub(super) fn parse_tests(source: &str, side: Side) -> Result<Vec<Check>, String> {
    let tokens: TokenStream = source.parse().map_err(|_| "this is not valid Rust")?;
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut checks = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        if is_word(token, "mod")
            && let Some(TokenTree::Group(module)) = rest.get(1)
            && !parse_tests(&module.stream().to_string(), side)?.is_empty()
        {
            return Err(format!("move the checks in `mod {}` to the top level", rest[0]));
        }
        let (TokenTree::Punct(hash), Some(TokenTree::Group(attribute))) = (token, rest.first())
        else {
            continue;
        };
        let function = rest.iter().skip_while(|token| !is_word(token, "fn")).nth(1);
        let (Some(function), '#') = (function, hash.as_char()) else { continue };
        let attribute = attribute.stream().to_string().replace(char::is_whitespace, "");
        let (path, arguments) = attribute.split_once('(').unwrap_or((&attribute, ""));
        match path {
            "check" | "probe::check" => {
                let check = test(function.to_string(), side, arguments.trim_end_matches(')'));
                checks.push(check.map_err(|problem| format!("`{function}`: {problem}"))?);
            }
            // Beside the visible checks, such a test is a learner's own.
            "test" | "tokio::test" if side == Side::Hidden => {
                return Err(format!("`{function}` would not be scored; mark it `#[check]`"));
            }
            _ => {}
        }
    }
    Ok(checks)
}

fn test(name: String, side: Side, arguments: &str) -> Result<Check, String> {
    let (mut points, mut guard, mut seconds) = (1, false, 2);
    for argument in arguments.split_terminator(',') {
        match argument.split_once('=') {
            None if argument == "guard" => guard = true,
            Some(("points", value)) => points = parse_number("points", value)?,
            Some(("seconds", value)) => seconds = parse_number("seconds", value)?,
            _ => return Err(format!("`{argument}` is not `points = N`, `seconds = N` or `guard`")),
        }
    }
    let method = Method::Test(Test { time_limit: Duration::from_secs(seconds.into()) });
    Ok(Check { name, side, points, guard, method })
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}
