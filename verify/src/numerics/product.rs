//! A safe call to the `gemm` crate.

/// A matrix inside a slice.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub values: &'a [f32],
    pub row_step: usize,
    pub column_step: usize,
}

impl<'a> View<'a> {
    pub fn row_major(values: &'a [f32], pitch: usize) -> Self {
        Self { values, row_step: pitch, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        Self { row_step: self.column_step, column_step: self.row_step, ..self }
    }

    fn holds(&self, rows: usize, columns: usize) -> bool {
        (rows - 1) * self.row_step + (columns - 1) * self.column_step < self.values.len()
    }
}

/// `sums[i * pitch + j] += Σ left[i][p] · right[p][j]`, on the calling thread.
pub(super) fn add_product(
    sums: &mut [f32],
    pitch: usize,
    left: View,
    right: View,
    [m, n, k]: [usize; 3],
) {
    if m == 0 || n == 0 || k == 0 {
        return;
    }
    assert!(n <= pitch && View::row_major(sums, pitch).holds(m, n));
    assert!(left.holds(m, k) && right.holds(k, n));
    // SAFETY: the assertions keep every element inside its slice and the rows of `sums` apart.
    unsafe {
        gemm::gemm(
            m,
            n,
            k,
            sums.as_mut_ptr(),
            1,
            pitch as isize,
            true,
            left.values.as_ptr(),
            left.column_step as isize,
            left.row_step as isize,
            right.values.as_ptr(),
            right.column_step as isize,
            right.row_step as isize,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}
