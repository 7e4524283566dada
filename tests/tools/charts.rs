//! Charts that are hard to draw.

use std::time::Duration;

use hfsm_core::{Built, Kind, Life, Own, Statechart, States, To};

/// The context is a flag, and events are strings.
pub type Flag = Own<bool, &'static str>;
pub type Sample = Built<Life, Flag>;

pub const SECOND: Duration = Duration::from_secs(1);

pub fn build(list: impl FnOnce(&mut States<Life, Flag>)) -> Sample {
    let mut states = States::new();
    list(&mut states);
    states.chart(Statechart).unwrap()
}

/// Regions, history, finals, and edges to ancestors, descendants and their own source.
pub fn soldier() -> Sample {
    build(|states| {
        states.root().on_event("quit", "Over").label("quit");
        states.add("Playing").kind(Kind::Parallel).on_event("pause", "Paused").label("pause");
        states.add("Legs").parent("Playing").on_event("trip", "Stand").label("trip");
        states.add("Stand").parent("Legs").when(|moves, _| *moves, "Run").label("moves");
        states.add("Run").parent("Legs").when(|moves, _| !moves, "Stand").label("rests");
        states.find("Run").unwrap().every(SECOND, |_, _| {}).label("footstep");
        states.add("Arms").parent("Playing");
        states.add("Aim").parent("Arms").on_event("fire", "Fire").label("fire");
        states.add("Fire").parent("Arms").after_ticks(3, "Reload");
        states.find("Fire").unwrap().on_event("fire", "Fire").label("fire");
        states.add("Reload").parent("Arms").after(SECOND, "Arms").can_exit(|moves, _| !moves);
        states.add("Resume").parent("Playing").kind(Kind::DeepHistory);
        states.add("Paused").on_done("Resume").on_event("help", To::push("Help")).label("help");
        states.add("Menu").parent("Paused").may_switch_to("Closed").after(SECOND, "Closed");
        states.add("Closed").parent("Paused").kind(Kind::Final);
        states.add("Help").after(SECOND, To::POP);
        states.add("Over").kind(Kind::Final);
    })
}

pub const HOSTILE: [&str; 24] = [
    "say \"hi\"",
    "a --> b",
    "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "two\nlines",
    "end",
    "state",
    "巡逻 状态",
    "[*]",
    "{ } [[fork]] <<choice>>",
    "direction LR",
    "%%{init: {'theme':'dark'}}%%",
    "**bold** _it_ `code`",
    "1. item",
    "# a; b: c ::: d",
    "&amp; &#35; #35;",
    "back\\slash \\N \\",
    "$$x^2$$",
    "fa:fa-car",
    "style a:#fff;",
    "<!-- /*DATA*/",
    "www.example.com",
    "nul\0bell\u{7}",
    "",
];

/// Each hostile name as a parent, and with a `+` as a leaf; and as the label of an edge and a note.
pub fn hostile() -> Sample {
    build(|states| {
        for (index, name) in HOSTILE.into_iter().enumerate() {
            states.add(name);
            let leaf = states.add(format!("{name}+")).parent(name);
            leaf.on_event(name, To::STAY).label(name);
            if let Some(&next) = HOSTILE.get(index + 1).filter(|_| index % 4 != 3) {
                leaf.after_ticks(1, next).label(name);
            }
        }
    })
}

/// 100 states: three regions, each with four groups of seven steps.
pub fn factory() -> Sample {
    build(|states| {
        states.add("Factory").kind(Kind::Parallel);
        for (line, pace) in [("Press", 7), ("Weld", 31), ("Paint", 190)] {
            states.add(line).parent("Factory");
            let jobs = ["Load", "Work", "Check", "Ship"].map(|job| format!("{line}{job}"));
            for (index, job) in jobs.iter().enumerate() {
                states.add(job).parent(line).on_done(&jobs[(index + 1) % 4]);
                for step in 1..=6 {
                    let state = states.add(format!("{job}{step}")).parent(job);
                    state.after_ticks(pace + step, format!("{job}{}", step + 1));
                    if step == 4 {
                        state.on_event("jam", format!("{job}2")).label("jam");
                    }
                }
                states.add(format!("{job}7")).parent(job).kind(Kind::Final);
            }
        }
    })
}

/// One chain of `level_count` nested states. The deepest has an edge to the outermost.
pub fn create_nested_chart(level_count: usize) -> Sample {
    build(|states| {
        states.add("Level1");
        for level in 2..=level_count {
            states.add(format!("Level{level}")).parent(format!("Level{}", level - 1));
        }
        states.find(format!("Level{level_count}")).unwrap().after(SECOND, "Level1");
    })
}

/// `state_count` top-level states with three edges each.
pub fn create_flat_chart(state_count: usize) -> Sample {
    build(|states| {
        for index in 0..state_count {
            let state = states.add(format!("Room{index}"));
            for offset in 1..=3 {
                let target = format!("Room{}", (index + 1) % state_count);
                state.after_ticks(offset, target).label("the door opens ".repeat(12));
            }
        }
    })
}

/// A leaf with three self-edges, among other edges.
pub fn create_self_edge_chart() -> Sample {
    build(|states| {
        let combo = states.add("Combo");
        combo.on_event("jab", "Combo").label("jab").on_event("rest", "Idle").label("rest");
        combo.on_event("kick", "Combo").label("kick").after(SECOND, "Combo").label("repeat");
        states.add("Idle");
    })
}

/// Five groups of four states, with edges between random pairs that ignore the nesting.
pub fn tangle() -> Sample {
    let mut rng = fastrand::Rng::with_seed(5);
    build(|states| {
        let name = |index: usize| format!("State{index}");
        for index in 0..25 {
            let state = states.add(name(index));
            if index % 5 != 0 {
                state.parent(name(index / 5 * 5));
            }
            state.after_ticks(rng.u32(2..30), name(rng.usize(..25)));
            if index % 3 == 0 {
                state.on_event("go", name(rng.usize(..25))).label("go");
            }
        }
        states.start(name(7));
    })
}
