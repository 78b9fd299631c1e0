//! Leaves out the rows of a profile that a command could not plan.

use std::collections::HashSet;

use super::collector::Catalog;
use super::planned::{Unplanned, plan_each};
use crate::plan::Target;
use crate::text::condensed;

impl Catalog {
    /// For a command that plans the cases itself. If that would leave none, all stay, so that
    /// planning them says why.
    pub fn skip_declined(&mut self, target: &Target) {
        if self.profile.is_none() {
            return;
        }
        let (planned, mut unplanned) = plan_each(self.cases.clone(), target);
        unplanned.retain(|it| !planned.is_empty() && it.is_declined_row());
        let names: HashSet<_> = unplanned.iter().map(|it| &it.case.name).collect();
        self.cases.retain(|case| !names.contains(&case.name));
        self.warnings.extend(condensed(unplanned.iter().map(Unplanned::skip_note).collect()));
    }
}
