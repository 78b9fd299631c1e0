//! What one launch computes: a problem, with the routing of its groups if it has any.

use std::ops::Range;

use super::batch::Batch;
use super::definition::Problem;
use super::error::{ProblemError, require};
use super::form::{GroupAxis, Scale};
use super::tensor::{Role, Tensor};

/// A problem and its routing.
#[derive(Debug, Clone)]
pub struct Work {
    pub problem: Problem,
    /// Each group's rows, or its stretch of K. Empty if there are no groups.
    groups: Vec<Range<u64>>,
}

/// One matrix product of a launch.
#[derive(Debug, Clone)]
pub struct Product {
    /// Which matrix of A, of B and of C.
    pub a: u64,
    pub b: u64,
    pub c: u64,
    /// Which bias, and which of B's tensor or channel scales.
    pub weights: u64,
    pub rows: Range<u64>,
    pub depth: Range<u64>,
}

/// Stored rows and columns of a tensor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// In this matrix, or in all.
    pub matrix: Option<u64>,
    pub rows: Range<u64>,
    pub columns: Range<u64>,
}

impl Piece {
    pub fn whole(tensor: &Tensor) -> Self {
        Self { matrix: None, rows: 0..tensor.rows, columns: 0..tensor.columns }
    }

    pub fn elements(&self, tensor: &Tensor) -> u64 {
        let matrices = self.matrix.map_or(tensor.batch.count(), |_| 1);
        matrices * (self.rows.end - self.rows.start) * (self.columns.end - self.columns.start)
    }
}

#[doc(hidden)]
impl Problem {
    /// The size that the groups share.
    pub fn capacity(&self) -> u64 {
        if self.group_axis == GroupAxis::M { self.m } else { self.k }
    }
}

impl Work {
    /// The groups share all of the capacity, the first few taking one more than the rest.
    pub fn even(problem: &Problem) -> Self {
        let (groups, capacity) = (problem.groups.unwrap_or(0), problem.capacity());
        let count = |group| capacity / groups + u64::from(group < capacity % groups);
        Self::of_counts(problem, (0..groups).map(count))
    }

    /// `group_rows` has a count for each group; without it the split is even.
    pub fn new(problem: &Problem, group_rows: Option<&[u64]>) -> Result<Self, ProblemError> {
        let Some(counts) = group_rows else { return Ok(Self::even(problem)) };
        let (groups, capacity) = (problem.groups.unwrap_or(0), problem.capacity());
        require(counts.len() as u64 == groups, "group_rows", || {
            format!("group_rows has {} counts, for {groups} groups", counts.len())
        })?;
        let total = counts.iter().copied().fold(0, u64::saturating_add);
        require(total <= capacity, "group_rows", || {
            format!("group_rows sum to {total}, and {} is {capacity}", problem.group_axis)
        })?;
        Ok(Self::of_counts(problem, counts.iter().copied()))
    }

    fn of_counts(problem: &Problem, counts: impl Iterator<Item = u64>) -> Self {
        let groups = counts.scan(0, |end, count| Some(std::mem::replace(end, *end + count)..*end));
        Self { problem: *problem, groups: groups.collect() }
    }

    /// Each group's rows, or its stretch of K.
    pub fn groups(&self) -> &[Range<u64>] {
        &self.groups
    }

    /// How much of the capacity the groups take along `axis`, if that is theirs.
    fn total_along(&self, axis: GroupAxis) -> Option<u64> {
        self.groups.last().filter(|_| self.problem.group_axis == axis).map(|last| last.end)
    }

    /// Unpadded floating-point operations; a multiply-add is two.
    pub fn flop(&self) -> f64 {
        let share = |last: &Range<u64>| last.end as f64 / self.problem.capacity().max(1) as f64;
        self.problem.flop() * self.groups.last().map_or(1.0, share)
    }

    pub fn product_count(&self) -> u64 {
        self.problem.groups.unwrap_or(self.problem.batch().count())
    }

