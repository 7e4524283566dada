//! The chart as a live tree, and a map of the whole arena.

use glam::Vec2;
use hfsm_core::{Machine, Outline, StateId};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use ratatui::widgets::canvas::{Canvas, Points};

use super::theme::{self, FAINT, GEM, GROUND, HERO, MUTED};
use crate::chart::{FULL_HEALTH, Guard};
use crate::game::{ARENA, GUARDS, Game};

pub const WIDTH: u16 = 36;
/// That of the tree. The map is shown if there is room for it too.
pub const HEIGHT: u16 = 16;
const BAR: usize = 6;

pub fn draw(frame: &mut Frame, area: Rect, game: &Game) {
    let [top, bottom] = area.layout(&Layout::vertical([Length(HEIGHT), Fill(1)]));
    draw_tree(frame, top, game);
    if bottom.height >= 5 {
        draw_map(frame, Rect { height: bottom.height.min(16), ..bottom }, game);
    }
}

fn draw_tree(frame: &mut Frame, area: Rect, game: &Game) {
    let (id, body) = game.nearest_guard();
    let machine = game.guards.machine(id).expect("the nearest guard is in the crowd");
    let heading = format!("{:>23}{:>11}", "time", format!("of {GUARDS}  "));
    let mut lines = vec![Line::from(heading.fg(MUTED))];
    lines.extend(machine.outline().states().filter_map(|state| row(state, &machine, game)));
    let title = format!(" nearest guard, health {}/{FULL_HEALTH} ", body.health);
    frame.render_widget(Paragraph::new(lines).block(theme::frame(&title)), area);
}

/// A state's place in the tree, the nearest guard's time in it, and how many guards are in it.
fn row(id: StateId, machine: &Machine<Guard>, game: &Game) -> Option<Line<'static>> {
    let state = machine.outline().name(id).to::<Guard>()?;
    let (glyph, color) = theme::look(state);
    let time = machine.time_in(state).map(|time| format!("{:.1}", time.as_secs_f32()));
    let style = match time {
        Some(_) if machine.is_in(state) => Style::from((GROUND, color)).bold(),
        Some(_) => Style::from((color, FAINT)).italic(),
        None => Style::from(MUTED),
    };
    let branches = branches(machine.outline(), id);
    let name = format!(" {state:?} ");
    let room = 21 - branches.chars().count() - name.len();
    let count = game.guards.count(state);
    Some(Line::from(vec![
        format!("{glyph} ").fg(color),
        branches.fg(FAINT),
        Span::styled(name, style),
        format!("{:>room$}", time.unwrap_or_default()).into(),
        format!(" {count:>3} ").fg(if count == 0 { FAINT } else { color }),
        "━".repeat((count * BAR).div_ceil(GUARDS)).fg(color),
    ]))
}

fn branches(outline: &Outline, mut state: StateId) -> String {
    let mut branches = String::new();
    while let Some(parent) = outline.parent(state).filter(|&up| outline.parent(up).is_some()) {
        let is_last = outline.children(parent).last() == Some(state);
        let marks = if branches.is_empty() { [" ├", " └"] } else { [" │", "  "] };
        branches.insert_str(0, marks[usize::from(is_last)]);
        state = parent;
    }
    branches
}

fn draw_map(frame: &mut Frame, area: Rect, game: &Game) {
    let point = |at: Vec2| (f64::from(at.x), f64::from(ARENA.y - at.y));
    let layers = [(Guard::Patrol, FAINT), (Guard::Combat, theme::look(Guard::Chase).1)];
    let map = Canvas::default()
        .block(theme::frame(" map "))
        .background_color(GROUND)
        .x_bounds([0.0, ARENA.x.into()])
        .y_bounds([0.0, ARENA.y.into()])
        .paint(|canvas| {
            for (state, color) in layers {
                let bodies = game.guards.in_state(state).filter_map(|id| game.guards.agent(id));
                let coords = &Vec::from_iter(bodies.map(|body| point(body.at)));
                canvas.draw(&Points { coords, color });
            }
            let mut mark = |at, glyph: &'static str, color: Color| {
                let (x, y) = point(at);
                canvas.print(x, y, glyph.fg(color));
            };
            game.gems.iter().for_each(|&gem| mark(gem, "◆", GEM));
            mark(game.hero.at, "@", HERO);
        });
    frame.render_widget(map, area);
}
