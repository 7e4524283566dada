//! The blinky chart in statig, as a reference for sizes.

use statig::prelude::*;

use crate::blinky::{Event, Led};

pub struct Blinky(pub Led);

#[state_machine(initial = "State::led_on()")]
impl Blinky {
    #[superstate]
    fn blinking(event: &Event) -> Outcome<State> {
        if let Event::ButtonPressed = event { Transition(State::not_blinking()) } else { Super }
    }

    #[state(superstate = "blinking", entry_action = "turn_on")]
    fn led_on(event: &Event) -> Outcome<State> {
        if let Event::TimerElapsed = event { Transition(State::led_off()) } else { Super }
    }

    #[state(superstate = "blinking", entry_action = "turn_off")]
    fn led_off(event: &Event) -> Outcome<State> {
        if let Event::TimerElapsed = event { Transition(State::led_on()) } else { Super }
    }

    #[state(entry_action = "turn_off")]
    fn not_blinking(event: &Event) -> Outcome<State> {
        if let Event::ButtonPressed = event { Transition(State::led_on()) } else { Super }
    }

    #[action]
    fn turn_on(&mut self) {
        self.0.set(true);
    }

    #[action]
    fn turn_off(&mut self) {
        self.0.set(false);
    }
}
