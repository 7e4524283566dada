//! Agents that read their neighbours and write into the host's arrays.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::rig::*;

thread_local! {
    static CLONE_COUNT: Cell<usize> = const { Cell::new(0) };
}

#[derive(PartialEq, Debug)]
pub struct Bird {
    value: u64,
    leader: Option<AgentId>,
}

impl Clone for Bird {
    fn clone(&self) -> Self {
        CLONE_COUNT.set(CLONE_COUNT.get() + 1);
        Self { ..*self }
    }
}

/// The value of a bird's leader, its leaf, and whether it is in `Loud`, which is in the second region.
type Sighting = Option<(u64, Option<Name>, bool)>;
/// The world is the value of the bird that panics.
type Sky = Flocking<Bird, Option<u64>, (Sighting, u32), AgentId, Cue>;
type Member<'a> = FlockMember<'a, Bird, Option<u64>, (Sighting, u32), AgentId>;

forms!(Flight: Phase, Sky => {
    Alive(kind = Parallel, on(Phase::Update, look), on(Phase::Drill, look), on(Phase::Exit, look)),
    Wings(parent = Alive, on_event(Cue::Whistle, Glide, action = look)),
    Flap(parent = Wings, when(|cx, _| cx.agent.value % 3 == 0, Glide)),
    Glide(parent = Wings, when(|cx, _| cx.agent.value % 3 == 1, Flap)),
    Voice(parent = Alive),
    Quiet(parent = Voice, when(|cx, _| cx.agent.value % 2 == 0, Loud)),
    Loud(parent = Voice, when(|cx, _| cx.agent.value % 2 == 1, Quiet)),
});

/// Writes what the bird sees of its leader, counts the call, and changes the bird.
fn look(cx: &mut Member, _: &mut Step<Cue>) {
    assert_ne!(*cx.world, Some(cx.agent.value), "the world names this bird");
    let leader = cx.agent.leader.and_then(|id| cx.neighbours.get(id));
    *cx.elements.0 =
        leader.map(|leader| (leader.agent.value, leader.leaf().cloned(), leader.is_in("Loud")));
    *cx.elements.1 += 1;
    cx.agent.value = (cx.agent.value * 7 + leader.map_or(1, |leader| leader.agent.value)) % 100_003;
    leader.into_iter().for_each(|leader| cx.outbox.emit(leader.id));
}

#[derive(Clone, PartialEq, Debug)]
struct Host {
    sightings: Vec<Sighting>,
    look_counts: Vec<u32>,
}

impl Host {
    fn new(len: usize) -> Self {
        Self { sightings: vec![None; len], look_counts: vec![0; len] }
    }

    fn lend(&mut self) -> <Sky as CrowdContext>::World<'_> {
        FlockWorld::new(&None, (&mut self.sightings, &mut self.look_counts))
    }
}

/// Birds that have had one tick. Each follows one from the other end of the crowd.
fn create_flock<D, T>(chart: &T, size: usize) -> (Crowd<D>, Vec<AgentId>, Host)
where
    D: Chart<Context = Sky, Definition = T>,
    T: Definition<Chart = D>,
{
    let (mut crowd, mut host) = (Crowd::new(chart.clone()), Host::new(size));
    let ids =
        Vec::from_iter((0..size as u64).map(|value| crowd.spawn(Bird { value, leader: None })));
    for (&id, &leader) in ids.iter().zip(ids.iter().rev()) {
        crowd.agent_mut(id).unwrap().leader = Some(leader);
    }
    crowd.tick(&host.lend(), SECOND).unwrap();
    (crowd, ids, host)
}

