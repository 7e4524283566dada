//! Moving a crowd to another chart.

use alloc::vec::Vec;

use super::{Migration, Migrator};
use crate::builder::Built;
use crate::crowd::{AgentId, Crowd, CrowdContext, WorldOf};
use crate::error::Error;
use crate::lifecycle::Lifecycle;
use crate::observer::Observer;
use crate::program::{Definition, Program};

impl<L: Lifecycle, C: CrowdContext, O: Observer + Default> Crowd<Built<L, C>, O> {
    /// [`Machine::migrate`](crate::Machine::migrate) for every agent. Handles stay valid.
    ///
    /// Returns the reports of those whose move was not [seamless](Migration::is_seamless). A poisoned
    /// agent stays poisoned, and its report has that error. An `Err` means that no agent has moved.
    pub fn migrate(
        &mut self,
        world: &WorldOf<'_, Built<L, C>>,
        chart: &Built<L, C>,
    ) -> Result<Vec<(AgentId, Migration)>, Error> {
        if chart.program().rule().exits_early() {
            return Err(Error::RuleExits);
        }
        let (mut migrator, mut reports) = (Migrator::new(self.chart.program()), Vec::new());
        self.replace_chart(world, chart, |id, machine, cx| {
            let migration = machine
                .migrate_with(&mut migrator, cx, chart)
                .unwrap_or_else(|error| Migration { error: Some(error), ..Migration::default() });
            reports.extend((!migration.is_seamless()).then_some((id, migration)));
        });
        Ok(reports)
    }
}
