//! One machine with every awkward move, and a line for each.

use crate::prelude::*;

// West{Keep{Cell*,Vault}*, Gate}*, East{Field, Barn{Loft, Stall*}*}
chart!(Castle: Statechart, SlowCastle: EnterUpdate => {
    West(
        on_event(Cue("down"), Vault),
        on_event(Cue("down!"), Vault, reenter),
        on_event(Cue("self of parent"), West),
        on_event(Cue("act"), stay, action = say("West acts")),
    ),
    Keep(parent = West, on_event(Cue("sibling of parent"), Gate, action = say("walk"))),
    Cell(
        parent = Keep,
        on_event(Cue("self"), Cell),
        on_event(Cue("sibling"), Vault),
        on_event(Cue("act"), stay, guard = flag("never"), action = say("Cell acts")),
    ),
    Vault(parent = Keep, on_event(Cue("up"), West), on_event(Cue("up!"), West, reenter)),
    Gate(parent = West, on_event(Cue("across"), East, action = say("ride"))),
    East(start(Barn), on_event(Cue("home"), Vault)),
    Field(parent = East, always(Loft, action = say("hurry"))),
    Barn(parent = East, start(Stall, action = say("stable"))),
    Loft(parent = Barn),
    Stall(parent = Barn, on_event(Cue("uncle"), Field)),
});

fn tour<D: Chart<Life = Phase, Context = Probed>>(machine: Machine<D>) -> String {
    let cues = "self, act, sibling, up, down, down, up!, down!, self of parent, \
                sibling of parent, self, across, uncle, home";
    let mut m = Rig::new(machine);
    let mut lines = vec![format!("start: {}", m.start())];
    lines.extend(cues.split(", ").map(|cue| format!("{cue}: {}", m.cue(cue))));
    lines.push(format!("stop: {}", m.stop()));
    lines.join("\n")
}

#[test]
fn every_awkward_move_under_statechart() {
    let built = tour(Machine::new(Castle::built()));
    assert_eq!(tour(Machine::new(Castle::chart())), built);
    insta::assert_snapshot!(built, @r"
    start: +West +Keep +Cell
    self: -Cell +Cell
    act: (West acts)
    sibling: -Cell +Vault
    up: -Vault -Keep +Keep +Cell
    down: -Cell -Keep +Keep +Vault
    down: -Vault -Keep +Keep +Vault
    up!: -Vault -Keep -West +West +Keep +Cell
    down!: -Cell -Keep -West +West +Keep +Vault
    self of parent: -Vault -Keep -West +West +Keep +Cell
    sibling of parent: -Cell -Keep (walk) +Gate
    self: [ignored]
    across: -Gate -West (ride) +East +Barn (stable) +Stall
    uncle: -Stall -Barn +Field -Field (hurry) +Barn +Loft
    home: -Loft -Barn -East +West +Keep +Vault
    stop: -Vault -Keep -West
    ");
}

/// There is no tick, so each line begins with the entries that the line before it left owing.
/// The action of a default needs its state entered, so it does not wait.
#[test]
fn every_awkward_move_under_enter_update() {
    let built = tour(Machine::new(SlowCastle::built()));
    assert_eq!(tour(Machine::new(SlowCastle::chart())), built);
    insta::assert_snapshot!(built);
}