/// Checks that in `call` exactly the birds `ids` look, once each, and see the crowd as it was before.
#[track_caller]
fn assert_sightings<D: Chart<Context = Sky, Name: Named>>(
    crowd: &mut Crowd<D>,
    host: &mut Host,
    ids: &[AgentId],
    call: impl FnOnce(&mut Crowd<D>, &<Sky as CrowdContext>::World<'_>),
) {
    let mut expected = host.clone();
    for &id in ids {
        let leader = crowd.agent(id).unwrap().leader.filter(|&leader| leader != id);
        expected.sightings[id.index()] = leader.and_then(|leader| {
            let leaf = crowd.leaf(leader).map(|leaf| leaf.name().to_owned().into());
            Some((crowd.agent(leader)?.value, leaf, crowd.is_in(leader, "Loud")))
        });
        expected.look_counts[id.index()] += 1;
    }
    call(crowd, &host.lend());
    assert_eq!(*host, expected);
}

/// Makes random edits and calls, and checks what the birds see in each call.
fn run_random_calls<D>(crowd: &mut Crowd<D>, host: &mut Host, rng: &mut Rng)
where
    D: Chart<Context = Sky, Life = Phase, Name: Named>,
{
    let mut copy = crowd.clone();
    for _ in 0..60 {
        let all = Vec::from_iter(crowd.iter().map(|(id, _)| id));
        let [id, other] = [(); 2].map(|()| *rng.choice(&all).unwrap());
        // The last call's changes to its leader must be visible to `id`.
        let leader = crowd.agent(id).unwrap().leader.filter(|leader| all.contains(leader));
        let leader = leader.unwrap_or(other);
        match rng.u8(..7) {
            0 => crowd.agent_mut(leader).unwrap().value += 1,
            1 => crowd.iter_mut().for_each(|(_, bird)| bird.value += 1),
            2 => assert_sightings(crowd, host, &[leader], |crowd, world| {
                crowd.send(world, [leader], Cue::Whistle).unwrap();
            }),
            3 => assert_sightings(crowd, host, &[leader], |crowd, world| {
                let dt = Duration::ZERO;
                crowd.with(world, leader, |bird, cx| bird.trigger(cx, Phase::Drill, dt)).unwrap();
            }),
            4 if leader != id => {
                let (machine, bird) = crowd.take(leader).unwrap();
                assert_sightings(crowd, host, &[id], |crowd, world| {
                    crowd.send(world, [id], Cue::Whistle).unwrap();
                });
                let successor = crowd.insert(machine, bird).unwrap();
                assert_eq!(successor.index(), leader.index());
                if rng.bool() {
                    crowd.agent_mut(id).unwrap().leader = Some(successor);
                }
            }
            5 => {
                copy.clone_from(crowd);
                copy.tick(&host.lend(), SECOND).unwrap();
                crowd.clone_from(&copy);
            }
            _ => crowd.shrink_to_fit(),
        }
        let all = Vec::from_iter(crowd.iter().map(|(id, _)| id));
        let call = rng.u8(..8);
        let ids = if call < 3 { &all[..] } else { &[id] };
        assert_sightings(crowd, host, ids, |crowd, world| match call {
            0 => crowd.tick(world, SECOND).unwrap(),
            1 => crowd.trigger(world, Phase::Drill, SECOND).unwrap(),
            2 => _ = crowd.send_all(world, Cue::Whistle).unwrap(),
            _ => _ = crowd.send(world, ids, Cue::Whistle).unwrap(),
        });
    }
}

#[test]
fn every_call_sees_the_flock_as_it_was_when_the_call_began() {
    each_form!(Flight, |chart| {
        for size in [7, 150, 2100] {
            let (mut crowd, _, mut host) = create_flock(&chart, size);
            run_random_calls(&mut crowd, &mut host, &mut Rng::with_seed(size as u64));
        }
    });
}

#[test]
fn despawn_and_migrate_lend_neighbours_and_elements() {
    let (mut crowd, mut ids, mut host) = create_flock(&Flight::built(), 1500);
    for id in [ids.remove(1200), ids.remove(3)] {
        assert_sightings(&mut crowd, &mut host, &[id], |crowd, world| {
            crowd.despawn(world, id).unwrap();
        });
    }
    // The new chart has none of the old states, which therefore exit.
    let mut states = States::<Phase, Sky>::new();
    states.add("Perch").on(Phase::Update, look);
    let chart = states.chart(Statechart).unwrap();
    assert_sightings(&mut crowd, &mut host, &ids, |crowd, world| {
        crowd.migrate(world, &chart).unwrap();
    });
    assert_sightings(&mut crowd, &mut host, &ids, |crowd, world| {
        crowd.tick(world, SECOND).unwrap();
    });
}

#[test]
fn iter_gives_every_other_agent_by_index_and_a_lone_machine_has_none() {
    let mut states = States::<Life, Flocking<char, (), [String]>>::new();
    states.add("Idle").on(Life::Update, |cx, _| {
        let others = cx.neighbours.iter();
        *cx.elements = others
            .flat_map(|other| [*other.agent, char::from(b'0' + u8::from(other.is_in("Idle")))])
            .collect();
    });
    let (mut crowd, mut lists) =
        (Crowd::new(states.chart(Statechart).unwrap()), vec![String::new(); 4]);
    let [a, b, ..] = ['a', 'b', 'c', 'd'].map(|name| crowd.spawn(name));
    crowd.tick(&FlockWorld::new(&(), &mut lists), SECOND).unwrap();
    assert_eq!(lists, ["b0c0d0", "a0c0d0", "a0b0d0", "a0b0c0"]);

    let (mut machine, mut name) = crowd.take(b).unwrap();
    crowd.take(a).unwrap();
    assert_eq!(crowd.spawn('e').index(), 0);
    crowd.tick(&FlockWorld::new(&(), &mut lists), SECOND).unwrap();
    assert_eq!(lists, ["c1d1", "a0c0d0", "e0d1", "e0c1"]);

    let (neighbours, outbox) = (Neighbours::default(), &Outbox::default());
    let mut cx =
        FlockMember { agent: &mut name, world: &(), neighbours, elements: &mut lists[1], outbox };
    machine.tick(&mut cx, SECOND).unwrap();
    assert_eq!(lists[1], "");
}

#[cfg(feature = "rayon")]
#[test]
fn a_parallel_tick_gives_the_same_agents_arrays_and_output() {
    each_form!(Flight, |chart| {
        for thread_count in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            let (mut serial, ids, mut serial_host) = create_flock(&chart, 11_300);
            // Removals make rows and indices differ.
            ids.iter().step_by(7).for_each(|&id| _ = serial.take(id));
            let (mut parallel, mut parallel_host) = (serial.clone(), serial_host.clone());
            for _ in 0..4 {
                serial.tick(&serial_host.lend(), SECOND).unwrap();
                pool.install(|| parallel.par_tick(&parallel_host.lend(), SECOND)).unwrap();
                assert_eq!(parallel_host, serial_host);
                assert!(parallel.iter().eq(serial.iter()));
                assert!(parallel.drain_output().eq(serial.drain_output()));
            }
        }
    });
}

