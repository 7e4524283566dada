//! Each limit of the importers, from both sides where that is cheap.

use hfsm_core::{ChartFile, FileError, MAX_DEPTH};

use crate::harness::{get_errors, import_json, import_scxml};

#[track_caller]
fn assert_refused(file: Result<ChartFile, FileError>, cause: &str) {
    let errors = get_errors(file);
    assert!(errors.contains(cause), "{errors}");
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn entities_are_refused_at_the_doctype() {
    let document = "<?xml version='1.0'?>\n<!DOCTYPE scxml [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><scxml name='&b;'/>";
    assert_refused(
        ChartFile::from_scxml("t", document),
        "t:2:1: a DTD and its entities are not supported",
    );
}

#[test]
fn oversized_documents_are_refused_unparsed() {
    let bytes = vec![b' '; ChartFile::MAX_BYTES + 1];
    assert_refused(ChartFile::from_scxml("t", &bytes), "at most 16 MiB");
    assert_refused(ChartFile::from_json("t", &bytes), "at most 16 MiB");
}

#[test]
fn states_nest_to_the_depth_of_a_chart() {
    let import = |depth| import_scxml(&nest("<state>", "", "</state>", depth));
    assert_eq!(import(MAX_DEPTH).unwrap().outline().unwrap().states().len(), MAX_DEPTH + 1);
    assert_refused(import(MAX_DEPTH + 1), "more than 256 levels deep");
    assert_refused(import(100_000), "too deeply nested");

    let import = |depth| import_json(&nest("{initial:'a',states:{a:", "{}", "}}", depth));
    assert_eq!(import(255).unwrap().outline().unwrap().states().len(), 256);
    assert_refused(import(256), "nesting depth");
}

#[test]
fn ifs_and_parameters_nest_32_deep() {
    let import = |depth| {
        import_scxml(&format!(
            "<state><onentry>{}</onentry></state>",
            nest("<if cond='c'>", "a", "</if>", depth)
        ))
    };
    assert_eq!(import(32).unwrap().hooks().len(), 2);
    assert_refused(import(33), "more than 32 deep");

    let import = |depth| {
        import_json(&format!(
            "{{initial:'a',states:{{a:{{entry:{{type:'t',params:{}}}}}}}}}",
            nest("[", "1", "]", depth)
        ))
    };
    assert_eq!(import(32).unwrap().hooks().len(), 1);
    assert_refused(import(33), "more than 32 deep");
}

#[test]
fn deeply_parenthesized_condition_is_a_hook() {
    let condition = nest("(", "true", ")", 100_000);
    let file = import_scxml(&format!("<state><transition cond='{condition}'/></state>")).unwrap();
    assert_eq!(Vec::from_iter(file.hooks().into_iter().map(|(_, name)| name)), [condition]);
}

#[test]
fn too_many_states_and_too_long_paths_are_refused() {
    assert_refused(import_scxml(&"<state/>".repeat(65_536)), "65536 states");
    let key = "k".repeat(4096);
    assert_refused(
        import_json(&format!("{{initial:'{key}',states:{{{key}:{{}}}}}}")),
        "over 4096 bytes",
    );
}

#[test]
fn quadratic_expansion_stops_at_its_limit() {
    let file = import_scxml(&format!(
        "<state id='{}'>{}</state>",
        "a".repeat(1 << 20),
        "<state/>".repeat(10_000)
    ));
    assert_refused(file, "expands to more than 256 MiB");
}
