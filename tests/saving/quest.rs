//! One chart that uses everything which a save holds. The fixtures and the fuzzer depend on it, so it
//! may gain states but must lose none.

use core::time::Duration;

use hfsm_core::*;
use serde::{Deserialize, Serialize};

pub type Game = Emitting<u32, (), String, u8>;
type Cx<'a> = Emitter<'a, u32, (), String>;

#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Trail {
    pub steps: Vec<u32>,
}

impl Behavior<Life, Game> for Trail {
    fn execute(&mut self, _: Life, cx: &mut Cx<'_>, _: &mut Step<'_, u8>) {
        self.steps.push(*cx.agent);
        cx.outbox.emit(format!("{} walked {}", cx.agent, self.steps.len()));
    }
}

fn say(cx: &mut Cx<'_>, step: &mut Step<'_, u8>) {
    cx.outbox.emit(format!("{} in {} for {:?}", cx.agent, step.state(), step.time_in_state()));
}

/// A forged age can put the `every` years behind, and it then runs up to the limit on timers.
const LIMITS: Limits = Limits { cascade: 4, ..Limits::DEFAULT };

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Game, rule = EnterUpdate, limits = LIMITS, every(Duration::from_secs(7), say))]
pub enum Quest {
    #[state(after_ticks(2, Memory))]
    Camp,
    #[state(kind = Parallel, on_event(0, push(Map)), on_event(1, Camp))]
    Field,
    #[state(parent = Field, kind = DeepHistory)]
    Memory,
    #[state(parent = Field)]
    Legs,
    #[state(parent = Legs, after(Duration::from_secs(2), Walk))]
    Stand,
    #[state(parent = Legs, behavior = Trail, save, after(Duration::from_secs(10), revert))]
    Walk,
    #[state(parent = Field)]
    Arms,
    #[state(parent = Arms, after_with(|cx, _| Duration::from_secs((*cx.agent % 4).into()), Aim))]
    Rest,
    #[state(parent = Arms, on(Life::Enter, say), after_ticks(9, Rest))]
    Aim,
    #[state(can_exit = |_, step| step.time_in_state().as_secs() >= 2, on_event(0, pop))]
    Map,
    #[state(kind = Final)]
    End,
}

/// Calls `body` with the context of agent 3, and returns what it emitted.
pub fn play(body: impl FnOnce(&mut Cx<'_>)) -> Vec<String> {
    let mut outbox = Outbox::default();
    body(&mut Emitter { agent: &mut 3, world: &(), outbox: &outbox });
    outbox.drain().collect()
}

/// Has history, a stack, a parked request, data, and timers of every kind.
pub fn veteran() -> Machine<Quest> {
    let mut machine = Machine::new(Quest::chart());
    play(|cx| {
        for event in [1, 0] {
            (0..6).for_each(|_| machine.tick(cx, Duration::from_secs(1)).unwrap());
            machine.send(cx, event).unwrap();
        }
        machine.park(cx, Quest::Camp).unwrap();
    });
    machine
}

/// Has agents at several points of the chart, and a vacant handle.
pub fn party() -> (Crowd<Quest>, Vec<AgentId>) {
    let mut crowd = Crowd::new(Quest::chart());
    let mut ids = Vec::new();
    for agent in 0..4 {
        ids.push(crowd.spawn(agent));
        (0..2).for_each(|_| crowd.tick(&(), Duration::from_secs(1)).unwrap());
    }
    crowd.send(&(), [ids[0]], 0).unwrap();
    crowd.despawn(&(), ids[2]).unwrap();
    crowd.drain_output().for_each(drop);
    (crowd, ids)
}

/// Gives a changed save the checksum that it would need, so that the checks behind it are reached.
pub fn update_checksum<T: Serialize + serde::de::DeserializeOwned>(
    save: T,
    error: Option<LoadError>,
) -> T {
    let Some(LoadError::Damaged { computed, .. }) = error else { return save };
    let bytes = postcard::to_vec(&save).unwrap();
    let ((format, _checksum), contents) = postcard::take_from_bytes::<(u32, u32)>(&bytes).unwrap();
    postcard::from_bytes(&[&postcard::to_vec(&(format, computed)).unwrap(), contents].concat())
        .unwrap()
}

/// Loads whatever `save` says and runs it, which must not panic. Returns whether it was usable.
pub fn exercise(save: Save) -> bool {
    let error = Machine::load(Quest::chart(), &save).err();
    let save = update_checksum(save, error);
    let mut machines = Vec::from_iter(Machine::load(Quest::chart(), &save));
    play(|cx| {
        machines.extend(Machine::salvage(Quest::chart(), &save, cx).map(|(machine, _)| machine));
        for machine in &mut machines {
            for (event, seconds) in [(0, 3), (0, 1), (1, 600), (2, 1), (2, 1), (0, 1)] {
                Machine::load(Quest::chart(), &machine.save().unwrap()).unwrap();
                _ = machine.send(cx, event);
                _ = machine.tick(cx, Duration::from_secs(seconds));
            }
            _ = machine.revert(cx);
            machine.stop(cx).unwrap();
            assert!(machine.suspended().next().is_none());
        }
    });
    !machines.is_empty()
}

/// [`exercise`] for a crowd.
pub fn exercise_crowd(save: CrowdSave) -> bool {
    let error = Crowd::load(Quest::chart(), &save).err();
    let save = update_checksum(save, error);
    let mut crowds = Vec::from_iter(Crowd::load(Quest::chart(), &save));
    crowds.extend(Crowd::salvage(Quest::chart(), &save, &()).map(|(crowd, _)| crowd));
    for crowd in &mut crowds {
        crowd.spawn(9);
        for event in [0, 0, 1] {
            _ = crowd.send_all(&(), event);
            _ = crowd.tick(&(), Duration::from_secs(3));
        }
        for id in Vec::from_iter(crowd.iter().map(|(id, _)| id)) {
            crowd.despawn(&(), id).unwrap();
        }
        assert!(crowd.is_empty());
    }
    !crowds.is_empty()
}
