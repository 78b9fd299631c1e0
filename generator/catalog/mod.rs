//! Catalogs: the cases to plan, from CSV, TSV, TOML, a profiler's export or `--shape`.
//!
//! Every kind of input is reduced to rows of text cells, and the table in `column` gives those
//! cells their meaning. Reading goes on past a bad row, so that one run reports them all.

mod case;
mod collector;
mod column;
mod declined;
mod delimited;
mod foreign;
mod gradients;
mod heading;
mod issue;
mod limit;
pub(crate) mod planned;
mod profile;
mod range;
mod reader;
pub(crate) mod routing;
mod row;
pub(crate) mod savings;
mod shape;
mod share;
mod spelling;
mod toml_cases;
mod type_column;
pub(crate) mod value;
mod word;
mod write;

#[cfg(test)]
mod tests;

pub(crate) use case::{Case, size_in_name};
pub(crate) use collector::Catalog;
pub(crate) use issue::{BadCatalog, Issue, Place};
pub(crate) use limit::LimitExceeded;
pub(crate) use reader::{DEFAULT_MAX_ROWS, Reader};
pub(crate) use write::{pinned_csv, problem_cells};
