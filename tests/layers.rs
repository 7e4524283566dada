//! The modules of hfsm-core import only from their own layer and from those below it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::Path;

use walkdir::WalkDir;

/// From the bottom up.
const LAYERS: &[&[&str]] = &[
    &["lifecycle", "rule", "context", "name", "error", "codec"],
    &["chart"],
    &["runtime"],
    &["step", "behavior", "observer"],
    &["program"],
    &["engine"],
    &["machine", "crowd", "builder", "derived"],
    &["compare", "migrate", "save", "file", "tools", "trace", "private"],
];

/// Files that are compiled only for unit tests, which may build their charts with any layer.
const TEST_FILES: [&str; 2] = ["tests.rs", "fixture.rs"];

fn find_layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Identifiers and single punctuation characters, without comment lines.
fn tokenize(source: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    for mut rest in source.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        while let Some(first) = rest.chars().next() {
            let word_len = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
            let (token, tail) = rest.split_at(word_len.max(first.len_utf8()));
            tokens.push(token);
            rest = tail.trim_start();
        }
    }
    tokens
}

/// The first segment of each path in `tokens`, which begin with one path or with a group in braces.
fn get_first_segments<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    if tokens[0] != "{" {
        return vec![tokens[0]];
    }
    let (mut segments, mut depth) = (Vec::new(), 0);
    for &[token, next] in tokens.array_windows() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        match (depth, token) {
            (0, _) => break,
            (1, "{" | ",") if next != "}" => segments.push(next),
            _ => {}
        }
    }
    segments
}

/// The names that `source` takes from the crate root, by `crate::` or by `depth` times `super::`.
fn find_root_imports(source: &str, depth: usize) -> BTreeSet<&str> {
    let tokens = tokenize(source);
    let prefixes = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    let paths = (0..tokens.len())
        .flat_map(|index| prefixes.iter().map(move |prefix| (index, prefix)))
        .filter_map(|(index, prefix)| tokens[index..].strip_prefix(&prefix[..]));
    paths.flat_map(get_first_segments).collect()
}

/// For each name that `lib_source` exports from one of its modules, that module.
fn find_exports(lib_source: &str) -> BTreeMap<&str, &str> {
    let (tokens, mut exports) = (tokenize(lib_source), BTreeMap::new());
    for index in 0..tokens.len() {
        if let ["pub", "use", module, ":", ":", rest @ ..] = &tokens[index..]
            && find_layer(module).is_some()
        {
            exports.extend(get_first_segments(rest).into_iter().map(|name| (name, *module)));
        }
    }
    exports
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("hfsm-core/src");
    let lib_source = read_to_string(root.join("lib.rs")).unwrap();
    let exports = find_exports(&lib_source);
    let (mut violations, mut scanned_modules) = (Vec::new(), BTreeSet::new());

    for entry in WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap) {
        let (path, file_name) = (entry.path(), entry.file_name().to_str().unwrap());
        let relative = path.strip_prefix(&root).unwrap();
        if !file_name.ends_with(".rs") || relative == "lib.rs" || TEST_FILES.contains(&file_name) {
            continue;
        }
        let module = relative.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let layer = find_layer(module).unwrap_or_else(|| panic!("add `{module}` to `LAYERS`"));
        scanned_modules.insert(module.to_owned());

        let depth = relative.iter().count() - usize::from(file_name == "mod.rs");
        for name in find_root_imports(&read_to_string(path).unwrap(), depth) {
            let owner = exports.get(name).copied().unwrap_or(name);
            if name == "*" || find_layer(owner) > Some(layer) {
                violations.push(format!("{} imports `{name}` of `{owner}`", relative.display()));
            }
        }
    }
    assert!(violations.is_empty(), "imports from a higher layer:\n{}", violations.join("\n"));
    assert_eq!(scanned_modules.len(), LAYERS.concat().len(), "`LAYERS` names a missing module");
}

#[test]
fn the_scanner_finds_grouped_inline_and_relative_paths_but_not_comments() {
    let source = "
        /// [`crate::Documented`]
        use crate::{Machine, chart::{Edge, Node},
            step,
        };
        use super::sibling;
        fn run() { crate::engine::tick(super::super::crowd::SIZE) }
    ";
    let expected = BTreeSet::from(["Machine", "chart", "crowd", "engine", "step"]);
    assert_eq!(find_root_imports(source, 2), expected);

    let exports = find_exports("pub use machine::{Machine, Outcome};\npub use step::Step;");
    let expected = [("Machine", "machine"), ("Outcome", "machine"), ("Step", "step")];
    assert_eq!(exports, BTreeMap::from(expected));
}
