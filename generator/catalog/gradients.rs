//! The products of each case's backward pass, as the Python package's `_autograd.py` runs them.

use std::collections::{HashMap, HashSet};

use cubesmith_verify::problem::Strides;
use cubesmith_verify::{Batch, Epilogue, Format, GroupAxis, Problem};

use super::case::Case;
use super::collector::Catalog;
use crate::plan::Pins;
use crate::text::condensed;

/// A matrix as it is stored, and whether a product takes its transpose.
#[derive(Clone, Copy)]
struct Operand {
    rows: u64,
    columns: u64,
    is_transposed: bool,
    batch: Batch,
    format: Format,
    pitch: Option<u64>,
    strides: Option<Strides>,
}

impl Operand {
    /// One that a product takes as `rows` by `columns`.
    fn dense(rows: u64, columns: u64, is_transposed: bool, batch: Batch) -> Self {
        Self { rows, columns, is_transposed, batch, format: Format::Nd, pitch: None, strides: None }
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_transposed: !self.is_transposed, ..self }
    }

    /// Its matrices as one. Batches that do not follow on as rows are copied.
    fn stacked(self) -> Self {
        let rows = self.rows.saturating_mul(self.batch.count());
        let pitch = self.pitch.filter(|_| self.strides.is_none());
        Self { rows, batch: Batch::default(), pitch, strides: None, ..self }
    }
}

/// `a` times `b`, in the type and the groups of `forward`.
fn product(forward: &Problem, a: Operand, b: Operand) -> Result<Problem, String> {
    if a.format != Format::Nd {
        return Err("it would take the NZ weights as its A".to_owned());
    }
    let mut problem = Problem::new(a.rows, b.columns, a.columns).with_dtype(forward.dtype);
    (problem.trans_a, problem.trans_b) = (a.is_transposed, b.is_transposed);
    (problem.batch_a, problem.batch_b) = (a.batch, b.batch);
    (problem.lda, problem.ldb, problem.format_b) = (a.pitch, b.pitch, b.format);
    (problem.stride_a, problem.stride_b) = (a.strides, b.strides);
    (problem.groups, problem.group_list) = (forward.groups, forward.group_list);
    if forward.groups.is_some() && a.is_transposed {
        problem.group_axis = GroupAxis::K;
    }
    problem.validate().map_err(|error| error.to_string())?;
    Ok(problem.canonical())
}

/// One product of a backward pass.
struct Step {
    suffix: &'static str,
    problem: Result<Problem, String>,
    /// Whether its M is the case's, so that a range stays one.
    keeps_m: bool,
}

fn backward(p: &Problem) -> Vec<Step> {
    let a = Operand::dense(p.m, p.k, p.trans_a, p.batch_a);
    let a = Operand { pitch: p.lda, strides: p.stride_a, ..a };
    let b = Operand::dense(p.k, p.n, p.trans_b, p.batch_b);
    let b = Operand { pitch: p.ldb, strides: p.stride_b, format: p.format_b, ..b };
    let of_c = Operand::dense(p.m, p.n, false, p.batch());

    // Each gradient is computed in the layout of its operand.
    let of_a = match p.trans_a {
        true => product(p, b, of_c.transposed()),
        false => product(p, of_c, b.transposed()),
    };
    let shares_b = p.batch_b.count() == 1 && !p.trans_a;
    let (a, of_c) = if shares_b { (a.stacked(), of_c.stacked()) } else { (a, of_c) };
    let of_b = match p.trans_b {
        true => product(p, of_c.transposed(), a),
        false => product(p, a.transposed(), of_c),
    };
    let mut steps = vec![
        Step { suffix: "grad_a", problem: of_a, keeps_m: !p.trans_a },
        Step { suffix: "grad_b", problem: of_b, keeps_m: false },
    ];
    // The forward pass does not keep the sums that the gate's derivative needs.
    if p.epilogue == Epilogue::Swiglu {
        let mut sums = *p;
        (sums.epilogue, sums.batch_invariant) = (Epilogue::None, false);
        (sums.ldc, sums.stride_c) = (None, None);
        let problem = sums.validate().map(|()| sums).map_err(|error| error.to_string());
        steps.push(Step { suffix: "sums", problem, keeps_m: true });
    }
    steps
}

impl Catalog {
    /// Appends the products of each case's backward pass, with `pins`. One that the catalog has
    /// already is not repeated.
    pub(super) fn add_gradients(&mut self, pins: Pins) {
        let key = |case: &Case| (case.problem, case.m_from, case.group_rows.clone());
        let listed: HashSet<_> = self.cases.iter().map(key).collect();
        let mut names: HashSet<_> = self.cases.iter().map(|case| case.name.clone()).collect();
        let (mut added, mut places, mut notes) = (Vec::<Case>::new(), HashMap::new(), Vec::new());
        for forward in &self.cases {
            let about = format!("{}: case `{}`", forward.place, forward.name);
            if forward.problem.is_quantised() || forward.problem.accumulate {
                notes.push(format!("{about}: no gradients, as it is quantised or accumulates"));
                continue;
            }
            for Step { suffix, problem, keeps_m } in backward(&forward.problem) {
                let mut case = match problem {
                    Ok(problem) => Case::new(problem, forward.place.clone()),
                    Err(cause) => {
                        notes.push(format!("{about}: no {suffix}: {cause}"));
                        continue;
                    }
                };
                (case.count, case.pins) = (forward.count, pins);
                case.m_from = forward.m_from.filter(|_| keeps_m);
                case.group_rows = forward.group_rows.clone();
                if listed.contains(&key(&case)) {
                    continue;
                }
                let place = *places.entry(key(&case)).or_insert(added.len());
                if let Some(twin) = added.get_mut(place) {
                    twin.count = twin.count.saturating_add(case.count);
                    continue;
                }
                case.name = format!("{}.{suffix}", forward.name);
                while !names.insert(case.name.clone()) {
                    case.name.push('_');
                }
                added.push(case);
            }
        }
        self.cases.append(&mut added);
        self.warnings.extend(condensed(notes));
    }
}
