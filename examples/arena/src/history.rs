//! The last ten seconds of a game, to rewind and to replay.

use std::collections::VecDeque;

use anyhow::Context;
use hfsm_core::{AgentId, Recorder};

use crate::game::{Game, Input, Tape};

const TICKS_KEPT: usize = 300;

/// The game before each tick, with that tick's input, oldest first.
#[derive(Default)]
pub struct History(VecDeque<(Game, Input)>);

impl History {
    pub fn record(&mut self, game: &Game, input: Input) {
        let full = self.0.len() == TICKS_KEPT;
        let copy = match self.0.pop_front_if(|_| full) {
            Some((mut oldest, _)) => {
                oldest.clone_from(game);
                oldest
            }
            None => game.clone(),
        };
        self.0.push_back((copy, input));
    }

    /// Takes `game` back by `ticks`, or as far as the history goes.
    pub fn rewind(&mut self, game: &mut Game, ticks: usize) {
        if let Some((earlier, _)) = self.0.drain(self.0.len().saturating_sub(ticks)..).next() {
            game.clone_from(&earlier);
        }
    }

    /// Plays the history again with a recorder on one guard, so that no guard needs one meanwhile.
    pub fn replay_page(&self, guard: AgentId) -> anyhow::Result<String> {
        let mut game = self.0.front().context("nothing has happened yet")?.0.clone();
        game.guards.with(&game.hero, guard, |machine, _| {
            *machine.observer_mut() = Tape(Some(Recorder::new()));
            Ok(())
        })?;
        for &(_, input) in &self.0 {
            game.tick(input)?;
        }
        let recorder = game.guards.observer(guard).and_then(|tape| tape.0.as_ref());
        let recorder = recorder.expect("the guard has just been given a recorder");
        Ok(recorder.html(game.guards.chart().outline(), &format!("Arena: {guard}")))
    }
}
