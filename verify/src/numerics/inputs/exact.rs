//! Operands whose sums are exact in fp32, in any order, and that still show small faults.
//!
//! A dropped or doubled K step must show after the output has been rounded to as few as 8 bits,
//! however long K is. Random integers would not: their sum grows until a step is less than one unit
//! in its last place. So the products are given two properties:
//!
//! - Within a stretch of K, all the products of one output element have one sign. No run of them
//!   sums to zero.
//! - All but [`UNPAIRED`] positions have a partner, at a random place in a stretch of the opposite
//!   sign, with the same magnitudes and MX scales. The whole sum is therefore small.
//!
//! The first three positions pair with the last three, under factors that make lost precision show
//! in that small sum. The outermost are large, so every partial sum is long. In the other two pairs,
//! one partner fills the significand of A, or of B, and the other cancels all but its lowest bits.
//!
//! A small sum never needs rounding, so for a 16-bit C every fourth column of B has one large value.

use std::collections::{BTreeMap, BTreeSet};

use super::fill::Filler;
use crate::machine::{Bytes, with_simd};
use crate::problem::{Layout, Role, Tensor, Work};
use crate::{Dtype, GroupAxis, Problem, Scale};

/// With magnitudes of 1 to 4 this many products sum to about ±50, which even bf16 holds exactly.
const UNPAIRED: usize = 128;
/// A stretch sums to at most this many of the smallest product, which leaves fp32 a bit to spare.
const STRETCH_SUM: f32 = (1 << 23) as f32;
/// Elements of K under one MX scale.
const MX_GROUP: usize = 32;
const MX_SCALES: [f32; 4] = [0.0625, 0.125, 0.25, 0.5];
/// The pairs that have factors.
const PROBES: usize = 3;
/// Makes a sum of 11 to 14 bits, which fp16 must round and can still hold.
const ROUNDED: f32 = 1024.0;
/// These bits of a line's key are its index, and the lines with both set take [`ROUNDED`].
const TURN_BITS: u32 = 0b110;

/// What a type can hold.
#[derive(Clone, Copy)]
struct Palette {
    /// The magnitudes, if they are not 1 to 4.
    levels: Option<[f32; 8]>,
    /// Times 3, this takes every bit of the significand that the sums have room for.
    long: Option<f32>,
    large: f32,
}

impl Palette {
    fn of(dtype: Dtype) -> Self {
        let whole = |long, large| Self { levels: None, long, large };
        let every = |levels| Self { levels: Some(levels), long: None, large: 1.0 };
        match dtype {
            Dtype::Fp32 => whole(Some(131_073.0), 128.0),
            Dtype::Fp16 | Dtype::Hf32 => whole(Some(513.0), 128.0),
            Dtype::Bf16 => whole(Some(65.0), 128.0),
            Dtype::Int8 => whole(Some(31.0), 31.0),
            Dtype::Fp8E4m3 | Dtype::Hif8 => whole(Some(5.0), 32.0),
            Dtype::Fp8E5m2 => whole(None, 32.0),
            Dtype::Fp4E2m1 => every([0.5, 1.0, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0]),
            Dtype::Fp4E1m2 => every([0.25, 0.5, 0.75, 1.0, 1.0, 1.25, 1.5, 1.75]),
            Dtype::Int32 | Dtype::E8m0 | Dtype::Packed | Dtype::Int64 => {
                unreachable!("the cube does not multiply {dtype}")
            }
        }
    }

    /// The largest magnitude over the smallest.
    fn range(&self) -> f32 {
        self.levels.map_or(4.0, |levels| levels[7] / levels[0])
    }
}

/// The positions of K as one operand has them.
#[derive(Default)]
struct Side {
    /// The low bit of a key is a sign; the others decide the magnitudes.
    keys: Vec<u32>,
    /// By position, those that are not 1.
    factors: BTreeMap<usize, f32>,
    /// The positions at which some lines take [`ROUNDED`].
    rounded: BTreeSet<usize>,
}

