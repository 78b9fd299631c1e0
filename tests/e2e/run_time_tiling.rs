//! A bundle serves sizes and batches that its catalog does not list.

use crate::support::{Scratch, repository};

/// A size up to `2^bits`, as likely to be small as large.
fn size(random: &mut fastrand::Rng, bits: u32) -> u64 {
    let most = 1 << random.u32(1..=bits);
    random.u64(1..=most)
}

/// A shape with the types and transposes of `examples/llm.csv`. The first few have K of 0 or 1, or
/// an empty output.
fn random_shape(random: &mut fastrand::Rng, index: usize) -> String {
    const MOST_ELEMENTS: u64 = 1 << 20;
    loop {
        let [mut m, mut n, mut k] = [size(random, 10), size(random, 10), size(random, 13)];
        let mut axes = [size(random, 2), size(random, 7)];
        match index {
            0..8 => k = 0,
            8..16 => k = 1,
            16 => m = 0,
            17 => n = 0,
            18 => axes[1] = 0,
            _ => {}
        }
        let mut batch = || axes.map(|axis| if random.u8(..4) > 0 { axis } else { 1 });
        let ([a1, a0], [b1, b0]) = (batch(), batch());
        if axes[0] * axes[1] * (m * k + k * n + m * n) <= MOST_ELEMENTS {
            let sizes = format!("m={m},n={n},k={k},batch_a={a1}x{a0},batch_b={b1}x{b0}");
            return format!("--shape=name=s{index},{sizes},dtype=bf16,trans_b={}", random.u8(..2));
        }
    }
}

fn bundle_of_llm_shapes() -> Scratch {
    let scratch = Scratch::new();
    scratch.run_with("generate --out bundle", [repository("examples/llm.csv")]).exits(0);
    scratch
}

#[test]
fn two_hundred_unlisted_shapes_pass() {
    let mut random = fastrand::Rng::with_seed(6);
    let shapes = (0..200).map(|index| random_shape(&mut random, index));
    let verify = "verify bundle --format json --deny-warnings --no-cache";
    let cases = bundle_of_llm_shapes().run_with(verify, shapes).exits(0).cases();
    assert_eq!(cases.len(), 200);
    assert!(cases.iter().all(|case| case["status"] == "pass" && case["numerics"] != false));
}

#[test]
fn another_combination_is_refused() {
    let run = bundle_of_llm_shapes().run("verify bundle --shape m=8,n=8,k=8,dtype=bf16,bias=1");
    assert_ne!(run.says("no kernel for these types, transposes and bias").code, Some(0));
}
