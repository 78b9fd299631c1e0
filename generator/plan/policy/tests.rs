use cubesmith_verify::{Basis, Batch, Chip, Dtype, Problem};
use fastrand::Rng;

use super::{analysis, vendor};
use crate::plan::branch::kind::Branch;
use crate::plan::figures::{figures_of, rates_of};
use crate::plan::pins::Pins;
use crate::plan::request::Request;
use crate::plan::target::{Policy, Target};
use crate::plan::{family, plan};
use crate::rules::analysis::{analysis_choice, general_choice};
use crate::rules::analysis_stream::repaying_k;
use crate::rules::choice::Choice;
use crate::rules::family::{ASW, ITER_BATCH, ITER_BATCH_STREAMED};
use crate::rules::search::searched_choice;
use crate::rules::tiling::{SWIZZLE_DIAGONAL, SWIZZLE_WINDOW};

pub(super) fn log_uniform(rng: &mut Rng, bits: u32) -> u64 {
    let size = 2f64.powf(rng.f64() * f64::from(bits)) as u64;
    if rng.u8(..4) == 0 { size.next_multiple_of(1 << rng.u32(4..9)) } else { size }
}

/// A valid problem with an output, whose sizes have up to `bits` bits.
fn random_problem(rng: &mut Rng, bits: u32) -> Problem {
    loop {
        let [m, n, k] = [(); 3].map(|()| log_uniform(rng, bits));
        let dtype = [Dtype::Fp16, Dtype::Bf16, Dtype::Fp32, Dtype::Hf32][rng.usize(..4)];
        let mut problem = Problem::new(m, n, k).with_dtype(dtype);
        let rank = rng.u32(1..=3);
        let axes: Vec<_> = (0..rank).map(|_| log_uniform(rng, bits / rank)).collect();
        let mut operand = || {
            let kept: Vec<_> =
                axes.iter().map(|&it| if rng.u8(..4) == 0 { 1 } else { it }).collect();
            Batch::new(&kept).unwrap()
        };
        (problem.batch_a, problem.batch_b) = (operand(), operand());
        (problem.trans_a, problem.trans_b, problem.bias) = (rng.bool(), rng.bool(), rng.bool());
        if rng.u8(..4) == 0 {
            problem.out_dtype = Dtype::Fp32;
        }
        if problem.validate().is_ok() {
            return problem;
        }
    }
}

/// A chip whose sizes lie anywhere in the ranges that a chip file may give them.
pub(super) fn random_chip(rng: &mut Rng) -> Chip {
    let mut chip = Chip::default();
    let sizes = [
        ("cube_cores", 1, 8),
        ("l1_bytes", 16384, 10),
        ("l0a_bytes", 4096, 8),
        ("l0b_bytes", 4096, 8),
        ("l0c_bytes", 4096, 8),
        ("ub_bytes", 65536, 4),
        ("bias_table_bytes", 256, 8),
        ("l2_bytes", 1 << 20, 16),
    ];
    for (name, least, bits) in sizes {
        let value = least * 2f64.powf(rng.f64() * f64::from(bits)) as u64;
        chip.set(name, value as f64, Basis::Assumed).unwrap();
    }
    chip
}

fn choice(policy: Policy, problem: &Problem) -> Choice {
    let plan = plan(problem, &Pins::default(), &Target { policy, ..Target::default() }).unwrap();
    assert_eq!(plan.note(), None);
    plan.choice.unwrap()
}

fn batched(batch: u64, m: u64, n: u64, k: u64) -> Problem {
    Problem::new(m, n, k).with_batch(batch)
}

#[test]
fn the_analysis_and_the_general_kernel_fit_any_problem_on_any_chip() {
    let (mut rng, pins) = (Rng::with_seed(1), Pins::default());
    for round in 0..400 {
        let chip = if round % 2 == 0 { Chip::default() } else { random_chip(&mut rng) };
        let target = Target { chip, ..Target::default() };
        for bits in [7, 10, 14, 31].repeat(25) {
            let problem = random_problem(&mut rng, bits);
            let request = Request::new(&problem, &pins, &target);
            let figures = figures_of(&target.chip);
            let general = general_choice(
                &request.shape,
                &request.stored_layout(),
                &request.resources,
                &figures,
            );
            assert!(general.family == ASW && general.unit_flag);
            for choice in [analysis::strategies(&request)[0], general] {
                let checked = family::check(&choice, &request.resources);
                assert_eq!(checked, Ok(()), "{problem:?}\n{choice:?}\n{:?}", request.resources);
            }
        }
    }
}

