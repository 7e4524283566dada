//! Machines that cannot be saved, and saves that a chart cannot hold.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::rig::*;

fn refusal(save: &Save, chart: Plan) -> String {
    Machine::load(chart, save).unwrap_err().to_string()
}

fn with_a(edit: impl FnOnce(&mut State<Phase, Logged>) -> &mut State<Phase, Logged>) -> Plan {
    let mut states = list("A Menu");
    edit(states.find("A").unwrap());
    states.chart(Statechart).unwrap()
}

#[test]
fn data_that_has_not_opted_in_is_an_error_even_while_suspended() {
    let mut machine = started(with_a(|a| a.behavior(Motto::default())));
    assert_eq!(machine.save(), Err(SaveError::Unsaved { state: "A".into() }));
    hooks(|log| machine.push(log, "Menu"));
    assert_eq!(machine.save(), Err(SaveError::Unsaved { state: "A".into() }));

    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(life = Phase, context = Logged, rule = Statechart)]
    enum Forgetful {
        #[state(behavior = Count)]
        B,
    }
    let mut machine = Machine::new(Forgetful::chart());
    hooks(|log| machine.start(log));
    assert_eq!(machine.save(), Err(SaveError::Unsaved { state: "B".into() }));
}

#[test]
fn a_failing_serialize_is_an_error_with_its_reason() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Link {
        #[serde(skip)]
        Open,
        Shut,
    }
    impl Behavior<Phase, Logged> for Link {}

    let error = started(with_a(|a| a.saved_behavior(Link::Open))).save().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the data of `A` cannot be saved: the enum variant Link::Open cannot be serialized"
    );
}

#[test]
fn a_poisoned_machine_cannot_be_saved() {
    let mut machine = started(with_a(|a| a.on(Phase::Update, |_, _| panic!("on purpose"))));
    catch_unwind(AssertUnwindSafe(|| machine.tick(&mut Log::new(), secs(1)))).unwrap_err();
    assert_eq!(machine.save(), Err(SaveError::Poisoned));
}

