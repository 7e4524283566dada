//! Choosing a child by weight.

use crate::prelude::*;

fn get_rage(probe: &mut Probe, _: &Step<Event>) -> f32 {
    if probe.flags.contains(&"enraged") { 9.0 } else { 0.0 }
}

fn roll_dice(probe: &mut Probe, _: &Step<Event>) -> f32 {
    probe.remark("roll");
    probe.answer.map_or(0.0, |number| number.parse().unwrap())
}

chart!(Ogre: Statechart => {
    Attack(on_event(Cue("next"), Attack)),
    Rest(parent = Attack),
    Swipe(parent = Attack, weight(1.0, cooldown = secs(2))),
    Slam(parent = Attack, weight_with(get_rage, cooldown = secs(5))),
});

chart!(Gambler: Statechart => {
    Attack(random = roll_dice, on_event(Cue("next"), Attack)),
    Swipe(parent = Attack, weight(1.0)),
    Slam(parent = Attack, weight(3.0, cooldown = secs(5))),
});

#[test]
fn the_highest_available_weight_wins_and_the_default_is_the_fallback() {
    both!(Ogre, |ogre| {
        ogre.flags(&["enraged"]);
        assert_eq!(ogre.start(), "+Attack +Slam");
        assert_eq!(ogre.cue("next"), "-Slam -Attack +Attack +Swipe");
        assert_eq!(ogre.cue("next"), "-Swipe -Attack +Attack +Rest");
    });
}

#[test]
fn the_cooldown_of_a_choice_counts_from_its_exit() {
    both!(Ogre, |ogre| {
        ogre.tick_by(secs(10));
        assert_eq!(ogre.cue("next"), "-Swipe -Attack +Attack +Rest");
        ogre.tick_by(millis(1999));
        assert_eq!(ogre.cue("next"), "-Rest -Attack +Attack +Rest");
        ogre.tick_by(millis(1));
        assert_eq!(ogre.cue("next"), "-Rest -Attack +Attack +Swipe");

        ogre.stop();
        assert_eq!(ogre.start(), "+Attack +Swipe");
    });
}

#[test]
fn a_switch_that_names_a_choice_ignores_its_weight_and_cooldown() {
    both!(Ogre, |ogre| {
        ogre.start();
        assert_eq!(ogre.switch("Slam"), "-Swipe +Slam");
        assert_eq!(ogre.switch("Swipe"), "-Slam +Swipe");
    });
}

#[test]
fn a_random_number_picks_in_proportion_among_the_available_children() {
    both!(Gambler, |gambler| {
        gambler.probe.answer = Some("0.24");
        assert_eq!(gambler.start(), "(roll) +Attack +Swipe");
        gambler.probe.answer = Some("0.25");
        assert_eq!(gambler.cue("next"), "(roll) -Swipe -Attack +Attack +Slam");
        assert_eq!(gambler.cue("next"), "(roll) -Slam -Attack +Attack +Swipe");
    });
}

#[test]
fn each_misuse_is_one_mistake() {
    let list_flaws = |declare: fn(&mut State<Life>, &mut State<Life>)| {
        let (mut states, mut child) = (States::new(), State::new("Child"));
        declare(states.add("Parent"), child.parent("Parent"));
        states.insert(child);
        Vec::from_iter(states.chart(Statechart).unwrap_err().mistakes.into_iter().map(|mistake| {
            let Mistake::Flawed { state, flaw, .. } = mistake else { panic!("{mistake}") };
            format!("{state} {flaw:?}")
        }))
    };
    assert_eq!(list_flaws(|_, child| _ = child.weight(-1.0)), ["Child InvalidWeight"]);
    assert_eq!(list_flaws(|_, child| _ = child.weight(f32::NAN)), ["Child InvalidWeight"]);
    assert_eq!(list_flaws(|parent, _| _ = parent.random(|_, _| 0.0)), ["Parent NoWeights"]);
    assert_eq!(
        list_flaws(|_, child| _ = child.weight(1.0).cooldown(secs(1))),
        ["Child DefaultWithCooldown"]
    );
    let flaws = list_flaws(|parent, child| {
        parent.kind(Kind::Parallel);
        child.weight(1.0);
    });
    assert_eq!(flaws, ["Parent WeightedRegions"]);
}