fn rounding_factor(line: u32) -> f32 {
    if line & TURN_BITS == TURN_BITS { ROUNDED } else { 1.0 }
}

impl Side {
    /// The values of one line, from position `first` on.
    fn fill_line(&self, dst: &mut [f32], line: u32, first: usize, value: impl Fn(u32, u32) -> f32) {
        fill_each(dst, &self.keys[first..], |key| value(line, key));
        for (position, factor) in self.factors.range(first..first + dst.len()) {
            dst[position - first] *= factor;
        }
        for position in self.rounded.range(first..first + dst.len()) {
            dst[position - first] *= rounding_factor(line);
        }
    }

    /// The values of `lines` at one position.
    fn fill_position(
        &self,
        dst: &mut [f32],
        lines: &[u32],
        position: usize,
        value: impl Fn(u32, u32) -> f32,
    ) {
        let (key, factor) = (self.keys[position], *self.factors.get(&position).unwrap_or(&1.0));
        fill_each(dst, lines, |line| value(line, key) * factor);
        if self.rounded.contains(&position) {
            dst.iter_mut().zip(lines).for_each(|(value, &line)| *value *= rounding_factor(line));
        }
    }
}

fn fill_each(dst: &mut [f32], keys: &[u32], value: impl Fn(u32) -> f32) {
    with_simd(
        #[inline(always)]
        || {
            for (at, &key) in dst.iter_mut().zip(keys) {
                *at = value(key);
            }
        },
    );
}

pub(super) struct Positions {
    problem: Problem,
    palettes: [Palette; 2],
    /// Positions that pair as a whole: one, or those under an MX scale.
    unit: usize,
    sides: [Side; 2],
}

impl Positions {
    pub fn new(work: &Work, rng: &mut fastrand::Rng) -> Self {
        let problem = work.problem;
        let mut palettes = [problem.dtype, problem.b_type()].map(Palette::of);
        // Where matrices overlap, a position's factor could meet any other's.
        if overlaps(&problem.a()) || overlaps(&problem.b()) {
            palettes = palettes.map(|palette| Palette { long: None, large: 1.0, ..palette });
        }
        let unit = if problem.scale_a == Scale::Mx { MX_GROUP } else { 1 };
        let mut positions = Self { problem, palettes, unit, sides: Default::default() };
        let groups = work.groups().iter().filter(|_| problem.group_axis == GroupAxis::K);
        let k = if problem.is_empty() { 0 } else { problem.k };
        for end in groups.map(|group| group.end.min(k)).chain([k]) {
            positions.append(end as usize - positions.sides[0].keys.len(), rng);
        }
        positions
    }

    /// Adds the `length` positions of one sum.
    fn append(&mut self, length: usize, rng: &mut fastrand::Rng) {
        let scales = if self.unit == 1 { 1.0 } else { (MX_SCALES[3] / MX_SCALES[0]).powi(2) };
        let largest = self.palettes[0].range() * self.palettes[1].range() * scales;
        let units = length / self.unit;
        let stretches = 2 * units.div_ceil(2 * (STRETCH_SUM / largest) as usize / self.unit);
        let is_negative = |unit: usize| unit < units && unit * stretches / units % 2 == 1;
        let negatives = (0..units).filter(|&unit| is_negative(unit)).count();
        let unpaired = (UNPAIRED / self.unit).min(units.div_ceil(4));
        let pairs = ((units - unpaired) / 2).min(negatives).min(units - negatives);

        let paired = Vec::from_iter((0..pairs).map(|_| rng.u32(..)));
        let probes = pairs.min(PROBES);
        let mut by_sign = [units - negatives, negatives].map(|count| {
            let mut keys = paired.clone();
            keys.resize_with(count, || rng.u32(..));
            rng.shuffle(&mut keys[probes..]);
            keys
        });
        // They are taken from the back, and the probes go to the two ends.
        by_sign[0].reverse();
        self.add_factors(units, probes);
        for start in (0..length).step_by(self.unit) {
            let negative = is_negative(start / self.unit);
            let key = by_sign[usize::from(negative)].pop().unwrap_or_else(|| rng.u32(..));
            for index in 0..self.unit.min(length - start) as u32 {
                let key = key ^ index.wrapping_mul(0x9e37_79b9);
                self.sides[0].keys.push(key);
                self.sides[1].keys.push(key ^ u32::from(negative));
            }
        }
    }

