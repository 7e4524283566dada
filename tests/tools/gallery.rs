//! Writes the diagrams and pages that `tests/browser` opens in the real tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hfsm_core::{Diagram, Machine, Outline, Recorder};

use crate::charts;
use crate::replay;

fn path(name: &str, extension: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gallery");
    fs::create_dir_all(&folder).unwrap();
    folder.join(name).with_extension(extension)
}

/// Writes both sources, and the texts that their pictures must show, with a zero byte after each.
fn draw_lit(name: &str, chart: &Outline, lit: &[&str]) {
    let diagram = Diagram::new(chart).highlight(lit);
    let names = chart.states().skip(1).map(|state| chart.name(state).as_str());
    let labels = chart.edges().filter_map(|edge| chart.label(edge));
    let texts: String =
        names.chain(labels).map(|text| text.replace(['\0', '\u{7}'], "\u{fffd}") + "\0").collect();
    fs::write(path(name, "mmd"), diagram.mermaid()).unwrap();
    fs::write(path(name, "dot"), diagram.dot()).unwrap();
    fs::write(path(name, "texts"), texts).unwrap();
}

pub fn draw(name: &str, chart: &Outline) {
    draw_lit(name, chart, &[]);
}

#[test]
#[ignore = "run by tests/browser"]
fn write_diagrams() {
    draw("readme", &crate::readme::outline());
    draw_lit("soldier", charts::soldier().outline(), &["Playing", "Legs", "Run", "Arms", "Aim"]);
    draw("tangle", charts::tangle().outline());
    draw("hostile", charts::hostile().outline());
    draw("factory", charts::factory().outline());
    draw("self_edges", charts::create_self_edge_chart().outline());
    draw("nested", charts::create_nested_chart(12).outline());
    // Mermaid draws only a part of these, so they have no list of texts.
    for (name, chart) in [
        ("too_deep", charts::create_nested_chart(20)),
        ("too_long", charts::create_flat_chart(300)),
    ] {
        fs::write(path(name, "mmd"), Diagram::new(chart.outline()).mermaid()).unwrap();
    }
}

const FRAME: Duration = Duration::from_millis(20);

type Recorded = Machine<charts::Sample, Recorder>;

fn record(name: &str, chart: charts::Sample, recorder: Recorder, play: impl FnOnce(&mut Recorded)) {
    let mut machine = Machine::new(chart).observed_by(recorder);
    play(&mut machine);
    let title = if name == "hostile" { charts::HOSTILE[2] } else { name };
    fs::write(path(name, "html"), machine.observer().html(machine.outline(), title)).unwrap();
}

/// Sends random events, and notes after each step what the machine itself says of its states.
fn wander(machine: &mut Recorded, steps: usize) {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..steps {
        let moves = &mut rng.bool();
        match rng.choice(["pause", "fire", "fire", "trip", "help", "", "", "", "", ""]).unwrap() {
            "" => machine.tick(moves, FRAME * 20).unwrap(),
            event => drop(machine.send(moves, event).unwrap()),
        }
        let active = machine.active().collect::<Vec<_>>();
        let suspended = machine.suspended().collect::<Vec<_>>();
        machine.observer_mut().note(format_args!("[{active:?}, {suspended:?}]"));
    }
}

#[test]
#[ignore = "run by tests/browser"]
fn write_pages() {
    fs::write(path("enemy", "html"), replay::page().unwrap()).unwrap();
    record("empty", charts::soldier(), Recorder::new(), |_| {});
    record("soldier", charts::soldier(), Recorder::new(), |machine| wander(machine, 200));
    record("last", charts::soldier(), Recorder::last(75), |machine| wander(machine, 200));
    record("late", charts::soldier(), Recorder::new(), |machine| {
        machine.switch(&mut false, "Paused").unwrap();
        machine.send(&mut false, "help").unwrap();
        *machine.observer_mut() = Recorder::new();
        wander(machine, 50);
    });
    record("tangle", charts::tangle(), Recorder::new(), |machine| {
        (0..500).for_each(|_| machine.tick(&mut false, FRAME).unwrap());
    });
    record("hostile", charts::hostile(), Recorder::new(), |machine| {
        for name in charts::HOSTILE {
            machine.switch(&mut false, name).unwrap();
            machine.send(&mut false, name).unwrap();
            machine.observer_mut().note(name);
        }
    });
    record("factory", charts::factory(), Recorder::new(), |machine| {
        for tick in 1..=100_000 {
            machine.tick(&mut false, FRAME).unwrap();
            if tick % 333 == 0 {
                machine.send(&mut false, "jam").unwrap();
            }
        }
    });
}