#[test]
fn every_capable_vendor_strategy_fits_the_950() {
    let (mut rng, pins, target) = (Rng::with_seed(2), Pins::default(), Target::default());
    for bits in [7, 10, 14, 31].repeat(5000) {
        let problem = random_problem(&mut rng, bits);
        let request = Request::new(&problem, &pins, &target);
        let capable: Vec<_> = vendor::capable(&request).collect();
        assert!(!capable.is_empty(), "{problem:?}");
        for (name, choice) in capable {
            let checked = family::check(&choice, &request.resources);
            assert_eq!(checked, Ok(()), "{name}: {problem:?}\n{choice:?}");
        }
    }
}

#[test]
fn the_vendor_has_a_strategy_for_any_problem_on_any_chip() {
    let (mut rng, pins) = (Rng::with_seed(3), Pins::default());
    for _ in 0..200 {
        let target = Target { chip: random_chip(&mut rng), ..Target::default() };
        for bits in [7, 10, 14, 31].repeat(10) {
            let problem = random_problem(&mut rng, bits);
            let count = vendor::capable(&Request::new(&problem, &pins, &target)).count();
            assert!(count > 0, "{problem:?}");
        }
    }
}

#[test]
fn the_stream_k_thresholds_follow_from_the_chip() {
    let thresholds = |chip: &Chip| {
        [2, 4, 8].map(|grid_k| repaying_k(figures_of(chip).narrow.reduce_steps, grid_k))
    };
    let mut chip = Chip::default();
    assert_eq!(figures_of(&chip).narrow.reduce_steps, 12_245);
    assert_eq!(thresholds(&chip), [49, 66, 112]);
    // A workspace at GM's bandwidth triples them.
    chip.l2_tbps = chip.gm_tbps;
    assert_eq!(thresholds(&chip), [155, 206, 353]);
}

#[test]
fn the_analysis_takes_the_most_slices_that_every_condition_allows() {
    let slices = |problem| choice(Policy::Analysis, &problem).tiling.split.grid_k;
    // By the cores, by 256 bytes a slice, and by the output's size.
    assert_eq!(slices(batched(3, 64, 64, 65536)), 10);
    assert_eq!([255, 256, 640].map(|k| slices(batched(3, 64, 64, k))), [1, 2, 5]);
    assert_eq!([15, 16].map(|batch| slices(batched(batch, 256, 256, 65536))), [2, 1]);

    // Where the reduce is dear, its cost decides: 4 x 97.4 is the threshold for two slices.
    let mut target = Target { policy: Policy::Analysis, ..Target::default() };
    target.chip.l2_tbps = 0.627;
    let branch = |k| plan(&batched(3, 64, 64, k), &Pins::default(), &target).unwrap().branch();
    assert_eq!([390, 391].map(branch), [Branch::AswReduced, Branch::StreamK]);
}

#[test]
fn the_analysis_takes_the_first_l1_form_that_reads_each_input_once() {
    let form = |problem| {
        let choice = choice(Policy::Analysis, &problem);
        let tiling = choice.tiling;
        (choice.family, tiling.l1_stages, tiling.a.whole, tiling.b.whole)
    };
    assert_eq!(form(batched(32, 128, 128, 1024)), (ITER_BATCH, 1, 0, 0));
    assert_eq!(form(batched(64, 128, 128, 512)), (ITER_BATCH, 2, 0, 0));
    assert_eq!(form(batched(64, 64, 4096, 1024)), (ITER_BATCH_STREAMED, 2, 1, 0));
    assert_eq!(form(batched(64, 4096, 320, 128)), (ITER_BATCH_STREAMED, 2, 0, 1));
    assert_eq!(form(batched(64, 256, 256, 4096)), (ITER_BATCH_STREAMED, 2, 0, 0));
    assert_eq!(form(batched(64, 256, 512, 4096)).0, ASW);
    // 51 batches keep 79.7% of the cores busy, and 52 keep 81.3%.
    assert_eq!([51, 52].map(|it| form(batched(it, 64, 64, 64)).0), [ASW, ITER_BATCH]);
}

#[test]
fn the_analysis_merges_the_most_batches_that_its_conditions_allow() {
    let merged = |problem| choice(Policy::Analysis, &problem).tiling.batch_l0;
    // By two groups a core, and by L0C: 5 x 32 squared fits twice, and 6 x 32 does not.
    assert_eq!([128, 192, 2048].map(|batch| merged(batched(batch, 32, 32, 1024))), [2, 3, 5]);
}

