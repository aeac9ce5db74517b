//! JSON that is safe to print.

use serde::Serialize;

use super::text;

pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports are plain data") + "\n";
    // JSON may carry these raw, and then a terminal or a CI log would act on them.
    let mut safe = String::with_capacity(json.len());
    for c in json.replace("##[", "##\\u005b").chars() {
        if c != '\n' && text::is_control(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
