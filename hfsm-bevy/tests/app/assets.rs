//! Chart files on disk, under Bevy's own file watcher.

use std::io::{self, Write};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};
use std::{fs, thread};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use hfsm_bevy::{ChartHandle, ChartPlugin, Migrated};
use hfsm_core::{Registry, Statechart};
use tempfile::TempDir;

use crate::rig::*;

pub const GUARD: &str = r#"version = 1
[states.Patrol]
edges = [{ on_event = "Hit", stay = true, action = "take_damage" }]
[states.Idle]
parent = "Patrol"
on.Exit = { say = "bye" }
[states.Walk]
parent = "Patrol"
on.Enter = { say = "walking" }
# end of chart
"#;

const DOOR: &str = "version = 1\n[states.Idle]\non.Enter = { say = \"shut\" }\n";

#[derive(Component, Default)]
pub struct Resting;
#[derive(Component, Default)]
struct Locked;

/// What Bevy has logged, in any test.
static BEVY_LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        BEVY_LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn was_logged(text: &str) -> bool {
    String::from_utf8_lossy(&BEVY_LOG.lock().unwrap()).contains(text)
}

pub fn create_directory(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

pub fn add_asset_plugin(app: &mut App, directory: &TempDir) {
    static SET_SUBSCRIBER: Once = Once::new();
    SET_SUBSCRIBER.call_once(|| tracing_subscriber::fmt().with_writer(|| LogWriter).init());
    let assets = AssetPlugin {
        file_path: directory.path().to_str().unwrap().into(),
        watch_for_changes_override: Some(true),
        ..AssetPlugin::default()
    };
    app.add_plugins((TaskPoolPlugin::default(), assets));
}

pub fn create_file_rig(
    directory: &TempDir,
    configure: impl FnOnce(ChartPlugin<Chart>) -> ChartPlugin<Chart>,
) -> Rig {
    let mut hooks = Registry::<Life, Game>::new();
    hooks.save_events().event("Hit", |_, ()| true);
    hooks.action("say", |cx, _, text: &String| cx.world.0.push(text.clone()));
    hooks.action("take_damage", |cx, step, ()| take_damage(cx, step));
    let mut app = steady_app();
    add_asset_plugin(&mut app, directory);
    let plugin = ChartPlugin::from_files(hooks, Statechart).event(Hit::clone);
    app.init_resource::<Log>().add_plugins(configure(plugin));
    app.add_observer(|moved: On<Migrated>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?}", moved.migration.lost));
    });
    Rig { app }.catching_errors()
}

pub fn spawn_from_file(rig: &mut Rig, path: &'static str) -> Entity {
    let handle = rig.world().resource::<AssetServer>().load(path);
    rig.world().spawn((Health(10), ChartHandle::<Chart>(handle))).id()
}

/// Runs frames until `condition` holds.
#[track_caller]
pub fn wait_until(rig: &mut Rig, condition: impl Fn(&World) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition(rig.app.world()) {
        assert!(
            Instant::now() < deadline,
            "timeout; the log is `{}`, and Bevy has logged:\n{}",
            rig.log(),
            String::from_utf8_lossy(&BEVY_LOG.lock().unwrap())
        );
        thread::sleep(Duration::from_millis(5));
        rig.app.update();
    }
}

#[track_caller]
pub fn wait_for_state(rig: &mut Rig, entity: Entity, state: &str) {
    wait_until(rig, |world| world.get::<Brain>(entity).is_some_and(|machine| machine.is_in(state)));
}

fn write_file(directory: &TempDir, name: &str, text: &str) {
    fs::write(directory.path().join(name), text).unwrap();
}

#[test]
fn machine_starts_when_its_chart_is_ready_and_gets_the_events_that_came_before() {
    let directory = create_directory(&[("guard.toml", GUARD)]);
    let mut rig = create_file_rig(&directory, |plugin| plugin.marker::<Resting>("Idle"));
    let entity = spawn_from_file(&mut rig, "guard.toml");
    rig.hit(entity, 1);
    rig.hit(entity, 2);
    wait_for_state(&mut rig, entity, "Idle");
    assert_eq!(rig.log(), "hit 1 hit 2");
    assert!(rig.world().entity(entity).contains::<Resting>());
}

