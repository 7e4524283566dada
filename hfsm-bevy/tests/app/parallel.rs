//! Ticks on the compute pool.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::Duration;

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use hfsm_bevy::{ChartPlugin, Ecs, Entered, StateMachine};
use hfsm_core::{Chart, ContextOf, Statechart, Step};

use crate::rig::{Life, Log, steady_app};

#[derive(Component)]
struct Number(u32);

#[derive(Component, Default)]
struct Lit;

#[derive(Resource, Default)]
struct Threads(Mutex<HashSet<ThreadId>>);

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(life = Life, context = Ecs<&'static mut Number, Res<'static, Threads>>, rule = Statechart)]
#[chart(on(Life::Update | Life::Physics, step_on))]
enum Lamp {
    #[state(when(|cx, _| cx.agent.0 % 4 == 0, On))]
    Off,
    #[state(when(|cx, _| cx.agent.0 % 5 == 0, Off))]
    On,
}

fn step_on(cx: &mut ContextOf<Lamp>, _: &mut Step) {
    cx.agent.0 += 1;
    let number = cx.agent.0;
    if number.is_multiple_of(500) {
        // Holds this task up, so that later ones finish first.
        thread::sleep(Duration::from_millis(2));
    }
    cx.world.0.lock().unwrap().insert(thread::current().id());
    cx.commands
        .queue(move |world: &mut World| world.resource_mut::<Log>().0.push(number.to_string()));
}

/// The log of three frames, and the number of threads that ran hooks.
fn run(plugin: ChartPlugin<Lamp>, lamps: u32) -> (Vec<String>, usize) {
    let mut app = steady_app();
    app.add_plugins(plugin.phase(FixedUpdate, Life::Physics).marker::<Lit>(Lamp::On))
        .init_resource::<Log>()
        .add_observer(|event: On<Entered<Lamp>>, mut log: ResMut<Log>, numbers: Query<&Number>| {
            log.0.push(format!("{} {:?}", numbers.get(event.entity).unwrap().0, event.state));
        });
    crate::rig::on_this_thread(&mut app);
    app.world_mut().spawn_batch((0..lamps).map(|n| (Number(n), StateMachine::<Lamp>::default())));
    (0..3).for_each(|_| app.init_resource::<Threads>().update());
    let threads = app.world().resource::<Threads>().0.lock().unwrap().len();
    (app.world_mut().remove_resource::<Log>().unwrap().0, threads)
}

#[test]
fn parallel_machines_queue_their_commands_in_the_order_of_one_thread() {
    for lamps in [1, 65, 4097] {
        let (serial, serial_threads) = run(ChartPlugin::new(Lamp::chart()), lamps);
        let (parallel, threads) = run(ChartPlugin::new(Lamp::chart()).parallel(), lamps);
        assert!(serial.len() > 9 * lamps as usize && serial == parallel, "{lamps} lamps");
        assert_eq!(serial_threads, 1);
        assert!(lamps < 4097 || threads > 1, "no other thread took part");
    }
}
