//! The inspector through its HTTP interface. `tests/browser` drives the page itself.

use std::assert_matches;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use hfsm_core::{Built, Crowd, Life, Machine, Own, Statechart, States, To};
use hfsm_inspect::{Inspector, Probe, StartError};
use serde_json::{Value, json};

const SECOND: Duration = Duration::from_secs(1);

type Door = Own<bool, &'static str>;

fn build_door() -> Built<Life, Door> {
    let mut states = States::<Life, Door>::new();
    states.add("Shut").when(|is_near, _| *is_near, "Open").label("near").on_event("pop", To::POP);
    states.add("Open").after(SECOND * 2, "Shut").on_event("jam", To::push("Jammed"));
    states.add("Jammed").on_event("pop", To::POP);
    states.chart(Statechart).unwrap()
}

fn start_inspector() -> Inspector {
    Inspector::start_at((Ipv4Addr::LOCALHOST, 0)).unwrap()
}

fn start_following_door() -> (Inspector, Machine<Built<Life, Door>, Probe>) {
    let inspector = start_inspector();
    let door = inspector.attach("Door", Machine::new(build_door()));
    follow_first_machine(&inspector);
    (inspector, door)
}

fn poll(inspector: &Inspector, request: Value) -> Value {
    ureq::post(inspector.url() + "poll").send_json(request).unwrap().body_mut().read_json().unwrap()
}

fn send_command(inspector: &Inspector, command: Value) {
    ureq::post(inspector.url() + "command").send_json(command).unwrap();
}

fn follow_first_machine(inspector: &Inspector) {
    let id = poll(inspector, json!({}))["machines"][0]["id"].take();
    send_command(inspector, json!({ "kind": "follow", "machine": id }));
}

/// `part` is `complete` or `tail`.
fn parse_recording(status: &Value, part: &str) -> Value {
    serde_json::from_str(status["followed"][part].as_str().unwrap()).unwrap()
}

/// Each state that is active or suspended before the first step of `recording`.
fn list_initial_states(recording: &Value) -> Vec<String> {
    let states = recording["states"].as_array().unwrap().iter().skip(1);
    let present =
        states.filter(|state| state["before"] == "active" || state["before"] == "suspended");
    present.map(|state| format!("{} {}", state["name"], state["before"]).replace('"', "")).collect()
}

#[test]
fn long_list_is_cut_and_the_search_reaches_the_rest() {
    let (inspector, chart) = (start_inspector(), build_door());
    let attach = |index| inspector.attach(format!("Door {index}"), Machine::new(chart.clone()));
    let mut doors = Vec::from_iter((0..1000).map(attach));
    doors[777].tick(&mut true, SECOND).unwrap();
    let status = poll(&inspector, json!({}));
    assert_eq!(
        (status["machines"].as_array().unwrap().len(), &status["matchCount"]),
        (100, &json!(1000))
    );
    for query in ["door 777", "OPEN"] {
        let status = poll(&inspector, json!({ "query": query }));
        assert_eq!(
            [&status["matchCount"], &status["machines"][0]["leaves"]],
            [&json!(1), &json!(["Open"])]
        );
    }
    doors.truncate(3);
    assert_eq!(poll(&inspector, json!({}))["matchCount"], 3);
}

#[test]
fn idle_machine_shows_its_states_and_a_dropped_one_its_last_steps() {
    let (inspector, mut door) = (start_inspector(), Machine::new(build_door()));
    door.tick(&mut true, SECOND).unwrap();
    let mut door = inspector.attach("Door", door);
    door.send(&mut true, "jam").unwrap();
    follow_first_machine(&inspector);
    let tail = parse_recording(&poll(&inspector, json!({})), "tail");
    assert_eq!(list_initial_states(&tail), ["Open suspended", "Jammed active"]);

    door.send(&mut true, "knock").unwrap();
    door.observer_mut().note("a note");
    drop(door);
    let status = poll(&inspector, json!({}));
    let lines = parse_recording(&status, "tail")["scenes"][0].take();
    assert_eq!(status["followed"]["isDropped"], true);
    assert_eq!(
        Vec::from_iter(lines.as_array().unwrap().iter().map(|line| &line["text"])),
        ["send \"knock\"", "pattern does not match", "\"knock\" ignored", "a note"]
    );
}

