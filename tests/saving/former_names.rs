//! States that have been renamed, and declare their former names.

use crate::rig::*;

/// A chart whose names all start with `prefix`, and had `former_prefix` before.
fn create_chart(prefix: &str, former_prefix: Option<&str>) -> Plan {
    let get_name = |suffix: &str| format!("{prefix}{suffix}");
    let text =
        "#Idle #Field| #Field/#History* #Field/#Legs #Legs/#Stand #Legs/#Walk #Field/#Arms #Map";
    let mut states = list(&text.replace('#', prefix));
    let walk = states.find(get_name("Walk")).unwrap().saved_behavior(Count(0));
    walk.after_with(|_, _| secs(10), get_name("Idle"));
    states.find(get_name("Map")).unwrap().can_exit(|_, step| step.time_in_state() >= secs(1));
    if let Some(former_prefix) = former_prefix {
        for suffix in ["Idle", "Field", "History", "Legs", "Stand", "Walk", "Arms", "Map"] {
            states
                .find(get_name(suffix))
                .unwrap()
                .former_names([format!("{former_prefix}{suffix}")]);
        }
    }
    states.chart(Statechart).unwrap()
}

/// Has history, previous states, a parked request, and a suspended state with data and a timer.
fn create_machine(prefix: &str) -> Machine<Plan> {
    let get_name = |suffix: &str| format!("{prefix}{suffix}");
    let mut machine = started(create_chart(prefix, None));
    for target in ["Walk", "Idle", "History"] {
        hooks(|log| machine.switch(log, get_name(target)));
    }
    hooks(|log| machine.tick(log, secs(3)));
    hooks(|log| machine.push(log, get_name("Map")).and(machine.park(log, get_name("Idle"))));
    assert_eq!(words(machine.suspended()), "#Field #Legs #Walk #Arms".replace('#', prefix));
    assert_eq!(machine.parked(), Some(get_name("Idle").into()));
    machine
}

#[test]
fn a_renamed_machine_equals_one_that_always_had_the_new_names() {
    let (mut machine, chart) = (create_machine("Old"), create_chart("New", Some("Old")));
    let (save, expected) = (machine.save().unwrap(), create_machine("New").save().unwrap());
    assert_eq!(Machine::load(chart.clone(), &save).unwrap().save().unwrap(), expected);
    assert_eq!(migrate(&mut machine, &chart), (String::new(), vec![]));
    assert_eq!(machine.save().unwrap(), expected);
    assert_eq!(machine.data("NewWalk"), Some(&Count(1)));
}

#[test]
fn a_renamed_crowd_equals_one_that_always_had_the_new_names() {
    let [mut crowd, expected] = ["Old", "New"].map(|prefix| {
        let machine = create_machine(prefix);
        let mut crowd = Crowd::new(machine.chart().clone());
        crowd.insert(machine, Log::new()).unwrap();
        crowd.spawn(Log::new());
        crowd
    });
    let chart = create_chart("New", Some("Old"));
    assert_eq!(Crowd::load(chart.clone(), &crowd.save().unwrap()).unwrap().save(), expected.save());
    assert_eq!(crowd.migrate(&(), &chart), Ok(vec![]));
    assert_eq!(crowd.save(), expected.save());
}

#[test]
fn a_derived_chart_loads_a_format_1_save_under_former_names() {
    use crate::quest::{Game, Trail};

    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Game, rule = EnterUpdate)]
    enum Renamed {
        #[state(former_names("Tent", "Camp"))]
        Base,
        #[state(kind = Parallel, former_names("Field"))]
        Outside,
        #[state(parent = Outside, kind = DeepHistory)]
        Memory,
        #[state(parent = Outside)]
        Legs,
        #[state(parent = Legs, former_names("Walk"), behavior = Trail, save)]
        March,
        #[state(parent = Outside)]
        Arms,
        #[state(parent = Arms)]
        Aim,
        #[state(former_names("Map"))]
        Atlas,
    }
    let save = serde_json::from_str(include_str!("fixtures/machine-v1.json")).unwrap();
    let machine = Machine::load(Renamed::chart(), &save).unwrap();
    assert_eq!(
        (machine.leaf(), machine.parked(), machine.previous()),
        (Some(Renamed::Atlas), Some(Renamed::Base), Some(Renamed::March))
    );
    assert_eq!(machine.data::<Trail>(Renamed::March).unwrap().steps, [3; 4]);
}

#[test]
fn of_two_active_states_that_are_merged_the_second_exits() {
    let mut machine = started(chart("P| P/A P/B"));
    let mut states = list("P| P/C");
    states.find("C").unwrap().former_names(["A", "B"]);
    let expected = ("-B".into(), vec![Loss::Illegal("B".into())]);
    assert_eq!(migrate(&mut machine, &states.chart(Statechart).unwrap()), expected);
    assert_eq!(words(machine.active()), "P C");
}

#[test]
fn a_former_name_is_not_a_target() {
    let mut states = list("Idle Sneak");
    states.find("Sneak").unwrap().former_names(["Walk"]);
    let result = started(states.chart(Statechart).unwrap()).switch(&mut Log::new(), "Walk");
    std::assert_matches!(result, Err(Error::UnknownState { name, .. }) if name == "Walk");
}

#[test]
fn a_former_name_that_is_in_use_is_a_build_error() {
    let mut states = list("Idle Sneak");
    states.root().former_names(["Global"]);
    states.find("Idle").unwrap().former_names(["Walk", "Sneak"]).after(secs(1), "Walk");
    states.find("Sneak").unwrap().former_names(["Walk"]);
    insta::assert_snapshot!(states.chart(Statechart).unwrap_err(), @"
    the chart has 4 mistakes:
    - `Idle` has an edge or default that names `Walk`, which is not a state; add it, or correct the name
    - the global state cannot be renamed; move its former name `Global` to a state
    - `Idle` has the former name `Sneak`, which `Sneak` already uses; remove one of the two
    - `Sneak` has the former name `Walk`, which `Idle` already uses; remove one of the two
    ");
}
