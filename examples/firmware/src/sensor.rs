//! A sensor driver that is generic over its bus. It starts a conversion, waits for it, and raises
//! an alarm if the sample is above a threshold.

use core::time::Duration;

use hfsm_core::{Chart, Life, Own, Statechart, Step};

use crate::board::{read_input, write_output};

pub const CONVERSION_TIME: Duration = Duration::from_millis(10);
pub const START_COMMAND: u8 = 0x01;
pub const ALARM_COMMAND: u8 = 0x02;
pub const THRESHOLD: u8 = 80;

pub trait Bus {
    fn write(&mut self, command: u8);
    fn read(&mut self) -> u8;
}

pub struct RegisterBus;

impl Bus for RegisterBus {
    fn write(&mut self, command: u8) {
        write_output(command);
    }

    fn read(&mut self) -> u8 {
        read_input()
    }
}

#[derive(Debug)]
pub enum Event {
    Measure,
    Sample(u8),
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = Driver<B: Bus>, context = Own<B, Event>, rule = Statechart)]
#[chart(capacity(events = 1, requests = 0))]
pub enum Sensor {
    #[state(on_event(Event::Measure, Converting))]
    #[state(on_event(Event::Sample(value), Alarm, guard = |_, _| *value > THRESHOLD))]
    Idle,
    #[state(on(Life::Enter, |bus, _| bus.write(START_COMMAND)))]
    #[state(after(CONVERSION_TIME, Idle, action = read_sample))]
    Converting,
    #[state(on(Life::Enter, |bus, _| bus.write(ALARM_COMMAND)), on_event(Event::Measure, Converting))]
    Alarm,
}

fn read_sample(bus: &mut impl Bus, step: &mut Step<Event>) {
    step.raise(Event::Sample(bus.read()));
}