#[test]
fn poll_returns_only_the_requested_steps() {
    let (inspector, mut door) = start_following_door();
    (0..10).for_each(|_| door.tick(&mut false, SECOND).unwrap());
    let id = poll(&inspector, json!({}))["followed"]["recordingId"].take();
    let status = poll(&inspector, json!({ "recordingId": id, "firstStep": 4, "endStep": 8 }));
    let ranges = ["complete", "tail"].map(|part| parse_recording(&status, part)).map(|part| {
        (part["forgotten"]["steps"].as_u64().unwrap(), part["steps"].as_array().unwrap().len())
    });
    assert_eq!((ranges, &status["followed"]["endStep"]), ([(4, 3), (7, 1)], &json!(10)));
    let status =
        poll(&inspector, json!({ "recordingId": id, "firstStep": u64::MAX, "endStep": 0 }));
    assert_eq!(parse_recording(&status, "tail")["steps"], json!([]));
}

#[test]
fn each_kind_of_breakpoint_pauses_at_its_step() {
    let edge =
        json!({ "kind": "edge", "source": "Shut", "targets": ["Open"], "text": "when near" });
    for (breakpoint, step, text) in [
        (json!({ "kind": "error" }), 1, "error: nothing to pop: no state has been pushed here"),
        (edge, 2, "Shut -> Open (when near): taken"),
        (json!({ "kind": "exit", "state": "Open" }), 3, "Open suspended"),
        (json!({ "kind": "enter", "state": "Jammed" }), 3, "Jammed entered"),
    ] {
        let (inspector, mut door) = start_following_door();
        send_command(&inspector, json!({ "kind": "set_breakpoints", "breakpoints": [breakpoint] }));
        door.tick(&mut false, SECOND).unwrap();
        assert!(!inspector.should_pause());
        door.send(&mut false, "pop").unwrap_err();
        door.tick(&mut true, SECOND).unwrap();
        door.send(&mut true, "jam").unwrap();

        let hit = poll(&inspector, json!({}))["hit"].take();
        assert_eq!([&hit["step"], &hit["text"]], [&json!(step), &json!(text)]);
        send_command(&inspector, json!({ "kind": "step" }));
        assert_eq!([inspector.should_pause(), inspector.should_pause()], [false, true]);
        send_command(&inspector, json!({ "kind": "resume" }));
        assert!(!inspector.should_pause());
    }
}

#[test]
fn recording_follows_two_migrations_in_a_row_and_a_renamed_state() {
    let (inspector, mut door) = start_following_door();
    door.tick(&mut true, SECOND).unwrap();
    let mut renamed = States::<Life, Door>::new();
    renamed.add("Locked");
    renamed.add("Broken");
    renamed.add("Ajar").former_names(["Open"]);
    for chart in [build_door(), renamed.chart(Statechart).unwrap()] {
        door.migrate(&mut true, &chart).unwrap();
    }
    door.tick(&mut true, SECOND).unwrap();
    let status = poll(&inspector, json!({}));
    assert_eq!(list_initial_states(&parse_recording(&status, "tail")), ["Ajar active"]);
    assert_eq!(
        [&status["followed"]["endStep"], &status["machines"][0]["leaves"]],
        [&json!(1), &json!(["Ajar"])]
    );
}

#[test]
fn request_for_an_agent_waits_until_one_is_in_the_state() {
    let (inspector, mut doors) = (start_inspector(), Crowd::new(build_door()).observed::<Probe>());
    let [_, second] = [doors.spawn(false), doors.spawn(false)];
    let mut listing = inspector.create_crowd_probe("Doors");
    let id = poll(&inspector, json!({}))["crowds"][0]["id"].take();
    send_command(&inspector, json!({ "kind": "follow_agent", "crowd": id, "state": "Open" }));
    doors.tick(&(), SECOND).unwrap();
    listing.update(&mut doors);
    let status = poll(&inspector, json!({}));
    assert_eq!(status["crowds"][0]["states"][0], json!({ "name": "Shut", "depth": 1, "count": 2 }));
    assert_eq!(status["followed"], Value::Null);

    *doors.agent_mut(second).unwrap() = true;
    doors.tick(&(), SECOND).unwrap();
    listing.update(&mut doors);
    doors.send_all(&(), "knock").unwrap();
    let tail = parse_recording(&poll(&inspector, json!({})), "tail");
    assert_eq!(tail["title"], format!("Doors: {second}"));
    assert_eq!(tail["scenes"][0][1]["result"], "pattern_mismatch");
    drop(listing);
    assert_eq!(poll(&inspector, json!({}))["crowds"], json!([]));
}

