//! Timers across an edit of their state's edges.

use crate::rig::*;

type Edges = fn(&mut State<Phase, Logged>);

fn with(edges: Edges) -> Plan {
    let mut states = list("A B C");
    edges(states.find("A").unwrap());
    states.chart(Statechart).unwrap()
}

/// Ticks once a second until 12 s, with the edit after `seconds`. Returns the hooks that ran and the
/// edit's report in brackets, and checks that a save gives the same machine as the live edit.
fn timeline(old: Edges, seconds: u64, new: Edges) -> String {
    let (mut machine, mut lines) = (started(with(old)), Vec::new());
    for now in 1..=12 {
        let log = hooks(|log| machine.tick(log, secs(1)));
        lines.extend((!log.is_empty()).then(|| format!("{now}: {log}")));
        if now == seconds {
            let save = machine.save().unwrap();
            let (log, lost) = migrate(&mut machine, &with(new));
            assert_eq!(log, "");
            lines.extend(lost.iter().map(|loss| format!("({loss})")));

            let (salvaged, migration) =
                Machine::salvage(with(new), &save, &mut Log::new()).unwrap();
            assert_eq!((salvaged.save(), &migration.lost), (machine.save(), &lost));
            let computed = Loss::Timer("A".into());
            let expected = match lost.contains(&computed) {
                true => Err(LoadError::Misfit(vec![computed])),
                false => Ok(machine.save()),
            };
            assert_eq!(Machine::load(with(new), &save).map(|loaded| loaded.save()), expected);
        }
    }
    lines.join(", ")
}

fn beat(log: &mut Log, _: &mut Step<'_, u8>) {
    log.push("beat".into());
}

#[test]
fn a_retuned_delay_applies_to_the_running_visit() {
    let ten: Edges = |a| _ = a.after(secs(10), "B");
    assert_eq!(timeline(ten, 3, |a| _ = a.after(secs(5), "B")), "5: -A +B");
    assert_eq!(timeline(ten, 7, |a| _ = a.after(secs(5), "B")), "8: -A +B");
    assert_eq!(timeline(ten, 7, |a| _ = a.after(secs(12), "B")), "12: -A +B");
    let ticks: Edges = |a| _ = a.after_ticks(10, "B");
    assert_eq!(timeline(ticks, 3, |a| _ = a.after_ticks(5, "B")), "5: -A +B");
}

#[test]
fn a_retuned_period_counts_from_the_last_repeat_and_does_not_catch_up() {
    let five: Edges = |a| _ = a.every(secs(5), beat);
    assert_eq!(timeline(five, 6, |a| _ = a.every(secs(3), beat)), "5: beat, 8: beat, 11: beat");
    let slow: Edges = |a| _ = a.every(secs(60), beat);
    assert_eq!(timeline(slow, 9, |a| _ = a.every(secs(3), beat)), "10: beat, 12: beat");
}

#[test]
fn a_fired_timer_stays_fired_when_edges_are_added_and_reordered() {
    let old: Edges = |a| {
        a.after(secs(2), To::STAY).action(beat);
        a.after_with(|_, _| secs(9), "B");
    };
    let new: Edges = |a| {
        a.after_with(|_, _| unreachable!("the delay is known"), "B");
        a.after(secs(6), To::STAY).action(beat);
        a.after(secs(2), To::STAY).action(beat);
    };
    assert_eq!(
        timeline(old, 4, new),
        "2: beat, (`A` has the new timer `after 6s`), 6: beat, 9: -A +B"
    );
}

#[test]
fn a_new_timer_counts_from_entry_and_a_new_count_of_ticks_from_the_edit() {
    let timelines = [
        timeline(|_| {}, 3, |a| _ = a.after(secs(5), "B")),
        timeline(|_| {}, 5, |a| _ = a.every(secs(4), beat).label("beat")),
        timeline(|_| {}, 3, |a| _ = a.after_ticks(5, "B")),
        timeline(|_| {}, 3, |a| _ = a.after_with(|_, _| secs(5), "B")),
    ];
    insta::assert_snapshot!(timelines.join("\n"), @"
    (`A` has the new timer `after 5s to B`), 5: -A +B
    (`A` has the new timer `every 4s [beat]`), 8: beat, 12: beat
    (`A` has the new timer `after_ticks 5 to B`), 8: -A +B
    (`A` has a new computed delay, which cannot run until its next visit)
    ");
}

#[test]
fn a_computed_delay_does_not_pass_to_another_edge() {
    let old: Edges = |a| _ = a.after_with(|_, _| secs(2), "B").label("blink");
    let new: Edges = |a| _ = a.after_with(|_, _| secs(3600), "C").label("starve");
    assert_eq!(
        timeline(old, 1, new),
        "(`A` no longer has the timer `after_with [blink] to B`), \
         (`A` has a new computed delay, which cannot run until its next visit)"
    );
}

#[test]
fn a_fired_timer_does_not_disarm_another_edge_with_the_same_delay() {
    let old: Edges = |a| _ = a.after(secs(5), To::STAY).action(beat).label("hint");
    let new: Edges = |a| _ = a.after(secs(5), "B").label("timeout");
    assert_eq!(
        timeline(old, 6, new),
        "5: beat, (`A` no longer has the timer `after 5s [hint]`), \
         (`A` has the new timer `after 5s [timeout] to B`), 7: -A +B"
    );
}

#[test]
fn another_target_label_or_effect_makes_another_timer() {
    let old: Edges = |a| _ = a.after_ticks(5, "B");
    let timelines = [
        timeline(old, 3, |a| _ = a.after_ticks(5, "C")),
        timeline(old, 3, |a| _ = a.after_ticks(5, "B").label("late")),
        timeline(old, 3, |a| _ = a.after_ticks(5, To::push("B"))),
        timeline(old, 3, |_| {}),
    ];
    insta::assert_snapshot!(timelines.join("\n"), @"
    (`A` no longer has the timer `after_ticks 5 to B`), (`A` has the new timer `after_ticks 5 to C`), 8: -A +C
    (`A` no longer has the timer `after_ticks 5 to B`), (`A` has the new timer `after_ticks 5 [late] to B`), 8: -A +B
    (`A` no longer has the timer `after_ticks 5 to B`), (`A` has the new timer `after_ticks 5, push B`), 8: <A +B
    (`A` no longer has the timer `after_ticks 5 to B`)
    ");
}

#[test]
fn a_crowd_reports_the_last_timer_of_the_root_when_it_is_removed() {
    let mut states = list("A");
    states.root().after(secs(5), "A");
    let mut crowd = Crowd::new(states.chart(Statechart).unwrap());
    let ids = [(); 2].map(|()| crowd.spawn(Log::new()));
    crowd.tick(&(), secs(1)).unwrap();
    assert_eq!(Crowd::load(chart("A"), &crowd.save().unwrap()).unwrap().count("A"), 2);

    let reports = crowd.migrate(&(), &chart("A")).unwrap();
    let loss = Loss::TimerRemoved { state: "Root".into(), timer: "after 5s to A".into() };
    let actual = Vec::from_iter(reports.into_iter().map(|(id, report)| (id, report.lost)));
    assert_eq!(actual, ids.map(|id| (id, vec![loss.clone()])));
}
