//! Reading a compile case: a program that must compile, or must fail in a stated way.

use super::check::{Case, Check, Method, Offence, parse_number};
use super::layout::Side;

pub fn parse(path: &str, source: &str, side: Side) -> Result<Check, String> {
    let (mut stage, mut points, mut guard) = (1, 1, false);
    let mut diagnosis = Vec::new();
    let mut offences = Vec::new();
    let mut control = String::new();
    for (line, text) in (1..).zip(source.lines()) {
        if let Some(setting) = text.strip_prefix("//@") {
            match setting.trim().split_once(':') {
                None if setting.trim() == "guard" => guard = true,
                Some(("points", value)) => points = parse_number("points", value)?,
                Some(("stage", value)) => stage = parse_number("stage", value)?.into(),
                Some(("diagnosis", value)) => diagnosis.push(value.trim()),
                _ => {
                    return Err(format!(
                        "line {line} is not `guard`, `points:`, `stage:` or `diagnosis:`"
                    ));
                }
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
    Ok(Check { name, side, stage, points, guard, method: Method::Case(case) })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_gives_its_settings_its_offences_and_a_control_with_the_same_lines() {
        let source = "//@ guard\n//@ points: 3\n//@ diagnosis: One.\n//@ diagnosis: Two.\n\
            fn main() {\nwrong(); //~ E0277 \"cannot be sent\" E0599\n}\n";
        let check = parse("tests/ui/sends.rs", source, Side::Hidden).unwrap();
        assert_eq!((check.name.as_str(), check.points, check.guard), ("sends", 3, true));
        let Case { diagnosis, offences, control, .. } = check.case().unwrap();
        assert_eq!(diagnosis, "One. Two.");
        let [Offence { line: 6, codes, phrases }] = &offences[..] else {
            panic!("no offence at line 6")
        };
        assert_eq!(
            (codes.join(" "), phrases.join(" ")),
            ("E0277 E0599".into(), "cannot be sent".into())
        );
        assert!(control.ends_with("fn main() {\n\n}\n"));
    }

    #[test]
    fn a_malformed_case_is_refused() {
        for (source, problem) in [
            ("fn main() {}", "no `//@ diagnosis:`"),
            ("//@ pionts: 2", "line 1 is not"),
            ("//@ points: 0", "from 1 to 1000"),
            ("//@ diagnosis: One.\nwrong(); //~", "line 2 is marked"),
        ] {
            assert!(
                parse("a.rs", source, Side::Visible).is_err_and(|error| error.contains(problem))
            );
        }
    }
}
