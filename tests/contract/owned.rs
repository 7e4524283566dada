//! Payloads and state data that are not `Clone`.

use std::sync::Arc;

use crate::prelude::*;

/// The strong count of its `Arc` shows whether it has been dropped.
#[derive(Debug)]
struct Socket {
    _token: Arc<()>,
    written: Vec<String>,
}

#[derive(Debug)]
struct Request(String);

#[derive(Debug)]
enum Net {
    Connected(Socket),
    Request(Request),
    Closed,
}

type Log = Own<Vec<String>, Net>;

fn take_socket(_: &mut Vec<String>, step: &mut Step<Net>) -> Result<Socket, Net> {
    match step.take_event() {
        Some(Net::Connected(socket)) => Ok(socket),
        _ => Err(Net::Closed),
    }
}

fn write_request(step: &mut Step<Net>, Request(text): Request) {
    step.data_mut::<Socket>("Online").unwrap().written.push(text);
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Log, rule = Statechart)]
enum Link {
    #[state(defer(Net::Request(_)), on_event(Net::Connected(_), Online))]
    Offline,
    #[state(data(Socket, take_socket), on_event(Net::Closed, Offline))]
    #[state(on(Life::Enter | Life::Exit, |log, _| log.push("phase".into())))]
    #[state(on_event(Net::Request(request), stay, take, action = |_, step| write_request(step, request)))]
    Online,
}

fn build_link() -> Built<Life, Log> {
    let mut states = States::<Life, Log>::new();
    let is_request = |event: &Net| matches!(event, Net::Request(_));
    let log_phase = |log: &mut Vec<String>, _: &mut Step<Net>| log.push("phase".into());
    states
        .add("Offline")
        .defer(is_request, None)
        .on_match(|event| matches!(event, Net::Connected(_)), "Online");
    (states.add("Online").data(take_socket).on(Life::Enter, log_phase).on(Life::Exit, log_phase))
        .on_match(|event| matches!(event, Net::Closed), "Offline")
        .on_match(is_request, To::STAY)
        .action(|_, step| {
            if let Some(Net::Request(request)) = step.take_event() {
                write_request(step, request);
            }
        });
    states.chart(Statechart).unwrap()
}

/// Runs `body` on a started machine of each form, with its log.
macro_rules! on_both_forms {
    (|$machine:ident, $log:ident| $body:block) => {
        on_both_forms!(@run Link::chart(), $machine, $log, $body);
        on_both_forms!(@run build_link(), $machine, $log, $body);
    };
    (@run $chart:expr, $machine:ident, $log:ident, $body:block) => {
        let (mut $machine, $log) = (Machine::new($chart), &mut Vec::new());
        $machine.start($log).unwrap();
        $body
    };
}

fn connect(token: &Arc<()>) -> Net {
    Net::Connected(Socket { _token: token.clone(), written: Vec::new() })
}

fn create_request(text: &str) -> Net {
    Net::Request(Request(text.into()))
}

#[test]
fn data_is_built_from_the_event_changed_by_hooks_and_the_host_and_dropped_on_exit() {
    on_both_forms!(|machine, log| {
        let token = Arc::new(());
        machine.send(log, create_request("early")).unwrap();
        machine.send(log, connect(&token)).unwrap();
        machine.data_mut::<Socket>("Online").unwrap().written.push("host".into());
        machine.send(log, create_request("late")).unwrap();
        assert_eq!(machine.data::<Socket>("Online").unwrap().written, ["early", "host", "late"]);

        assert_eq!(Arc::strong_count(&token), 2);
        machine.send(log, Net::Closed).unwrap();
        assert_eq!(Arc::strong_count(&token), 1);
        assert!(machine.data_mut::<Socket>("Online").is_none());

        machine.send(log, connect(&token)).unwrap();
        machine.stop(log).unwrap();
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

#[test]
fn a_root_with_nothing_but_data_builds_it_and_drops_it() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<Arc<()>>, rule = Statechart, data(Arc<()>, |token, _| Ok(token.clone())))]
    enum Bare {
        Idle,
    }

    fn assert_holds_token<D: Chart<Context = Own<Arc<()>>>>(mut machine: Machine<D>) {
        let token = &mut Arc::new(());
        machine.start(token).unwrap();
        assert_eq!(Arc::strong_count(token), 2);
        machine.stop(token).unwrap();
        assert_eq!(Arc::strong_count(token), 1);
    }

    let mut states = States::<Life, Own<Arc<()>>>::new();
    states.root().data(|token, _| Ok(token.clone()));
    states.add("Idle");
    assert_holds_token(Machine::new(states.chart(Statechart).unwrap()));
    assert_holds_token(Machine::new(Bare::chart()));
}

#[test]
fn a_history_state_cannot_have_data() {
    let mut states = States::<Life>::new();
    states.add("Parent");
    states.add("Child").parent("Parent");
    states.add("Last").parent("Parent").kind(Kind::ShallowHistory).data(|_, _| Ok(0));
    assert!(states.chart(Statechart).unwrap_err().to_string().starts_with("`Last`: "));
}

#[test]
fn a_state_whose_data_cannot_be_built_gets_no_phase() {
    on_both_forms!(|machine, log| {
        machine.switch(log, "Online").unwrap();
        assert!(machine.is_in("Offline") && log.is_empty());
    });
}

