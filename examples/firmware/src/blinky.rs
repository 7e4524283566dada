//! An LED that blinks until a button is pressed: the chart of statig's introductory example.

use hfsm_core::{Chart, Life, Own, Statechart, Step};

use crate::board::{read_input, write_output};

#[derive(Clone, Copy, Debug)]
pub enum Event {
    TimerElapsed,
    ButtonPressed,
}

#[derive(Default)]
pub struct Led {
    pub is_on: bool,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Led, Event>, rule = Statechart)]
pub enum Blinky {
    #[state(on_event(Event::ButtonPressed, NotBlinking))]
    Blinking,
    #[state(parent = Blinking, on(Life::Enter, turn_on), on_event(Event::TimerElapsed, LedOff))]
    LedOn,
    #[state(parent = Blinking, on(Life::Enter, turn_off), on_event(Event::TimerElapsed, LedOn))]
    LedOff,
    #[state(on(Life::Enter, turn_off), on_event(Event::ButtonPressed, Blinking))]
    NotBlinking,
}

fn turn_on(led: &mut Led, _: &mut Step<Event>) {
    led.set(true);
}

fn turn_off(led: &mut Led, _: &mut Step<Event>) {
    led.set(false);
}

impl Led {
    pub fn set(&mut self, is_on: bool) {
        self.is_on = is_on;
        write_output(is_on.into());
    }
}

pub fn read_event() -> Event {
    if read_input() == 0 { Event::TimerElapsed } else { Event::ButtonPressed }
}
