//! Loops in the shape that the compiler vectorises.

/// Runs `work`, and whatever is inlined into it, compiled for this processor's widest vectors.
#[inline(always)]
pub(crate) fn with_simd<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// The transpose of a row-major matrix of `rows` rows. `rows` and `N` are powers of two.
///
/// Interleaving the two halves of an array rotates each index left by one bit, and a transposition
/// is a rotation by log2(`rows`) bits. Unlike the plain double loop, this compiles to SIMD shuffles.
#[inline(always)]
pub(crate) fn transposed<T: Copy, const N: usize>(matrix: &[T; N], rows: usize) -> [T; N] {
    let (mut current, mut next) = (*matrix, *matrix);
    for _ in 0..rows.ilog2() {
        let (low, high) = current.split_at(N / 2);
        for ((pair, &low), &high) in next.as_chunks_mut::<2>().0.iter_mut().zip(low).zip(high) {
            *pair = [low, high];
        }
        current = next;
    }
    current
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rectangle_is_transposed() {
        let matrix: [usize; 128] = std::array::from_fn(|index| index);
        let expected: [usize; 128] = std::array::from_fn(|index| index % 16 * 8 + index / 16);
        assert_eq!(super::transposed(&matrix, 16), expected);
    }
}