#[test]
#[expect(clippy::needless_borrows_for_generic_args, reason = "the borrow is under test")]
fn an_event_that_is_borrowed_and_not_clone_cannot_be_deferred() {
    on_both_forms!(|machine, log| {
        let result = machine.send(log, &create_request("borrowed"));
        assert_eq!(result, Err(Error::EventUnavailable { state: "Offline".into() }));
    });
}

#[test]
fn a_machine_can_be_cloned_only_while_it_holds_nothing_that_cannot() {
    on_both_forms!(|machine, log| {
        assert!(machine.try_clone().is_ok());
        machine.send(log, create_request("early")).unwrap();
        assert_eq!(machine.try_clone().unwrap_err(), Error::NotCloneable { state: None });
        assert_eq!(machine.save().unwrap_err(), SaveError::UnsavedEvents);
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| machine.clone())).is_err()
        );

        machine.send(log, connect(&Arc::default())).unwrap();
        assert_eq!(
            machine.try_clone().unwrap_err(),
            Error::NotCloneable { state: Some("Online".into()) }
        );
        assert_eq!(machine.save().unwrap_err(), SaveError::Unsaved { state: "Online".into() });
    });
}

#[derive(Clone, PartialEq, Debug, serde::Serialize, serde::Deserialize)]
enum Order {
    Add(u32),
    Open,
}

type Total = Own<u32, Order>;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Total, rule = Statechart, save_events)]
enum Till {
    #[state(data(u32, |total, _| Ok(*total)), save, defer(Order::Add(_), timeout = secs(5)))]
    #[state(on(Life::Enter, |_, step| step.raise_after(secs(6), Order::Open)), on_event(Order::Open, Open))]
    Shut,
    #[state(on_event(Order::Add(amount), stay, action = |total, _| *total += amount))]
    Open,
}

fn build_till() -> States<Life, Total> {
    let mut states = States::<Life, Total>::new();
    states.clone_events().save_events();
    let is_amount = |order: &Order| matches!(order, Order::Add(_));
    (states.add("Shut").data(|total, _| Ok(*total)).cloned().saved().defer(is_amount, secs(5)))
        .on(Life::Enter, |_, step| step.raise_after(secs(6), Order::Open))
        .on_event(Order::Open, "Open");
    states.add("Open").on_match(is_amount, To::STAY).action(|total, step| {
        if let Some(Order::Add(amount)) = step.event() {
            *total += amount;
        }
    });
    states
}

/// Holds the data 40, an order that expires before the till opens, and one that does not.
fn fill_till<D: Chart<Context = Total>>(mut machine: Machine<D>) -> Machine<D> {
    machine.send(&mut 40, Order::Add(1)).unwrap();
    machine.tick(&mut 0, secs(2)).unwrap();
    machine.send(&mut 0, Order::Add(20)).unwrap();
    machine
}

#[track_caller]
fn assert_continues<D: Chart<Context = Total>>(mut machine: Machine<D>) {
    assert_eq!((machine.data("Shut"), machine.next_timeout()), (Some(&40_u32), Some(secs(3))));
    let mut total = 0;
    machine.tick(&mut total, secs(4)).unwrap();
    assert_eq!(total, 20);
}

#[test]
fn events_and_data_are_cloned_saved_and_migrated_with_the_machine() {
    let chart = build_till().chart(Statechart).unwrap();
    let (derived, mut built) =
        (fill_till(Machine::new(Till::chart())), fill_till(Machine::new(chart.clone())));
    assert_continues(derived.clone());
    assert_continues(built.clone());

    let json = serde_json::to_string(&derived.save().unwrap()).unwrap();
    assert_continues(Machine::load(chart, &serde_json::from_str(&json).unwrap()).unwrap());
    assert_continues(Machine::load(Till::chart(), &built.save().unwrap()).unwrap());

    assert!(built.migrate(&mut 0, &build_till().chart(Statechart).unwrap()).unwrap().is_seamless());
    assert_continues(built);
}

#[test]
fn events_follow_a_machine_into_a_crowd_with_another_clock_and_into_its_save() {
    let mut crowd = Crowd::new(Till::chart());
    crowd.tick(&(), secs(100)).unwrap();
    let id = crowd.insert(fill_till(Machine::new(Till::chart())), 0).unwrap();
    assert_continues(crowd.machine(id).unwrap());

    let mut crowd = Crowd::load(Till::chart(), &crowd.save().unwrap()).unwrap();
    crowd.send_all(&(), Order::Add(300)).unwrap();
    crowd.tick(&(), secs(4)).unwrap();
    assert_eq!(crowd.agent(id), Some(&320));
}

#[test]
fn a_chart_that_cannot_hold_the_saved_events_refuses_the_save() {
    let save = fill_till(Machine::new(Till::chart())).save().unwrap();
    let chart = build_till().deferred_capacity(1).chart(Statechart).unwrap();
    let Err(LoadError::Misfit(lost)) = Machine::load(chart, &save) else { panic!("it has loaded") };
    std::assert_matches!(&lost[..], [Loss::Event { reason }] if reason.contains("more than 1 deferred"));
}

#[test]
fn data_mut_after_data_in_one_hook_is_an_error() {
    let mut states = States::<Life>::new();
    states.add("Count").data(|_, _| Ok(0_u32)).on(Life::Enter, |_, step| {
        let count = step.data::<u32>("Count");
        assert_eq!((count, step.data_mut::<u32>("Count")), (Some(&0), None));
    });
    let result = Machine::new(states.chart(Statechart).unwrap()).start(&mut ());
    assert_eq!(result, Err(Error::DataBorrowed { state: "Count".into() }));
}
