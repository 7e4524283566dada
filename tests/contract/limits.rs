//! Each limit, just below and just above, on a small stack.

use std::assert_matches;
use std::cell::Cell;

use seq_macro::seq;

use crate::prelude::*;
use crate::small_stack::run_on_small_stack;

/// `S1` to `S{count}`, side by side or each inside the one before.
fn numbered(count: usize, nested: bool) -> States<Life> {
    let mut states = States::new();
    for number in 1..=count {
        let state = states.add(format!("S{number}"));
        if nested && number > 1 {
            state.parent(format!("S{}", number - 1));
        }
    }
    states
}

#[test]
fn a_chart_holds_65_535_states_and_no_more() {
    run_on_small_stack(|| {
        let mut states = numbered(65_535, false);
        states.find("S65535").unwrap().after_ticks(1, "S65534");
        let mut m = Machine::new(states.chart(Statechart).unwrap());
        assert_eq!(m.switch(&mut (), "S65535"), Ok(Outcome::Switched));
        m.tick(&mut (), secs(1)).unwrap();
        assert_eq!([names(m.active()), names(m.previous())], ["S65534", "S65535"]);

        states.add("One more");
        assert_eq!(
            states.chart(Statechart).unwrap_err().to_string(),
            "the chart has 65536 states, and the limit is 65535; split it into several machines"
        );
    });
}

// Each `parent` belongs to the variant after it.
seq!(N in 1..=255 {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Abyss {
        #(S~N, #[state(parent = S~N)])*
        S256,
        Surface,
    }
});

fn dive<D: Chart<Life = Life, Context = Own<()>>>(machine: Machine<D>) {
    let mut m = machine.observed_by(Trace::new());
    m.tick(&mut (), secs(1)).unwrap();
    assert_eq!((m.active().count(), names(m.leaf()).as_str()), (256, "S256"));
    assert_eq!(m.send(&mut (), ()), Ok(false));
    m.push(&mut (), "Surface").unwrap();
    assert_eq!(m.suspended().count(), 256);
    m.pop(&mut ()).unwrap();
    m.reenter(&mut (), "S1").unwrap();
    m.stop(&mut ()).unwrap();
    let trace = m.observer().to_string();
    assert_eq!(
        [".Enter", ".Update", ".Exit"].map(|phase| trace.matches(phase).count()),
        [513, 256, 513]
    );
}

#[test]
fn a_chart_runs_at_depth_256() {
    run_on_small_stack(|| {
        let mut states = numbered(256, true);
        states.add("Surface");
        dive(Machine::new(states.chart(Statechart).unwrap()));
        dive(Machine::new(Abyss::chart()));
    });
}

#[test]
fn a_deeper_chart_gets_one_error_however_deep_it_is() {
    run_on_small_stack(|| {
        for depth in [257, 65_535] {
            assert_eq!(
                numbered(depth, true).chart(Statechart).unwrap_err().to_string(),
                "`S257`: this state is more than 256 levels deep; flatten the chart"
            );
        }
    });
}

#[test]
fn a_deep_chart_with_many_leaves_is_refused_before_its_chains_are_written_out() {
    let mut states = numbered(20_000, true);
    (1..=20_000).for_each(|n| _ = states.add(format!("Leaf{n}")).parent(format!("S{n}")));
    let memory = allocation_counter::measure(|| assert!(states.chart(Statechart).is_err()));
    // The chains alone would take 400 MB.
    assert!(memory.bytes_max < 50_000_000, "{}", memory.bytes_max);
}