#[test]
fn browser_that_reads_nothing_neither_blocks_the_program_nor_grows_its_memory() {
    let (inspector, mut door) = start_following_door();
    let mut run_frames = || (0..20_000).for_each(|_| door.tick(&mut true, SECOND).unwrap());
    run_frames();
    let mut stalled = TcpStream::connect(inspector.address()).unwrap();
    let request = "POST /poll HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}";
    stalled.write_all(request.repeat(50).as_bytes()).unwrap();
    // The response has begun, and is never read.
    stalled.peek(&mut [0]).unwrap();

    // A lock allocates about a kilobyte when it is first contended. Keeping the steps would take megabytes.
    assert_matches!(allocation_counter::measure(run_frames).bytes_current, ..10_000);
    let status = poll(&inspector, json!({}));
    assert_eq!(status["followed"]["endStep"], 40_000);
    assert_eq!(parse_recording(&status, "complete")["steps"].as_array().unwrap().len(), 3599);
}

#[test]
fn requests_from_other_pages_are_refused() {
    let inspector = start_inspector();
    let (url, port) = (inspector.url(), inspector.address().port());
    for (name, value, expected) in [
        ("Origin", format!("http://127.0.0.1:{port}"), 200),
        ("Host", format!("localhost:{port}"), 200),
        ("Host", format!("[::1]:{port}"), 200),
        ("Sec-Fetch-Site", "none".into(), 200),
        ("Host", format!("rebound.example:{port}"), 403),
        ("Origin", "http://127.0.0.1:1".into(), 403),
        ("Origin", "null".into(), 403),
        ("Sec-Fetch-Site", "same-site".into(), 403),
        ("Sec-Fetch-Site", "cross-site".into(), 403),
    ] {
        let responses = [
            ureq::get(&url).header(name, &value).call(),
            ureq::post(format!("{url}command"))
                .header(name, &value)
                .send_json(json!({ "kind": "resume" })),
        ];
        let statuses = responses.map(|response| match response {
            Err(ureq::Error::StatusCode(status)) => status,
            response => response.unwrap().status().as_u16(),
        });
        assert_eq!(statuses, [expected; 2], "{name}: {value}");
    }
    assert_eq!(ureq::get(&url).call().unwrap().headers()["x-frame-options"], "DENY");
}

#[test]
fn bad_command_gets_a_message_that_names_the_cause() {
    let inspector = start_inspector();
    for (command, expected) in [
        (json!({ "kind": "follow", "machine": 0 }), "no machine has the id 0"),
        (json!({ "kind": "follow_agent", "crowd": 0, "state": "Open" }), "no crowd has the id 0"),
        (json!({ "kind": "jump" }), "unknown variant `jump`"),
    ] {
        let request =
            ureq::post(inspector.url() + "command").config().http_status_as_error(false).build();
        let message = request.send_json(command).unwrap().body_mut().read_to_string().unwrap();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn default_address_is_loopback_and_a_port_is_held_until_the_last_probe_is_dropped() {
    let (first, second) = (Inspector::start().unwrap(), Inspector::start().unwrap());
    let address = first.address();
    assert_eq!(address.ip(), Ipv4Addr::LOCALHOST);
    assert!(second.address().port() > address.port());

    let door = first.attach("Door", Machine::new(build_door()));
    drop(first);
    let error = Inspector::start_at(address).unwrap_err();
    assert_matches!(&error, StartError::Bind { .. });
    assert!(error.to_string().starts_with(&format!("the inspector cannot listen on {address}: ")));
    drop(door);
    TcpListener::bind(address).unwrap();
}
