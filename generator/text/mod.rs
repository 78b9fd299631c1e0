//! Text for people: words, tables and patches.

pub(crate) mod describe;
pub(crate) mod formula;
pub(crate) mod patch;
pub(crate) mod table;
mod words;

pub(crate) use words::{bytes, counted, nearest, printable};
