//! The spellings of a duration.

use std::time::Duration;

use crate::harness::read_parameter;

fn assert_nanos(cases: &[(&str, u64)]) {
    for &(text, nanos) in cases {
        assert_eq!(read_parameter(&format!("'{text}'")), Ok(Duration::from_nanos(nanos)), "{text}");
    }
}

const SECOND: u64 = 1_000_000_000;
const HOUR: u64 = 3600 * SECOND;

#[test]
fn duration_accepts_any_case_days_and_any_fraction_length() {
    assert_nanos(&[
        (".5s", SECOND / 2),
        ("1m .5s", 60 * SECOND + SECOND / 2),
        ("2 Seconds", 2 * SECOND),
        ("500MS", SECOND / 2),
        ("1M 30S", 90 * SECOND),
        ("1d", 24 * HOUR),
        ("2 days", 48 * HOUR),
        ("1 Week 1d 1.5h", 193 * HOUR + HOUR / 2),
        ("0.0166666666667s", 16_666_666),
        ("16.666666666666668ms", 16_666_666),
    ]);
}

#[test]
fn durations_of_the_first_release_keep_their_values() {
    assert_nanos(&[
        ("0s", 0),
        (" +1.5 hrs ", HOUR + HOUR / 2),
        ("1m30s", 90 * SECOND),
        ("90 secs", 90 * SECOND),
        ("5 millis 6µs 7ns", 5_006_007),
        ("0.123456789s", 123_456_789),
        ("01:00:01.5", HOUR + SECOND + SECOND / 2),
        ("PT1H0.5S", HOUR + SECOND / 2),
        ("1000000h", 1_000_000 * HOUR),
    ]);
    assert_eq!(read_parameter("'999999999h'"), Ok(Duration::from_hours(999_999_999)));
}

#[test]
fn ambiguous_or_negative_duration_is_rejected() {
    for text in ["", "500", "1m 30", ".s", "1.2.3s", "1,500ms", "1 month", "1y", "-.5s", "1d ago"] {
        let expected = r#"expected a duration such as "250ms", "1.5s" or "1d 12h""#;
        assert_eq!(
            read_parameter::<Duration>(&format!("'{text}'")),
            Err(format!("{expected}, found the text \"{text}\""))
        );
    }
}
