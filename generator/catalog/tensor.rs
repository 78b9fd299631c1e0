//! Recovers a matmul's sizes and transposes from the stored shapes that a profiler lists.

use cubesmith_verify::{Batch, Problem};

/// The sizes that an axis may have. `FRACTAL_NZ` pads, so its shape gives only a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Extent {
    least: u64,
    most: u64,
}

impl Extent {
    fn exactly(size: u64) -> Self {
        Self { least: size, most: size }
    }

    fn padded(fractals: u64, fractal: u64) -> Self {
        let most = fractals.saturating_mul(fractal);
        Self { least: most.saturating_sub(fractal.saturating_sub(1)), most }
    }

    fn meet(self, other: Self) -> Option<Self> {
        let both = Self { least: self.least.max(other.least), most: self.most.min(other.most) };
        (both.least <= both.most).then_some(both)
    }
}

/// A batch of matrices as stored.
#[derive(Debug, Clone, Copy)]
pub(super) struct Matrices {
    batch: Batch,
    rows: Extent,
    columns: Extent,
}

impl Matrices {
    /// `None` if the shape has too few axes for a matrix, or too many for a batch.
    pub fn new(shape: &[u64], fractal_nz: bool) -> Option<Self> {
        let (batch, rows, columns) = match (shape, fractal_nz) {
            ([batch @ .., across, down, height, width], true) => {
                (batch, Extent::padded(*down, *height), Extent::padded(*across, *width))
            }
            ([batch @ .., rows, columns], false) => {
                (batch, Extent::exactly(*rows), Extent::exactly(*columns))
            }
            _ => return None,
        };
        Some(Self { batch: Batch::new(batch).ok()?, rows, columns })
    }

    fn logical(&self, transposed: bool) -> (Extent, Extent) {
        if transposed { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }
}

/// The first reading of a row's shapes that fits, trying untransposed operands first.
pub(super) struct Fit {
    /// Sizes, batches and transposes; the dtypes are the defaults.
    pub problem: Problem,
    /// Another choice of transposes fits too.
    pub ambiguous: bool,
    /// Padding hides a true size, and the padded one stands for it.
    pub padded: bool,
}

pub(super) fn fit(a: Matrices, b: Matrices, c: Matrices, bias_length: Option<u64>) -> Option<Fit> {
    let forms = [(false, false), (false, true), (true, false), (true, true)];
    let mut fits = forms.into_iter().filter_map(|(trans_a, trans_b)| {
        let ((a_m, a_k), (b_k, b_n)) = (a.logical(trans_a), b.logical(trans_b));
        let (m, mut n, k) = (a_m.meet(c.rows)?, b_n.meet(c.columns)?, a_k.meet(b_k)?);
        if let Some(length) = bias_length {
            n = n.meet(Extent::exactly(length))?;
        }
        let mut problem = Problem::new(m.most, n.most, k.most);
        (problem.batch_a, problem.batch_b) = (a.batch, b.batch);
        (problem.trans_a, problem.trans_b) = (trans_a, trans_b);
        problem.bias = bias_length.is_some();
        let padded = [m, n, k].iter().any(|extent| extent.least < extent.most);
        (problem.batch().count() == c.batch.count()).then_some((problem, padded))
    });
    let (problem, padded) = fits.next()?;
    Some(Fit { problem, ambiguous: fits.next().is_some(), padded })
}
