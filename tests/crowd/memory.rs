//! How much memory a sentry of twelve states takes, without its own data and the shared chart.

use crate::rig::*;

const FRAME: Duration = Duration::from_millis(16);
const TICKS: u32 = 500;

/// Rolled on every tick. Each state leaves on a face of its own, so sentries spread over the tree.
pub struct Die(u32);

fn roll(die: &mut Die, _: &mut Step) {
    die.0 = die.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
}

/// Holds on `FACES` of the 256, from `FIRST` on.
fn shows<const FIRST: u32, const FACES: u32>(die: &Die, _: &Step) -> bool {
    (die.0 >> 24).wrapping_sub(FIRST) < FACES
}

forms!(Sentry: Life, Own<Die> => {
    Alive(on(Life::Update, roll), when(shows::<0, 1>, Dead)),
    Patrol(parent = Alive, when(shows::<10, 2>, Combat)),
    Idle(parent = Patrol, when(shows::<20, 5>, Walk)),
    Walk(parent = Patrol, when(shows::<30, 5>, Idle)),
    Combat(parent = Alive, when(shows::<40, 1>, Flee)),
    Chase(parent = Combat, when(shows::<50, 7>, Attack)),
    Attack(parent = Combat),
    Windup(parent = Attack, when(shows::<60, 13>, Strike)),
    Strike(parent = Attack, when(shows::<80, 25>, Recover)),
    Recover(parent = Attack, when(shows::<110, 10>, Chase)),
    Flee(parent = Alive, when(shows::<120, 4>, Patrol)),
    Dead(on(Life::Update, roll), when(shows::<130, 4>, Alive)),
});

/// What `make` returns, and its size with all that it holds on the heap.
fn weigh<T>(make: impl FnOnce() -> T) -> (T, usize) {
    let mut value = None;
    let heap = allocation_counter::measure(|| value = Some(make())).bytes_current;
    (value.unwrap(), size_of::<T>() + usize::try_from(heap).unwrap())
}

#[test]
fn machine_takes_at_most_96_bytes() {
    each_form!(Sentry, |chart| {
        let (machine, bytes) = weigh(|| {
            let (mut machine, mut die) = (Machine::new(chart.clone()), Die(1));
            (0..TICKS).for_each(|_| machine.tick(&mut die, FRAME).unwrap());
            machine
        });
        println!("{bytes} bytes");
        assert!(machine.previous().is_some(), "the sentry has switched");
        assert!(bytes <= 96);
    });
}

fn assert_crowd_takes_at_most_48_bytes_an_agent<D, T>(chart: T)
where
    D: Chart<Context = Own<Die>, Definition = T>,
    T: Definition<Chart = D>,
{
    const AGENTS: usize = 102_400;
    let (crowd, bytes) = weigh(|| {
        let mut crowd = Crowd::new(chart);
        (0..AGENTS as u32).for_each(|n| _ = crowd.spawn(Die(n.wrapping_mul(2_654_435_761))));
        (0..TICKS).for_each(|_| crowd.tick(&(), FRAME).unwrap());
        crowd
    });
    for leaf in ["Idle", "Walk", "Chase", "Windup", "Strike", "Recover", "Flee", "Dead"] {
        assert!(crowd.count(leaf) > AGENTS / 100, "{leaf} is in use");
    }
    let bytes = bytes - AGENTS * size_of::<Die>();
    println!("{:.1} bytes an agent", bytes as f64 / AGENTS as f64);
    assert!(bytes <= 48 * AGENTS);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "51 million agent ticks; run with --release")]
fn built_crowd_takes_at_most_48_bytes_an_agent() {
    assert_crowd_takes_at_most_48_bytes_an_agent(Sentry::built());
}

#[test]
#[cfg_attr(debug_assertions, ignore = "51 million agent ticks; run with --release")]
fn derived_crowd_takes_at_most_48_bytes_an_agent() {
    assert_crowd_takes_at_most_48_bytes_an_agent(Sentry::chart());
}

#[test]
fn shrink_to_fit_releases_the_memory_of_despawned_agents() {
    let mut states = States::<Life, Own<u32>>::new();
    states.add("Sleep").after(Duration::from_secs(60), "Sleep");
    let chart = states.chart(Statechart).unwrap();
    let [before, after] = [false, true].map(|shrinks| {
        let (crowd, bytes) = weigh(|| {
            let mut crowd = Crowd::new(chart.clone());
            let ids = Vec::from_iter((0..200_000).map(|agent| crowd.spawn(agent)));
            crowd.tick(&(), FRAME).unwrap();
            for (_, &id) in ids.iter().enumerate().filter(|(index, _)| index % 20_000 != 0) {
                crowd.despawn(&(), id).unwrap();
            }
            if shrinks {
                crowd.shrink_to_fit();
            }
            crowd
        });
        assert_eq!((crowd.len(), crowd.count("Sleep")), (10, 10));
        bytes
    });
    println!("{before} bytes shrank to {after}");
    assert!(after * 25 < before);
}
