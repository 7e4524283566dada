//! Push and pop.

use crate::prelude::*;

chart!(Worker: Statechart, SlowWorker: EnterUpdate => {
    Alive(when(flag("work"), Work), on_event(Cue("stun"), push(Stunned))),
    Work(parent = Alive, behavior = Updates, every(secs(2), say("sweat"))),
    Dig(parent = Work, after(secs(3), Haul), on_event(Cue("haul"), Haul)),
    Haul(parent = Work, after_ticks(3, Dig)),
    Stunned(parent = Alive, on_event(Cue("wake"), pop)),
    Dizzy(parent = Stunned),
    Groggy(parent = Stunned),
    Chat(parent = Alive),
    Dead,
});

#[test]
fn push_suspends_below_the_common_ancestor_and_pop_resumes_without_enter() {
    both!(Worker, |m| {
        m.start();
        assert_eq!(m.cue("stun"), "Dig.Suspend Work.Suspend +Stunned +Dizzy");
        assert_eq!([m.tick(), names(m.suspended())], ["Alive Stunned Dizzy", "Work Dig"]);
        assert_eq!((m.is_in("Dig"), m.cue("haul").as_str()), (false, "[ignored]"));
        assert_eq!(m.cue("wake"), "-Dizzy -Stunned Work.Resume Dig.Resume");
        assert_eq!([m.tick(), names(m.suspended())], ["Alive Work Dig", ""]);
    });
}

#[test]
fn hooks_can_push_and_pop() {
    both!(Worker, |m| {
        m.start();
        m.on("Dig", |_, step| step.push("Chat"));
        m.on("Chat", |_, step| step.pop());
        assert_eq!(m.tick(), "Alive Work Dig Dig.Suspend Work.Suspend +Chat");
        assert_eq!(m.tick(), "Alive Chat -Chat Work.Resume Dig.Resume");
    });
}

#[test]
fn suspension_freezes_timers_and_data() {
    for pause in [secs(60), Duration::MAX] {
        both!(Worker, |m| {
            m.tick();
            m.push("Chat");
            assert_eq!([(); 5].map(|()| m.tick_by(pause)), ["Alive Chat"; 5]);
            assert_eq!((m.time_in("Dig"), m.updates("Work")), (Some(secs(1)), Some(1)));
            m.pop();
            assert_eq!(
                [m.tick(), m.tick()],
                ["Alive Work Dig (sweat)", "Alive Work Dig -Dig +Haul"]
            );
            assert_eq!((m.time_in("Work"), m.updates("Work")), (Some(secs(3)), Some(3)));
        });
    }
}

#[test]
fn suspension_freezes_a_count_of_ticks() {
    both!(Worker, |m| {
        m.start_in("Haul");
        m.tick();
        m.push("Chat");
        assert_eq!([(); 5].map(|()| m.tick()), ["Alive Chat"; 5]);
        m.pop();
        assert_eq!(m.ticks_until("Dig", secs(1)), 2);
    });
}

#[test]
fn pops_undo_pushes_latest_first() {
    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        assert_eq!(m.push("Stunned"), "Chat.Suspend +Stunned +Dizzy");
        assert_eq!(m.switch("Groggy"), "-Dizzy +Groggy");
        assert_eq!(m.pop(), "-Groggy -Stunned Chat.Resume");
        assert_eq!(m.pop(), "-Chat Work.Resume Dig.Resume");
    });
}

#[test]
fn suspended_states_never_veto_but_the_pushed_one_may() {
    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        m.stubborn(&["Chat"]);
        assert_eq!(m.pop(), "[vetoed by Chat]");
        m.stubborn(&["Work", "Dig"]);
        assert_eq!(m.switch("Dead"), "-Chat -Dig -Work -Alive +Dead");
    });
}

#[test]
fn a_condition_or_switch_that_names_a_suspended_state_stays() {
    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        m.flags(&["work"]);
        assert_eq!([m.tick(), m.switch("Dig")], ["Alive Chat", "[stayed]"]);
    });
}

#[test]
fn pushing_an_active_or_suspended_state_is_a_stay() {
    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        assert_eq!(["Alive", "Chat", "Work", "Dig"].map(|state| m.push(state)), ["[stayed]"; 4]);
        assert_eq!(m.pop(), "-Chat Work.Resume Dig.Resume");
    });
}

