//! A crowd that is saved and loaded, migrated or salvaged goes on as its agents' own machines do.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use hfsm_core::{AgentId, Built, Crowd, CrowdSave, LoadError, Loss, Machine, Migration};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Pair;
use crate::agent::{Agent, Cast, Cx, number};
use crate::blueprint::{Blueprint, Style};
use crate::cases::{Draw, Reached, for_seeds};
use crate::host::{CALLS, Subject};
use crate::migration::cast_between;
use crate::rules::{Phase, Rule};

type Plan = Built<Phase, Cx>;

const SITUATIONS: &[&str] = &[
    "an agent that has not started",
    "an armed timer",
    "a stack",
    "a stale handle",
    "many busy in one leaf",
    "several blocks",
    "woken by a timer",
];

#[test]
fn a_reloaded_crowd_goes_on_as_machines_that_were_never_saved() {
    for_seeds(16, SITUATIONS, |rng, reached| {
        let blueprint = random_blueprint(rng);
        let (fresh, cast) = (Machine::new(blueprint.chart()), blueprint.cast());
        let mut pair = Pair::populated(&fresh, &cast, rng, reached);
        let mut stale = Vec::new();
        for call in 0..CALLS {
            stale.extend(pair.advance(call));
            if pair.rng.percent(30) {
                let save = pair.save();
                let loaded = Crowd::load(fresh.chart().clone(), &save).unwrap();
                let mut before = std::mem::replace(&mut pair.crowd, loaded);
                pair.compare_after_move(&stale);
                assert!(ids(&pair.crowd).eq(ids(&before)), "the order of ticks");
                let (mut after, agent) = (pair.crowd.clone(), Agent::new(&cast, pair.rng));
                assert_eq!(after.spawn(agent.clone()), before.spawn(agent), "the next handle");
            }
        }
    });
}

#[test]
fn a_migrated_crowd_goes_on_as_migrated_machines() {
    through_edits(&[], |pair, chart| {
        let alone = pair.loners.iter_mut().map(|(&id, (machine, agent))| {
            (id, machine.migrate(agent, chart).expect("the rule is sound"))
        });
        (alone.collect(), pair.crowd.migrate(&(), chart).expect("as above"))
    });
}

#[test]
fn a_crowd_that_is_loaded_or_salvaged_into_an_edited_chart_goes_on_as_such_machines_do() {
    through_edits(&["loaded after an edit"], |pair, chart| {
        let mut refusals = BTreeMap::new();
        for (&id, (machine, agent)) in &mut pair.loners {
            if let Err(refusal) = Machine::load(chart.clone(), &machine.save().unwrap()) {
                forget_lost_visits(agent, &refusal);
                forget_lost_visits(pair.crowd.agent_mut(id).expect("a member"), &refusal);
                refusals.insert(id, refusal);
            }
        }
        let first_refusal = ids(&pair.crowd).find_map(|agent| {
            Some(LoadError::Machine { agent, cause: refusals.remove(&agent)?.into() })
        });
        let save = pair.save();
        let loaded = Crowd::load(chart.clone(), &save);
        assert_eq!(loaded.as_ref().err(), first_refusal.as_ref());

        if let Ok(crowd) = loaded {
            for (machine, _) in pair.loners.values_mut() {
                *machine = Machine::load(chart.clone(), &machine.save().unwrap()).unwrap();
            }
            pair.crowd = crowd;
            pair.reached.note("loaded after an edit", true);
            return Reports::default();
        }
        let alone = pair.loners.iter_mut().map(|(&id, (machine, agent))| {
            let (salvaged, migration) =
                Machine::salvage(chart.clone(), &machine.save().unwrap(), agent).unwrap();
            *machine = salvaged;
            (id, migration)
        });
        let (crowd, reports) = Crowd::salvage(chart.clone(), &save, &()).unwrap();
        pair.crowd = crowd;
        (alone.collect(), reports)
    });
}

/// The reports of all the doubles, and those that the crowd gave.
type Reports = (BTreeMap<AgentId, Migration>, Vec<(AgentId, Migration)>);