#[test]
fn a_save_that_does_not_fit_names_the_cause() {
    let save = started(chart("P| P/R P/S")).save().unwrap();
    let causes = ["P| P/R", "P| P/R S", "P P/R P/S", "P| P/R P/S P/T", "P| P/R R/R1 P/S"];
    insta::assert_snapshot!(causes.map(|text| refusal(&save, chart(text))).join("\n"), @"
    the save does not fit the chart: the chart has no state `S`; `salvage` loads the rest
    the save does not fit the chart: `S` has another parent; `salvage` loads the rest
    the save does not fit the chart: `S` cannot be active along with the other states; `salvage` loads the rest
    the save has no state for a child or region of `P`; `salvage` enters the default
    the save has no state for a child or region of `R`; `salvage` enters the default
    ");
}

#[test]
fn data_that_does_not_fit_names_the_cause() {
    let save = started(with_a(|a| a.saved_behavior(Count(1)))).save().unwrap();
    let refusals = [
        refusal(&save, with_a(|a| a.saved_behavior(Motto::default()))),
        refusal(&save, with_a(|a| a.behavior(Count(0)))),
        refusal(&save, with_a(|a| a)),
        refusal(&started(chart("A")).save().unwrap(), with_a(|a| a.saved_behavior(Count(0)))),
    ];
    insta::assert_snapshot!(refusals.join("\n"), @"
    the save does not fit the chart: the data of `A` does not fit: invalid type: integer `1`, expected a string; `salvage` loads the rest
    the save does not fit the chart: the data of `A` does not fit: the state no longer saves it; `salvage` loads the rest
    the save does not fit the chart: the data of `A` does not fit: the state no longer has any; `salvage` loads the rest
    the save does not fit the chart: the data of `A` does not fit: the save has none; `salvage` loads the rest
    ");
}

#[test]
fn salvage_keeps_what_fits_and_enters_defaults_without_exits() {
    let mut machine = started(chart("P P/A"));
    hooks(|log| machine.tick(log, secs(3)));
    let (save, mut log) = (machine.save().unwrap(), Log::new());
    let (machine, migration) = Machine::salvage(chart("P P/B"), &save, &mut log).unwrap();
    assert_eq!((log.join(" "), migration.lost), ("+B".into(), vec![Loss::Removed("A".into())]));
    assert_eq!(machine.time_in("P"), Some(secs(3)));
}

#[test]
fn a_state_that_was_owed_its_first_phase_gets_it_from_a_rule_that_owes_nothing() {
    let save = started(list("A").chart(EnterUpdate).unwrap()).save().unwrap();
    assert!(refusal(&save, chart("A")).contains("`A` was due the phase `Enter`"));
    let mut log = Log::new();
    Machine::salvage(chart("A"), &save, &mut log).unwrap();
    assert_eq!(log, ["+A"]);
}

#[test]
fn a_newer_version_is_named_whatever_its_layout() {
    let saves: [Save; 4] = [
        postcard::from_bytes(&postcard::to_vec(&(3u32, "another layout")).unwrap()).unwrap(),
        postcard::from_bytes(&[3]).unwrap(),
        serde_json::from_str(r#"{"format": 3, "checksum": "sha", "payload": [1], "more": 0}"#)
            .unwrap(),
        serde_json::from_str(r#"[3, {"another": "layout"}, 1, 1]"#).unwrap(),
    ];
    for save in saves {
        let newer = Some(LoadError::Newer { format: 3, supported: 2 });
        assert_eq!(Machine::load(chart("A"), &save).err(), newer);
        assert_eq!(Machine::salvage(chart("A"), &save, &mut Log::new()).err(), newer);
        assert!(serde_json::to_string(&save).is_err(), "writing it back would lose its contents");
    }
}

#[test]
fn data_either_loads_as_it_was_or_is_refused() {
    use std::collections::BTreeMap;

    #[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
    struct Marker;

    #[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
    struct Wrapper(Option<u128>);

    #[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
    enum Data {
        Twice(Option<Option<u8>>),
        Unit { flag: Option<()> },
        Marked(u8, Option<Marker>),
        Wrapped(Option<Wrapper>),
        Nested(Option<Box<Data>>),
        Many(Option<Vec<Option<Option<u8>>>>),
        Keyed(BTreeMap<u8, Option<()>>),
    }
    impl Behavior<Phase, Logged> for Data {}

    let chart = |data: &Data| with_a(|a| a.saved_behavior(data.clone()));
    for data in [
        Data::Twice(Some(None)),
        Data::Unit { flag: Some(()) },
        Data::Marked(1, Some(Marker)),
        Data::Wrapped(Some(Wrapper(None))),
        Data::Many(Some(vec![None, Some(None)])),
        Data::Keyed([(1, Some(()))].into()),
    ] {
        let error = started(chart(&data)).save().unwrap_err();
        assert_eq!(
            format!("{error:?}"),
            "the data of `A` cannot be saved: it holds a `Some` of `None`, `()` or a unit struct, \
             which would load as `None`; use a `bool` or an enum there"
        );
    }
    for data in [
        Data::Twice(Some(Some(0))),
        Data::Unit { flag: None },
        Data::Wrapped(Some(Wrapper(Some(u128::MAX)))),
        Data::Nested(Some(Box::new(Data::Twice(None)))),
        Data::Many(Some(vec![None])),
    ] {
        let save = started(chart(&data)).save().unwrap();
        let loaded = Machine::load(chart(&Data::Nested(None)), &save).unwrap();
        assert_eq!(loaded.data("A"), Some(&data));
    }
}

#[test]
fn data_that_its_own_type_cannot_read_back_is_refused_when_saving() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Bag {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u8>,
    }
    impl Behavior<Phase, Logged> for Bag {}

    let reason = "cannot be saved: it could not be loaded again: missing field `items`";
    let save = |items| started(with_a(|a| a.saved_behavior(Bag { items }))).save();
    assert!(save(vec![1]).is_ok());
    assert_eq!(save(vec![]).unwrap_err().to_string(), format!("the data of `A` {reason}"));
    let error = crowd_of(Bag { items: vec![] }).save().unwrap_err();
    assert_eq!(error.to_string(), format!("the data of agent 0v0 {reason}"));
}

fn crowd_of<A: 'static>(agent: A) -> Crowd<Built<Life, Own<A>>> {
    let mut states = States::new();
    states.add("A");
    let mut crowd = Crowd::new(states.chart(Statechart).unwrap());
    crowd.spawn(agent);
    crowd
}

#[test]
fn a_long_string_loads_into_a_type_that_only_borrows_it() {
    /// Asks for a `str` and not for a `String`, as the usual types of small strings do.
    #[derive(PartialEq, Debug, Serialize)]
    struct Line(String);

    impl<'de> Deserialize<'de> for Line {
        fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_str(Self(String::new()))
        }
    }

    impl serde::de::Visitor<'_> for Line {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a line")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self, E> {
            Ok(Self(text.into()))
        }
    }

    let crowd = crowd_of(Line("é".repeat(50_000)));
    let loaded = Crowd::load(crowd.chart().clone(), &crowd.save().unwrap()).unwrap();
    assert!(loaded.iter().eq(crowd.iter()));
}

#[test]
fn data_may_be_256_levels_deep_and_any_deeper_is_an_error_and_no_overflow() {
    #[derive(Serialize, Deserialize)]
    struct Nest(Vec<Nest>);

    let save = |depth| {
        let crowd = crowd_of((1..depth).fold(Nest(vec![]), |inner, _| Nest(vec![inner])));
        // Dropping it would recurse as deeply.
        std::mem::ManuallyDrop::new(crowd).save().map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(save(256), Ok(()));
    assert!(save(257).unwrap_err().ends_with("it is nested too deeply"));
    assert_eq!(
        save(100_000).unwrap_err(),
        "the data of agent 0v0 cannot be saved: it is nested too deeply"
    );
}

#[test]
fn a_rule_that_no_machine_could_start_under_is_refused_by_every_way_in() {
    struct Quitter;

    impl LifeRule<Phase> for Quitter {
        const SWITCH: Switch<Phase> = Switch { before_exit: &[Phase::Exit], ..Switch::STATECHART };
    }

    let (bad, log) = (list("A").chart(Quitter).unwrap(), &mut Log::new());
    let mut machine = started(chart("A"));
    let mut crowd = Crowd::new(machine.chart().clone());
    crowd.insert(machine.clone(), Log::new()).unwrap();
    let (one, all) = (machine.save().unwrap(), crowd.save().unwrap());
    let refusals = [
        Machine::load(bad.clone(), &one).err(),
        Machine::salvage(bad.clone(), &one, log).err(),
        Crowd::load(bad.clone(), &all).err(),
        Crowd::salvage(bad.clone(), &all, &()).err(),
    ];
    assert_eq!(refusals, [const { Some(LoadError::RuleExits) }; 4]);
    assert_eq!(machine.migrate(log, &bad), Err(Error::RuleExits));
    assert_eq!(crowd.migrate(&(), &bad), Err(Error::RuleExits));
}
