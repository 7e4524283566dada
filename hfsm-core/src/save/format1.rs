//! Save format 1, and its conversion to the current format.
//!
//! The names and the order of these fields and variants are that format, and feed its checksum.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::record::{AgentRecord, ClockRecord, CrowdRecord, MachineRecord};
use crate::codec::portable::{Bytes, Number};
use crate::crowd::{AgentId, BLOCK_LEN};
use crate::migrate::schema::StateEntry;
use crate::migrate::snapshot::{self, Deadline, HistoryRecord, SavedStatus, StackFrame};
use crate::migrate::{Schema, Snapshot, StateIndex, timers};
use crate::name::Name;
use crate::runtime::Status;

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename = "Snapshot")]
pub(super) struct Machine {
    #[serde(with = "SavedStatus")]
    status: Status,
    nanos: u64,
    ticks: u64,
    owing: bool,
    root: Option<Visit>,
    active: Vec<Visit>,
    stack: Vec<Push>,
    history: Vec<Memory>,
    previous: Option<Name>,
    lanes: Vec<Lane>,
    parked: Option<Parked>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Visit {
    state: Name,
    parent: Option<Name>,
    age: u64,
    phase: Phase,
    timers: Vec<Timer>,
    data: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
enum Phase {
    Steady,
    Owed,
    At { name: Name, ticks: u32 },
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Timer {
    delay: Delay,
    to: Vec<Name>,
    label: Option<Name>,
    due: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
enum Delay {
    After(u64),
    Ticks(u32),
    Computed,
    Every(u64),
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Push {
    pushed: Name,
    suspended: Vec<Visit>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Memory {
    parent: Name,
    states: Vec<Name>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Lane {
    region: Option<Name>,
    previous: Option<Name>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Parked {
    target: Name,
    refuser: Name,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename = "Census")]
pub(super) struct Crowd {
    nanos: u64,
    ticks: u64,
    /// By the index of a handle, vacant ones included.
    generations: Vec<u32>,
    /// The vacant indices.
    free: Vec<u32>,
    /// This, `run` and the alarms describe the scheduling, and only feed the checksum.
    runs: Vec<Vec<Name>>,
    agents: Vec<Member>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
struct Member {
    index: u32,
    data: Vec<u8>,
    machine: Machine,
    run: SavedRun,
    time_alarm: Option<u64>,
    tick_alarm: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
enum SavedRun {
    Leaf,
    Solo,
    Asleep,
}

/// The CRC-32 of `state` encoded as CBOR.
pub(super) fn compute_checksum(state: &impl Serialize) -> u32 {
    let bytes =
        cbor4ii::serde::to_vec(Vec::new(), state).expect("names and numbers can always be encoded");
    crc32fast::hash(&bytes)
}

/// The contents of a save in format 1.
pub(super) trait Upgrade: Serialize {
    type Record;

    /// The same contents in the current format, or `None` if no release can have written them.
    fn upgrade(&self) -> Option<Self::Record>;
}

impl Upgrade for Machine {
    type Record = MachineRecord;

    fn upgrade(&self) -> Option<MachineRecord> {
        let mut converter = Converter::new(self.root.as_ref());
        let machine = converter.convert_machine(self);
        let clock = ClockRecord { nanos: self.nanos, ticks: self.ticks };
        Some(MachineRecord { clock, schema: converter.schema, machine })
    }
}

impl Upgrade for Crowd {
    type Record = CrowdRecord;

    fn upgrade(&self) -> Option<CrowdRecord> {
        // The root's visit in a finished machine has no timers.
        let roots = self.agents.iter().filter_map(|member| member.machine.root.as_ref());
        let mut converter = Converter::new(roots.max_by_key(|root| root.timers.len()));
        let agents = self.agents.iter().map(|&Member { index, ref data, ref machine, .. }| {
            let id = AgentId { index, generation: *self.generations.get(index as usize)? };
            let machine = converter.convert_machine(machine);
            Some(AgentRecord { id, data: Bytes(data.clone()), machine })
        });
        let agents = agents.collect::<Option<_>>()?;
        // A vacant index already has the generation of its next handle, so no stale one revives.
        let get_highest = |block: &[u32]| Number(block.iter().copied().max().unwrap_or(0));
        Some(CrowdRecord {
            clock: ClockRecord { nanos: self.nanos, ticks: self.ticks },
            schema: converter.schema,
            generations: self.generations.chunks(BLOCK_LEN).map(get_highest).collect(),
            agents,
        })
    }
}

/// Moves what each machine repeats of its chart into one schema.
struct Converter {
    schema: Schema,
    /// A state has a second entry, without parent and timers, if it is also mentioned outside a visit.
    state_indices: BTreeMap<StateEntry, StateIndex>,
    phase_indices: BTreeMap<Name, u32>,
}

impl Converter {
    fn new(root: Option<&Visit>) -> Self {
        let root = root.map_or_else(|| describe_name(&"Root".into()), describe_state);
        let schema =
            Schema { states: alloc::vec![root], phases: Vec::new(), extensions: Vec::new() };
        Self { schema, state_indices: BTreeMap::new(), phase_indices: BTreeMap::new() }
    }

    fn intern_state(&mut self, entry: StateEntry) -> StateIndex {
        *self.state_indices.entry(entry).or_insert_with_key(|entry| {
            self.schema.states.push(entry.clone());
            StateIndex(self.schema.states.len() as u32 - 1)
        })
    }

    fn intern_name(&mut self, name: &Name) -> StateIndex {
        self.intern_state(describe_name(name))
    }

    fn intern_phase(&mut self, name: &Name) -> u32 {
        *self.phase_indices.entry(name.clone()).or_insert_with(|| {
            self.schema.phases.push(name.clone());
            self.schema.phases.len() as u32 - 1
        })
    }

    fn convert_machine(&mut self, machine: &Machine) -> Snapshot {
        Snapshot {
            status: machine.status,
            has_pending_entries: machine.owing,
            root: machine.root.as_ref().map(|root| self.convert_visit(StateIndex::ROOT, root)),
            active: self.convert_visits(&machine.active),
            stack: Vec::from_iter(machine.stack.iter().map(|push| StackFrame {
                pushed: self.intern_name(&push.pushed),
                suspended: self.convert_visits(&push.suspended),
            })),
            history: Vec::from_iter(machine.history.iter().map(|memory| HistoryRecord {
                parent: self.intern_name(&memory.parent),
                states: memory.states.iter().map(|name| self.intern_name(name)).collect(),
            })),
            previous: machine.previous.as_ref().map(|name| self.intern_name(name)),
            lanes: Vec::from_iter(machine.lanes.iter().map(|lane| snapshot::Lane {
                region: lane.region.as_ref().map(|name| self.intern_name(name)),
                previous: lane.previous.as_ref().map(|name| self.intern_name(name)),
            })),
            parked: machine.parked.as_ref().map(|parked| snapshot::ParkedRequest {
                target: self.intern_name(&parked.target),
                vetoed_by: self.intern_name(&parked.refuser),
            }),
            extensions: Vec::new(),
        }
    }

    fn convert_visits(&mut self, visits: &[Visit]) -> Vec<snapshot::Visit> {
        Vec::from_iter(visits.iter().map(|visit| {
            let state = self.intern_state(describe_state(visit));
            self.convert_visit(state, visit)
        }))
    }

    fn convert_visit(&mut self, state: StateIndex, visit: &Visit) -> snapshot::Visit {
        let phase = match &visit.phase {
            Phase::Steady => snapshot::Phase::Steady,
            Phase::Owed => snapshot::Phase::EntryPending,
            Phase::At { name, ticks } => {
                snapshot::Phase::Counted { index: self.intern_phase(name), tick_count: *ticks }
            }
        };
        let get_deadline = |timer: &Timer| timer.due.map_or(Deadline::Disarmed, Deadline::Due);
        let deadlines = visit.timers.iter().map(get_deadline).collect();
        snapshot::Visit {
            state,
            age: visit.age.try_into().unwrap_or(i64::MAX),
            phase,
            deadlines,
            data: visit.data.clone().map(Bytes),
        }
    }
}

fn describe_name(name: &Name) -> StateEntry {
    StateEntry { name: name.clone(), parent: None, timers: Vec::new() }
}

fn describe_state(visit: &Visit) -> StateEntry {
    let timers = visit.timers.iter().map(|timer| timers::Timer {
        delay: match timer.delay {
            Delay::After(nanos) => timers::Delay::After(nanos),
            Delay::Ticks(tick_count) => timers::Delay::Ticks(tick_count),
            Delay::Computed => timers::Delay::Computed,
            Delay::Every(nanos) => timers::Delay::Every(nanos),
        },
        effect: None,
        targets: timer.to.clone(),
        label: timer.label.clone(),
    });
    StateEntry { name: visit.state.clone(), parent: visit.parent.clone(), timers: timers.collect() }
}