#[test]
fn a_call_on_one_agent_copies_only_what_has_changed() {
    let (mut crowd, ids, mut host) = create_flock(&Flight::chart(), 3000);
    let before = CLONE_COUNT.get();
    for &id in &ids {
        crowd.send(&host.lend(), [id], Cue::Whistle).unwrap();
    }
    // The first call copies what the tick changed, and each other one the agent before it.
    assert_eq!(CLONE_COUNT.get() - before, 3000 + 2999);
}

#[test]
fn warm_calls_allocate_nothing() {
    each_form!(Flight, |chart| {
        let (mut crowd, ids, mut host) = create_flock(&chart, 2100);
        let mut run_frame = || {
            crowd.tick(&host.lend(), SECOND).unwrap();
            crowd.send(&host.lend(), &ids, Cue::Whistle).unwrap();
            ids.iter().chain(&ids).for_each(|&id| crowd.agent_mut(id).unwrap().value += 1);
            crowd.drain_output().for_each(drop);
        };
        (0..2).for_each(|_| run_frame());
        assert_eq!(allocation_counter::measure(run_frame).count_total, 0);
    });
}

#[test]
fn a_short_array_panics_before_anything_changes() {
    let (mut crowd, ids, mut host) = create_flock(&Flight::chart(), 7);
    let get_state = |crowd: &Crowd<_>| {
        BTreeMap::from_iter(crowd.iter().map(|(id, bird): (_, &Bird)| (id, bird.value)))
    };
    let before = get_state(&crowd);
    host.look_counts.pop();
    let panic = catch_unwind(AssertUnwindSafe(|| crowd.tick(&host.lend(), SECOND))).unwrap_err();
    assert_eq!(
        panic.downcast_ref::<String>().unwrap(),
        "the flock has an agent with index 6, but an array has length 6; \
         give each array an element for every `AgentId::index`"
    );
    assert_eq!(get_state(&crowd), before);

    crowd.take(ids[6]).unwrap();
    assert_sightings(&mut crowd, &mut host, &ids[..6], |crowd, world| {
        crowd.tick(world, SECOND).unwrap();
    });
}

#[test]
fn a_panic_in_a_hook_leaves_the_flock_and_its_world_usable() {
    let (mut crowd, ids, mut host) = create_flock(&Flight::chart(), 7);
    crowd.agent_mut(ids[4]).unwrap().value = u64::MAX;
    let world =
        FlockWorld::new(&Some(u64::MAX), (&mut host.sightings[..], &mut host.look_counts[..]));
    crowd.agent_mut(ids[2]).unwrap().leader = None;
    catch_unwind(AssertUnwindSafe(|| crowd.tick(&world, SECOND))).unwrap_err();
    crowd.despawn(&world, ids[4]).unwrap();
    assert_eq!(crowd.send(&world, [ids[0]], Cue::Whistle), Ok(1));

    let survivors = those(&ids, |number| number != 4);
    assert_sightings(&mut crowd, &mut host, &survivors, |crowd, world| {
        crowd.tick(world, SECOND).unwrap();
    });
}

#[test]
#[should_panic = "another call is using this `FlockWorld`"]
fn a_world_serves_one_call_at_a_time() {
    let (mut crowd, ids, mut host) = create_flock(&Flight::chart(), 7);
    let (mut other, world) = (crowd.clone(), host.lend());
    _ = crowd.with(&world, ids[0], |_, _| Ok(other.tick(&world, SECOND)));
}
