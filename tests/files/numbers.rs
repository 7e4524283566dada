//! The spellings and ranges of numbers.

use hfsm_core::{ChartFile, Statechart};

use crate::game::{errors, hooks, load, tables};
use crate::harness::{convert_to_all_formats, read_parameter, run_hook};

#[test]
fn integral_float_is_read_wherever_an_integer_is_expected() {
    let integers = "version = 1\nlimits = { cascade = 20, stack = 0 }\n\
                    [states.A]\nedges = [{ after_ticks = 3, to = 'A' }]";
    let floats = "version = 1.0\nlimits = { cascade = 2e1, stack = -0.0 }\n\
                  [states.A]\nedges = [{ after_ticks = 3.0, to = 'A' }]";
    for file in convert_to_all_formats(floats) {
        let chart = file.chart(&hooks(), Statechart).unwrap();
        assert_eq!(tables(&chart), tables(&load(integers).unwrap()));
    }
    assert_eq!(read_parameter::<(i8, usize, u128)>("[-3.0, 1e3, 7.0]"), Ok((-3, 1000, 7)));
}

#[test]
fn float_is_never_rounded_or_clamped_to_an_integer() {
    for literal in ["3.5", "256.0", "-1.0"] {
        let message = read_parameter::<u8>(literal).unwrap_err();
        assert!(message.starts_with("expected a whole number from 0 up (u8), found"), "{message}");
    }
    // As an `f64`, 2^53 + 1 has been rounded to 2^53.
    assert!(read_parameter::<u64>("9007199254740993.0").is_err());
}

#[test]
fn float_that_overflows_f32_is_rejected() {
    let cause = "is out of range for f32; its magnitude can be at most 3.4e38";
    assert_eq!(read_parameter::<f32>("1e39"), Err(format!("`1e39` {cause}")));
    assert_eq!(read_parameter::<Vec<Option<f32>>>("[-1e39]"), Err(format!("`-1e39` {cause}")));
    assert_eq!(read_parameter::<f32>("3.4028235e38"), Ok(f32::MAX));
    assert_eq!(read_parameter::<f64>("1e39"), Ok(1e39));
}

#[test]
fn literal_that_overflows_f64_is_rejected() {
    for literal in ["1e400", "-1e400"] {
        assert_eq!(
            errors(format!("version = {literal}")),
            "chart.toml:1:1: this number is out of range for f64; its magnitude can be at most 1.79e308"
        );
        let message = parse_json_call(literal).unwrap_err().to_string();
        assert!(message.contains("out of range"), "{message}");
    }
}

#[test]
fn explicit_infinity_is_read() {
    let toml = "version = 1\n[states.A]\non.Enter = { hook = -inf }";
    let ron = "(version: 1, states: [(name: A, on: { Enter: hook(-inf) })])";
    for file in [ChartFile::from_toml("chart", toml).unwrap(), ron::from_str(ron).unwrap()] {
        assert_eq!(run_hook(&file), Ok(f32::NEG_INFINITY));
    }
}

#[test]
fn cascade_limit_of_zero_is_rejected() {
    for file in convert_to_all_formats("version = 1\nlimits.cascade = 0\n[states.A]") {
        let message = file.outline().unwrap_err().to_string();
        assert!(message.contains("`cascade` is 0, so no `always` edge"), "{message}");
    }
    assert!(load("version = 1\nlimits.cascade = 1\n[states.A]").is_ok());
}

fn parse_json_call(parameter: &str) -> serde_json::Result<ChartFile> {
    serde_json::from_str(&format!(
        r#"{{ "version": 1, "states": [{{ "name": "A", "on": {{ "Enter": {{ "hook": {parameter} }} }} }}] }}"#
    ))
}

/// `--features toml,serde_json/arbitrary_precision` runs the other tests with the real feature.
#[test]
fn arbitrary_precision_number_of_serde_json_is_a_number() {
    let parse_wrapped =
        |literal| parse_json_call(&format!(r#"{{ "$serde_json::private::Number": "{literal}" }}"#));
    assert_eq!(run_hook(&parse_wrapped("2.5").unwrap()), Ok(2.5f32));
    assert_eq!(run_hook(&parse_wrapped("3.0").unwrap()), Ok(3u8));
    let message = parse_wrapped("1e400").unwrap_err().to_string();
    assert!(message.starts_with("`1e400`: this number is out of range for f64"), "{message}");
}
