//! Three enemies and a crowd of villagers, which run until they are stopped and can be watched in a browser.
//!
//! `cargo run --all-features --example inspect`, then open the URL that it prints. Enter reloads the
//! villagers' chart, with or without a tavern.

#[allow(dead_code)]
#[path = "enemy/main.rs"]
mod enemy;

use std::net::Ipv4Addr;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use clap::Parser;
use enemy::chart::{Enemy, Event};
use enemy::{Body, World};
use hfsm_core::{Actor, BuildError, Built, Crowd, Error, Life, Machine, Own, Statechart, States};
use hfsm_inspect::{Inspector, Probe};

const FRAME: Duration = Duration::from_millis(20);

/// Runs a few machines under the live inspector.
#[derive(Parser)]
struct Arguments {
    /// The port on 127.0.0.1. The default is the first free one from 7357 on.
    #[arg(long)]
    port: Option<u16>,
}

struct Villager {
    energy: u32,
    load: u32,
}

fn build_villager_chart(has_tavern: bool) -> Result<Built<Life, Own<Villager>>, BuildError> {
    let mut states = States::<Life, Own<Villager>>::new();
    states.add("Work").when(|villager, _| villager.energy == 0, "Sleep").label("tired");
    states
        .find("Work")
        .unwrap()
        .on(Life::Update, |villager, _| villager.energy = villager.energy.saturating_sub(1));
    states.add("Gather").parent("Work").on(Life::Update, |villager, _| villager.load += 1);
    states.find("Gather").unwrap().when(|villager, _| villager.load >= 60, "Carry");
    states.add("Carry").parent("Work").after(Duration::from_secs(1), "Gather");
    states.find("Carry").unwrap().can_exit(|_, step| step.is_heading_to("Gather"));
    states.find("Carry").unwrap().on(Life::Exit, |villager, _| villager.load = 0);
    states.add("Sleep").after(Duration::from_secs(2), if has_tavern { "Tavern" } else { "Work" });
    states.find("Sleep").unwrap().on(Life::Exit, |villager, _| villager.energy = 300);
    if has_tavern {
        states.add("Tavern").after(Duration::from_secs(1), "Work");
    }
    states.chart(Statechart)
}

/// One frame of an enemy, whom the player visits for six seconds in every twelve.
fn update_enemy(
    machine: &mut Machine<Enemy, Probe>,
    body: &mut Body,
    frame: u64,
) -> Result<(), Error> {
    let is_player_near = frame % 600 < 300;
    let world = World { player_x: if is_player_near { 2.0 } else { 30.0 } };
    if frame.is_multiple_of(600) {
        (body.x, body.hp) = (0.0, 100);
    }
    let is_hit = is_player_near && frame % 100 == 99;
    let cx = &mut Actor { agent: body, world: &world };
    if is_hit {
        machine.send(cx, Event::Hit { damage: 25 })?;
    }
    machine.trigger(cx, enemy::chart::Life::FixedUpdate, FRAME)?;
    machine.tick(cx, FRAME)?;
    machine.observer_mut().note(format_args!("hp {}, x {:.1}", body.hp, body.x));
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let inspector = match Arguments::parse().port {
        Some(port) => Inspector::start_at((Ipv4Addr::LOCALHOST, port))?,
        None => Inspector::start()?,
    };
    let mut enemies = [("Goblin", 0), ("Orc", 200), ("Troll", 400)].map(|(name, frame)| {
        (inspector.attach(name, Machine::new(Enemy::chart())), Body::new(frame), frame)
    });
    let mut villagers = Crowd::new(build_villager_chart(false)?).observed::<Probe>();
    for index in 0..300 {
        villagers.spawn(Villager { energy: index, load: index % 60 });
    }
    let mut listing = inspector.create_crowd_probe("Villagers");

    let (sender, reload_requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(()))
    });
    let mut has_tavern = false;
    loop {
        if !inspector.should_pause() {
            for (machine, body, frame) in &mut enemies {
                update_enemy(machine, body, *frame)?;
                *frame += 1;
            }
            villagers.tick(&(), FRAME)?;
        }
        if reload_requests.try_recv().is_ok() {
            has_tavern = !has_tavern;
            villagers.migrate(&(), &build_villager_chart(has_tavern)?)?;
        }
        listing.update(&mut villagers);
        thread::sleep(FRAME);
    }
}
