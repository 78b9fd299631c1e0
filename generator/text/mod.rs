//! Text for people: words, tables and patches.

mod condense;
pub(crate) mod describe;
pub(crate) mod formula;
pub(crate) mod patch;
pub(crate) mod table;
mod words;

pub(crate) use condense::condensed;
pub(crate) use words::{bytes, bytes_apart, counted, nearest, printable};
