//! An edited parameter reaches a behavior that is running.

use std::time::Duration;

use hfsm_core::{
    Behavior, Built, Chart, ChartFile, Crowd, Life, Loss, Machine, Own, Registry, Statechart, Step,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
struct Orbit<const RETUNES: bool> {
    speed: u32,
    angle: u32,
}

impl<const RETUNES: bool> Behavior<Life, Own<()>> for Orbit<RETUNES> {
    fn execute(&mut self, phase: Life, (): &mut (), _: &mut Step) {
        if phase == Life::Update {
            self.angle += self.speed;
        }
    }

    fn retune(&self, tuned: &Self) -> Option<Self> {
        RETUNES.then_some(Self { angle: self.angle, ..*tuned })
    }
}

fn create_chart<const RETUNES: bool>(speed: u32) -> Built<Life> {
    let mut hooks = Registry::<Life>::new();
    hooks.saved_behavior("orbit", |speed| Orbit::<RETUNES> { speed, angle: 0 });
    let text = format!("version = 1\nstates.Fly.behavior = {{ orbit = {speed} }}");
    ChartFile::from_toml("moon", text).unwrap().chart(&hooks, Statechart).unwrap()
}

fn create_moon<const RETUNES: bool>() -> Machine<Built<Life>> {
    let mut moon = Machine::new(create_chart::<RETUNES>(2));
    moon.tick(&mut (), Duration::ZERO).unwrap();
    moon
}

const RETUNED: Option<&Orbit<true>> = Some(&Orbit { speed: 5, angle: 2 });

#[test]
fn a_reload_and_a_loaded_save_take_the_parameter_and_keep_the_data() {
    let mut moon = create_moon::<true>();
    let loaded = Machine::load(create_chart::<true>(5), &moon.save().unwrap()).unwrap();
    assert!(moon.migrate(&mut (), &create_chart::<true>(5)).unwrap().is_seamless());
    assert_eq!([moon.data("Fly"), loaded.data("Fly")], [RETUNED; 2]);
}

#[test]
fn every_agent_of_a_crowd_is_retuned() {
    let mut crowd = Crowd::new(create_chart::<true>(2));
    let ids = [(); 3].map(|()| crowd.spawn(()));
    crowd.tick(&(), Duration::ZERO).unwrap();
    let loaded = Crowd::load(create_chart::<true>(5), &crowd.save().unwrap()).unwrap();
    assert!(crowd.migrate(&(), &create_chart::<true>(5)).unwrap().is_empty());
    for id in ids {
        assert_eq!(crowd.machine(id).unwrap().data("Fly"), RETUNED);
        assert_eq!(loaded.machine(id).unwrap().data("Fly"), RETUNED);
    }
}

#[test]
fn a_derived_chart_retunes_on_loading() {
    #[derive(Chart, Clone, Copy, PartialEq, Debug)]
    #[chart(context = Own<()>, rule = Statechart)]
    enum Moon {
        #[state(behavior = Orbit<true>, init = Orbit { speed: 5, angle: 0 }, save)]
        Fly,
    }
    let loaded = Machine::load(Moon::chart(), &create_moon::<true>().save().unwrap()).unwrap();
    assert_eq!(loaded.data(Moon::Fly), RETUNED);
}

#[test]
fn a_parameter_that_does_not_take_effect_is_reported() {
    let mut moon = create_moon::<false>();
    assert!(moon.migrate(&mut (), &create_chart::<false>(2)).unwrap().is_seamless());
    let migration = moon.migrate(&mut (), &create_chart::<false>(5)).unwrap();
    assert_eq!(migration.lost, [Loss::Parameter("Fly".into())]);
    assert_eq!(moon.data("Fly"), Some(&Orbit::<false> { speed: 2, angle: 2 }));
}
