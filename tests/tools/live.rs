//! Observers that report as the machine runs.

use std::io::{Read, pipe};
use std::sync::{Arc, mpsc};

use hfsm_core::{Life, Machine, OnChange, Tracing};

use crate::charts::{SECOND, Sample, build};

fn chart() -> Sample {
    build(|states| {
        states.root().on(Life::Update, |_, _| {});
        states.add("Shut").after(SECOND, "Open");
        states.add("Open").can_exit(|flag, _| *flag);
    })
}

#[test]
fn callback_hears_of_each_change_in_order_and_so_does_its_clone() {
    let (sender, heard) = mpsc::channel();
    let callback = OnChange::new(move |change| sender.send(format!("{change:?}")).unwrap());
    let mut door = Machine::new(chart()).observed_by(callback);
    door.push(&mut true, "Open").unwrap();
    door.clone().pop(&mut true).unwrap();
    insta::assert_snapshot!(heard.try_iter().collect::<Vec<_>>().join("\n"), @r#"
    Entered("Shut")
    Switch { from: "Shut", to: "Open" }
    Suspended("Shut")
    Entered("Open")
    Switch { from: "Open", to: "Shut" }
    Exited("Open")
    Resumed("Shut")
    "#);
}

#[test]
fn tracing_gives_each_record_its_level() {
    let (mut reader, writer) = pipe().unwrap();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    let subscriber = subscriber.without_time().with_writer(Arc::new(writer)).finish();
    tracing::subscriber::with_default(subscriber, || {
        let mut door = Machine::new(chart()).observed_by(Tracing);
        door.tick(&mut false, SECOND).unwrap();
        door.switch(&mut false, "Shut").unwrap();
        door.send(&mut false, "knock").unwrap();
        door.pop(&mut false).unwrap_err();
    });
    let mut log = String::new();
    reader.read_to_string(&mut log).unwrap();
    insta::assert_snapshot!(log);
}
