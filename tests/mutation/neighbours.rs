//! Problems that the catalog does not list, each a step from one that it does.

use cubesmith_verify::{Batch, Format, Problem, Strides};

/// A wrong look-up takes one of these for `listed`, and the run-time rules must serve them all.
pub fn of(listed: &Problem) -> Vec<Problem> {
    let (a, b, c) = (listed.a(), listed.b(), listed.c());
    let spaced = |matrix: u64| Some(Strides::from(matrix + 16));
    let changes: [&dyn Fn(&mut Problem); 12] = [
        &|p| p.m += 2,
        &|p| p.n += 2,
        &|p| p.k += 2,
        &|p| p.batch_a = Batch::from(p.batch_a.count() + 1),
        &|p| p.batch_b = Batch::from(p.batch().count().max(2)),
        &|p| p.lda = Some(a.columns + 8),
        &|p| p.ldb = (p.format_b == Format::Nd).then_some(b.columns + 8),
        &|p| p.ldc = Some(c.columns + 8),
        &|p| p.stride_a = spaced(a.packed_stride()),
        &|p| p.stride_b = spaced(b.packed_stride()),
        &|p| p.stride_c = spaced(c.packed_stride()),
        &|p| p.groups = p.groups.map(|groups| groups + 1),
    ];
    let changed = changes.iter().map(|change| {
        let mut problem = *listed;
        change(&mut problem);
        problem
    });
    let valid = changed.filter(|problem| problem.validate().is_ok()).map(Problem::canonical);
    valid.filter(|problem| problem != listed).collect()
}
