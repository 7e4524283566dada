//! hfsm beside statig and a hand-written `match`.

use hfsm_bench::agent::Agent;
use hfsm_bench::events::{self, Listener, STREAM, Stream};
use hfsm_bench::race::{Contender, Entrant, Heat, Race};
use hfsm_bench::sentry::by_hand::Flat;
use hfsm_bench::sentry::ours::{Churn, Sentry, built};
use hfsm_bench::sentry::{CHURN, SENTRY, with_statig};
use hfsm_bench::sleepers::{self, Sleeper};
use hfsm_bench::ticker::{Each, Threaded, crowd, machines};
use hfsm_core::{Machine, Statechart};

fn main() {
    let mut reference = Each::new(1024, Flat::<SENTRY>::new);
    reference.run(5000);
    assert_eq!(reference.checksum(), 3_743_690_358, "the sentry has changed");

    let mut race = Race::from_args();
    for agents in [1, 1024, 102_400, 1_024_000] {
        let entrants: [Entrant; 6] = [
            ("statig", &|| Box::new(Each::new(agents, with_statig::new::<SENTRY>))),
            ("match", &|| Box::new(Each::new(agents, Flat::<SENTRY>::new))),
            ("derived", &|| Box::new(machines(Sentry::chart(), agents))),
            ("built", &|| Box::new(machines(built::<SENTRY>(Statechart), agents))),
            ("crowd-derived", &|| Box::new(crowd(Sentry::chart(), agents))),
            ("crowd-built", &|| Box::new(crowd(built::<SENTRY>(Statechart), agents))),
        ];
        let chosen = entrants.into_iter().filter(|(name, _)| match agents {
            1 => !name.starts_with("crowd"),
            1_024_000 => !matches!(*name, "derived" | "built"),
            _ => true,
        });
        race.run(Heat::of_ticks("sentry", agents), &Vec::from_iter(chosen));
    }
    race.run(
        Heat::of_ticks("churn", 1),
        &[
            ("statig", &|| Box::new(Each::new(1, with_statig::new::<CHURN>))),
            ("match", &|| Box::new(Each::new(1, Flat::<CHURN>::new))),
            ("derived", &|| Box::new(machines(Churn::chart(), 1))),
            ("built", &|| Box::new(machines(built::<CHURN>(Statechart), 1))),
        ],
    );
    race.run(
        Heat { scenario: "events", agents: 1, warm_up: STREAM, steps: STREAM },
        &[
            ("statig", &|| Box::new(Stream::new(events::Peer::machine(Agent::new(0))))),
            ("match", &|| Box::new(Stream::new(events::Flat::new(Agent::new(0))))),
            ("derived", &|| {
                Box::new(Stream::new((Machine::new(Listener::chart()), Agent::new(0))))
            }),
            ("built", &|| Box::new(Stream::new((Machine::new(events::built()), Agent::new(0))))),
        ],
    );
    race.run(
        Heat::of_ticks("sleepers", 1_024_000),
        &[
            ("statig", &|| Box::new(Each::new(1_024_000, sleepers::peer))),
            ("crowd-derived", &|| Box::new(crowd(Sleeper::chart(), 1_024_000))),
        ],
    );
    race.run(
        Heat::of_ticks("threads", 1_024_000),
        &[
            ("one", &|| Box::new(crowd(Sentry::chart(), 1_024_000))),
            ("two", &|| Box::new(Threaded::new(crowd(Sentry::chart(), 1_024_000), 2))),
        ],
    );
    race.finish();
}
