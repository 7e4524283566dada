//! Spawning, despawning and stale handles.

use crate::rig::*;

#[test]
fn despawn_runs_every_exit_and_returns_the_data() {
    each_crowd!(|crowd, ids| {
        crowd.send(&CALM, those(&ids, |n| n % 3 == 1), Cue::Stun).unwrap();
        crowd.switch(&CALM, those(&ids, |n| n % 3 == 2), Guard::Rooted).unwrap();
        hush(&mut crowd);
        for (number, &id) in ids.iter().enumerate() {
            assert_eq!(crowd.despawn(&CALM, id), Ok(body(number)));
        }
        assert_said(&mut crowd, &ids, |n| {
            ["-Idle -Awake", "-Stunned -Idle -Awake", "-Rooted"][n % 3]
        });
        assert!(crowd.is_empty());
    });
}

#[test]
fn agent_that_never_started_leaves_without_a_hook() {
    each_crowd!(|crowd, ids| {
        let newcomer = crowd.spawn(body(0));
        assert_eq!(crowd.despawn(&CALM, newcomer), Ok(body(0)));
        assert_said(&mut crowd, &ids, |_| "");
    });
}

#[test]
fn stale_handle_reaches_nobody_even_when_its_place_is_filled() {
    each_crowd!(|crowd, ids| {
        let last = ids.len() - 1;
        let stale = ids[last];
        crowd.despawn(&CALM, stale).unwrap();
        let heir = crowd.spawn(body(last));
        crowd.tick(&CALM, SECOND).unwrap();
        hush(&mut crowd);

        assert!(crowd.is_in(heir, Guard::Idle) && !crowd.is_in(stale, Guard::Idle));
        assert!(crowd.agent(stale).is_none() && crowd.agent_mut(stale).is_none());
        assert!(crowd.leaf(stale).is_none() && crowd.machine(stale).is_none());
        assert!(crowd.observer(stale).is_none() && crowd.take(stale).is_none());
        assert_eq!(crowd.with(&CALM, stale, |m, cx| m.stop(cx)), Err(Error::StaleHandle));
        let failure = CrowdError::Agents(vec![(stale, Error::StaleHandle)]);
        assert_eq!(crowd.despawn(&CALM, stale).unwrap_err(), failure);
        assert_eq!(crowd.switch(&CALM, [stale], Guard::Chase).unwrap_err(), failure);
        assert_eq!(crowd.send(&CALM, [stale, ids[2]], Cue::Stun).unwrap_err(), failure);
        assert_said(&mut crowd, &ids, |n| if n == 2 { "+Stunned" } else { "" });
        assert_eq!(crowd.len(), ids.len());
    });
}

#[test]
fn handles_follow_their_agents_through_switches_and_despawns() {
    each_crowd!(|crowd, ids| {
        crowd.tick(&ALARM, SECOND).unwrap();
        for id in those(&ids, |n| n % 3 == 0) {
            crowd.despawn(&CALM, id).unwrap();
        }
        hush(&mut crowd);
        crowd.tick(&CALM, SECOND).unwrap();
        assert_said(&mut crowd, &ids, |n| if n % 3 == 0 { "" } else { ["run", "idle"][n % 2] });

        let left = Vec::from_iter((0..ids.len()).filter(|n| n % 3 != 0).map(|n| (ids[n], n)));
        assert_eq!(sorted(crowd.iter().map(|(id, body)| (id, body.number))), left);
        assert_eq!(sorted(crowd.iter_mut().map(|(id, body)| (id, body.number))), left);
        assert_eq!([crowd.len(), crowd.count(Guard::Awake)], [left.len(); 2]);
    });
}

#[test]
fn newcomer_inherits_no_timer_stack_or_parked_request() {
    each_crowd!(|crowd, ids| {
        crowd.send(&CALM, [ids[0]], Cue::Stun).unwrap();
        crowd.switch(&CALM, [ids[1]], Guard::Nap).unwrap();
        crowd.switch(&CALM, [ids[2]], Guard::Rooted).unwrap();
        crowd.with(&CALM, ids[2], |machine, cx| machine.park(cx, Guard::Chase)).unwrap();
        for &id in &ids[..3] {
            crowd.take(id).unwrap();
        }
        let newcomers = [0, 1, 2].map(|number| crowd.spawn(body(number)));
        hush(&mut crowd);

        (0..2).for_each(|_| crowd.tick(&CALM, 5 * SECOND).unwrap());
        assert_said(
            &mut crowd,
            &ids,
            |n| if n < 3 { "+Awake +Idle idle idle" } else { "idle idle" },
        );
        for machine in newcomers.map(|id| crowd.machine(id).unwrap()) {
            assert_eq!(machine.suspended().count(), 0);
            assert_eq!((machine.parked(), machine.previous()), (None, None));
            assert_eq!(machine.time_in(Guard::Idle), Some(10 * SECOND));
        }
    });
}
