//! Sets of bytes that are runs at regular strides.

use smallvec::SmallVec;

/// No start, run or axis spans more, so their sum with a GM offset fits `i64`.
pub(super) const MAX_SPAN: u64 = 1 << 58;

/// `count` copies, `stride` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// At least 2.
    pub count: u64,
    /// Positive.
    pub stride: u64,
}

/// A non-empty set of bytes: `run` bytes at `start + Σ iₙ·strideₙ`.
///
/// Axes are sorted by stride, and merged into the run or each other where that is exact, so the
/// order of the runs says nothing of the order of the data. Runs may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pattern {
    /// The lowest address. Negative if a stride walks below the memory's start.
    pub start: i64,
    /// Contiguous bytes.
    pub run: u64,
    /// Innermost first; at most three.
    pub axes: SmallVec<[Axis; 3]>,
    /// Bytes moved, counting those that are touched twice as often as they are.
    pub moved: u64,
}

impl Pattern {
    /// Normalises `(count, stride)` pairs. `None` if there are no bytes.
    pub(crate) fn new(start: i64, run: u64, axes: &[(u64, i64)]) -> Option<Self> {
        let moved = axes.iter().fold(run, |n, axis| n.saturating_mul(axis.0));
        if moved == 0 {
            return None;
        }
        let mut start = start.clamp(-(MAX_SPAN as i64), MAX_SPAN as i64);
        let mut sorted = SmallVec::<[Axis; 3]>::new();
        for &(count, signed) in axes.iter().filter(|axis| axis.0 > 1 && axis.1 != 0) {
            let stride = signed.unsigned_abs().min(MAX_SPAN / count);
            if signed < 0 {
                start -= (stride * (count - 1)) as i64;
            }
            sorted.push(Axis { count, stride });
        }
        sorted.sort_by_key(|axis| axis.stride);
        let mut run = run.min(MAX_SPAN);
        let mut axes = SmallVec::<[Axis; 3]>::new();
        for axis in sorted {
            match axes.last_mut() {
                None if axis.stride <= run => run += axis.stride * (axis.count - 1),
                Some(inner) if inner.stride * inner.count == axis.stride => {
                    inner.count *= axis.count;
                }
                _ => axes.push(axis),
            }
        }
        Some(Self { start, run, axes, moved })
    }

    /// One past the highest address.
    pub fn end(&self) -> i64 {
        let reach = self.axes.iter().map(|axis| axis.stride * (axis.count - 1));
        self.start + (self.run + reach.sum::<u64>()) as i64
    }

    /// How many runs there are.
    pub fn run_count(&self) -> u64 {
        let counts = self.axes.iter().map(|axis| axis.count);
        counts.fold(1, u64::saturating_mul)
    }

    /// The address of each run, innermost axis fastest.
    pub fn run_starts(&self) -> impl Iterator<Item = i64> + use<> {
        let steps = |index: usize| {
            let axis = self.axes.get(index);
            let (count, stride) = axis.map_or((1, 0), |axis| (axis.count, axis.stride));
            (0..count).map(move |i| (i * stride) as i64)
        };
        let (start, inner, middle) = (self.start, steps(0), steps(1));
        steps(2)
            .flat_map(move |outer| middle.clone().map(move |middle| start + outer + middle))
            .flat_map(move |base| inner.clone().map(move |inner| base + inner))
    }
}
