//! The sentry in statig, at its fastest: each leaf runs its ancestors' logic itself, inlined, so that
//! nothing bubbles through superstates. Those only supply their entry and exit actions.

use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use crate::agent::*;
use crate::ticker::Ticker;

/// Declares the sentry's tree as a statig machine on `$agent`, a wrapper of an [`Agent`] with a method
/// `react::<LEAF>(event)`.
#[macro_export]
macro_rules! statig_sentry {
    ([$($generics:tt)*] [$($agent:tt)*] $event:ident) => {
        $crate::statig_sentry! { [$($generics)*] [$($agent)*] $event;
            parents:
                alive ALIVE enter_alive "enter_alive" exit_alive "exit_alive",
                patrol PATROL enter_patrol "enter_patrol" exit_patrol "exit_patrol" in "alive",
                combat COMBAT enter_combat "enter_combat" exit_combat "exit_combat" in "alive",
                attack ATTACK enter_attack "enter_attack" exit_attack "exit_attack" in "combat",
            ; leaves:
                idle IDLE enter_idle "enter_idle" exit_idle "exit_idle" in "patrol",
                walk WALK enter_walk "enter_walk" exit_walk "exit_walk" in "patrol",
                chase CHASE enter_chase "enter_chase" exit_chase "exit_chase" in "combat",
                windup WINDUP enter_windup "enter_windup" exit_windup "exit_windup" in "attack",
                strike STRIKE enter_strike "enter_strike" exit_strike "exit_strike" in "attack",
                recover RECOVER enter_recover "enter_recover" exit_recover "exit_recover" in "attack",
                flee FLEE enter_flee "enter_flee" exit_flee "exit_flee" in "alive",
                dead DEAD enter_dead "enter_dead" exit_dead "exit_dead",
        }
    };
    ([$($generics:tt)*] [$($agent:tt)*] $event:ident;
        parents: $($parent:ident $parent_id:ident $pe:ident $pe_name:tt $px:ident $px_name:tt $(in $above:tt)?,)*
        ; leaves: $($leaf:ident $leaf_id:ident $le:ident $le_name:tt $lx:ident $lx_name:tt $(in $inside:tt)?,)*
    ) => {
        #[state_machine(initial = "State::idle()")]
        impl<$($generics)*> $($agent)* {
            $(
                #[superstate($(superstate = $above,)? entry_action = $pe_name, exit_action = $px_name)]
                fn $parent() -> Outcome<State> { Super }
                #[action]
                fn $pe(&mut self) { self.0.enter::<$parent_id>() }
                #[action]
                fn $px(&mut self) { self.0.exit::<$parent_id>() }
            )*
            $(
                #[state($(superstate = $inside,)? entry_action = $le_name, exit_action = $lx_name)]
                fn $leaf(&mut self, event: &$event) -> Outcome<State> { self.react::<$leaf_id>(event) }
                #[action]
                fn $le(&mut self) { self.0.enter::<$leaf_id>() }
                #[action]
                fn $lx(&mut self) { self.0.exit::<$leaf_id>() }
            )*
        }
    };
}

pub struct Tick;

pub struct Peer<const LIMIT: i32>(Agent);

statig_sentry!([const LIMIT: i32] [Peer<LIMIT>] Tick);

impl<const LIMIT: i32> Peer<LIMIT> {
    #[inline(always)]
    fn react<const LEAF: u32>(&mut self, _: &Tick) -> Outcome<State> {
        let agent = &mut self.0;
        let (alive, patrols, fights) =
            (LEAF != DEAD, matches!(LEAF, IDLE | WALK), matches!(LEAF, CHASE..=RECOVER));
        if alive {
            agent.update::<ALIVE>();
        }
        if patrols {
            agent.update::<PATROL>();
        }
        if fights {
            agent.update::<COMBAT>();
        }
        if matches!(LEAF, WINDUP..=RECOVER) {
            agent.update::<ATTACK>();
        }
        agent.update::<LEAF>();

        if alive && agent.leaves::<ALIVE, LIMIT>() {
            Transition(State::dead())
        } else if patrols && agent.leaves::<PATROL, LIMIT>() {
            Transition(State::chase())
        } else if fights && agent.leaves::<COMBAT, LIMIT>() {
            Transition(State::flee())
        } else if agent.leaves::<LEAF, LIMIT>() {
            Transition(match LEAF {
                IDLE => State::walk(),
                CHASE => State::windup(),
                WINDUP => State::strike(),
                STRIKE => State::recover(),
                RECOVER => State::chase(),
                _ => State::idle(),
            })
        } else {
            Handled
        }
    }
}

pub fn new<const LIMIT: i32>(agent: Agent) -> InitializedStateMachine<Peer<LIMIT>> {
    Peer(agent).uninitialized_state_machine().init()
}

impl<const LIMIT: i32> Ticker for InitializedStateMachine<Peer<LIMIT>> {
    #[inline]
    fn tick(&mut self) {
        self.handle(&Tick);
    }

    fn agent(&self) -> &Agent {
        &self.inner().0
    }
}
