use std::collections::BTreeSet;

use cubesmith_verify::{Chip, Dtype, L2State, Problem};

use super::arith::padded;
use super::choice::{l0c_buffers, window_rows};
use super::group_walk::{
    Census, Group, Strips, block_at_cursor, counted_in, first_cursor, group_after, next_cursor,
    strips_of,
};
use super::order::{Block, GridPlace, place_in_grid};
use super::split::slice_length;
use super::tiling::{DEAL_TURNS, Order, SWIZZLE_DIAGONAL, SWIZZLE_NONE, SWIZZLE_WINDOW, Tiling};
use crate::plan::pins::Pins;
use crate::plan::plan;
use crate::plan::shape::shape_of;
use crate::plan::target::Target;

fn walk(swizzle: u64, span: (u64, u64), rows: u64, cols: u64) -> Vec<GridPlace> {
    let order = Order { swizzle, rows: span.0, cols: span.1, deal: DEAL_TURNS };
    (0..rows * cols).map(|index| place_in_grid(&order, rows, cols, index)).collect()
}

fn bands(wave: &[GridPlace]) -> usize {
    let distinct = |axis: fn(&GridPlace) -> u64| BTreeSet::from_iter(wave.iter().map(axis)).len();
    distinct(|place| place.row) + distinct(|place| place.col)
}

#[test]
fn the_window_is_the_largest_factor_up_to_the_square_root() {
    assert_eq!([1, 4, 28, 29, 32, 36].map(window_rows), [1, 2, 4, 1, 4, 6]);
}

#[test]
fn a_wave_touches_12_bands_in_the_window_and_18_in_row_order() {
    for (swizzle, expected) in [(SWIZZLE_WINDOW, 12), (SWIZZLE_NONE, 18)] {
        for wave in walk(swizzle, (window_rows(32), 1), 16, 16).chunks(32) {
            assert_eq!(bands(wave), expected);
        }
    }
}

#[test]
fn only_odd_windows_run_backwards() {
    let cols: Vec<u64> = walk(SWIZZLE_WINDOW, (2, 1), 6, 3).iter().map(|place| place.col).collect();
    assert_eq!(cols, [0, 0, 1, 1, 2, 2, 2, 2, 1, 1, 0, 0, 0, 0, 1, 1, 2, 2]);
}

#[test]
fn on_diagonals_two_cores_share_a_band_where_the_window_has_eight() {
    let sharing = |swizzle, span| {
        let wave = &walk(swizzle, span, 16, 16)[..32];
        wave.iter()
            .map(|one| {
                wave.iter()
                    .filter(|it| it.row == one.row)
                    .count()
                    .max(wave.iter().filter(|it| it.col == one.col).count())
            })
            .max()
    };
    assert_eq!(sharing(SWIZZLE_DIAGONAL, (16, 16)), Some(2));
    assert_eq!(sharing(SWIZZLE_WINDOW, (4, 1)), Some(8));
}

#[test]
fn every_order_visits_every_block_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let [rows, cols, height, width] = [(); 4].map(|()| random.u64(1..14));
        for swizzle in [SWIZZLE_NONE, SWIZZLE_WINDOW, SWIZZLE_DIAGONAL] {
            let places = walk(swizzle, (height, width), rows, cols);
            let inside = places.iter().filter(|place| place.row < rows && place.col < cols);
            let distinct = BTreeSet::from_iter(inside.map(|place| (place.row, place.col)));
            assert_eq!(distinct.len() as u64, rows * cols);
        }
    }
}

#[test]
fn l0c_has_two_buffers_only_if_two_blocks_fit() {
    assert_eq!(l0c_buffers(256, 128, 256 << 10), 2);
    assert_eq!(l0c_buffers(256, 144, 256 << 10), 1);
}

#[test]
fn slices_start_on_the_coarsest_boundary_that_leaves_none_empty() {
    let length = |k, grid_k| slice_length(&shape_of(&Problem::new(1, 1, k)), grid_k);
    assert_eq!(length(4096, 3), 1408);
    assert_eq!(length(200, 4), 64);
    assert_eq!(length(100, 4), 32);
    assert_eq!(length(7, 4), 2);
}

