//! `hfsm check`.

use insta::assert_snapshot;

use crate::harness::Directory;

#[test]
fn valid_files_list_their_hooks() {
    assert_snapshot!(
        Directory::new().run("check traffic_light.ron checkout.json player.scxml", "")
    );
}

#[test]
fn lints_are_underlined_but_do_not_fail() {
    let chart = "version = 1\n[states.Idle]\n[states.Secret]\n";
    assert_snapshot!(Directory::new().write("a.toml", chart).run("check a.toml", ""));
}

#[test]
fn mistakes_of_every_format_are_underlined_and_later_files_are_still_checked() {
    let directory = Directory::new();
    directory
        .write("a.toml", "\u{feff}version = 1\r\n[states.\"Adiós\"]\r\nedges = [{ label = \"é\", afer = \"1s\", to = \"Adiós\" }]\r\n")
        .write("b.SCXML", "<scxml>\n\t<state id='idle'><transition target='idel'/></state>\n</scxml>")
        .write("c.json", "{ \"initial\": \"a\",\n  \"states\": { \"a\": { \"on\": { \"GO\": \"b\" } } } }")
        .write("d.json", "{ \"states\": ")
        .write("e.ron", "(version: 1,\n states: [(name: A) (name: B)])")
        .write("f.ron", "(version: 1, states: [(name: A, parent: B)])");
    assert_snapshot!(
        directory.run("check a.toml b.SCXML c.json d.json e.ron f.ron traffic_light.json", "")
    );
}

#[test]
fn missing_file_is_named() {
    let outcome = Directory::new().run("check absent.scxml", "");
    assert!(outcome.stderr.starts_with("error: absent.scxml: cannot be read: "), "{outcome}");
    assert_eq!(outcome.exit_code, 1);
}
