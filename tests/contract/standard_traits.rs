//! Standard traits of the public types, and construction in a constant.

use crate::prelude::*;

chart!(Gate: Statechart => {
    Shut(on_event(Hit(_), Open)),
    Open,
});

#[test]
fn a_step_debugs_as_what_its_hook_can_read() {
    both!(Gate, |m| {
        m.start();
        m.on("+Open", |probe, step| probe.remark(format_args!("{step:?}")));
        assert_eq!(
            m.send(Hit(3)),
            "-Shut +Open (Step { state: \"Open\", dt: 0ns, event: Some(Hit(3)), \
             source: Some(\"Shut\"), target: Some(\"Open\"), .. })"
        );
    });
}

#[test]
fn a_name_can_be_passed_as_a_string_reference() {
    let names = [Name::from(Gate::Shut), Name::from(String::from("Ajar"))];
    assert_eq!(names.each_ref().map(AsRef::<str>::as_ref), ["Shut", "Ajar"]);
}

#[test]
fn a_borrowed_crowd_iterates_over_its_remaining_agents() {
    let mut states = States::<Life, Own<char>>::new();
    states.add("Idle");
    let mut crowd = Crowd::new(states.chart(Statechart).unwrap());
    let [first, second, third] = ['a', 'b', 'c'].map(|agent| crowd.spawn(agent));
    crowd.despawn(&(), second).unwrap();
    assert_eq!(Vec::from_iter(&crowd), [(first, &'a'), (third, &'c')]);
}

#[test]
fn a_machine_with_a_behavior_can_be_created_in_a_static() {
    chart!(Counting: Statechart => { Busy(behavior = Updates), });
    static FRESH: Machine<Counting> = Machine::new(Counting::chart());

    assert_eq!((FRESH.status(), FRESH.data::<Updates>("Busy")), (Status::Fresh, None));
    let (mut derived, mut built) =
        (Rig::new(FRESH.clone()), Rig::new(Machine::new(Counting::built())));
    assert_eq!(derived.tick(), built.tick());
    assert_eq!(derived.updates("Busy"), Some(1));
}
