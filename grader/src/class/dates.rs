//! Dates as teachers type them, and as spreadsheets and Moodle write them.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime, Weekday};

use crate::assignment::{Time, with_its_zone};

/// Spreadsheets leave this form alone.
const ADVICE: &str = "write it as `2027-02-04T23:59`";
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"];

/// `text` is in `zone` unless it states its own. A date alone means the end of that day.
pub fn read(text: &str, zone: FixedOffset) -> Result<Time, String> {
    let unreadable = || format!("`{text}` is not a date; {ADVICE}");
    if let Some(time) = with_its_zone(text) {
        return Ok(time);
    }
    let (date, clock) = match text.find(':') {
        Some(colon) => {
            text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len())
        }
        None => (text, "23:59:59"),
    };
    let clock = clock.replace(char::is_whitespace, "");
    let clock = CLOCKS.iter().find_map(|form| NaiveTime::parse_from_str(&clock, form).ok());
    let date = match days_meant_by(date.trim_end_matches('T'))[..] {
        [only] => only,
        [one, other] => {
            let [one, other] = [one, other].map(|day| day.format("%-d %B"));
            return Err(format!("`{text}` may be {one} or {other}; {ADVICE}"));
        }
        _ => return Err(unreadable()),
    };
    let local = date.and_time(clock.ok_or_else(unreadable)?);
    local.and_local_timezone(zone).single().ok_or_else(unreadable)
}

fn days_meant_by(date: &str) -> Vec<NaiveDate> {
    let mut parts: Vec<_> = date.split(|c: char| !c.is_alphanumeric()).collect();
    parts.retain(|part| !part.is_empty() && *part != "at" && part.parse::<Weekday>().is_err());
    let [first, second, third] = parts[..] else { return Vec::new() };
    let is_a_name = |part: &str| part.parse::<Month>().is_ok();
    let orders = if first.len() == 4 && !is_a_name(first) {
        vec![[first, second, third]]
    } else if is_a_name(second) || (date.contains('.') && !is_a_name(first)) {
        vec![[third, second, first]]
    } else {
        vec![[third, first, second], [third, second, first]]
    };
    let mut days: Vec<_> = orders.into_iter().filter_map(day).collect();
    days.dedup();
    days
}

fn day([year, month, day]: [&str; 3]) -> Option<NaiveDate> {
    let century = if year.len() == 2 { 2000 } else { 0 };
    let by_name = month.parse::<Month>().map(|month| month.number_from_month());
    let month = by_name.ok().or_else(|| month.parse().ok())?;
    NaiveDate::from_ymd_opt(century + year.parse::<u16>().ok()? as i32, month, day.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_paris(text: &str) -> Result<String, String> {
        read(text, FixedOffset::east_opt(3600).unwrap()).map(|time| time.to_utc().to_string())
    }

    #[test]
    fn each_form_gives_the_same_moment() {
        for text in [
            "2027-02-14 23:59",
            "2027-02-14T23:59:00",
            "2027-02-14T22:59Z",
            "2027-02-14 17:59:00 -05:00",
            "2027/2/14 23:59",
            "14.02.2027 23:59",
            "14/02/2027 23:59",
            "2/14/27 11:59 PM",
            "14-Feb-27 23:59",
            "Feb 14, 2027 at 11:59pm",
            "Sunday, 14 February 2027, 11:59 PM",
            "Sunday, February 14, 2027, 11:59\u{202f}PM",
        ] {
            assert_eq!(in_paris(text).unwrap(), "2027-02-14 22:59:00 UTC", "{text}");
        }
        assert_eq!(in_paris("4.2.2027").unwrap(), "2027-02-04 22:59:59 UTC");
        assert_eq!(in_paris("2/2/2027 0:00").unwrap(), "2027-02-01 23:00:00 UTC");
    }

    #[test]
    fn nothing_is_guessed() {
        assert!(in_paris("2/4/2027 23:59").unwrap_err().contains("4 February or 2 April"));
        for text in
            ["46422.99", "Feb 4", "2027-02-30", "2027-02-04 25:00", "2027-02-04 9:00 EST", ":"]
        {
            assert!(in_paris(text).unwrap_err().contains("is not a date"), "{text}");
        }
    }
}