/// Runs a crowd and its doubles through several edits of their chart, to each of which `go` moves both.
fn through_edits(also: &[&str], go: impl Fn(&mut Pair<'_, Plan>, &Plan) -> Reports) {
    let situations = [SITUATIONS, also, &["a loss", "a seamless move", "a gap filled"]].concat();
    for_seeds(16, &situations, |rng, reached| {
        let mut blueprints = vec![random_blueprint(rng)];
        (0..4).for_each(|last| blueprints.push(blueprints[last].edited(rng)));
        let versions = Vec::from_iter(
            blueprints.iter().map(|blueprint| (Machine::new(blueprint.chart()), blueprint.cast())),
        );
        let mut pair = Pair::populated(&versions[0].0, &versions[0].1, rng, reached);
        for ([old, new], (fresh, cast)) in blueprints.array_windows().zip(&versions[1..]) {
            let calls = 0..pair.rng.usize(..CALLS / 3);
            let stale = Vec::from_iter(calls.flat_map(|call| pair.advance(call)));

            pair.recast(&cast_between(old, new, true));
            let (mut alone, reports) = go(&mut pair, fresh.chart());
            for migration in alone.values() {
                pair.reached.note("a loss", !migration.lost.is_empty());
                pair.reached.note("a seamless move", migration.is_seamless());
                pair.reached.note("a gap filled", !migration.entered.is_empty());
            }
            alone.retain(|_, migration| !migration.is_seamless());
            assert_eq!(reports.len(), alone.len());
            assert_eq!(BTreeMap::from_iter(reports), alone);

            (pair.fresh, pair.cast) = (fresh, cast);
            pair.recast(cast);
            pair.compare_after_move(&stale);
        }
        (0..CALLS / 5).for_each(|call| _ = pair.advance(call));
    });
}

/// Mostly a chart whose agents sleep or tick in runs, which is what a crowd must put back.
fn random_blueprint(rng: &mut Rng) -> Blueprint {
    let mut style = Style { timers: true, ..Style::random(rng) };
    match rng.u8(..10) {
        0..4 => (style.updates, style.conditions, style.data) = (false, false, false),
        4..7 => style.regions = false,
        _ => return Blueprint::random(rng),
    }
    Blueprint::with(rng.pick(&[Rule::Statechart, Rule::EnterUpdate]), style, rng)
}

/// A salvage gives lost states no exit, so their hooks must be told that those visits are over.
fn forget_lost_visits(agent: &mut Agent, refusal: &LoadError) {
    let LoadError::Misfit(lost) = refusal else { return };
    for loss in lost {
        if let Loss::Removed(state)
        | Loss::Moved(state)
        | Loss::Stranded(state)
        | Loss::Illegal(state) = loss
        {
            agent.visits[number(state)] = Default::default();
        }
    }
}

fn ids<D: Subject>(crowd: &Crowd<D>) -> impl Iterator<Item = AgentId> {
    crowd.iter().map(|(id, _)| id)
}

impl<'a> Pair<'a, Plan> {
    fn populated(
        fresh: &'a Machine<Plan>,
        cast: &'a Arc<Cast>,
        rng: &'a mut Rng,
        reached: &'a mut Reached,
    ) -> Self {
        LOCKERS.take();
        let crowd = Crowd::new(fresh.chart().clone());
        let mut pair = Pair { crowd, loners: BTreeMap::new(), fresh, cast, rng, reached };
        pair.populate();
        pair
    }

    /// Makes a call and changes the members. Returns the handles that have gone stale.
    fn advance(&mut self, call: usize) -> Vec<AgentId> {
        self.change_moods();
        self.call();
        let mut before = Vec::from_iter(ids(&self.crowd));
        self.change_members();
        self.compare(call);
        before.retain(|id| !self.loners.contains_key(id));
        before
    }

    fn save(&mut self) -> CrowdSave {
        postcard::from_bytes(&postcard::to_vec(&self.crowd.save().unwrap()).unwrap()).unwrap()
    }

    fn recast(&mut self, cast: &Arc<Cast>) {
        let doubles = self.loners.values_mut().map(|(_, agent)| agent);
        let members = self.crowd.iter_mut().map(|(_, agent)| agent);
        doubles.chain(members).for_each(|agent| agent.cast = Arc::clone(cast));
    }

    fn compare_after_move(&mut self, stale: &[AgentId]) {
        // Every eighth call is the one after which whole machines are compared.
        self.compare(7);
        assert!(stale.iter().all(|&id| self.crowd.agent(id).is_none()));

        self.reached.note("a stale handle", !stale.is_empty());
        let machines = || self.loners.values().map(|(machine, _)| machine);
        self.reached.note("a stack", machines().any(|machine| machine.suspended().count() > 0));
        let has_started = |machine: &Machine<Plan>| machine.status() != Default::default();
        self.reached.note("an agent that has not started", !machines().all(has_started));
        let save = serde_json::to_string(&self.crowd.save().unwrap()).unwrap();
        self.reached.note("an armed timer", save.contains(r#""Due":"#));
    }
}

thread_local! {
    /// An agent holds a random generator and a log, so it stays here and its save is a ticket.
    static LOCKERS: RefCell<Vec<Agent>> = const { RefCell::new(Vec::new()) };
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        LOCKERS.with_borrow_mut(|lockers| {
            lockers.push(self.clone());
            (lockers.len() - 1).serialize(serializer)
        })
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ticket = usize::deserialize(deserializer)?;
        Ok(LOCKERS.with_borrow(|lockers| lockers[ticket].clone()))
    }
}