#[test]
fn running_entities_follow_an_edit_of_their_file() {
    let directory = create_directory(&[("guard.toml", GUARD), ("door.toml", DOOR)]);
    let mut rig = create_file_rig(&directory, |plugin| plugin);
    let entities =
        ["guard.toml", "guard.toml", "door.toml"].map(|path| spawn_from_file(&mut rig, path));
    entities.into_iter().for_each(|entity| wait_for_state(&mut rig, entity, "Idle"));
    let [guard, disabled, door] = entities;
    rig.world().entity_mut(disabled).insert(bevy_ecs::entity_disabling::Disabled);
    let (old_machine, age) = (rig.machine(guard).clone(), rig.machine(guard).time_in("Patrol"));
    rig.log();

    write_file(&directory, "guard.toml", &GUARD.replace("[states.Idle]", "[states.Look]"));
    wait_for_state(&mut rig, guard, "Look");
    assert_eq!(rig.log(), r#"bye bye [Removed("Idle")] [Removed("Idle")]"#);
    assert!(rig.machine(guard).time_in("Patrol") > age);
    assert!(rig.machine(disabled).is_in("Look") && rig.machine(door).is_in("Idle"));

    *rig.world().get_mut::<Brain>(guard).unwrap() = old_machine;
    assert_eq!(rig.frame(), r#"bye [Removed("Idle")]"#);
}

#[test]
fn broken_or_truncated_file_is_logged_with_its_line_and_the_old_chart_runs_on() {
    let directory = create_directory(&[("sentry.toml", GUARD)]);
    let mut rig = create_file_rig(&directory, |plugin| plugin);
    let entity = spawn_from_file(&mut rig, "sentry.toml");
    wait_for_state(&mut rig, entity, "Idle");
    let valid_prefix = &GUARD[..GUARD.find("[states.Idle]").unwrap()];
    for (text, message) in [
        (
            &*GUARD.replace("on.Exit = { say", "on.Exit = { sey"),
            "sentry.toml:6:13: `sey` is not a registered action",
        ),
        (&GUARD.replace("[states.Walk]", "[states.Walk"), "sentry.toml:7:"),
        (valid_prefix, "sentry.toml:3: the file ends without its last line `# end of chart`"),
        ("", "sentry.toml:1: the file ends without"),
    ] {
        write_file(&directory, "sentry.toml", text);
        wait_until(&mut rig, |_| was_logged(message));
        rig.hit(entity, 1);
        assert_eq!((rig.frame().as_str(), rig.machine(entity).is_in("Idle")), ("hit 1", true));
    }
    write_file(&directory, "sentry.toml", &GUARD.replace("[states.Idle]", "[states.Look]"));
    wait_for_state(&mut rig, entity, "Look");
}

#[test]
fn machine_starts_once_a_file_that_was_broken_from_the_start_is_repaired() {
    let directory = create_directory(&[("gate.toml", "version = 1\n[states")]);
    let mut rig = create_file_rig(&directory, |plugin| plugin);
    let entity = spawn_from_file(&mut rig, "gate.toml");
    wait_until(&mut rig, |_| was_logged("gate.toml:2:"));
    write_file(&directory, "gate.toml", DOOR);
    wait_for_state(&mut rig, entity, "Idle");
}

const WITH_INCLUDE: &str = "version = 1\n[states.Shut]\ninclude = \"parts/lock.toml\"\n";

#[test]
fn running_entities_follow_an_edit_of_a_file_that_is_included_indirectly() {
    let directory = create_directory(&[
        ("doors/vault.toml", WITH_INCLUDE),
        ("doors/parts/lock.toml", "version = 1\nstates.Locked.include = '../../bolt.toml'"),
        ("bolt.toml", "version = 1\nstates.Stuck = {}"),
    ]);
    let mut rig = create_file_rig(&directory, |plugin| plugin);
    let entity = spawn_from_file(&mut rig, "doors/vault.toml");
    wait_for_state(&mut rig, entity, "Shut.Locked.Stuck");

    write_file(&directory, "bolt.toml", "version = 1\n\nstates.Stuck = { edgs = [] }");
    wait_until(&mut rig, |_| was_logged("bolt.toml:3:"));
    assert!(rig.machine(entity).is_in("Shut.Locked.Stuck"));
    write_file(&directory, "bolt.toml", "version = 1\nstates.Oiled = {}");
    wait_for_state(&mut rig, entity, "Shut.Locked.Oiled");
}

#[test]
fn machine_starts_once_an_included_file_that_never_loaded_is_created_and_repaired() {
    let directory = create_directory(&[("hatch.toml", WITH_INCLUDE), ("parts/other.toml", "")]);
    let mut rig = create_file_rig(&directory, |plugin| plugin);
    let entity = spawn_from_file(&mut rig, "hatch.toml");
    wait_until(&mut rig, |_| was_logged("hatch.toml:3:1: Path not found"));
    write_file(&directory, "parts/lock.toml", "version = 1\n\n\n\n[states");
    wait_until(&mut rig, |_| was_logged("parts/lock.toml:5:"));
    write_file(&directory, "parts/lock.toml", DOOR);
    wait_for_state(&mut rig, entity, "Shut.Idle");
}

#[test]
fn each_file_has_its_own_markers_and_another_handle_starts_a_new_machine() {
    let directory = create_directory(&[("guard.toml", GUARD), ("door.toml", DOOR)]);
    let mut rig = create_file_rig(&directory, |plugin| {
        let plugin = plugin.for_file("guard.toml").marker::<Resting>("Idle");
        plugin.for_file("door.toml").marker::<Locked>("Idle")
    });
    let [guard, door] = ["guard.toml", "door.toml"].map(|path| spawn_from_file(&mut rig, path));
    [guard, door].into_iter().for_each(|entity| wait_for_state(&mut rig, entity, "Idle"));
    let get_markers = |rig: &mut Rig| {
        let entities = rig.world().entity([guard, door]);
        entities.map(|entity| (entity.contains::<Resting>(), entity.contains::<Locked>()))
    };
    assert_eq!(get_markers(&mut rig), [(true, false), (false, true)]);

    rig.log();
    let handle = rig.world().get::<ChartHandle<Chart>>(door).unwrap().clone();
    rig.world().entity_mut(guard).insert(handle);
    assert_eq!(rig.frame(), "bye shut");
    assert_eq!(get_markers(&mut rig), [(false, true); 2]);
}

#[test]
fn marked_state_that_is_renamed_or_missing_in_its_file_is_reported() {
    let directory = create_directory(&[("guard.toml", GUARD)]);
    let mut rig = create_file_rig(&directory, |plugin| {
        let plugin = plugin.marker::<Resting>("Idle").marker::<Locked>("OfAnotherFile");
        plugin.for_file("guard.toml").marker::<Locked>("Wlak")
    });
    let entity = spawn_from_file(&mut rig, "guard.toml");
    let assert_warned_of = |state| {
        let [warning] = &take_marker_warnings()[..] else { panic!("expected one warning") };
        assert!(warning.starts_with(&format!("`guard.toml` has no state `{state}`")), "{warning}");
    };
    wait_for_state(&mut rig, entity, "Idle");
    assert_warned_of("Wlak");
    write_file(&directory, "guard.toml", &GUARD.replace("[states.Idle]", "[states.Look]"));
    wait_for_state(&mut rig, entity, "Look");
    assert_warned_of("Idle");
    assert!(!rig.world().entity(entity).contains::<Resting>());
}

#[test]
#[should_panic = "add `AssetPlugin` before the `ChartPlugin` for files"]
fn plugin_for_files_needs_the_asset_plugin() {
    steady_app().add_plugins(ChartPlugin::<Chart>::from_files(Registry::new(), Statechart));
}