#[test]
fn leaving_the_pushed_state_in_any_other_way_exits_what_it_suspended() {
    both!(Worker, |m| {
        m.start();
        m.push("Chat");
        assert_eq!(m.fork().stop(), "-Chat -Dig -Work -Alive");
        assert_eq!(m.fork().switch("Haul"), "-Chat -Dig -Work +Work +Haul");
        assert_eq!(m.switch("Stunned"), "-Chat -Dig -Work +Stunned +Dizzy");
        assert_eq!((m.suspended().count(), m.updates("Work")), (0, None));
    });
}

#[test]
fn an_empty_pop_is_an_error() {
    both!(Worker, |m| {
        m.start_in("Stunned");
        let error = "[nothing to pop: no state has been pushed here]";
        assert_eq!([m.pop(), m.cue("wake"), m.tick()], [error, error, "Alive Stunned Dizzy"]);
    });
}

#[test]
fn the_whole_chain_starts_at_the_pushed_state() {
    both!(SlowWorker, |m| {
        m.tick();
        assert_eq!(
            [m.push("Stunned"), m.tick()],
            ["Dig.Suspend Work.Suspend", "Alive +Stunned +Dizzy"]
        );
        assert_eq!([m.switch("Groggy"), m.tick()], ["-Stunned -Dizzy", "Alive +Stunned +Groggy"]);
        assert_eq!(
            [m.pop(), m.tick()],
            ["-Stunned -Groggy Work.Resume Dig.Resume", "Alive Work Dig (sweat)"]
        );
    });
}

#[test]
fn reentering_the_pushed_state_keeps_its_stack_entry() {
    both!(SlowWorker, |m| {
        m.tick();
        m.push("Stunned");
        m.tick();
        assert_eq!([m.reenter("Stunned"), m.tick()], ["-Stunned -Dizzy", "Alive +Stunned +Dizzy"]);
        assert_eq!(m.pop(), "-Stunned -Dizzy Work.Resume Dig.Resume");
    });
}

#[test]
fn a_request_from_the_exit_of_a_suspended_state_is_dropped_with_its_switch() {
    both!(Worker, |m| {
        m.start();
        m.push("Dizzy");
        m.on("-Dig", |_, step| step.switch("Dead"));
        m.on("+Groggy", |_, step| step.switch("Chat"));
        assert_eq!(m.switch("Groggy"), "-Dizzy -Dig -Work +Groggy -Groggy -Stunned +Chat");
        assert_eq!(
            m.notes(),
            "Dizzy -> Groggy (host); request for Dead dropped at Dig; Groggy -> Chat (asked by Groggy)"
        );
    });
}

#[test]
fn only_the_pushes_that_an_event_really_makes_count_towards_the_limit() {
    let send_to_regions = |first_target: To| {
        let mut states = States::<Life, Own<(), u8>>::new();
        states.limits(Limits { stack: 1, ..Limits::DEFAULT });
        states.add("Both").kind(Kind::Parallel);
        for (region, target) in [("A", first_target), ("B", To::push("B2"))] {
            states.add(region).parent("Both");
            states.add(format!("{region}1")).parent(region).on_event(0, target);
            states.add(format!("{region}2")).parent(region);
        }
        let mut machine = Machine::new(states.chart(Statechart).unwrap());
        let result = machine.send(&mut (), 0);
        (result, names(machine.leaves()))
    };
    assert_eq!(send_to_regions("A2".into()), (Ok(true), "A2 B2".into()));
    let error = Error::StackFull { target: "B2".into(), limit: 1 };
    assert_eq!(send_to_regions(To::push("A2")), (Err(error), "A2 B1".into()));
}

#[test]
fn a_push_that_a_deeper_edge_outranks_does_not_count_towards_the_limit() {
    let mut states = States::<Life, Own<(), u8>>::new();
    states.limits(Limits { stack: 1, ..Limits::DEFAULT });
    states.add("All").kind(Kind::Parallel).on_event(0, To::push("Menu"));
    states.add("A").parent("All");
    for (region, target) in [("B", To::from("B2")), ("C", To::push("C2"))] {
        states.add(region).parent("All");
        states.add(format!("{region}1")).parent(region).on_event(0, target);
        states.add(format!("{region}2")).parent(region);
    }
    states.add("Menu");
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    assert_eq!(machine.send(&mut (), 0), Ok(true));
    assert_eq!(names(machine.leaves()), "A B2 C2");
}
