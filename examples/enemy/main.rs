//! A whole enemy: it patrols, chases, strikes, is stunned, flees and dies. The chart is in `chart.rs`.

pub mod chart;

use std::fmt::Write;
use std::time::Duration;

use chart::{Enemy, Event, Life};
use hfsm_core::{Actor, Error, Machine, Name, Observer};

pub const FRAME: Duration = Duration::from_millis(250);
pub const FRAMES: u32 = 52;

pub struct Body {
    pub x: f32,
    pub hp: i32,
    pub blows: u32,
    pub rng: fastrand::Rng,
    pub picture: String,
}

pub struct World {
    pub player_x: f32,
}

impl Body {
    pub fn new(seed: u64) -> Self {
        Self {
            x: 0.0,
            hp: 100,
            blows: 0,
            rng: fastrand::Rng::with_seed(seed),
            picture: String::new(),
        }
    }

    fn run(&mut self, speed: f32, dt: Duration) {
        self.x += speed * dt.as_secs_f32();
    }

    fn draw(&mut self, pose: &Name) {
        self.picture =
            format!("{pose:<8} x={:<5.2} hp={:<3} blows={}", self.x, self.hp, self.blows);
    }
}

/// One frame of a scripted fight: the player's blow, two physics steps, a tick, and the picture.
pub fn play(
    frame: u32,
    enemy: &mut Machine<Enemy, impl Observer>,
    body: &mut Body,
) -> Result<(), Error> {
    let world = World { player_x: if frame < 16 { 20.0 } else { 6.0 } };
    let cx = &mut Actor { agent: body, world: &world };
    match frame {
        // In the wind-up, which resumes where it was; in the strike, which goes on; and twice more.
        23 | 27 | 36 => enemy.send(cx, Event::Hit { damage: 25 })?,
        50 => enemy.send(cx, Event::Hit { damage: 40 })?,
        _ => false,
    };
    enemy.trigger(cx, Life::FixedUpdate, FRAME / 2)?;
    enemy.trigger(cx, Life::FixedUpdate, FRAME / 2)?;
    enemy.tick(cx, FRAME)?;
    enemy.trigger(cx, Life::Render, FRAME)
}

pub fn story() -> Result<String, Box<dyn std::error::Error>> {
    let (mut enemy, mut body, mut story) =
        (Machine::new(Enemy::chart()), Body::new(7), String::new());
    for frame in 1..=FRAMES {
        play(frame, &mut enemy, &mut body)?;
        writeln!(story, "{frame:>2} {}", body.picture)?;
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", story()?);
    Ok(())
}