    /// For the `units` that are about to be added, of which `probes` pair at each end.
    fn add_factors(&mut self, units: usize, probes: usize) {
        // With too few pairs the result is long itself, which later steps have no room for.
        let may_be_long = !self.problem.is_quantised() && !self.problem.epilogue.is_gated();
        for (index, (side, palette)) in self.sides.iter_mut().zip(&self.palettes).enumerate() {
            let first = side.keys.len();
            let mut set =
                |unit: usize, factor| side.factors.insert(first + unit * self.unit, factor);
            if probes > 0 {
                set(0, palette.large);
                set(units - 1, palette.large);
            }
            match palette.long {
                Some(long) if probes == PROBES => {
                    set(1 + index, long);
                    set(units - 2 - index, long - 1.0);
                }
                Some(long) if may_be_long && 2 * probes + index < units => {
                    set(probes + index, long);
                }
                _ => {}
            }
        }
        let is_rounded = may_be_long && self.problem.out_dtype.bits() == 16;
        if is_rounded && self.palettes[1].long.is_some() && units > 2 * PROBES + 2 {
            self.sides[1].rounded.insert(self.sides[1].keys.len() + units / 2);
        }
    }

    /// Its index in `sides`, and whether K runs along its rows.
    fn side_of(&self, role: Role) -> (usize, bool) {
        match role {
            Role::A | Role::ScaleA => (0, !self.problem.trans_a),
            _ => (1, self.problem.trans_b),
        }
    }

    pub fn operand(&self, filler: &Filler, rng: fastrand::Rng) -> Bytes {
        match self.palettes[self.side_of(filler.tensor().role).0].levels {
            Some(levels) => self.operand_of(filler, rng, |hash| levels[hash as usize >> 29]),
            None => self.operand_of(filler, rng, |hash| (1 + (hash >> 30) as i32) as f32),
        }
    }

    /// Each row of A, and each column of B, is a line with a key of its own.
    fn operand_of(
        &self,
        filler: &Filler,
        mut rng: fastrand::Rng,
        level: impl Fn(u32) -> f32 + Sync,
    ) -> Bytes {
        let tensor = filler.tensor();
        let (side, k_is_contiguous) = self.side_of(tensor.role);
        let side = &self.sides[side];
        let (k, width) = (side.keys.len(), tensor.columns as usize);
        if k == 0 {
            return filler.generated(|_, _| {});
        }
        let line = |index: usize| rng.u32(..) & !TURN_BITS | (index as u32) << 1 & TURN_BITS;
        let lines = Vec::from_iter((0..tensor.elements() as usize / k).map(line));
        let value = |line: u32, key: u32| {
            f32::from_bits(level(mixed(line, key)).to_bits() | (line ^ key) << 31)
        };
        filler.generated(|index, mut values| {
            let (mut row, mut column) = (index / width, index % width);
            while !values.is_empty() {
                let (piece, rest) = values.split_at_mut(values.len().min(width - column));
                match k_is_contiguous {
                    true => side.fill_line(piece, lines[row], column, value),
                    false => side.fill_position(
                        piece,
                        &lines[row / k * width + column..],
                        row % k,
                        value,
                    ),
                }
                (row, column, values) = (row + 1, 0, rest);
            }
        })
    }

