//! Saving whole crowds.

use std::assert_matches;

use fastrand::Rng;

use crate::quest::{Quest, party};
use crate::rig::*;
use crate::saves::travelled;

type Yard = Emitting<u32, (), u32, u8>;

fn shout(cx: &mut Emitter<'_, u32, (), u32>, _: &mut Step<'_, u8>) {
    cx.outbox.emit(*cx.agent);
}

/// Has agents that tick in runs, alone and not at all, and wakes some before their alarms ring.
fn yard(rule: impl LifeRule<Phase>) -> Built<Phase, Yard> {
    let mut states = States::<Phase, Yard>::new();
    let nap = states.add("Nap").on(Phase::Exit, shout);
    nap.after_with(|cx, _| secs((*cx.agent % 9).into()), "Dig");
    nap.on_event(0, "Sing");
    states.add("Dig").saved_behavior(Count(0)).on(Phase::Update, shout).after_ticks(3, "Doze");
    states.add("Doze").on(Phase::Exit, shout).after_ticks(5, "Nap");
    states.add("Sing").on(Phase::Update, shout).after(secs(6), "Nap");
    states.add("Stun").on(Phase::Update, shout).after(secs(2), To::POP);
    states.root().on_event(1, To::push("Stun"));
    states.chart(rule).unwrap()
}

#[test]
fn a_loaded_crowd_emits_in_the_same_order_and_hands_out_the_same_handles() {
    for (chart, size, ticks) in
        [(yard(Statechart), 40, 80), (yard(EnterUpdate), 100, 40), (yard(Statechart), 4200, 6)]
    {
        let [plain, reloaded] = [false, true].map(|reloads| {
            let (mut crowd, mut rng) = (Crowd::new(chart.clone()), Rng::with_seed(1));
            let mut ids: Vec<_> = (0..size).map(|agent| crowd.spawn(agent)).collect();
            let mut output = Vec::new();
            for tick in 0..ticks {
                for _ in 0..4 {
                    let index = rng.usize(..ids.len());
                    match rng.u8(..8) {
                        0 | 1 if ids.len() > 9 => {
                            _ = crowd.despawn(&(), ids.remove(index)).unwrap()
                        }
                        2 => ids.push(crowd.spawn(size + tick)),
                        _ => _ = crowd.send(&(), [ids[index]], rng.u8(..2)).unwrap(),
                    }
                }
                crowd.tick(&(), secs(1)).unwrap();
                output.extend(crowd.drain_output());
                if reloads {
                    crowd = Crowd::load(chart.clone(), &crowd.save().unwrap()).unwrap();
                }
            }
            (output, ids)
        });
        assert!(plain.0.len() > size as usize);
        assert_eq!(plain, reloaded);
    }
}

fn future(mut crowd: Crowd<Quest>) -> Vec<String> {
    (0..20).for_each(|_| crowd.tick(&(), secs(1)).unwrap());
    crowd.drain_output().collect()
}

#[test]
fn handles_travel_with_the_save_and_stale_ones_stay_stale() {
    let (crowd, ids) = party();
    for (save, ids) in travelled(&(crowd.save().unwrap(), ids)) {
        let mut loaded = Crowd::load(Quest::chart(), &save).unwrap();
        assert_eq!(future(loaded.clone()), future(crowd.clone()));
        loaded.spawn(7);
        let agents: Vec<_> = ids.iter().map(|&id| loaded.agent(id).copied()).collect();
        assert_eq!(agents, [Some(0), Some(1), None, Some(3)]);
    }
}

#[test]
fn an_observed_crowd_hears_nothing_on_loading_and_every_tick_after_it() {
    let mut crowd = Crowd::new(chart("A"));
    let id = crowd.spawn(Log::new());
    crowd.tick(&(), secs(1)).unwrap();
    let mut loaded = Crowd::load(chart("A"), &crowd.save().unwrap()).unwrap().observed::<Trace>();
    loaded.tick(&(), secs(1)).unwrap();
    assert_eq!(loaded.observer(id).unwrap().to_string(), "1 A.Update\n");
}

