//! `hfsm draw` and `hfsm convert`.

use insta::assert_snapshot;

use crate::harness::Directory;

#[test]
fn one_chart_is_drawn_alike_from_toml_json_and_ron() {
    let directory = Directory::new();
    let [toml, json, ron] = ["toml", "json", "ron"]
        .map(|format| directory.run(&format!("draw traffic_light.{format}"), "").stdout);
    assert_eq!([&json, &ron], [&toml; 2]);
    assert_snapshot!(toml);
}

#[test]
fn format_follows_the_option_or_else_the_extension_of_the_output() {
    let directory = Directory::new();
    assert!(directory.run("draw menu.toml --format dot", "").stdout.starts_with("digraph"));
    for (arguments, output, start) in [
        ("draw player.scxml", "a.html", "<!doctype html>"),
        ("draw player.scxml -f mermaid", "b.html", "stateDiagram"),
        ("convert checkout.json", "c.scxml", "<?xml"),
        ("convert traffic_light.ron", "d.toml", "version = 1"),
    ] {
        assert_eq!(directory.run(&format!("{arguments} -o {output}"), "").exit_code, 0);
        assert!(directory.read(output).starts_with(start), "{arguments}");
    }
}

#[test]
fn failed_conversion_leaves_the_output_untouched() {
    let directory = Directory::new();
    let outcome = directory.write("old.scxml", "old").run("convert menu.toml -o old.scxml", "");
    assert!(outcome.stderr.contains("SCXML cannot express `push`"), "{outcome}");
    assert_eq!((outcome.exit_code, directory.read("old.scxml")), (1, "old".into()));
}
