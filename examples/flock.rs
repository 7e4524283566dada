//! Sheep read their neighbours' positions and states, and write into the arrays that the game draws.
//! Only the nearest see the dog, and the alarm spreads from sheep to sheep.

use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use hfsm_core::{
    Chart, Crowd, FlockMember, FlockWorld, Flocking, Life, Neighbour, Statechart, Step,
};

const FIELD_WIDTH: usize = 48;
const SIGHT_RANGE: f32 = 5.0;
const RUN_SPEED: f32 = 2.0;

#[derive(Clone)]
struct Sheep {
    x: f32,
}

struct Field {
    dog_x: f32,
}

/// The element types of the game's two arrays: a screen column and a glyph for each sheep.
type Sprites = (usize, char);
type Member<'a> = FlockMember<'a, Sheep, Field, Sprites>;

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Flocking<Sheep, Field, Sprites>, rule = Statechart)]
enum Mood {
    #[state(on(Life::Enter, |cx, _| draw(cx, 'o')), when(is_alarmed, Flee))]
    Graze,
    #[state(on(Life::Enter, |cx, _| draw(cx, '!')), on(Life::Update, flee))]
    #[state(after(Duration::from_secs(3), Gather))]
    Flee,
    #[state(on(Life::Enter, |cx, _| draw(cx, '~')), on(Life::Update, gather))]
    #[state(after(Duration::from_secs(4), Graze))]
    Gather,
}

/// A large flock would keep a spatial grid of handles in its world, and call `neighbours.get`.
fn find_visible<'a>(cx: &Member<'a>) -> impl Iterator<Item = Neighbour<'a, Sheep>> {
    cx.neighbours.iter().filter(|other| (other.agent.x - cx.agent.x).abs() <= SIGHT_RANGE)
}

fn is_alarmed(cx: &Member, _: &Step) -> bool {
    (cx.world.dog_x - cx.agent.x).abs() <= SIGHT_RANGE
        || find_visible(cx).any(|other| other.is_in(Mood::Flee))
}

fn flee(cx: &mut Member, step: &mut Step) {
    cx.agent.x += (cx.agent.x - cx.world.dog_x).signum() * RUN_SPEED * step.dt().as_secs_f32();
    draw(cx, '>');
}

/// Moves towards the visible sheep, but away from any that are too close.
fn gather(cx: &mut Member, step: &mut Step) {
    let offsets = find_visible(cx).map(|other| other.agent.x - cx.agent.x);
    let velocity: f32 = offsets.map(|offset| (offset - 2.5 * offset.signum()) / 4.0).sum();
    cx.agent.x += velocity * step.dt().as_secs_f32();
    draw(cx, '~');
}

fn draw(cx: &mut Member, glyph: char) {
    *cx.elements.0 = (cx.agent.x.round() as usize).min(FIELD_WIDTH - 1);
    *cx.elements.1 = glyph;
}

pub fn story() -> Result<String, Box<dyn Error>> {
    let mut flock = Crowd::new(Mood::chart());
    for x in [10.0, 14.0, 18.0, 22.0, 26.0, 42.0] {
        flock.spawn(Sheep { x });
    }
    let (mut columns, mut glyphs) = (vec![0; flock.len()], vec![' '; flock.len()]);

    let mut story = String::new();
    for second in 0..14 {
        let field = Field { dog_x: (3 * second).min(6) as f32 };
        flock
            .tick(&FlockWorld::new(&field, (&mut columns, &mut glyphs)), Duration::from_secs(1))?;

        let mut line = ['.'; FIELD_WIDTH];
        line[field.dog_x as usize] = 'D';
        columns.iter().zip(&glyphs).for_each(|(&column, &glyph)| line[column] = glyph);
        let fleeing_count = flock.count(Mood::Flee);
        writeln!(story, "{second:>2} s  {}  {fleeing_count} fleeing", String::from_iter(line))?;
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", story()?);
    Ok(())
}