    pub fn mx_scales(&self, filler: &Filler, mut rng: fastrand::Rng) -> Bytes {
        let tensor = filler.tensor();
        let (side, k_is_contiguous) = self.side_of(tensor.role);
        let (rows, columns) = (tensor.rows as usize, tensor.columns as usize);
        let per_matrix = if k_is_contiguous { rows } else { columns / 2 };
        let count = if tensor.elements() == 0 { 0 } else { tensor.batch.count() as usize };
        let lines = Vec::from_iter((0..count * per_matrix).map(|_| rng.u32(..)));
        filler.generated(|start, values| {
            for (index, value) in (start..).zip(values) {
                let (row, column) = (index / columns, index % columns);
                let (line, group) = match k_is_contiguous {
                    true => (row, column),
                    false => (row / rows * per_matrix + column / 2, row % rows * 2 + column % 2),
                };
                let key = self.sides[side].keys.get(group * MX_GROUP).copied().unwrap_or(0);
                *value = mx_scale(mixed(lines[line], key));
            }
        })
    }
}

/// Its top bits depend on both keys, and not on their signs.
fn mixed(line: u32, position: u32) -> u32 {
    (line | 1).wrapping_mul(position | 1)
}

pub(super) fn mx_scale(hash: u32) -> f32 {
    MX_SCALES[hash as usize >> 30]
}

