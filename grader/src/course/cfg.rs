//! Whether a `cfg` condition holds where the grader builds checks.

use std::env::consts;

use proc_macro2::{TokenStream, TokenTree};

use crate::syntax::arguments;

/// For the `X` of a manifest's `[target.X]`.
pub fn is_this_target(target: &str) -> Result<bool, String> {
    let Some(condition) = target.strip_prefix("cfg") else { return Ok(false) };
    let tokens: TokenStream =
        format!("all{condition}").parse().map_err(|_| format!("`{target}` is not a target"))?;
    holds(&Vec::from_iter(tokens))
}

pub fn holds(condition: &[TokenTree]) -> Result<bool, String> {
    use TokenTree::{Group, Ident, Literal, Punct};
    let answer = match condition {
        [Ident(name)] => Some(is_set(&name.to_string())),
        [Ident(key), Punct(_), Literal(value)] => {
            has_value(&key.to_string(), value.to_string().trim_matches('"'))
        }
        [Ident(operator), Group(operands)] => {
            let operands = arguments(operands.stream());
            let values = operands.iter().map(|operand| holds(operand));
            match (operator.to_string().as_str(), &values.collect::<Result<Vec<_>, _>>()?[..]) {
                ("all", values) => Some(!values.contains(&false)),
                ("any", values) => Some(values.contains(&true)),
                ("not", [value]) => Some(!value),
                _ => None,
            }
        }
        _ => None,
    };
    answer.ok_or_else(|| {
        let condition = TokenStream::from_iter(condition.iter().cloned());
        format!("the grader cannot tell whether `cfg({condition})` holds")
    })
}

/// Checks are built for the grader's own system, unoptimised, and without `test`.
fn is_set(name: &str) -> bool {
    matches!(name, "true" | "debug_assertions") || name == consts::FAMILY
}

fn has_value(key: &str, value: &str) -> Option<bool> {
    match key {
        "target_os" => Some(value == consts::OS),
        "target_family" => Some(value == consts::FAMILY),
        "target_arch" => Some(value == consts::ARCH),
        "target_pointer_width" => Some(value == usize::BITS.to_string()),
        "target_endian" => Some((value == "little") == cfg!(target_endian = "little")),
        "target_vendor" if value == "apple" => Some(cfg!(target_vendor = "apple")),
        "target_env" if value == "gnu" => Some(cfg!(target_env = "gnu")),
        "target_env" if value == "msvc" => Some(cfg!(target_env = "msvc")),
        "target_env" if value == "musl" => Some(cfg!(target_env = "musl")),
        "panic" => Some(value == "unwind"),
        _ if key.starts_with("target_") => None,
        // Such as `feature`: the grader sets none.
        _ => Some(false),
    }
}
