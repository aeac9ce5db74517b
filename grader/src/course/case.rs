//! Reading a compile case: a program that must compile, or must fail in a stated way.

use super::check::{Case, Check, Method, Offence, parse_number};
use super::layout::Side;

pub fn parse(path: &str, source: &str, side: Side) -> Result<Check, String> {
    let (mut points, mut guard) = (1, false);
    let mut diagnosis = Vec::new();
    let mut offences = Vec::new();
    let mut control = String::new();
    for (line, text) in (1..).zip(source.lines()) {
        if let Some(setting) = text.strip_prefix("//@") {
            match setting.trim().split_once(':') {
                None if setting.trim() == "guard" => guard = true,
                Some(("points", value)) => points = parse_number("points", value)?,
                Some(("diagnosis", value)) => diagnosis.push(value.trim()),
                _ => return Err(format!("line {line} is not `guard`, `points:` or `diagnosis:`")),
            }
        }
        match text.split_once("//~") {
            Some((_, accepted)) => offences.push(offence(line, accepted)?),
            None => control.push_str(text),
        }
        control.push('\n');
    }
    if diagnosis.is_empty() {
        return Err("the case has no `//@ diagnosis:` line".into());
    }

    let file = path.rsplit('/').next().unwrap_or(path);
    let case = Case {
        path: path.to_owned(),
        diagnosis: diagnosis.join(" "),
        names_its_crate_root: source.contains("crate::"),
        offences,
        control,
    };
    let name = file.trim_end_matches(".rs").to_owned();
    Ok(Check { name, side, points, guard, method: Method::Case(case) })
}

fn offence(line: usize, accepted: &str) -> Result<Offence, String> {
    let parts = || accepted.split('"');
    let codes: Vec<_> =
        parts().step_by(2).flat_map(str::split_whitespace).map(Into::into).collect();
    let phrases: Vec<_> = parts().skip(1).step_by(2).map(Into::into).collect();
    if codes.is_empty() && phrases.is_empty() {
        return Err(format!("line {line} is marked `//~` and names no error code or phrase"));
    }
    Ok(Offence { line, codes, phrases })
}
