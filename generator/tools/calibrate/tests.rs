//! The fit, on closed-form stand-ins for the simulator.

use super::clock::{Clock, Observation};
use super::select::Undetermined;
use super::*;

/// Launch, then `steps` dependent loads, then a store of `bytes`.
fn time(chip: &Chip, row: usize) -> Result<f64> {
    let (steps, bytes) = ((row % 5 * 4) as f64, (row / 5 * 200_000) as f64);
    let load = chip.read_latency_cycles + chip.gm_latency_cycles;
    let cycles = steps * load + bytes / chip.fixpipe_bytes_per_cycle;
    Ok(chip.launch_us + cycles / chip.cycles_per_us())
}

fn simulate(chip: &Chip) -> Result<Vec<f64>> {
    (0..30).map(|row| time(chip, row)).collect()
}

fn device() -> Chip {
    let mut chip = Chip::default();
    chip.launch_us *= 2.5;
    chip.fixpipe_bytes_per_cycle *= 0.7;
    chip.read_latency_cycles *= 1.4;
    chip
}

fn observations(clock: Clock, offset: f64) -> Vec<Observation> {
    (0..30)
        .map(|row| Observation { time_us: time(&device(), row).unwrap() + offset, clock })
        .collect()
}

fn fit(observations: &[Observation]) -> Fit<'_> {
    let chip = Chip::default();
    Fit::new(Rows { observations, simulate: &simulate }, &chip, candidates(&chip, &[]).unwrap())
        .unwrap()
}

fn why_kept(fit: &Fit, name: &str) -> Option<Undetermined> {
    fit.selection.kept.iter().find(|kept| kept.0 == name).map(|kept| kept.1.clone())
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not near {expected}");
}

#[test]
fn of_two_constants_that_always_add_one_is_fitted_and_the_other_named() {
    let observations = observations(Clock::Task, 0.0);
    let fit = fit(&observations);
    let (chip, device) = (&fit.model().chip, device());
    assert_near(chip.launch_us, device.launch_us, 0.01);
    assert_near(chip.fixpipe_bytes_per_cycle, device.fixpipe_bytes_per_cycle, 0.01);
    assert_near(chip.read_latency_cycles, device.read_latency_cycles, 0.01);
    let twin = Undetermined::Confounded("read_latency_cycles".to_owned());
    assert_eq!(why_kept(&fit, "gm_latency_cycles"), Some(twin));
    assert_eq!(why_kept(&fit, "dirty_share"), Some(Undetermined::NoEffect));
    assert_eq!(chip.gm_latency_cycles, device.gm_latency_cycles);
}

#[test]
fn host_times_alone_say_nothing_of_the_launch() {
    let observations = observations(Clock::Host, 6.0);
    let fit = fit(&observations);
    let twin = Undetermined::Confounded("the host clock's offset".to_owned());
    assert_eq!(why_kept(&fit, "launch_us"), Some(twin));
    let model = fit.model();
    assert_near(
        model.offsets.of(Clock::Host) + model.chip.launch_us,
        6.0 + device().launch_us,
        0.01,
    );
}

#[test]
fn one_wild_row_does_not_drag_the_fit() {
    let mut observations = observations(Clock::Task, 0.0);
    observations[27].time_us *= 10.0;
    let found = fit(&observations).model().chip.fixpipe_bytes_per_cycle;
    assert_near(found, device().fixpipe_bytes_per_cycle, 0.02);
}

#[test]
fn a_row_that_is_left_out_has_no_say() {
    let mut observations = observations(Clock::Task, 0.0);
    // The only row that is all launch.
    observations[0].time_us *= 1.03;
    let fit = fit(&observations);
    assert!(fit.model().chip.launch_us > 1.005 * device().launch_us);
    assert_near(fit.without(|row| row == 0).unwrap().chip.launch_us, device().launch_us, 0.001);
}

#[test]
fn a_constant_that_only_the_rows_left_out_determine_goes_back_to_its_start() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut rows = observations(Clock::Host, 6.0);
    rows.iter_mut().for_each(|row| row.time_us *= 0.97 + 0.06 * random.f64());
    rows[0] = observations(Clock::Task, 0.0)[0];
    let fit = fit(&rows);
    assert_near(fit.model().chip.launch_us, device().launch_us, 0.02);
    let launch_us = fit.without(|row| row == 0).unwrap().chip.launch_us;
    assert_near(launch_us, Chip::default().launch_us, 0.001);
}

#[test]
fn rows_that_are_all_noise_move_nothing() {
    let mut random = fastrand::Rng::with_seed(5);
    let noisy = |_| Observation { time_us: (6.0 * random.f64()).exp(), clock: Clock::Task };
    let observations: Vec<Observation> = (0..30).map(noisy).collect();
    assert_eq!(fit(&observations).model().chip, Chip::default());
}

#[test]
fn a_row_with_a_block_size_and_no_branch_is_planned_as_a_plain_kernel() {
    let reader = measurement::reader();
    let row = "m=256,n=8192,k=8192,base_m=256,base_n=256,measured_us=100";
    let cases = reader.read(None, &[row.to_owned(), format!("{row},name=ours,branch=asw")]);
    let rows = measurement::read(cases.unwrap().cases, &Target::default(), |it| panic!("{it}"));
    let starts = |row: &Measurement| row.planned.plan.tiling().unwrap().stagger;
    let starts = Vec::from_iter(rows.unwrap().iter().map(starts));
    assert!(starts[0] == 1 && starts[1] > 1, "{starts:?}");
}

#[test]
fn kernels_that_cubesmith_cannot_write_are_left_out_with_a_warning() {
    let (size, too_large) = ("m=1024,n=1024,k=1024,measured_us=9", "base_m=512,base_n=512");
    let read = |rows: &[&str]| {
        let shapes = Vec::from_iter(rows.iter().map(|row| format!("{size},{row}")));
        let mut catalog = measurement::reader().read(None, &shapes).unwrap();
        let warn = |warning: &str| catalog.warnings.push(warning.to_owned());
        (measurement::read(catalog.cases, &Target::default(), warn), catalog.warnings)
    };
    let (rows, warnings) = read(&["dtype=int8", "dtype=fp16,dtype_b=int8", too_large]);
    assert_eq!((rows.unwrap().len(), warnings.len()), (1, 2));
    assert!(
        warnings[0].contains("weight-only") && warnings[1].contains("cannot hold"),
        "{warnings:?}"
    );
    // A row with a branch claims to be one of ours.
    assert!(read(&["dtype=int8", &format!("{too_large},branch=asw")]).0.is_err());
}
