//! Files that include other files, and the keys for sequences and choices.

use std::fs;
use std::time::Duration;

use hfsm_core::{ChartFile, FileError, Life, Machine, Own, Registry, Statechart};
use insta::assert_snapshot;

use crate::harness::convert_to_all_formats;

/// Writes `files` to a new directory and builds the first. Messages have paths relative to the directory.
fn read_files(files: &[(&str, &str)]) -> Result<ChartFile, String> {
    let directory = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = directory.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("version = 1\n{text}")).unwrap();
    }
    let file = ChartFile::read(directory.path().join(files[0].0));
    file.and_then(|file| file.outline().map(|_| file))
        .map_err(|error| error.to_string().replace(&format!("{}/", directory.path().display()), ""))
}

fn create_registry() -> Registry<Life, Own<Vec<String>>> {
    let mut hooks = Registry::<Life, Own<Vec<String>>>::new();
    hooks.action("say", |log, _, text: &String| log.push(text.clone()));
    hooks
}

fn run_chart(file: &ChartFile, duration: Duration) -> Vec<String> {
    let (chart, mut log) = (file.chart(&create_registry(), Statechart).unwrap(), Vec::new());
    Machine::new(chart).tick(&mut log, duration).unwrap();
    log
}

const GREETING: &str = r#"
parameters = { text = "hello", pause = "1s" }
[root]
steps = [{ run = [{ say = "$text" }, { say = "$$5" }] }, { wait = "$pause" }]
"#;

#[test]
fn each_use_has_its_own_arguments_and_paths_are_relative_to_the_includer() {
    let main = r#"
        states.First = { include = "parts/greeting.toml", edges = { on_done = true, to = "Second" } }
        states.Second = { include = './parts\outer.toml', with = { name = "hi" } }"#;
    let outer = r#"
        parameters = { name = "" }
        states.Inner = { include = "../parts/greeting.toml", with = { text = "$name" } }"#;
    let files =
        [("main.toml", main), ("parts/greeting.toml", GREETING), ("parts/outer.toml", outer)];
    let file = read_files(&files).unwrap();
    assert_eq!(Vec::from_iter(file.included_paths()), ["parts/greeting.toml", "parts/outer.toml"]);
    assert_eq!(run_chart(&file, Duration::from_secs(1)), ["hello", "$5", "hi", "$5"]);
}

#[test]
fn a_file_without_parameters_reads_a_dollar_as_text() {
    let file =
        ChartFile::from_toml("t", "version = 1\nstates.A.on.Enter = { say = '$price' }").unwrap();
    assert_eq!(run_chart(&file, Duration::ZERO), ["$price"]);
}

#[test]
fn steps_and_includes_read_alike_in_every_format() {
    let main = r#"version = 1
        [states.Volley]
        steps = [{ repeat = 2, every = "1s", run = { say = "shot" } }, { wait = "1s" }]
        edges = { on_done = true, to = "Rest" }
        [states.Rest]
        include = "greeting.toml""#;
    let mut files = Vec::from(convert_to_all_formats(main));
    let error = files[0].to_scxml().unwrap_err().to_string();
    assert!(error.contains("`greeting.toml` has not been loaded"), "{error}");
    for file in &mut files {
        assert_eq!(file.missing_includes(), ["greeting.toml"]);
        let greeting = ChartFile::from_toml("greeting", format!("version = 1{GREETING}")).unwrap();
        file.include("greeting.toml", greeting).unwrap();
        assert_eq!(run_chart(file, Duration::from_secs(2)), ["shot", "shot", "hello", "$5"]);
    }
    assert_eq!(
        files[0].to_scxml().unwrap_err().to_string(),
        "chart:3:9: SCXML cannot express `steps`"
    );
}

#[test]
fn a_missing_file_or_a_cycle_is_reported_at_its_include() {
    let error = read_files(&[
        ("main.toml", "[states.A]\ninclude = 'b.toml'"),
        ("b.toml", "\n[states.B]\ninclude = 'gone.toml'"),
    ]);
    assert_snapshot!(error.unwrap_err());
    let error = read_files(&[
        ("main.toml", "[states.A]\ninclude = 'b.toml'"),
        ("b.toml", "[states.B]\ninclude = 'main.toml'"),
    ]);
    assert_snapshot!(error.unwrap_err());
}

#[test]
fn mistakes_name_the_file_and_line_where_they_are_written_once_each() {
    let main = "[states.A]\ninclude = 'part.toml'\n[states.B]\ninclude = 'part.toml'\nwith = { delay = 'soon' }\n\
                [states.C]\nedges = { always = true, to = 'Wait' }";
    let part = "parameters = { delay = '1s' }\nlimits = {}\n[states.Wait]\nedges = { after = '$delay', to = 'Wait', gaurd = 'x' }";
    assert_snapshot!(read_files(&[("main.toml", main), ("part.toml", part)]).unwrap_err());

    let main = "[states.A]\ninclude = 'part.toml'\nwith = { dealy = '2s' }\n[states.B]\nwith = {}\n[states.C]\ninclude = '/part.toml'";
    let part =
        "parameters = { delay = '1s' }\n[states.Wait]\nedges = { after = '$pause', to = 'Wait' }";
    assert_snapshot!(read_files(&[("main.toml", main), ("part.toml", part)]).unwrap_err());
}

#[test]
fn each_misuse_of_steps_choices_and_held_conditions_has_its_line() {
    let main = r#"[states.A]
steps = [
  { wait = "1s", run = "x" },
  { repeat = 3, run = "x" },
  { repeat = 0, every = "1s", run = "x" },
  {},
]
edges = [
  { when = "near", after = "1s", to = "B" },
  { after = "1s", held_for = "1s", to = "B" },
]
[states.B]
random = "dice"
cooldown = "1s"
[states.C]
weight = -1"#;
    assert_snapshot!(read_files(&[("main.toml", main)]).unwrap_err());
}

#[test]
fn runaway_expansion_is_refused() {
    let create_level = |level: usize| {
        let next = level + 1;
        (
            format!("{level}.toml"),
            format!("states.A.include = '{next}.toml'\nstates.B.include = '{next}.toml'"),
        )
    };
    for (depth, cause) in [(30, "expand to more than 16 MiB"), (40, "nest at most 32 deep")] {
        let mut files = Vec::from_iter((0..depth).map(create_level));
        files.push((format!("{depth}.toml"), format!("states.{} = {{}}", "Z".repeat(10_000))));
        if depth == 40 {
            files
                .iter_mut()
                .for_each(|(_, text)| text.truncate(text.find('\n').unwrap_or(text.len())));
        }
        let files = Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
        let error = read_files(&files).unwrap_err();
        assert!(error.contains(cause) && error.lines().count() == 1, "{error}");
    }
}

#[test]
fn the_number_of_included_files_is_limited() {
    let create_file = || ChartFile::from_toml("t", "version = 1").unwrap();
    let mut file = create_file();
    (0..ChartFile::MAX_INCLUDES)
        .for_each(|index| file.include(index.to_string(), create_file()).unwrap());
    assert!(matches!(file.include("one more", create_file()), Err(FileError::Mistakes { .. })));
}
