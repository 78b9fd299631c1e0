//! The values of A, B and the bias.
//!
//! Exact inputs must show a dropped or doubled K step after the output has been rounded to as few
//! as 8 bits, however long K is. Random integers would not: their sum grows until a step is less
//! than one unit in its last place. So the products are given two properties:
//!
//! - Within a stretch of K, all the products of one output element have one sign. No run of them
//!   sums to zero.
//! - All but [`UNPAIRED`] positions have a partner, at a random place in a stretch of the opposite
//!   sign, with the same magnitudes. The whole sum is therefore small.

use rayon::prelude::*;

use super::float::{element_of, narrow};
use super::tensors::{Shared, Tensors};
use crate::machine::{Bytes, size_of_element};
use crate::schedule::Element;
use crate::{Inputs, Problem};

/// With magnitudes of 1 to 4 this many products sum to about ±50, which even bf16 holds exactly.
const UNPAIRED: usize = 128;
/// Products of at most 16 sum to less than 2²⁴ over a stretch, so fp32 holds every partial sum.
const LONGEST_STRETCH: usize = 1 << 19;
/// Elements that one task fills.
const CHUNK: usize = 1 << 14;

pub(super) fn tensors(problem: &Problem, inputs: Inputs, seed: u64, workspace: u64) -> Tensors {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (input, output) = (element_of(problem.dtype), element_of(problem.out_dtype));
    let bias_elements = problem.bias_bytes() / output.bytes();
    let (a, b, bias) = match inputs {
        Inputs::Exact => {
            let (for_a, for_b) = position_keys(problem.k as usize, &mut rng);
            let (m, n) = (problem.m as usize, problem.n as usize);
            let (a, b) = (problem.a_elements(), problem.b_elements());
            let seed = rng.u64(..);
            (
                exact_operand(input, a, m, &for_a, !problem.trans_a, &mut rng),
                exact_operand(input, b, n, &for_b, problem.trans_b, &mut rng),
                drawn(output, bias_elements, seed, |rng| {
                    f32::from(rng.i8(1..=32)) * if rng.bool() { 1.0 } else { -1.0 }
                }),
            )
        }
        Inputs::Random => {
            let mut uniform =
                |element, count| drawn(element, count, rng.u64(..), |rng| rng.f32() * 2.0 - 1.0);
            let a = uniform(input, problem.a_elements());
            (a, uniform(input, problem.b_elements()), uniform(output, bias_elements))
        }
    };
    Tensors { a, b, bias, c: Shared::new(problem.c_bytes()), workspace: Shared::new(workspace) }
}

/// A tensor whose elements from a given index on are set by `fill`.
fn generated(element: Element, count: u64, fill: impl Fn(usize, &mut [f32]) + Sync) -> Bytes {
    let size = size_of_element(element);
    let mut tensor = Bytes::tensor(count as usize * size);
    let chunks = tensor.par_chunks_mut(CHUNK * size).enumerate();
    chunks.for_each_init(Vec::new, |values, (index, stored)| {
        values.resize(stored.len() / size, 0.0);
        fill(index * CHUNK, values);
        narrow(values, element, stored);
    });
    tensor
}

fn drawn(
    element: Element,
    count: u64,
    seed: u64,
    draw: impl Fn(&mut fastrand::Rng) -> f32 + Sync,
) -> Bytes {
    generated(element, count, |start, values| {
        let mut rng = fastrand::Rng::with_seed(seed.wrapping_add(start as u64)).fork();
        values.fill_with(|| draw(&mut rng));
    })
}

/// The element where a row of A, or a column of B, meets a position of K. The low bit of a key is a
/// sign; the others decide the magnitude.
fn exact_value(line_key: u32, position_key: u32) -> f32 {
    let magnitude = 1 + ((line_key | 1).wrapping_mul(position_key | 1) >> 30) as i32;
    f32::from_bits((magnitude as f32).to_bits() | (line_key ^ position_key) << 31)
}

/// The keys of the positions of K, for A and for B. Their signs differ in the negative stretches.
fn position_keys(k: usize, rng: &mut fastrand::Rng) -> (Vec<u32>, Vec<u32>) {
    let stretches = 2 * k.div_ceil(2 * LONGEST_STRETCH);
    let is_negative = |position: usize| position * stretches / k % 2 == 1;
    let mut pairs: Vec<u32> = (0..k.saturating_sub(UNPAIRED) / 2).map(|_| rng.u32(..)).collect();
    let paired = pairs.len();
    let mut for_a = vec![0; k];
    for negative in [false, true] {
        let positions = || (0..k).filter(|&position| is_negative(position) == negative);
        pairs.resize_with(positions().count().max(paired), || rng.u32(..));
        let mut keys = pairs.clone();
        rng.shuffle(&mut keys);
        positions().zip(keys).for_each(|(position, key)| for_a[position] = key);
        pairs.truncate(paired);
    }
    let flipped = |(position, key): (usize, &u32)| key ^ u32::from(is_negative(position));
    let for_b = for_a.iter().enumerate().map(flipped).collect();
    (for_a, for_b)
}

/// `count` elements of matrices that each have `lines` rows of A, or columns of B.
fn exact_operand(
    element: Element,
    count: u64,
    lines: usize,
    position_keys: &[u32],
    k_is_contiguous: bool,
    rng: &mut fastrand::Rng,
) -> Bytes {
    let k = position_keys.len();
    let line_keys: Vec<u32> = (0..count as usize / k.max(1)).map(|_| rng.u32(..)).collect();
    let width = if k_is_contiguous { k } else { lines };
    generated(element, count, |mut index, mut values| {
        while !values.is_empty() {
            let (row, column) = (index / width, index % width);
            let (row_key, column_keys) = match k_is_contiguous {
                true => (line_keys[row], position_keys),
                false => (position_keys[row % k], &line_keys[row / k * lines..][..lines]),
            };
            let (piece, rest) = values.split_at_mut(values.len().min(width - column));
            for (value, &column_key) in piece.iter_mut().zip(&column_keys[column..]) {
                *value = exact_value(row_key, column_key);
            }
            index += piece.len();
            values = rest;
        }
    })
}

#[cfg(test)]
mod tests {
    use half::bf16;

    use super::super::float::widen;
    use super::*;

    /// The products that make up the only element of a 1 x 1 output.
    fn products(k: u64, seed: u64) -> Vec<f32> {
        let tensors = tensors(&Problem::new(1, 1, k), Inputs::Exact, seed, 0);
        let [a, b] = [&tensors.a, &tensors.b].map(|stored| {
            let mut values = vec![0.0; k as usize];
            widen(Element::F16, stored, &mut values);
            values
        });
        a.iter().zip(b).map(|(a, b)| a * b).collect()
    }

    #[test]
    fn any_step_of_a_long_k_shows_in_a_bf16_result() {
        for seed in 0..4 {
            let products = products(400_000, seed);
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
    fn partial_sums_stay_exact_in_fp32() {
        let products = products(5_000_001, 1);
        let (mut sum, mut largest) = (0.0f64, 0.0f64);
        for product in products {
            sum += f64::from(product);
            largest = largest.max(sum.abs());
        }
        assert!(largest < f64::from(1 << 23), "{largest}");
        assert!(sum.abs() < 256.0, "{sum}");
    }
}
