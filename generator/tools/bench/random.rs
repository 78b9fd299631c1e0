//! Shapes drawn afresh, on which no plan was tuned.

use std::collections::BTreeSet;

use fastrand::Rng;

/// Keeps a kernel under about half a millisecond, and lets its tensors pass L2 three times over.
const MOST_MACS: u64 = 100_000_000_000;
const MOST_BYTES: u64 = 400 << 20;
/// Each type's name, its size, and how many times slower than fp16 the cube takes it.
const TYPES: [(&str, u64, u64); 6] = [
    ("bf16", 2, 1),
    ("bf16", 2, 1),
    ("fp16", 2, 1),
    ("fp16", 2, 1),
    ("hf32", 4, 2),
    ("fp32", 4, 16),
];

/// `count` distinct shapes as `--shape` spells them. A seed always gives the same ones.
pub(crate) fn shapes(count: usize, seed: u64) -> Vec<String> {
    let (mut random, mut seen) = (Rng::with_seed(seed), BTreeSet::new());
    let drawn = std::iter::repeat_with(|| draw(&mut random)).flatten();
    drawn.filter(|shape| seen.insert(shape.clone())).take(count).collect()
}

/// `None` if it came out too large.
fn draw(random: &mut Rng) -> Option<String> {
    let [m, n, k] = [0..14, 3..16, 4..16].map(|bits| size(random, bits));
    let batch = if random.u8(..3) == 0 { even_in_bits(random, 1..9) } else { 1 };
    let (dtype, bytes, slower) = random.choice(TYPES)?;
    let [trans_a, trans_b, bias] = [4, 2, 5].map(|one_in| u8::from(random.u8(..one_in) == 0));
    let fits = batch * m * n * k * slower <= MOST_MACS
        && batch * (m * k + k * n + m * n) * bytes <= MOST_BYTES;
    fits.then(|| {
        format!(
            "batch={batch},m={m},n={n},k={k},dtype={dtype},trans_a={trans_a},trans_b={trans_b},\
             bias={bias}"
        )
    })
}

/// Models mostly have round sizes, so two in three are rounded.
fn size(random: &mut Rng, bits: std::ops::Range<u32>) -> u64 {
    let size = even_in_bits(random, bits);
    let unit = [1, 16, 128][random.usize(..3)];
    if size < unit { size } else { size.next_multiple_of(unit) }
}

/// Each power of two in `bits` starts an equally likely octave.
fn even_in_bits(random: &mut Rng, bits: std::ops::Range<u32>) -> u64 {
    let least = 1 << random.u32(bits);
    random.u64(least..2 * least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_the_shapes_and_another_gives_others() {
        assert_eq!(shapes(50, 1)[..20], shapes(20, 1));
        let both = BTreeSet::from_iter([shapes(50, 1), shapes(50, 2)].concat());
        assert_eq!(both.len(), 100);
    }
}
