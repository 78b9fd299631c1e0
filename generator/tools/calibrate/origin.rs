//! Which chip the rows were measured on. Another chip's times would bend the constants.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use cubesmith_verify::Chip;

use crate::catalog::Case;
use crate::text::printable;

/// What tells the built-in chips apart.
type Figures = [u64; 4];

fn figures(chip: &Chip) -> Figures {
    [chip.cube_cores, chip.clock_ghz.to_bits(), chip.gm_tbps.to_bits(), chip.l2_bytes]
}

pub(super) struct Origin {
    /// Of the starting chip if it is built in, else of the built-in chip that most rows name.
    figures: Option<Figures>,
    /// A user's chip file may describe a chip of any name.
    takes_unknown_names: bool,
}

impl Origin {
    /// Fails if most rows were measured on another chip than `start`.
    pub fn of(cases: &[Case], start: &Chip) -> Result<Self> {
        let is_built_in = Chip::built_in(&start.name).as_ref() == Some(start);
        let named = cases.iter().filter_map(|case| Chip::built_in(case.extra.get("chip")?));
        let own = if is_built_in {
            Some(figures(start))
        } else {
            commonest(named.map(|it| figures(&it)))
        };
        let origin = Self { figures: own, takes_unknown_names: !is_built_in };

        let foreign = Vec::from_iter(cases.iter().filter_map(|case| origin.foreign_chip(case)));
        if is_built_in
            && 2 * foreign.len() > cases.len()
            && let Some(name) = commonest(foreign.into_iter())
        {
            let choice = Chip::built_in(name).map_or("FILE.toml".to_owned(), |chip| chip.name);
            bail!(
                "most rows were measured on a {}, not a {}; start from that chip with --chip {choice}",
                printable(name),
                start.name
            );
        }
        Ok(origin)
    }

    /// The row's `chip`, if that is another. The cell is never taken as a file to open.
    pub fn foreign_chip<'a>(&self, case: &'a Case) -> Option<&'a str> {
        let name = case.extra.get("chip")?;
        let is_foreign = match Chip::built_in(name) {
            Some(chip) => Some(figures(&chip)) != self.figures,
            None => !self.takes_unknown_names && !names_only_the_series(name),
        };
        is_foreign.then_some(name)
    }
}

fn names_only_the_series(name: &str) -> bool {
    name.to_ascii_lowercase().trim_start_matches("ascend").trim() == "950"
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}
