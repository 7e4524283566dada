//! Errors of single agents, and panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::rig::*;

#[test]
fn errors_name_their_agents_and_the_others_still_tick() {
    each_crowd!(|crowd, ids| {
        let Err(CrowdError::Agents(mut failures)) =
            crowd.tick(&World { typo: true, ..ALARM }, SECOND)
        else {
            panic!("the tick should fail for some guards");
        };
        failures.sort_by_key(|&(id, _)| id);
        let culprits = those(&ids, |n| n % 4 == 1);
        assert_eq!(failures, Vec::from_iter(culprits.iter().map(|&id| (id, typo()))));
        assert_said(&mut crowd, &ids, |n| ["idle -Idle +Chase", "idle"][n % 2]);

        assert_eq!(crowd.tick(&CALM, SECOND), Ok(()));
        assert_said(&mut crowd, &ids, |n| ["run", "idle"][n % 2]);
    });
}

#[test]
fn message_names_the_first_agent_and_counts_the_rest() {
    each_form!(Guard, |chart| {
        let cause = "agent 1v0: the chart has no state `Chace`; did you mean `Chase`?";
        for (size, rest) in [(2, ""), (10, " (and 2 more failed)")] {
            let (mut crowd, _) = idle_crowd(&chart, size);
            let error = crowd.tick(&World { typo: true, ..CALM }, SECOND).unwrap_err();
            assert_eq!(error.to_string(), format!("{cause}{rest}"));
        }
    });
}

#[test]
fn stopped_agent_fails_an_order_that_the_others_obey() {
    each_crowd!(|crowd, ids| {
        crowd.with(&CALM, ids[3], |machine, cx| machine.stop(cx)).unwrap();
        let failure = CrowdError::Agents(vec![(ids[3], Error::Stopped)]);
        assert_eq!(crowd.switch_all(&CALM, Guard::Chase), Err(failure));
        assert_said(&mut crowd, &ids, |n| if n == 3 { "-Idle -Awake" } else { "-Idle +Chase" });
    });
}

#[test]
fn caught_panic_poisons_only_the_agent_whose_hook_it_was() {
    each_crowd!(|crowd, ids| {
        let (saved, culprit) = (crowd.clone(), ids.len() - 2);
        let trapped = World { trap: Some(culprit), ..CALM };
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.tick(&trapped, SECOND))).is_err());
        crowd.drain_output().for_each(drop);

        let poisoned = CrowdError::Agents(vec![(ids[culprit], Error::Poisoned)]);
        assert_eq!(crowd.tick(&CALM, SECOND), Err(poisoned));
        assert_said(&mut crowd, &ids, |n| if n == culprit { "" } else { "idle" });

        assert_eq!(crowd.despawn(&CALM, ids[culprit]), Ok(body(culprit)));
        assert_eq!(crowd.drain_output().count(), 0, "a poisoned agent gets no exit phase");
        assert_eq!(crowd.despawn(&CALM, ids[0]), Ok(body(0)));
        assert_said(&mut crowd, &ids, |n| if n == 0 { "-Idle -Awake" } else { "" });
        assert_eq!(crowd.tick(&CALM, SECOND), Ok(()));

        crowd.clone_from(&saved);
        assert_eq!(crowd.tick(&CALM, SECOND), Ok(()));
        assert_said(&mut crowd, &ids, |_| "idle");
    });
}

#[test]
fn output_from_before_a_panic_is_kept() {
    each_crowd!(|crowd, ids| {
        crowd.tick(&CALM, SECOND).unwrap();
        let expected = Vec::from_iter(crowd.clone().drain_output());
        let trapped = World { trap: Some(1), ..CALM };
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.tick(&trapped, SECOND))).is_err());
        assert_eq!(expected.len(), ids.len());
        assert_eq!(Vec::from_iter(crowd.drain_output().take(expected.len())), expected);
    });
}

#[test]
fn panic_in_a_lent_machine_returns_it_to_the_crowd() {
    each_crowd!(|crowd, ids| {
        let lend =
            || crowd.with(&CALM, ids[2], |_, _| -> Result<(), Error> { panic!("in the host") });
        assert!(catch_unwind(AssertUnwindSafe(lend)).is_err());
        assert_eq!(crowd.tick(&CALM, SECOND), Ok(()));
        assert_said(&mut crowd, &ids, |_| "idle");
    });
}

#[test]
fn machine_of_a_poisoned_agent_is_poisoned() {
    each_crowd!(|crowd, ids| {
        let trapped = World { trap: Some(5), ..CALM };
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.tick(&trapped, SECOND))).is_err());
        let (machine, data) = crowd.take(ids[5]).unwrap();
        assert_eq!((machine.is_poisoned(), data), (true, body(5)));
    });
}

#[test]
fn errors_of_a_call_that_panicked_do_not_reach_the_next_call() {
    each_crowd!(|crowd, ids| {
        let trapped = World { typo: true, trap: Some(ids.len() - 2), ..ALARM };
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.tick(&trapped, SECOND))).is_err());
        assert_eq!(crowd.despawn(&CALM, ids[0]), Ok(body(0)));
    });
}
