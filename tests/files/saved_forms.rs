//! A file as people really write and save it.

use crate::game::{VERSION_1, errors, load, tables};

fn names(toml: &str) -> Vec<String> {
    let chart = load(toml).unwrap();
    chart.outline().states().skip(1).map(|state| chart.outline().name(state).to_string()).collect()
}

#[test]
fn line_ends_marks_comments_and_indentation_change_nothing() {
    let clean = tables(&load(VERSION_1).unwrap());
    for toml in [
        VERSION_1.replace('\n', "\r\n"),
        format!("\u{feff}{VERSION_1}"),
        VERSION_1.replace('\n', " # ¿por qué? [states.No]\n"),
        VERSION_1.replace('\n', " \t\n\n\t"),
        VERSION_1.replace('"', "'"),
        VERSION_1.trim_end().into(),
        VERSION_1.replace("\"1.5s\"", "\"1s 500 ms\""),
    ] {
        assert_eq!(tables(&load(&toml).unwrap()), clean, "{toml}");
    }
}

#[test]
fn states_keep_the_order_in_which_they_first_appear() {
    let headings = "version = 1\n[states.Z]\n[states.'待機']\n[states.A]\n\
                    [[states.Z.edges]]\nafter = '1s'\nto = '待機'";
    assert_eq!(names(headings), ["Z", "待機", "A"]);
    let dotted = "version = 1\n[states]\nZ.kind = 'plain'\nA = {}\nZ.on.Enter = 'count'";
    assert_eq!(names(dotted), ["Z", "A"]);
    assert_eq!(names("version = 1\n[[states]]\nname = 'Z'\n[[states]]\nname = 'A'"), ["Z", "A"]);
}

#[test]
fn lines_and_columns_count_as_an_editor_does() {
    assert!(errors("\u{feff}verson = 1\r\n[states.A]").contains("chart.toml:1:1: unknown key"));
    let toml = "version = 1\r\n\r\nstates = { 'Ждать' = { parnet = 'A' } }\r\n";
    assert_eq!(errors(toml), "chart.toml:3:24: unknown key `parnet`; did you mean `parent`?");
}

#[test]
fn other_encodings_are_refused_with_the_cure() {
    let cure = "this is not UTF-8, which TOML requires; save the file as UTF-8";
    assert_eq!(errors(b"version = 1\n[states.'Caf\xe9']"), format!("chart.toml:2:13: {cure}"));
    let utf16: Vec<_> = "\u{feff}version = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(errors(utf16), format!("chart.toml:1:1: {cure}"));
}

#[test]
fn pasted_no_break_space_is_made_visible() {
    let error = errors("version =\u{a0}1");
    assert!(
        error.contains(r"`\u{a0}1`") && error.ends_with("delete the invisible character"),
        "{error}"
    );
}
