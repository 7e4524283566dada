//! The charts of the binaries, and construction in a `const` or a `static`.

use std::sync::Mutex;

use firmware::blinky::{self, Blinky, Led};
use firmware::sensor::{
    ALARM_COMMAND, Bus, CONVERSION_TIME, Driver, Event, START_COMMAND, Sensor, THRESHOLD,
};
use hfsm_core::{Machine, Status};

#[test]
fn blinky_toggles_its_led_until_the_button_is_pressed() {
    use blinky::Event::{ButtonPressed, TimerElapsed};
    const FRESH: Machine<Blinky> = Machine::new(Blinky::chart());

    let (mut machine, mut led) = (FRESH, Led::default());
    assert_eq!(machine.status(), Status::Fresh);
    for (event, is_handled, leaf, is_on) in [
        (TimerElapsed, true, Blinky::LedOff, false),
        (TimerElapsed, true, Blinky::LedOn, true),
        (ButtonPressed, true, Blinky::NotBlinking, false),
        (TimerElapsed, false, Blinky::NotBlinking, false),
        (ButtonPressed, true, Blinky::LedOn, true),
    ] {
        assert_eq!(machine.send(&mut led, event), Ok(is_handled));
        assert_eq!((machine.leaf(), led.is_on), (Some(leaf), is_on));
    }
}

struct MockBus {
    commands: Vec<u8>,
    sample: u8,
}

impl Bus for MockBus {
    fn write(&mut self, command: u8) {
        self.commands.push(command);
    }

    fn read(&mut self) -> u8 {
        self.sample
    }
}

#[test]
fn a_generic_driver_in_a_static_raises_an_alarm_above_the_threshold() {
    static DRIVER: Mutex<Machine<Driver<MockBus>>> = Mutex::new(Machine::new(Sensor::chart()));

    let (mut driver, mut bus) = (DRIVER.lock().unwrap(), MockBus { commands: vec![], sample: 0 });
    for (sample, expected) in [(THRESHOLD, Sensor::Idle), (THRESHOLD + 1, Sensor::Alarm)] {
        bus.sample = sample;
        driver.send(&mut bus, Event::Measure).unwrap();
        driver.tick(&mut bus, CONVERSION_TIME / 2).unwrap();
        assert_eq!(driver.leaf(), Some(Sensor::Converting));
        driver.tick(&mut bus, CONVERSION_TIME / 2).unwrap();
        assert_eq!(driver.leaf(), Some(expected));
    }
    assert_eq!(bus.commands, [START_COMMAND, START_COMMAND, ALARM_COMMAND]);
}
