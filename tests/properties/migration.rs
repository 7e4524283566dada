//! Moving a live machine to an edited chart.

use std::sync::Arc;

use fastrand::Rng;
use hfsm_core::{Built, Loss, Machine, Migration, Status};

use crate::agent::{Cast, Cx};
use crate::blueprint::{Blueprint, Style};
use crate::cases::{Draw, for_seeds};
use crate::copies::{self, run_twins};
use crate::host::{CALLS, View};
use crate::invariants::{Audited, capped};
use crate::rules::{Phase, Rule};

const SITUATIONS: &[&str] = &[
    "gap filled",
    "lost a parent",
    "lost a push",
    "lost a region",
    "lost a state",
    "lost history",
    "new rule",
    "stack kept",
    "survivor",
];

#[test]
fn migrating_to_an_edited_chart_keeps_the_invariants() {
    for_seeds(200, SITUATIONS, |rng, reached| {
        let mut blueprint = Blueprint::random(rng);
        let mut run = Audited::new(Machine::new(blueprint.chart()), &blueprint.cast(), rng);
        for _ in 0..4 {
            run.drive(rng.usize(..CALLS / 2), rng);
            let edited = blueprint.edited(rng);
            let before = View::of(&run.machine);
            let Migration { lost, entered, .. } = migrate(&mut run, &blueprint, &edited);

            let after = View::of(&run.machine);
            if after.status == Status::Running && !run.auditor().eventful {
                for seen in before.active.iter().filter(|seen| blueprint.keeps(seen.state, &edited))
                {
                    let kept = after.active.iter().find(|kept| kept.state == seen.state);
                    assert_eq!(
                        kept.and_then(|kept| kept.age).map(capped),
                        seen.age.map(capped),
                        "S{} survives",
                        seen.state
                    );
                    reached.note("survivor", true);
                }
            }
            lost.iter().for_each(|loss| reached.note(situation_of(loss), true));
            reached.note("gap filled", !entered.is_empty());
            reached.note("new rule", edited.rule != blueprint.rule);
            reached.note("stack kept", !before.suspended.is_empty() && !after.suspended.is_empty());
            blueprint = edited;
        }
        run.drive(CALLS / 4, rng);
        run.finish(reached);
    });
}

#[test]
fn migrating_to_the_same_chart_built_anew_changes_nothing() {
    for_seeds(100, copies::SITUATIONS, |rng, reached| {
        // A migration settles, so it would look at `always` guards when the original does not.
        let style = Style { always: false, ..Style::random(rng) };
        let blueprint = Blueprint::with(rng.pick(&Rule::ALL), style, rng);
        let (fresh, rebuilt) = (Machine::new(blueprint.chart()), blueprint.chart());
        run_twins(&fresh, &blueprint.cast(), rng, reached, |twin, agent| {
            let mut bystander = agent.clone();
            assert_eq!(twin.migrate(&mut bystander, &rebuilt), Ok(Migration::default()));
            assert_eq!(bystander.log, agent.log);
        });
    });
}

fn migrate(run: &mut Audited<Built<Phase, Cx>>, old: &Blueprint, new: &Blueprint) -> Migration {
    let has_stack = run.machine.suspended().next().is_some();
    run.recast(cast_between(old, new, has_stack));
    let migration = run.machine.migrate(&mut run.agent, &new.chart()).unwrap();
    run.recast(new.cast());
    run.audit();
    migration
}

/// The hooks of both charts run in the one call, so for that long only what holds in both is assumed.
pub fn cast_between(old: &Blueprint, new: &Blueprint, has_stack: bool) -> Arc<Cast> {
    let (old, new) = (old.cast(), new.cast());
    let common = |old: &[usize], new: &[usize]| {
        old.iter().copied().filter(|state| new.contains(state)).collect()
    };
    Arc::new(Cast {
        postpones: false,
        fails: false,
        rule: if old.rule == new.rule { old.rule } else { Rule::EnterUpdate },
        states: common(&old.states, &new.states),
        // While suspended states gain children, `is_in` describes the moment of their push.
        watched: if has_stack { Vec::new() } else { common(&old.watched, &new.watched) },
        temper: new.temper,
    })
}

fn situation_of(loss: &Loss) -> &'static str {
    match loss {
        Loss::Removed(_) => "lost a state",
        Loss::Moved(_) => "lost a parent",
        Loss::Illegal(_) => "lost a region",
        Loss::Push(_) => "lost a push",
        Loss::History(_) => "lost history",
        Loss::Data { .. } => panic!("no edit touches a behavior: {loss}"),
        _ => "lost something else",
    }
}

impl Blueprint {
    pub fn edited(&self, rng: &mut Rng) -> Self {
        let mut edited = self.clone();
        // Growing comes first, so that no new state takes the number of one that has just gone.
        (0..rng.u8(..3)).for_each(|_| edited.grow(rng));
        for _ in 0..rng.u8(..4) {
            let index = rng.usize(1..edited.nodes.len());
            let node = edited.nodes[index];
            match rng.u8(..5) {
                // The first state stays, so that there is always one to name.
                0 if index > 1 => {
                    let inside = edited.below(node.number);
                    edited.nodes.retain(|other| {
                        other.number != node.number && !inside.contains(&other.number)
                    });
                }
                1 => edited.nodes[index].parent = edited.random_parent(index, rng),
                2 => edited.nodes[index].kind = edited.random_kind(rng),
                3 if index > 2 && edited.nodes[index - 1].number != node.parent => {
                    edited.nodes.swap(index - 1, index)
                }
                _ => edited.nodes[index].seed = rng.u64(..),
            }
        }
        // The hooks know a visit by its first phase, which only `Sluggish` calls by another name.
        if self.rule != Rule::Sluggish && rng.percent(15) {
            edited.rule = rng.pick(&[Rule::Statechart, Rule::EnterUpdate, Rule::HandOver]);
        }
        edited.mend();
        edited
    }

    /// Whether `state` and all its ancestors have the same kind and parent in `edited`.
    fn keeps(&self, state: usize, edited: &Self) -> bool {
        let node = self.node(state);
        let is_alike = edited
            .nodes
            .iter()
            .any(|twin| (twin.number, twin.parent, twin.kind) == (state, node.parent, node.kind));
        state == 0 || (is_alike && self.keeps(node.parent, edited))
    }
}
