//! Recovers a matmul's sizes, transposes and strides from the stored shapes of A, B and C.

use cubesmith_verify::{Batch, Format, GroupAxis, Problem, Strides};

use super::recorded::Recorded;

/// Rows in a block of an NZ matrix.
const FRACTAL_ROWS: u64 = 16;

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
    pub format: Format,
    /// The columns of an NZ block, where the shape shows them.
    pub block_columns: Option<u64>,
}

impl Matrices {
    /// An NZ tensor may show the shape of its blocks, or its logical one.
    pub fn of(tensor: &Recorded) -> Result<Self, String> {
        let format = if tensor.is_nz()? { Format::Nz } else { Format::Nd };
        let no_matrix = || "a tensor is not a matrix with at most four batch axes".to_owned();
        let (batch, rows, columns, block_columns) = match tensor.shape[..] {
            [ref batch @ .., across, down, FRACTAL_ROWS, width] if format == Format::Nz => (
                batch,
                Extent::padded(down, FRACTAL_ROWS),
                Extent::padded(across, width),
                Some(width),
            ),
            [ref batch @ .., rows, columns] => {
                (batch, Extent::exactly(rows), Extent::exactly(columns), None)
            }
            _ => return Err(no_matrix()),
        };
        let batch = Batch::new(batch).map_err(|_| no_matrix())?;
        Ok(Self { batch, rows, columns, format, block_columns })
    }

    /// The product that this output is made from, if it has `factor` times the columns.
    pub fn widened(self, factor: u64) -> Self {
        let [least, most] =
            [self.columns.least, self.columns.most].map(|it| it.saturating_mul(factor));
        Self { columns: Extent { least, most }, ..self }
    }

    /// The same with the true number of columns, where padding hides it and `columns` fits.
    pub fn with_columns(self, columns: u64) -> Self {
        Self {
            columns: self.columns.meet(Extent::exactly(columns)).unwrap_or(self.columns),
            ..self
        }
    }

    fn reshaped(self, batch: u64, rows: u64, columns: u64) -> Self {
        let (rows, columns) = (Extent::exactly(rows), Extent::exactly(columns));
        Self { batch: batch.into(), rows, columns, ..self }
    }

    /// The shape of a row-major tensor of three axes.
    fn three_axes(&self) -> Option<[u64; 3]> {
        let &[outer] = self.batch.axes() else { return None };
        (self.format == Format::Nd).then_some([outer, self.rows.most, self.columns.most])
    }

    fn logical(&self, transposed: bool) -> (Extent, Extent) {
        if transposed { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }
}

/// One reading of a row's shapes.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// Its types are the defaults.
    pub problem: Problem,
    /// Padding hides a true size, and the padded one stands for it.
    pub padded: bool,
}

/// Every reading of A, B and C that an operator allows, the plainest first.
pub(super) type Geometry = fn([Matrices; 3]) -> Vec<Fit>;

/// The sizes under each choice of transposes that fits, whatever the batches are.
fn products([a, b, c]: [Matrices; 3]) -> impl Iterator<Item = Fit> {
    let forms = [(false, false), (false, true), (true, false), (true, true)];
    forms.into_iter().filter_map(move |(trans_a, trans_b)| {
        let ((a_m, a_k), (b_k, b_n)) = (a.logical(trans_a), b.logical(trans_b));
        let (m, n, k) = (a_m.meet(c.rows)?, b_n.meet(c.columns)?, a_k.meet(b_k)?);
        let mut problem = Problem::new(m.most, n.most, k.most);
        (problem.trans_a, problem.trans_b, problem.format_b) = (trans_a, trans_b, b.format);
        Some(Fit { problem, padded: [m, n, k].iter().any(|extent| extent.least < extent.most) })
    })
}

pub(super) fn batched(matrices @ [a, b, c]: [Matrices; 3]) -> Vec<Fit> {
    let fits = products(matrices).map(|mut fit| {
        (fit.problem.batch_a, fit.problem.batch_b) = (a.batch, b.batch);
        fit
    });
    fits.filter(|fit| fit.problem.batch().count() == c.batch.count()).collect()
}

/// The groups are the leading axis of B if they divide M, and of C if they divide K.
pub(super) fn grouped(matrices @ [a, b, c]: [Matrices; 3]) -> Vec<Fit> {
    let (axis, groups) = match [a, b, c].map(|it| it.batch.count()) {
        [1, groups, 1] => (GroupAxis::M, groups),
        [1, 1, groups] => (GroupAxis::K, groups),
        _ => return Vec::new(),
    };
    let fits = products(matrices).filter(|fit| fit.problem.trans_a == (axis == GroupAxis::K));
    let fits = fits.map(|mut fit| {
        (fit.problem.groups, fit.problem.group_axis) = (Some(groups), axis);
        fit
    });
    fits.collect()
}

/// A is `[batch, m, k]` or `[m, batch, k]`. C is `[m, batch, n]`, or `[parts, m, batch / parts * n]`
/// if the batch is split.
pub(super) fn batch_inside([a, b, c]: [Matrices; 3]) -> Vec<Fit> {
    let (Some([a0, a1, k]), Some([c0, c1, c2])) = (a.three_axes(), c.three_axes()) else {
        return Vec::new();
    };
    let batch = b.batch.count();
    let whole = (c1 == batch).then_some((1, c0, c2));
    let is_split =
        c0 > 1 && batch >= c0 && batch.is_multiple_of(c0) && c2.is_multiple_of(batch / c0);
    let split = is_split.then(|| (c0, c1, c2 / (batch / c0)));
    let mut fits = Vec::new();
    for (parts, m, n) in whole.into_iter().chain(split) {
        let inner = batch / parts;
        // With one part there is no outer axis.
        let skipped = usize::from(parts == 1);
        let strides = |outer: u64, inner: u64| Strides::new(&[outer, inner][skipped..]).ok();
        let Ok(axes) = Batch::new(&[parts, inner][skipped..]) else { continue };
        for (stored, is_permuted) in [([batch, m], false), ([m, batch], true)] {
            let plain = products([a.reshaped(batch, m, k), b, c.reshaped(batch, m, n)]);
            for mut fit in plain.filter(|fit| stored == [a0, a1] && !fit.problem.trans_a) {
                let problem = &mut fit.problem;
                (problem.batch_a, problem.batch_b) = (axes, axes);
                let pitch = inner.saturating_mul(n);
                (problem.ldc, problem.stride_c) =
                    (Some(pitch), strides(m.saturating_mul(pitch), n));
                if is_permuted {
                    problem.lda = Some(batch.saturating_mul(k));
                    problem.stride_a = strides(inner.saturating_mul(k), k);
                }
                fits.push(fit);
            }
        }
    }
    fits
}
