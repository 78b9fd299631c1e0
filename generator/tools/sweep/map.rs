//! The sweep as a picture: a panel for each batch and K, and in it a cell for each M and N.

use std::fmt::Write;

use askama::Template;
use cubesmith_verify::Problem;

use super::{LARGEST_BATCH, LARGEST_SIZE, POINTS, axis, counts, problems, share};
use crate::catalog::planned::Planned;
use crate::plan::Branch;

/// In pixels, as are the next three.
const CELL: usize = 5;
const PANEL_PITCH: usize = POINTS * CELL + 5;
const LEFT: usize = 70;
const TOP: usize = 100;

/// Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
fn colour(branch: Branch) -> &'static str {
    match branch {
        Branch::Special => "#999999",
        Branch::ToMatmul => "#f0e442",
        Branch::IterBatch => "#009e73",
        Branch::MergeBatch => "#cc79a7",
        Branch::Asw | Branch::Grouped => "#0072b2",
        Branch::StreamK => "#d55e00",
        Branch::AswReduced => "#56b4e9",
    }
}

/// All the cells of one branch.
struct Layer {
    branch: Branch,
    colour: &'static str,
    share: String,
    outline: String,
    legend_y: usize,
}

/// A label, and the middle of its row or column of panels.
struct Tick {
    value: u64,
    at: usize,
}

#[derive(Template)]
#[template(path = "sweep/branch_map.svg")]
struct BranchMap<'a> {
    title: &'a str,
    layers: Vec<Layer>,
    batches: Vec<Tick>,
    depths: Vec<Tick>,
    largest_size: u64,
}

/// An SVG image of `planned`, which holds the sweep's cases in their order. Those that it lacks
/// stay blank.
pub(crate) fn branch_map(planned: &[Planned], title: &str) -> askama::Result<String> {
    let mut rest = planned.iter().peekable();
    let branch_of = |problem: Problem| {
        let sizes = |it: &Problem| (it.batch_a, it.m, it.n, it.k);
        rest.next_if(|it| sizes(&it.case.problem) == sizes(&problem)).map(|it| it.plan.branch())
    };
    let grid = Vec::from_iter(problems().map(branch_of));
    let layers = counts(planned).into_iter().enumerate().map(|(row, (branch, count))| Layer {
        branch,
        colour: colour(branch),
        share: share(count, grid.len()),
        outline: outline(&grid, branch),
        legend_y: TOP + 24 * row,
    });
    let ticks = |largest, start| {
        let middle = |point| start + point * PANEL_PITCH + POINTS * CELL / 2;
        let points = axis(largest).into_iter().enumerate();
        points.map(|(point, value)| Tick { value, at: middle(point) }).collect()
    };
    let map = BranchMap {
        title,
        layers: layers.collect(),
        batches: ticks(LARGEST_BATCH, TOP),
        depths: ticks(LARGEST_SIZE, LEFT),
        largest_size: LARGEST_SIZE,
    };
    Ok(map.render()? + "\n")
}

/// A path with one rectangle for each run of `branch` along N.
fn outline(grid: &[Option<Branch>], branch: Branch) -> String {
    let mut path = String::new();
    for (index, plane) in grid.chunks(POINTS * POINTS).enumerate() {
        let y = TOP + index / POINTS * PANEL_PITCH + index % POINTS * CELL;
        for k in 0..POINTS {
            let row: Vec<_> = plane[k..].iter().step_by(POINTS).collect();
            let mut x = LEFT + k * PANEL_PITCH;
            for run in row.chunk_by(PartialEq::eq) {
                let width = run.len() * CELL;
                if *run[0] == Some(branch) {
                    let _ = write!(path, "M{x} {y}h{width}v{CELL}h-{width}z");
                }
                x += width;
            }
        }
    }
    path
}
