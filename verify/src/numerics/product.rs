//! A safe call to the `gemm` crates' fp32 kernels.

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
    // The kernels want a column-major result, so they compute the transpose: rightᵀ · leftᵀ.
    // SAFETY: the assertions keep every element inside its slice and the rows of `sums` apart.
    unsafe {
        gemm_f32::gemm::f32::get_gemm_fn()(
            n,
            m,
            k,
            sums.as_mut_ptr(),
            pitch as isize,
            1,
            true,
            right.values.as_ptr(),
            right.row_step as isize,
            right.column_step as isize,
            left.values.as_ptr(),
            left.row_step as isize,
            left.column_step as isize,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm_common::Parallelism::None,
        );
    }
}
