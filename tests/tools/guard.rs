use hfsm_core::{Chart, Life, Machine, Own, Statechart};
use std::time::Duration;

struct Eyes { sees_player: bool }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Life, context = Own<Eyes>, rule = Statechart)]
enum Guard {
    #[state(when(|eyes, _| eyes.sees_player, Chase))]
    Patrol,
    #[state(parent = Patrol, after(Duration::from_secs(1), Walk))]
    Idle,
    #[state(parent = Patrol, after(Duration::from_secs(2), Idle))]
    Walk,
    #[state(when(|eyes, _| !eyes.sees_player, Patrol))]
    Chase,
}

fn main() -> Result<(), hfsm_core::Error> {
    let mut guard = Machine::new(Guard::chart());
    guard.tick(&mut Eyes { sees_player: false }, Duration::from_secs(1))?;
    assert_eq!(guard.leaf(), Some(Guard::Walk));
    guard.tick(&mut Eyes { sees_player: true }, Duration::from_secs(1))?;
    assert_eq!(guard.leaf(), Some(Guard::Chase));
    Ok(())
}
