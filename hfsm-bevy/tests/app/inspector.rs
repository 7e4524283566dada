//! The live inspector, through its server on a free loopback port.

use std::net::Ipv4Addr;

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use hfsm_bevy::{ChartPlugin, Ecs, InspectorPlugin, StateMachine};
use hfsm_core::Statechart;
use hfsm_inspect::Inspector;
use serde_json::{Value, json};

use crate::rig::*;

struct Page(Inspector);

impl Page {
    fn open(rig: &mut Rig) -> Self {
        let inspector = Inspector::start_at((Ipv4Addr::LOCALHOST, 0)).unwrap();
        rig.app.add_plugins(InspectorPlugin::new(inspector.clone()));
        Self(inspector)
    }

    fn post(&self, path: &str, body: Value) -> ureq::Body {
        let request = ureq::post(self.0.url() + path).config().proxy(None).build();
        request.send_json(body).unwrap().into_body()
    }

    fn list_machines(&self) -> Vec<Value> {
        let status: Value = self.post("poll", json!({})).read_json().unwrap();
        status["machines"].as_array().unwrap().clone()
    }

    fn describe_machines(&self) -> Vec<String> {
        let describe = |row: &Value| format!("{} {}", row["name"].as_str().unwrap(), row["leaves"]);
        let mut rows = Vec::from_iter(self.list_machines().iter().map(describe));
        rows.sort();
        rows
    }
}

#[test]
fn every_machine_of_every_chart_is_listed_by_its_name_until_it_is_despawned() {
    #[derive(hfsm_core::Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Ecs, rule = Statechart)]
    enum Door {
        Shut,
    }

    let mut rig = Rig::new(&guard());
    let boris = rig.started();
    rig.world().entity_mut(boris).insert(Name::new("Boris"));
    let page = Page::open(&mut rig);
    rig.app.add_plugins(ChartPlugin::new(Door::chart()));
    let door = rig.world().spawn(StateMachine::<Door>::default()).id();
    rig.frame();
    assert_eq!(
        page.describe_machines(),
        [r#"Boris ["Idle"]"#.into(), format!(r#"Entity {door} ["Shut"]"#)]
    );

    rig.world().despawn(door);
    rig.world().entity_mut(boris).insert((Name::new("Ivan"), Health(0)));
    rig.frame();
    assert_eq!(page.describe_machines(), [r#"Ivan ["Dead"]"#]);
}

#[test]
fn breakpoint_pauses_virtual_time_and_step_lets_one_frame_pass() {
    let mut rig = Rig::new(&guard());
    let page = Page::open(&mut rig);
    let entity = rig.started();
    page.post("command", json!({ "kind": "follow", "machine": page.list_machines()[0]["id"] }));
    let breakpoints = json!([{ "kind": "enter", "state": "Dead" }]);
    page.post("command", json!({ "kind": "set_breakpoints", "breakpoints": breakpoints }));
    rig.hit(entity, 10);
    let mut run_three_frames = || {
        (0..3).for_each(|_| rig.app.update());
        rig.machine(entity).time_in("Dead").unwrap()
    };
    assert_eq!(run_three_frames(), std::time::Duration::ZERO);
    page.post("command", json!({ "kind": "step" }));
    assert_eq!(run_three_frames(), FRAME);
    page.post("command", json!({ "kind": "resume" }));
    assert_eq!(run_three_frames(), 4 * FRAME);
}

#[test]
fn pause_of_the_game_outlasts_that_of_the_inspector() {
    let mut rig = Rig::new(&guard());
    let page = Page::open(&mut rig);
    rig.world().resource_mut::<Time<Virtual>>().pause();
    page.list_machines();
    for kind in ["pause", "resume"] {
        page.post("command", json!({ "kind": kind }));
        rig.frame();
    }
    assert!(rig.world().resource::<Time<Virtual>>().is_paused());
}