    pub fn product(&self, index: u64) -> Product {
        let Problem { m, k, batch_a, batch_b, group_axis, .. } = self.problem;
        let whole = Product { a: 0, b: 0, c: 0, weights: 0, rows: 0..m, depth: 0..k };
        match (self.groups.get(index as usize).cloned(), group_axis) {
            (Some(rows), GroupAxis::M) => Product { b: index, weights: index, rows, ..whole },
            (Some(depth), GroupAxis::K) => Product { c: index, depth, ..whole },
            (None, _) => {
                let source = |own: Batch| own.source_of(&self.problem.batch(), index);
                Product { a: source(batch_a), b: source(batch_b), c: index, ..whole }
            }
        }
    }

    /// The values of a tensor that take part. Nothing else of an output may be written, and nothing
    /// else of an input may reach the result.
    pub fn pieces(&self, tensor: &Tensor) -> Vec<Piece> {
        let whole = Piece::whole(tensor);
        let first_rows = |total| vec![Piece { rows: 0..total, ..whole.clone() }];
        if let Some(total) = self.total_along(GroupAxis::K) {
            let is_cut = matches!(tensor.role, Role::A | Role::B);
            return if is_cut { first_rows(total) } else { vec![whole] };
        }
        let Some(total) = self.total_along(GroupAxis::M) else { return vec![whole] };
        match (tensor.role, self.problem.scale_a) {
            (Role::A | Role::C, _) | (Role::ScaleA | Role::ScaleC, Scale::Mx) => first_rows(total),
            (Role::ScaleA | Role::ScaleC, Scale::Token) => {
                vec![Piece { columns: 0..total, ..whole }]
            }
            (Role::B | Role::Bias | Role::ScaleB, _) => self.live_matrices(whole),
            (Role::ScaleA | Role::ScaleC | Role::GroupList, _) => vec![whole],
        }
    }

    /// The part of [`Self::pieces`] that a kernel's copies cannot leave alone: it must read that of
    /// an input, and write that of an output. When accumulating, C is both.
    pub fn needed(&self, tensor: &Tensor) -> Vec<Piece> {
        let problem = &self.problem;
        let is_scale = matches!(tensor.role, Role::ScaleA | Role::ScaleB);
        let adds_nothing = problem.accumulate && problem.k == 0 && !problem.bias;
        if problem.is_empty()
            || adds_nothing
            || problem.is_control(tensor.role)
            || is_scale && problem.k == 0
        {
            return Vec::new();
        }
        match self.total_along(GroupAxis::K) {
            Some(_) if tensor.role == Role::C && problem.accumulate => {
                self.live_matrices(Piece::whole(tensor))
            }
            _ => self.pieces(tensor),
        }
    }

    /// The bytes of [`Self::needed`], at the least.
    pub fn needed_bytes(&self, tensor: &Tensor) -> u64 {
        let pieces = self.needed(tensor);
        if pieces == [Piece::whole(tensor)] {
            return tensor.distinct_bytes();
        }
        let sizes = pieces.iter().map(|piece| piece.elements(tensor));
        let may_overlap = tensor.distinct_bytes() < tensor.bytes();
        tensor.dtype.facts().bytes_of(if may_overlap {
            sizes.max().unwrap_or(0)
        } else {
            sizes.sum()
        })
    }

    fn live_matrices(&self, whole: Piece) -> Vec<Piece> {
        let live = (0..).zip(&self.groups).filter(|(_, group)| !group.is_empty());
        live.map(|(index, _)| Piece { matrix: Some(index), ..whole.clone() }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_live_groups_and_their_rows_are_needed() {
        let problem = Problem { groups: Some(4), bias: true, ..Problem::new(10, 8, 16) };
        let work = Work::new(&problem, Some(&[3, 0, 4, 0])).unwrap();
        let bytes = problem.tensors().map(|tensor| work.needed_bytes(&tensor));
        assert_eq!(Vec::from_iter(bytes), [7 * 16 * 2, 2 * 16 * 8 * 2, 2 * 8 * 2, 7 * 8 * 2, 0]);
        assert_eq!(work.flop(), 2.0 * 7.0 * 8.0 * 16.0);
        assert_eq!(Work::even(&problem).groups(), [0..3, 3..6, 6..8, 8..10]);
        assert!(Work::new(&problem, Some(&[3, 0, 8, 0])).is_err());
        assert!(Work::new(&problem, Some(&[3])).is_err());
    }
}