#[test]
fn a_sleeper_is_ticked_by_a_chart_that_has_given_it_work_or_a_shorter_delay() {
    let mut states = list("A B");
    states.find("A").unwrap().after(secs(60), "B");
    let mut crowd = Crowd::new(states.chart(Statechart).unwrap());
    let id = crowd.spawn(Log::new());
    crowd.tick(&(), secs(1)).unwrap();

    let (mut shorter, mut busier) = (list("A B"), list("A B"));
    shorter.find("A").unwrap().after(secs(2), "B");
    busier.find("A").unwrap().when(|_, _| true, "B");
    for states in [shorter, busier] {
        let chart = states.chart(Statechart).unwrap();
        let mut loaded = Crowd::load(chart, &crowd.save().unwrap()).unwrap();
        loaded.tick(&(), secs(1)).unwrap();
        assert!(loaded.is_in(id, "B"));
    }
}

#[test]
fn a_misfit_names_its_agent_and_salvage_reports_only_that_one() {
    let mut crowd = Crowd::new(chart("A B"));
    let [stays, strays] = [(); 2].map(|()| crowd.spawn(Log::new()));
    crowd.tick(&(), secs(1)).unwrap();
    crowd.switch(&(), [strays], "B").unwrap();
    let (save, lost) = (crowd.save().unwrap(), vec![Loss::Removed("B".into())]);

    let cause = LoadError::Misfit(lost.clone()).into();
    assert_eq!(
        Crowd::load(chart("A"), &save).err(),
        Some(LoadError::Machine { agent: strays, cause })
    );
    let (crowd, reports) = Crowd::salvage(chart("A"), &save, &()).unwrap();
    assert_matches!(&reports[..], [(agent, report)] if *agent == strays && report.lost == lost);
    assert_eq!(crowd.agent(stays).unwrap(), &["+A"]);
    assert_eq!(crowd.agent(strays).unwrap(), &["+A", "-A", "+B", "+A"]);
}

#[test]
fn undrained_output_and_agents_of_another_type_are_errors() {
    let mut crowd = Crowd::new(yard(Statechart));
    let id = crowd.spawn(1);
    crowd.tick(&(), secs(1)).unwrap();
    assert_eq!(crowd.save(), Err(SaveError::Undrained));
    crowd.drain_output().for_each(drop);
    let error = Crowd::load(chart("Dig"), &crowd.save().unwrap()).unwrap_err();
    assert_matches!(error, LoadError::Agent { agent, .. } if agent == id);
}

#[test]
fn a_crowd_that_has_shrunk_has_a_small_save_and_keeps_its_handles_stale() {
    let mut states = States::<Life, Own<u32>>::new();
    states.add("Idle").after(secs(60), "Idle");
    let mut crowd = Crowd::new(states.chart(Statechart).unwrap());
    let ids = Vec::from_iter((0..200_000).map(|agent| crowd.spawn(agent)));
    crowd.tick(&(), secs(1)).unwrap();
    for (_, &id) in ids.iter().enumerate().filter(|(index, _)| index % 20_000 != 0) {
        crowd.despawn(&(), id).unwrap();
    }
    let json = serde_json::to_string(&crowd.save().unwrap()).unwrap();
    assert!(json.len() < 5000, "{} bytes", json.len());

    let mut loaded =
        Crowd::load(crowd.chart().clone(), &serde_json::from_str(&json).unwrap()).unwrap();
    assert_eq!((loaded.len(), Vec::from_iter(&loaded)), (10, Vec::from_iter(&crowd)));
    (0..3000).for_each(|agent| assert_eq!(loaded.spawn(agent), crowd.spawn(agent)));
    assert_eq!(ids.iter().filter(|&&id| loaded.agent(id).is_some()).count(), 10);
}
