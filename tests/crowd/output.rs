//! What hooks emit, and in which order the host gets it.

use crate::rig::*;

#[test]
fn output_keeps_the_order_of_calls_and_of_the_handles_given() {
    each_crowd!(|crowd, ids| {
        let last = ids.len() - 1;
        crowd.send(&CALM, [ids[last], ids[1], ids[4]], Cue::Stun).unwrap();
        crowd.switch(&CALM, [ids[3], ids[0]], Guard::Chase).unwrap();
        crowd.despawn(&CALM, ids[2]).unwrap();
        let stuns = [(last, "+Stunned"), (1, "+Stunned"), (4, "+Stunned")];
        let orders = [(3, "-Idle"), (3, "+Chase"), (0, "-Idle"), (0, "+Chase")];
        let exits = [(2, "-Idle"), (2, "-Awake")];
        assert_eq!(Vec::from_iter(crowd.drain_output()), [&stuns[..], &orders, &exits].concat());
        assert_eq!(crowd.drain_output().count(), 0);
    });
}

/// Some ticks that keep regrouping the guards, and all that they emit.
fn skirmish<D: Chart<Context = Game>>(crowd: &mut Crowd<D>, ids: &[AgentId]) -> Vec<Word> {
    for turn in 0..6 {
        crowd.send(&CALM, those(ids, |n| n % 7 == turn), Cue::Stun).unwrap();
        crowd.tick(&ALARM, SECOND).unwrap();
    }
    crowd.drain_output().collect()
}

#[test]
fn same_calls_give_the_same_order() {
    each_crowd!(|crowd, ids| {
        let (mut twin, _) = idle_crowd(crowd.chart(), ids.len());
        let output = skirmish(&mut crowd, &ids);
        assert_eq!(output, skirmish(&mut twin, &ids));
        let third = output.iter().filter(|&&(number, _)| number == 2).map(|&(_, word)| word);
        assert_eq!(
            Vec::from_iter(third).join(" "),
            "idle -Idle +Chase run +Stunned -Stunned run run -Chase +Idle"
        );
    });
}

#[test]
fn rollback_brings_back_the_handles_and_repeats_the_output() {
    each_crowd!(|crowd, ids| {
        crowd.tick(&ALARM, SECOND).unwrap();
        crowd.switch(&CALM, [ids[1]], Guard::Nap).unwrap();
        let saved = crowd.clone();
        let output = skirmish(&mut crowd, &ids);
        crowd.despawn(&CALM, ids[3]).unwrap();
        crowd.clone_from(&saved);
        assert_eq!(crowd.agent(ids[3]), Some(&body(3)));
        assert_eq!(skirmish(&mut crowd, &ids), output);
    });
}