/// The blocks of each core, as the grouped kernel finds them.
fn group_blocks(tiling: &Tiling, list: &[u64]) -> Vec<Vec<Block>> {
    let mut group = Group { index: 0, first: 0, size: 0 };
    let mut strips = Strips { rows: 0, down: 0, height: 0, across: 0, width: 0 };
    let (mut live, mut all) = (Vec::new(), Census { blocks: 0, tallest: 0, widest: 0 });
    for (index, &entry) in (0..).zip(list) {
        group = group_after(tiling, &group, index, entry);
        if group.size > 0 {
            strips = strips_of(tiling, &strips, group.size);
            live.push((group, strips, all.blocks));
            all = counted_in(&all, &strips);
        }
    }
    let of_core = |core| {
        let (mut cursor, mut found) = (first_cursor(tiling, &all, core), Vec::new());
        while cursor.block < all.blocks {
            let (group, strips, first) =
                live.iter().rfind(|group| group.2 <= cursor.block).unwrap();
            found.push(block_at_cursor(tiling, &cursor, group, strips, *first));
            cursor = next_cursor(tiling, &cursor);
        }
        found.retain(|block| block.cols > 0);
        found
    };
    (0..tiling.cores).map(of_core).collect()
}

#[test]
fn the_cores_cover_every_routing_once_in_blocks_that_fit() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let count = random.u8(1..40);
        let mut size = || {
            let most = 1 << random.u32(1..13);
            random.u64(0..most)
        };
        let list = Vec::from_iter((0..count).map(|_| size()));
        let rows: u64 = list.iter().sum();
        let mut problem = Problem::new(rows + 1, 1 + size(), 1 + size());
        (problem.groups, problem.trans_b) = (Some(count.into()), random.bool());
        let mut pins = Pins::default();
        pins.set("cores", &random.u8(1..=32).to_string()).unwrap();
        let planned = plan(&problem, &pins, &Target::default()).unwrap();
        let tiling = planned.tiling().unwrap();

        let mut blocks = group_blocks(tiling, &list).concat();
        blocks.sort_by_key(|block| (block.row, block.col));
        let (mut row, mut col) = (0, 0);
        for block in blocks {
            assert_eq!((block.row, block.col), (row, col), "{problem:?} {list:?}");
            let is_full_size = block.rows <= tiling.base_m && block.cols <= tiling.base_n;
            assert!(
                is_full_size || padded(block.rows) + padded(block.cols) <= tiling.groups.stretch
            );
            col = (col + block.cols) % problem.n;
            row += if col == 0 { block.rows } else { 0 };
        }
        assert_eq!((row, col), (rows, 0));
    }
}

#[test]
fn one_live_group_is_shared_among_as_many_cores_as_it_needs() {
    let busy = |rows: u64, change: fn(&mut Problem, &mut Target)| {
        let (mut problem, mut target) = (Problem::new(128, 4096, 4096), Target::default());
        problem.groups = Some(4);
        change(&mut problem, &mut target);
        let planned = plan(&problem, &Pins::default(), &target).unwrap();
        let cores = group_blocks(planned.tiling().unwrap(), &[0, 0, rows, 0]);
        cores.iter().filter(|blocks| !blocks.is_empty()).count()
    };
    assert_eq!([64, 65].map(|rows| busy(rows, |_, _| {})), [16, 32]);
    assert_eq!(busy(9, |problem, _| problem.trans_b = true), 32);
    assert_eq!(busy(9, |problem, _| *problem = problem.with_dtype(Dtype::Fp32)), 32);
    assert_eq!(busy(9, |_, target| target.l2 = L2State::Warm), 32);
    assert_eq!(busy(9, |_, target| target.chip = Chip::load("950dt").unwrap()), 32);
}

#[test]
fn a_grouped_plan_follows_from_its_pins_alone() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut problem =
            Problem::new(random.u64(256..5000), random.u64(256..3000), random.u64(1..400));
        problem.groups = Some(random.u64(1..130));
        let planned = plan(&problem, &Pins::default(), &Target::default()).unwrap();
        let again = plan(&problem, &planned.pins(), &Target::default()).unwrap();
        assert_eq!(planned.tiling(), again.tiling(), "{problem:?}");
    }
}
