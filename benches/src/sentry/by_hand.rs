//! The sentry as a flat, hand-written `match`.

use crate::agent::*;
use crate::ticker::Ticker;

#[derive(Clone, Copy)]
enum Leaf {
    Idle,
    Walk,
    Chase,
    Windup,
    Strike,
    Recover,
    Flee,
    Dead,
}

pub struct Flat<const LIMIT: i32>(Leaf, Agent);

impl<const LIMIT: i32> Flat<LIMIT> {
    pub fn new(mut agent: Agent) -> Self {
        agent.enter::<ALIVE>();
        agent.enter::<PATROL>();
        agent.enter::<IDLE>();
        Self(Leaf::Idle, agent)
    }
}

impl<const LIMIT: i32> Ticker for Flat<LIMIT> {
    #[inline]
    fn tick(&mut self) {
        let Self(leaf, agent) = self;
        // One arm: the chain to update, then for each condition what exits, what enters, and the new leaf.
        macro_rules! arm {
            ($($chain:ident)*; $($asker:ident: $($exit:ident)* => $($enter:ident)*, $next:ident;)*) => {{
                $(agent.update::<$chain>();)*
                $(if agent.leaves::<$asker, LIMIT>() {
                    $(agent.exit::<$exit>();)*
                    $(agent.enter::<$enter>();)*
                    *leaf = Leaf::$next;
                } else)* {}
            }};
        }
        match *leaf {
            Leaf::Idle => arm!(ALIVE PATROL IDLE;
                ALIVE: IDLE PATROL ALIVE => DEAD, Dead;
                PATROL: IDLE PATROL => COMBAT CHASE, Chase;
                IDLE: IDLE => WALK, Walk;),
            Leaf::Walk => arm!(ALIVE PATROL WALK;
                ALIVE: WALK PATROL ALIVE => DEAD, Dead;
                PATROL: WALK PATROL => COMBAT CHASE, Chase;
                WALK: WALK => IDLE, Idle;),
            Leaf::Chase => arm!(ALIVE COMBAT CHASE;
                ALIVE: CHASE COMBAT ALIVE => DEAD, Dead;
                COMBAT: CHASE COMBAT => FLEE, Flee;
                CHASE: CHASE => ATTACK WINDUP, Windup;),
            Leaf::Windup => arm!(ALIVE COMBAT ATTACK WINDUP;
                ALIVE: WINDUP ATTACK COMBAT ALIVE => DEAD, Dead;
                COMBAT: WINDUP ATTACK COMBAT => FLEE, Flee;
                WINDUP: WINDUP => STRIKE, Strike;),
            Leaf::Strike => arm!(ALIVE COMBAT ATTACK STRIKE;
                ALIVE: STRIKE ATTACK COMBAT ALIVE => DEAD, Dead;
                COMBAT: STRIKE ATTACK COMBAT => FLEE, Flee;
                STRIKE: STRIKE => RECOVER, Recover;),
            Leaf::Recover => arm!(ALIVE COMBAT ATTACK RECOVER;
                ALIVE: RECOVER ATTACK COMBAT ALIVE => DEAD, Dead;
                COMBAT: RECOVER ATTACK COMBAT => FLEE, Flee;
                RECOVER: RECOVER ATTACK => CHASE, Chase;),
            Leaf::Flee => arm!(ALIVE FLEE;
                ALIVE: FLEE ALIVE => DEAD, Dead;
                FLEE: FLEE => PATROL IDLE, Idle;),
            Leaf::Dead => arm!(DEAD;
                DEAD: DEAD => ALIVE PATROL IDLE, Idle;),
        }
    }

    fn agent(&self) -> &Agent {
        &self.1
    }
}
