//! One case of a catalog.

use std::collections::BTreeMap;
use std::fmt::Write;

use cubesmith_verify::{Batch, Problem};

use super::issue::Place;
use crate::plan::Pins;
use crate::plan::range::at_size;
use crate::text::describe;

/// One row of a catalog.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub name: String,
    /// At the top of any range.
    pub problem: Problem,
    /// The lowest M, if M is a range.
    pub m_from: Option<u64>,
    /// The size of each group, to tune, verify and time with. `None` is an even split.
    pub group_rows: Option<Vec<u64>>,
    pub pins: Pins,
    /// Calls per run.
    pub count: u64,
    /// The mean time of a call, where a profile gives it.
    pub measured_us: Option<f64>,
    /// The non-empty cells of the reader's extra columns. Those named `_us` are plain numbers.
    pub extra: BTreeMap<&'static str, String>,
    pub place: Place,
}

impl Case {
    /// An unpinned case, named after its shape.
    pub fn new(problem: Problem, place: Place) -> Self {
        Self {
            name: default_name(&problem, None),
            problem,
            m_from: None,
            group_rows: None,
            pins: Pins::default(),
            count: 1,
            measured_us: None,
            extra: BTreeMap::new(),
            place,
        }
    }

    pub fn lowest_m(&self) -> u64 {
        self.m_from.unwrap_or(self.problem.m)
    }

    /// Whether `problem` is one of its sizes.
    pub fn holds(&self, problem: &Problem) -> bool {
        (self.lowest_m()..=self.problem.m).contains(&problem.m)
            && at_size(&self.problem, problem.m) == *problem
    }
}

/// The range and the size that a name such as `qkv@m=257` stands for.
pub(crate) fn size_in_name(name: &str) -> Option<(&str, u64)> {
    let (range, m) = name.rsplit_once("@m=")?;
    Some((range, m.parse().ok()?))
}

/// A name that tells the problem from every other, such as `b32_m64_n64_k512_bf16_tb`.
pub(super) fn default_name(problem: &Problem, m_from: Option<u64>) -> String {
    let m = describe::sizes_of_m(problem, m_from);
    let Problem { n, k, batch_a, batch_b, dtype, out_dtype, .. } = *problem;
    let mut name = match batch_a == batch_b {
        true if batch_a == Batch::default() => String::new(),
        true => format!("b{batch_a}_"),
        false => format!("ba{batch_a}_bb{batch_b}_"),
    };
    let _ = write!(name, "m{m}_n{n}_k{k}_{dtype}");
    if out_dtype != dtype.stored() {
        let _ = write!(name, "_{out_dtype}");
    }
    name.extend(describe::marks(problem).map(|mark| format!("_{}", mark.replace('=', "_"))));
    name
}
