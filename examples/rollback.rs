//! Rollback netcode in small: an input arrives late, so the game rewinds and replays.
//!
//! The peer that guessed wrong ends with the same checksum as the one that knew all along.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use hfsm_core::{Actor, Behavior, Chart, Crowd, CrowdError, InWorld, Life, Statechart, Step};

/// A runner's position, and whether the remote player blows the whistle on this frame.
type Race = InWorld<u32, bool>;

/// Gains speed for as long as the run lasts.
#[derive(Clone, Default)]
struct Stride(u32);

impl Behavior<Life, Race> for Stride {
    fn execute(&mut self, phase: Life, cx: &mut Actor<u32, bool>, _: &mut Step) {
        if phase == Life::Update {
            self.0 += 1;
            *cx.agent += self.0;
        }
    }
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Race, rule = Statechart)]
pub enum Runner {
    #[state(behavior = Stride, when(|cx, _| *cx.world, push(Frozen)))]
    #[state(when(|cx, _| *cx.agent % 7 == 0, Rest))]
    Run,
    #[state(after_ticks(2, Run))]
    Rest,
    #[state(after_ticks(3, pop))]
    Frozen,
}

const FRAME: Duration = Duration::from_millis(16);
const WHISTLE: u32 = 5;
/// The frame on which the guessing peer hears of the whistle.
const NEWS: u32 = 9;

fn play(
    crowd: &mut Crowd<Runner>,
    frames: std::ops::Range<u32>,
    whistle: Option<u32>,
) -> Result<(), CrowdError> {
    frames.into_iter().try_for_each(|frame| crowd.tick(&(whistle == Some(frame)), FRAME))
}

fn checksum(crowd: &Crowd<Runner>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (id, position) in crowd.iter() {
        (id, position, crowd.leaf(id).map(|leaf| leaf as u8)).hash(&mut hasher);
    }
    hasher.finish()
}

pub fn story() -> Result<String, Box<dyn std::error::Error>> {
    let mut knowing = Crowd::new(Runner::chart());
    (0..100).for_each(|position| _ = knowing.spawn(position));
    let (mut guessing, mut confirmed) = (knowing.clone(), knowing.clone());
    play(&mut knowing, 0..NEWS, Some(WHISTLE))?;

    let mut story = String::new();
    let mut compare = |moment: &str, crowd: &Crowd<Runner>| {
        let verdict = if checksum(crowd) == checksum(&knowing) { "agree" } else { "differ" };
        let distance: u32 = crowd.iter().map(|(_, position)| position).sum();
        writeln!(story, "{moment}: {distance} m in all, the checksums {verdict}")
    };
    play(&mut guessing, 0..WHISTLE, None)?;
    // `clone_from` reuses the memory of the copy, so it can be done on every frame.
    confirmed.clone_from(&guessing);
    play(&mut guessing, WHISTLE..NEWS, None)?;
    compare("guessed no whistle", &guessing)?;

    guessing.clone_from(&confirmed);
    play(&mut guessing, WHISTLE..NEWS, Some(WHISTLE))?;
    compare("rewound and replayed", &guessing)?;
    Ok(story)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", story()?);
    Ok(())
}
