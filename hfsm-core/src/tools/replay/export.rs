//! A recording as JSON. `page/run.js` reads it.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use serde_json::{Value, json};

use super::Recorder;
use super::item::{Item, Presence};
use crate::{Call, Effect, Outline, Reason, Record, StateId, Trigger};

/// What happened in a step, without its `dt`. Most steps repeat an earlier one's.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Scene {
    items: Vec<Item>,
    texts: Vec<u8>,
}

pub fn data(recorder: &Recorder, chart: &Outline, title: &str) -> Value {
    let (mut known, mut scenes) = (BTreeMap::new(), Vec::new());
    let (mut steps, mut micros, mut spare_nanos) = (Vec::new(), Vec::new(), 0);
    let (mut items, mut texts) = (recorder.items.iter().peekable(), recorder.texts.iter());
    let mut scene = Scene::default();
    while let Some(&item) = items.next() {
        if let Some(dt) = item.dt() {
            // What is cut off goes to the next tick, so that the page's clock does not fall behind.
            let nanos = dt.as_nanos() + spare_nanos;
            micros.push((nanos / 1000) as u64);
            spare_nanos = nanos % 1000;
        }
        scene.items.push(item.dt().map_or(item, |_| Item::tick(Duration::ZERO)));
        scene.texts.extend(texts.by_ref().take(item.get_text_len()));
        if items.peek().is_none_or(|next| next.begins_step()) {
            steps.push(known.get(&scene).copied().unwrap_or_else(|| {
                known.insert(scene.clone(), scenes.len());
                scenes.push(lines(&scene, &recorder.names, chart));
                scenes.len() - 1
            }));
            scene.items.clear();
            scene.texts.clear();
        }
    }

    let forgotten = recorder.forgotten;
    let mut data = json!({
        "title": title,
        "states": states(chart, &recorder.before),
        "edges": edges(chart),
        "forgotten": {
            "steps": forgotten.steps,
            "ticks": forgotten.ticks,
            "seconds": forgotten.time.as_secs_f64(),
        },
    });
    // `json!` would copy the long lists.
    data["scenes"] = scenes.into();
    data["steps"] = steps.into();
    data["micros"] = micros.into();
    data
}

fn states(chart: &Outline, before: &[Presence]) -> Value {
    let state = |state: StateId| {
        let before = before.get(state.index()).unwrap_or(&Presence::Unknown);
        json!({
            "name": chart.name(state).as_str(),
            "parent": chart.parent(state).map(StateId::index),
            "kind": chart.kind(state).to_string(),
            "defaults": indices(chart.defaults(state)),
            "before": <&str>::from(before),
        })
    };
    chart.states().map(state).collect()
}

fn edges(chart: &Outline) -> Value {
    let edge = |id| {
        let edge = chart.edge(id);
        json!({
            "source": edge.source().index(),
            "targets": indices(chart.targets(id)),
            "text": chart.explain(Reason::Edge(id)).to_string(),
            "isDefault": edge.trigger() == Trigger::Default,
            "isHook": edge.trigger() == Trigger::Hook,
            "isPush": edge.effect() == Effect::Push,
        })
    };
    chart.edges().map(edge).collect()
}

fn indices(states: &[StateId]) -> Value {
    states.iter().map(|state| state.index()).collect()
}

/// One object per item. The first is the call.
fn lines(scene: &Scene, names: &[&'static str], chart: &Outline) -> Value {
    let explain = |record: Record<'_>| record.explain(chart).to_string();
    let about = |kind: &str, state: StateId| json!({ "kind": kind, "state": state.index() });
    let route = |kind: &str, state: StateId, to: StateId, reason, record| {
        let edge = if let Reason::Edge(edge) = reason { Some(edge.index()) } else { None };
        let (state, to, text) = (state.index(), to.index(), explain(record));
        json!({ "kind": kind, "state": state, "to": to, "edge": edge, "text": text })
    };
    let mut texts = &scene.texts[..];
    let mut take_text =
        |len: u32| String::from_utf8_lossy(texts.split_off(..len as usize).unwrap_or_default());
    let line = |&item| match item {
        Item::Tick(..) => json!({ "kind": "tick" }),
        Item::Trigger(phase) => {
            json!({ "kind": "trigger", "text": Call::Trigger(names[phase as usize]).to_string() })
        }
        Item::Text(topic, len) => json!({ "kind": <&str>::from(topic), "text": take_text(len) }),
        Item::Considered(reason, result, len) => {
            let (result, text) = (names[usize::from(result)], take_text(len));
            let mut line = json!({ "kind": "considered", "result": result, "text": text });
            match reason {
                Reason::Edge(edge) => line["edge"] = edge.index().into(),
                _ => line["reason"] = chart.explain(reason).to_string().into(),
            }
            line
        }
        Item::Phase(state, phase) => {
            json!({ "kind": "phase", "state": state.index(), "text": names[phase as usize] })
        }
        Item::Entered(state) => about("entered", state),
        Item::Exited(state) => about("exited", state),
        Item::Suspended(state) => about("suspended", state),
        Item::Resumed(state) => about("resumed", state),
        Item::Switch(from, to, reason) => {
            route("switch", from, to, reason, Record::Switch { from, to, reason })
        }
        Item::Vetoed(by, to, reason) => {
            route("vetoed", by, to, reason, Record::Vetoed { by, to, reason })
        }
        Item::Took(edge) => {
            let kind = if chart.edge(edge).only_acts() { "acted" } else { "took" };
            json!({ "kind": kind, "edge": edge.index(), "text": explain(Record::Took(edge)) })
        }
        Item::Dropped(from, to) => {
            json!({ "kind": "dropped", "text": explain(Record::Dropped { from, to }) })
        }
    };
    scene.items.iter().map(line).collect()
}