/// Whether two matrices may share some bytes, and not all.
fn overlaps(tensor: &Tensor) -> bool {
    let copies: u64 = tensor.axes().filter(|axis| axis.1 == 0).map(|axis| axis.0).product();
    matches!(tensor.layout, Layout::Nd { .. }) && tensor.distinct_bytes() * copies < tensor.bytes()
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::super::super::matrix::{Matrix, Source};
    use super::super::Generator;
    use super::*;
    use crate::Inputs;
    use crate::schedule::Placement;

    /// The rows of A and of B, with their MX scales applied, for a product of `lines` x `lines`.
    fn operands(dtype: Dtype, scale: Scale, [lines, k]: [u64; 2], seed: u64) -> [Vec<Vec<f32>>; 2] {
        let shape = Problem::new(lines, lines, k);
        let problem = Problem { trans_b: true, scale_a: scale, scale_b: scale, ..shape };
        let work = Work::even(&problem.with_dtype(dtype));
        let mut generator = Generator::new(&work, Inputs::Exact, seed, true);
        let mut rows = |role| {
            let placement = Placement::new(work.problem.tensor(role)?, None);
            let bytes = generator.tensor(&placement)?;
            let row = |row| {
                let mut values = vec![0.0; placement.tensor.columns as usize];
                let matrix = Matrix::new(&placement, Source::Fixed(&bytes), 0);
                matrix.values(row, 0, &mut values, &mut Bytes::default());
                values
            };
            Some(Vec::from_iter((0..lines).map(row)))
        };
        [(Role::A, Role::ScaleA), (Role::B, Role::ScaleB)].map(|(operand, scales)| {
            let mut operand = rows(operand).unwrap();
            for (row, scales) in operand.iter_mut().zip(rows(scales).unwrap_or_default()) {
                row.iter_mut().enumerate().for_each(|(at, value)| *value *= scales[at / MX_GROUP]);
            }
            operand
        })
    }

    fn products(a: &[f32], b: &[f32]) -> Vec<f32> {
        a.iter().zip(b).map(|(a, b)| a * b).collect()
    }

    #[test]
    fn any_step_of_a_long_k_shows_in_a_bf16_result() {
        for seed in 0..4 {
            let [a, b] = operands(Dtype::Bf16, Scale::None, [1, 400_000], seed);
            let products = products(&a[0], &b[0]);
            let total: f32 = products.iter().sum();
            assert!(total.abs() < 256.0, "{total} is not exact in bf16");
            for step in products.chunks(16) {
                let step: f32 = step.iter().sum();
                assert_ne!(bf16::from_f32(total - step), bf16::from_f32(total));
                assert_ne!(bf16::from_f32(total + step), bf16::from_f32(total));
            }
        }
    }

    #[test]
    fn any_other_rounding_of_the_result_shows() {
        let (f16_cut, bf16_cut) =
            (|it: f32| it.to_bits() & !0x1fff, |it: f32| it.to_bits() & !0xffff);
        for k in [16, 1024, 8192] {
            let [a, b] = operands(Dtype::Fp16, Scale::None, [16, k], 0);
            let sums =
                a.iter().flat_map(|a| b.iter().map(move |b| products(a, b).iter().sum::<f32>()));
            let sums = Vec::from_iter(sums);
            let wrong =
                |differs: &dyn Fn(f32) -> bool| sums.iter().filter(|&&sum| differs(sum)).count();
            let nearest = |sum| f16::from_f32(sum).to_f32();
            assert!(sums.iter().all(|&sum| nearest(sum).is_finite()));
            assert!(wrong(&|sum| nearest(sum).to_bits() != f16_cut(sum)) >= 8);
            assert!(wrong(&|sum| nearest(sum) != bf16::from_f32(sum).to_f32()) >= 8);
            assert!(wrong(&|sum| bf16::from_f32(sum).to_f32().to_bits() != bf16_cut(sum)) >= 8);
            // A tie that goes away from zero.
            assert!(wrong(&|sum| nearest(sum) != nearest(sum * (1.0 + f32::EPSILON))) >= 1);
        }
    }

    #[test]
    fn partial_sums_stay_exact_in_fp32() {
        let forms = [
            (Dtype::Fp32, Scale::None, 3_000_001),
            (Dtype::Fp32, Scale::None, 5),
            (Dtype::Fp8E4m3, Scale::Mx, 100_010),
            (Dtype::Fp4E2m1, Scale::Mx, 100_010),
            (Dtype::Fp4E1m2, Scale::Mx, 100_010),
        ];
        for (dtype, scale, k) in forms {
            let [a, b] = operands(dtype, scale, [1, k], 1);
            let (mut narrow, mut wide) = (0.0f32, 0.0f64);
            for product in products(&a[0], &b[0]) {
                (narrow, wide) = (narrow + product, wide + f64::from(product));
                assert_eq!(f64::from(narrow), wide, "{dtype}");
            }
            assert!(k < 8 || wide.abs() < 256.0, "{dtype} sums to {wide}");
        }
    }

    #[test]
    fn rounding_an_operand_or_a_partial_sum_changes_the_result() {
        let to_f16: fn(f32) -> f32 = |value| f16::from_f32(value).to_f32();
        let to_bf16: fn(f32) -> f32 = |value| bf16::from_f32(value).to_f32();
        let to_hf32: fn(f32) -> f32 = |value| f32::from_bits(value.to_bits() & !0x1fff);
        let same: fn(f32) -> f32 = |value| value;
        let losses = [
            (Dtype::Fp32, [to_hf32, to_hf32, same]),
            (Dtype::Fp32, [same, to_hf32, same]),
            (Dtype::Fp16, [to_bf16, same, same]),
            (Dtype::Fp16, [same, same, to_f16]),
            (Dtype::Bf16, [same, same, to_hf32]),
            (Dtype::Int8, [same, same, to_f16]),
        ];
        for (k, (dtype, [on_a, on_b, on_sum])) in
            [16, 1024].into_iter().flat_map(|k| losses.map(|loss| (k, loss)))
        {
            let [a, b] = operands(dtype, Scale::None, [8, k], 0);
            let rounded =
                |row: &[f32], round: fn(f32) -> f32| Vec::from_iter(row.iter().copied().map(round));
            let differs = |&(a, b): &(&Vec<f32>, &Vec<f32>)| {
                let lossy = products(&rounded(a, on_a), &rounded(b, on_b));
                let halves = lossy.chunks(k as usize / 2).map(|half| on_sum(half.iter().sum()));
                to_bf16(halves.sum()) != to_bf16(products(a, b).iter().sum())
            };
            let wrong =
                a.iter().flat_map(|a| b.iter().map(move |b| (a, b))).filter(differs).count();
            assert!(wrong >= 16, "{wrong} of 64 show a loss in {dtype} at K = {k}");
        }
    }
}
