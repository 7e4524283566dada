//! Shallow and deep history.

use crate::prelude::*;

chart!(Radio: Statechart => {
    Off,
    On(on_event(Cue("bounce"), Deep, reenter)),
    Tuner(parent = On),
    Am(parent = Tuner),
    Fm(parent = Tuner, on_event(Cue("recall"), Deep)),
    Disc(parent = On),
    Play(parent = Disc),
    Pause(parent = Disc),
    Menu(start(LastPage)),
    Sound(parent = Menu),
    Clock(parent = Menu),
    #[history] Shallow(parent = On, kind = ShallowHistory),
    #[history] Deep(parent = On, kind = DeepHistory, start(Pause, action = say("first visit"))),
    #[history] LastPage(parent = Menu, kind = ShallowHistory, start(Clock)),
});

#[test]
fn shallow_history_restores_the_child_and_deep_history_the_leaf() {
    both!(Radio, |m| {
        m.start_in("Fm");
        m.switch("Off");
        assert_eq!(m.fork().switch("Shallow"), "-Off +On +Tuner +Am");
        assert_eq!(m.fork().switch("Deep"), "-Off +On +Tuner +Fm");
        m.switch("Pause");
        m.switch("Off");
        assert_eq!(m.fork().switch("Shallow"), "-Off +On +Disc +Play");
        assert_eq!(m.fork().switch("Deep"), "-Off +On +Disc +Pause");
        assert_eq!(m.switch("On"), "-Off +On +Tuner +Am", "the parent itself has no memory");
    });
}

#[test]
fn the_first_visit_takes_the_default_of_the_history_or_else_of_its_parent() {
    both!(Radio, |m| {
        m.start();
        assert_eq!(m.fork().switch("Deep"), "-Off +On (first visit) +Disc +Pause");
        assert_eq!(m.switch("Shallow"), "-Off +On +Tuner +Am");
    });
}

#[test]
fn history_can_be_a_parents_default() {
    both!(Radio, |m| {
        m.start();
        assert_eq!(m.switch("Menu"), "-Off +Menu +Clock");
        m.switch("Sound");
        m.switch("Off");
        assert_eq!(m.switch("Menu"), "-Off +Menu +Sound");
    });
}

#[test]
fn history_is_never_active() {
    both!(Radio, |m| {
        m.start_in("Deep");
        assert_eq!(
            (m.path().as_str(), m.is_in("Deep"), m.time_in("Deep")),
            ("On Disc Pause", false, None)
        );
    });
}

#[test]
fn history_is_recorded_only_when_its_parent_exits() {
    both!(Radio, |m| {
        m.start_in("Play");
        m.switch("Off");
        m.switch("Pause");
        m.switch("Fm");
        assert_eq!(m.cue("recall"), "-Fm -Tuner +Disc +Play");
    });
}

#[test]
fn what_an_edge_to_history_exits_follows_from_where_the_history_is() {
    both!(Radio, |m| {
        m.start_in("Am");
        m.switch("Off");
        m.switch("Fm");
        assert_eq!(m.cue("recall"), "-Fm -Tuner +Tuner +Am");
    });
}

#[test]
fn an_edge_that_leaves_the_parent_comes_back_to_what_it_just_recorded() {
    both!(Radio, |m| {
        m.start_in("Fm");
        assert_eq!(m.cue("bounce"), "-Fm -Tuner -On +On +Tuner +Fm");
    });
}

#[test]
fn a_machine_that_starts_anew_has_no_history() {
    both!(Radio, |m| {
        m.start_in("Sound");
        m.switch("Off");
        m.stop();
        m.start();
        assert_eq!(m.switch("Menu"), "-Off +Menu +Clock");
    });
}

#[test]
fn a_push_inside_the_parent_is_recorded_as_if_it_had_been_popped() {
    both!(Radio, |m| {
        m.start_in("Fm");
        m.push("Play");
        m.push("Pause");
        m.switch("Off");
        assert_eq!(m.fork().switch("Shallow"), "-Off +On +Tuner +Am");
        assert_eq!(m.switch("Deep"), "-Off +On +Tuner +Fm");
    });
}

chart!(Studio: Statechart => {
    Desk(kind = Parallel),
    Lamp(parent = Desk),
    Deck(parent = Desk),
    Tape(parent = Deck),
    SideA(parent = Tape),
    SideB(parent = Tape),
    Eject(parent = Deck),
    #[history] LastSide(parent = Tape, kind = ShallowHistory),
});

#[test]
fn history_works_in_a_region_other_than_the_first() {
    both!(Studio, |m| {
        m.start_in("SideB");
        assert_eq!(m.switch("Eject"), "-SideB -Tape +Eject");
        assert_eq!(m.switch("LastSide"), "-Eject +Tape +SideB");
    });
}

chart!(Player: Statechart => {
    Album,
    First(parent = Album, on_event(Cue("recall"), LastTrack)),
    Second(parent = Album),
    Shop(choose = choice),
    Till(parent = Shop),
    #[history] LastTrack(parent = Album, kind = ShallowHistory),
});

#[test]
fn a_switch_that_fails_records_no_history() {
    both!(Player, |m| {
        m.start_in("Second");
        m.switch("Till");
        m.switch("First");
        m.probe.answer = Some("Nowhere");
        assert_eq!(m.switch("Shop"), "(choose) [the chart has no state `Nowhere`]");
        assert_eq!(m.cue("recall"), "-First +Second");
    });
}

#[test]
fn shallow_history_of_a_parallel_state_enters_the_default_of_every_region() {
    let mut states = States::<Life>::new();
    states.add("Both").kind(Kind::Parallel);
    states.add("Last").parent("Both").kind(Kind::ShallowHistory);
    for region in ["A", "B"] {
        states.add(region).parent("Both");
        (1..=2).for_each(|number| _ = states.add(format!("{region}{number}")).parent(region));
    }
    states.add("Away");
    let mut machine = Machine::new(states.chart(Statechart).unwrap());
    for target in ["A2", "B2", "Away", "Last"] {
        machine.switch(&mut (), target).unwrap();
    }
    assert_eq!(names(machine.leaves()), "A1 B1");
}
