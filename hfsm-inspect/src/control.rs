//! Whether the program is paused, and why.

use std::time::{Duration, Instant};

use serde::Serialize;

/// A browser that has not polled for this long has gone, and no longer holds the program.
const BROWSER_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Control {
    is_paused: bool,
    /// How many frames the Step button has allowed while paused.
    allowed_frame_count: u32,
    /// The program has called `should_pause`.
    can_pause: bool,
    hit: Option<Hit>,
    last_poll: Option<Instant>,
}

/// The step in which a breakpoint matched.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub recording_id: u64,
    pub step: u64,
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ControlStatus {
    is_paused: bool,
    can_pause: bool,
    hit: Option<Hit>,
}

impl Control {
    pub fn should_pause(&mut self, now: Instant) -> bool {
        self.can_pause = true;
        self.resume_if_disconnected(now);
        if self.allowed_frame_count > 0 {
            self.allowed_frame_count -= 1;
            return false;
        }
        self.is_paused
    }

    /// Notes that a browser is connected, and returns what it shows.
    pub fn poll(&mut self, now: Instant) -> ControlStatus {
        self.resume_if_disconnected(now);
        self.last_poll = Some(now);
        ControlStatus {
            is_paused: self.is_paused,
            can_pause: self.can_pause,
            hit: self.hit.clone(),
        }
    }

    /// Pauses at `hit`, unless the program is already paused at an earlier one.
    pub fn pause_at(&mut self, hit: Hit) {
        self.hit.get_or_insert(hit);
        self.pause();
    }

    pub fn pause(&mut self) {
        (self.is_paused, self.allowed_frame_count) = (true, 0);
    }

    pub fn allow_frame(&mut self) {
        (self.is_paused, self.hit) = (true, None);
        self.allowed_frame_count = self.allowed_frame_count.saturating_add(1);
    }

    pub fn resume(&mut self) {
        (self.is_paused, self.allowed_frame_count, self.hit) = (false, 0, None);
    }

    fn resume_if_disconnected(&mut self, now: Instant) {
        if self.last_poll.is_none_or(|last_poll| now.duration_since(last_poll) > BROWSER_TIMEOUT) {
            self.resume();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_hit(step: u64) -> Hit {
        Hit { recording_id: 1, step, text: String::new() }
    }

    #[test]
    fn pause_ends_when_the_browser_has_timed_out() {
        let (mut control, start) = (Control::default(), Instant::now());
        control.poll(start);
        control.pause_at(create_hit(1));
        assert!(control.should_pause(start + BROWSER_TIMEOUT));
        assert!(!control.should_pause(start + BROWSER_TIMEOUT * 2));

        control.pause_at(create_hit(2));
        assert!(!control.should_pause(start + BROWSER_TIMEOUT * 2));
        assert_eq!(control.poll(start + BROWSER_TIMEOUT * 2).hit, None);
    }

    #[test]
    fn each_step_allows_one_frame_and_the_first_hit_is_kept() {
        let (mut control, now) = (Control::default(), Instant::now());
        control.poll(now);
        control.allow_frame();
        control.allow_frame();
        assert_eq!([(); 3].map(|()| control.should_pause(now)), [false, false, true]);
        control.pause_at(create_hit(1));
        control.pause_at(create_hit(2));
        assert_eq!(control.poll(now).hit, Some(create_hit(1)));
    }
}
