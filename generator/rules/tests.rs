use std::collections::BTreeSet;

use cubesmith_verify::Problem;

use super::choice::{l0c_buffers, window_rows};
use super::order::{GridPlace, place_in_grid};
use super::split::slice_length;
use super::tiling::{DEAL_TURNS, Order, SWIZZLE_DIAGONAL, SWIZZLE_NONE, SWIZZLE_WINDOW};
use crate::plan::shape::shape_of;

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