#[test]
fn a_state_with_thousands_of_hooks_ticks_run_on_small_stack() {
    type Calls = Own<Cell<u32>>;
    fn count(calls: &Cell<u32>) -> bool {
        calls.replace(calls.get() + 1) == u32::MAX
    }
    let kinds: [fn(&mut State<Life, Calls>); 3] = [
        |state| _ = state.on(Life::Update, |calls, _| _ = count(calls)),
        |state| _ = state.when(|calls, _| count(calls), "Other"),
        |state| _ = state.check(|calls, _| count(calls).then_some("Other")),
    ];
    for add_hook in kinds {
        run_on_small_stack(move || {
            let mut states = States::new();
            let busy = states.add("Busy");
            (0..10_000).for_each(|_| add_hook(busy));
            states.add("Other");
            let (mut m, mut calls) =
                (Machine::new(states.chart(Statechart).unwrap()), Cell::new(0));
            m.start(&mut calls).unwrap();
            m.tick(&mut calls, secs(1)).unwrap();
            assert_eq!(calls.get(), 10_000);
        });
    }
}

#[test]
fn a_parent_cycle_through_every_state_is_an_error_and_no_overflow() {
    run_on_small_stack(|| {
        let mut states = numbered(65_535, true);
        states.find("S1").unwrap().parent("S65535");
        let mistakes = states.chart(Statechart).unwrap_err().mistakes;
        assert_matches!(&mistakes[0], Mistake::ParentCycle { cycle } if cycle.len() == 65_535);
    });
}

const TIGHT: Limits = Limits { cascade: 5, stack: 2 };

chart!(Roomy: Statechart => {
    Spin(always(Spin, guard = has_flags, action = drop_a_flag)),
});

chart!(Tight: Statechart => {
    #[limits = TIGHT]
    Spin(always(Spin, guard = has_flags, action = drop_a_flag)),
    First,
    Second,
    Third,
});

fn has_flags(probe: &Probe, _: &Step<Event>) -> bool {
    !probe.flags.is_empty()
}

fn drop_a_flag(probe: &mut Probe, _: &mut Step<Event>) {
    probe.flags.pop();
}

fn assert_cascade_limit<D: Chart<Life = Phase, Context = Probed>>(m: &mut Rig<D>, limit: u32) {
    let spins = " -Spin +Spin".repeat(limit as usize);
    m.start();
    m.flags(&vec!["spin"; limit as usize]);
    assert_eq!(m.tick(), format!("Spin{spins}"));
    m.flags(&vec!["spin"; limit as usize + 1]);
    let error = Error::Cascade { limit, cycle: vec!["Spin".into()] };
    assert_eq!(m.tick(), format!("Spin{spins} [{error}]"));
    assert_eq!(m.tick(), "Spin -Spin +Spin");
}

#[test]
fn a_cascade_may_take_1000_steps_or_as_many_as_the_chart_says() {
    run_on_small_stack(|| {
        both!(Roomy, |m| {
            assert_cascade_limit(&mut m, 1000);
        });
        both!(Tight, |m| {
            assert_cascade_limit(&mut m, 5);
        });
    });
}

seq!(N in 1..=66 {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Pile { #(S~N,)* }
});

fn pile_up<D: Chart<Life = Life, Context = Own<()>>>(mut m: Machine<D>) {
    for number in 2..=65 {
        assert_eq!(m.push(&mut (), format!("S{number}")), Ok(Outcome::Switched));
    }
    assert_eq!(
        m.push(&mut (), "S66").unwrap_err().to_string(),
        "cannot push `S66`: 64 states are pushed already; pop, or raise `Limits::stack`"
    );
    for number in (1..=64).rev() {
        m.pop(&mut ()).unwrap();
        assert_eq!(names(m.active()), format!("S{number}"));
    }
}

#[test]
fn the_stack_holds_64_entries_or_as_many_as_the_chart_says() {
    run_on_small_stack(|| {
        pile_up(Machine::new(numbered(66, false).chart(Statechart).unwrap()));
        pile_up(Machine::new(Pile::chart()));
        both!(Tight, |m| {
            m.start();
            assert_eq!(
                [m.push("First"), m.push("Second")],
                ["Spin.Suspend +First", "First.Suspend +Second"]
            );
            assert_eq!(
                m.push("Third"),
                format!("[{}]", Error::StackFull { target: "Third".into(), limit: 2 })
            );
            assert_eq!(m.pop(), "-Second First.Resume");
        });
    });
}
