//! Kernel variants: what is fixed when a kernel is compiled.

use cubesmith_verify::{Problem, Scale};
use heck::ToUpperCamelCase;

use super::family;
use super::shape::shape_of;
use super::target::{Api, Target};
use crate::rules::choice::tiling_key;
use crate::rules::family::{ASW, Family, GROUPED, SPECIAL, STREAM_K};
use crate::rules::shape::{Shape, must_stream, routed};
use crate::rules::split::may_split_k;

/// One compiled kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Variant {
    key: u64,
    pub api: Api,
    pub family: Family,
    /// A problem with no sizes.
    pub form: Problem,
    pub unit_flag: bool,
    pub through_ub: bool,
}

impl Variant {
    /// `family`'s kernel for the form of `problem`.
    pub fn new(problem: &Problem, family: Family, unit_flag: bool, api: Api) -> Self {
        let mut form = problem.form();
        // These two reach the kernel through its tiling.
        form.group_list = Default::default();
        form.batch_invariant = false;
        form.trans_a &= family.on_cube;
        form.trans_b &= family.on_cube;
        let key = tiling_key(&shape_of(&form), &family, unit_flag);
        Self { key, api, family, form, unit_flag: family.on_cube && unit_flag, through_ub: false }
    }

    /// The same with its output going through UB, or not.
    pub fn routed(self, through_ub: bool) -> Self {
        let chosen = Self { through_ub, ..self };
        Self { key: tiling_key(&chosen.shape(), &self.family, self.unit_flag), ..chosen }
    }

    /// Its form and its route, as the rules take them.
    pub fn shape(&self) -> Shape {
        routed(&shape_of(&self.form), self.through_ub)
    }

    /// The kernels that between them serve every size and batch of `problem`'s form: asw or grouped,
    /// and the vector kernel for K = 0 where it takes the form.
    pub fn general(problem: &Problem, api: Api) -> Vec<Self> {
        let shape = shape_of(problem);
        let families = [
            Some(if shape.groups > 0 { GROUPED } else { ASW }),
            (!must_stream(&shape)).then_some(SPECIAL),
        ];
        families.into_iter().flatten().map(|family| Self::new(problem, family, true, api)).collect()
    }

    /// The kernel that the run-time search may want beside the general ones.
    pub fn searched(problem: &Problem, target: &Target) -> Option<Self> {
        let shape = shape_of(problem);
        (target.searches_at_run_time() && shape.groups == 0 && may_split_k(&shape))
            .then(|| Self::new(problem, STREAM_K, true, target.api))
    }

    pub fn uses_library(&self) -> bool {
        self.api.uses_library(&self.family)
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    pub fn family_name(&self) -> &'static str {
        family::definition(&self.family).name
    }

    /// Such as `asw_bf16_nt_bias`; `t` marks a transposed operand.
    pub fn name(&self) -> String {
        let (form, family) = (&self.form, &self.family);
        let transposes = [form.trans_a, form.trans_b].map(|t| if t { "t" } else { "n" }).concat();
        let scales = || format!("{}_{}", form.scale_a, form.scale_b);
        let words = [
            Some(self.family_name().to_owned()),
            Some(form.dtype.to_string()),
            form.dtype_b.map(|dtype| dtype.to_string()),
            (form.out_dtype != form.dtype.stored()).then(|| format!("to_{}", form.out_dtype)),
            family.on_cube.then_some(transposes),
            (form.format_b != Default::default()).then(|| form.format_b.to_string()),
            (form.scale_b != Scale::None).then(|| scales().replace("none_", "").replace("mx_", "")),
            form.scale_dtype.map(|dtype| dtype.to_string()),
            form.bias.then(|| "bias".to_owned()),
            form.bias_dtype.map(|dtype| dtype.to_string()),
            (form.epilogue != Default::default()).then(|| form.epilogue.to_string()),
            form.accumulate.then(|| "accumulate".to_owned()),
            self.through_ub.then(|| "through_ub".to_owned()),
            (!self.unit_flag && family.on_cube && !family.merges_batches)
                .then(|| "events".to_owned()),
        ];
        Vec::from_iter(words.into_iter().flatten()).join("_")
    }

    /// The name as C++ spells a type, such as `AswBf16NtBias`.
    pub fn camel_name(&self) -> String {
        self.name().to_upper_camel_case()
    }
}

/// Variants sort by key, which tells them apart within a bundle.
impl Ord for Variant {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.key, self.api).cmp(&(other.key, other.api))
    }
}

impl PartialOrd for Variant {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