#[test]
fn the_analysis_steers_the_output_past_l2_only_where_it_would_evict_inputs() {
    let l2_plan = |problem| {
        let tiling = choice(Policy::Analysis, &problem).tiling;
        (tiling.order.swizzle, tiling.bypass.c)
    };
    assert_eq!(l2_plan(Problem::new(4096, 4096, 4096)), (SWIZZLE_WINDOW, 0));
    assert_eq!(l2_plan(Problem::new(16384, 16384, 304)), (SWIZZLE_WINDOW, 1));
    assert_eq!(l2_plan(Problem::new(16384, 16384, 303)), (SWIZZLE_WINDOW, 0));
    assert_eq!(l2_plan(Problem::new(8192, 8192, 8192)), (SWIZZLE_DIAGONAL, 1));

    let order = choice(Policy::Analysis, &Problem::new(16384, 10240, 8192)).tiling.order;
    let bands = (order.rows + order.cols) * 256 * 8192 * 2;
    assert!((96 << 20..=128 << 20).contains(&bands), "{order:?}");
}

#[test]
fn the_vendor_splits_k_from_its_cliffs_on() {
    let branch = |problem| Branch::of(&choice(Policy::Vendor, &problem));
    assert_eq!(branch(batched(4, 16, 16, 3840)), Branch::AswReduced);
    assert_eq!(branch(batched(4, 16, 16, 3841)), Branch::StreamK);
    assert_eq!(branch(batched(17, 16, 16, 3841)), Branch::AswReduced);
    assert_eq!(branch(Problem::new(1024, 2304, 4096)), Branch::StreamK);
    assert_eq!(branch(Problem::new(1024, 2303, 4096)), Branch::Asw);
}

#[test]
fn the_vendor_holds_a_small_operand_and_streams_the_other_past_l2() {
    let mut problem = Problem::new(64, 4096, 1024);
    problem.batch_b = Batch::new(&[64]).unwrap();
    let choice = choice(Policy::Vendor, &problem);
    let tiling = choice.tiling;
    assert_eq!((tiling.a.whole, tiling.a.k, tiling.a.slots), (1, 1024, 1));
    assert_eq!((tiling.base_n, tiling.bypass.a, tiling.bypass.b), (128, 0, 1));
    assert_eq!((tiling.db_l0c, choice.unit_flag), (2, false));
}

#[test]
fn the_run_time_rules_fit_every_form_and_the_search_is_near_the_planner() {
    let forms = [
        r#"{"dtype": "bf16", "out_dtype": "bf16", "bias": true}"#,
        r#"{"dtype": "fp32", "out_dtype": "fp32", "batch_invariant": true}"#,
        r#"{"dtype": "bf16", "out_dtype": "bf16", "epilogue": "swiglu"}"#,
        r#"{"dtype": "int8", "out_dtype": "int8", "scale_b": "channel", "bias": true}"#,
        r#"{"dtype": "int8", "out_dtype": "bf16", "scale_a": "token", "scale_b": "channel", "format_b": "nz"}"#,
        r#"{"dtype": "fp8_e4m3", "out_dtype": "bf16", "scale_a": "mx", "scale_b": "mx", "bias": true}"#,
        r#"{"dtype": "fp4_e2m1", "out_dtype": "fp32", "scale_a": "mx", "scale_b": "mx"}"#,
        r#"{"dtype": "fp8_e4m3", "dtype_b": "fp4_e2m1", "out_dtype": "bf16", "scale_a": "mx", "scale_b": "mx"}"#,
    ];
    let (mut random, target, pins) = (Rng::with_seed(7), Target::default(), Pins::default());
    let mut ratios = Vec::new();
    for form in forms.iter().cycle().take(2000) {
        let mut size = |bits| {
            let most = 1 << random.u32(0..bits);
            2 * random.u64(1..=most)
        };
        let mut sized = Problem::new(size(13), size(14), size(15));
        (sized.trans_a, sized.trans_b) = (random.u8(..4) == 0, random.bool());
        let mut fields = serde_json::json!(sized);
        fields
            .as_object_mut()
            .unwrap()
            .extend(serde_json::from_str::<serde_json::Map<_, _>>(form).unwrap());
        let Ok(problem) = Problem::from_stored(&fields) else { continue };
        let request = Request::new(&problem, &pins, &target);
        let (shape, stored, resources) =
            (&request.shape, &request.stored_layout(), &request.resources);
        let figures = &figures_of(&target.chip);
        let searched =
            searched_choice(shape, stored, resources, &rates_of(&target.chip), resources.cores);
        for choice in [
            searched,
            analysis_choice(shape, stored, resources, figures),
            general_choice(shape, stored, resources, figures),
        ] {
            assert_eq!(family::check(&choice, resources), Ok(()), "{problem:?} {choice:?}");
        }
        let listed = plan(&problem, &pins, &target).unwrap().estimate_us();
        ratios.push((family::estimate(&searched, &request).total_us / listed).ln());
    }
    let mean = (ratios.iter().sum::<f64>() / ratios.len() as f64).exp();
    assert!(ratios.len() > 1500 && mean < 1.1, "{mean}");
}
