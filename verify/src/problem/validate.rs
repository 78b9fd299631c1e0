//! Whether a problem is one that can be computed.

use super::batch::{Batch, Strides};
use super::definition::Problem;
use super::dtype::Dtype;
use super::error::{MAX_EXTENT, MAX_GROUPS, MAX_TENSOR_BYTES, ProblemError, require};
use super::form::{Epilogue, Format, GroupAxis, GroupList, Scale};
use super::tensor::{Layout, Tensor};
use super::types;

/// Layouts of C that need more steps than this to tell are refused. Nested ones take five.
pub const OVERLAP_SEARCH_STEPS: u64 = 1 << 16;

/// A, B or C, with the fields that lay it out.
struct Matrix {
    name: &'static str,
    tensor: Tensor,
    pitch: (&'static str, Option<u64>),
    strides: (&'static str, Option<Strides>),
}

impl Problem {
    /// Checks the sizes, the broadcast, the types and the layouts.
    pub fn validate(&self) -> Result<(), ProblemError> {
        self.check_extents()?;
        types::check(self)?;
        self.check_groups()?;
        self.check_epilogue()?;
        let matrices = self.matrices();
        matrices.iter().try_for_each(Matrix::check)?;
        self.check_narrow_operands()?;
        check_no_overlap(&matrices[2].tensor)
    }

    fn matrices(&self) -> [Matrix; 3] {
        let matrix = |name, tensor, pitch, strides| Matrix { name, tensor, pitch, strides };
        [
            matrix("A", self.a(), ("lda", self.lda), ("stride_a", self.stride_a)),
            matrix("B", self.b(), ("ldb", self.ldb), ("stride_b", self.stride_b)),
            matrix("C", self.c(), ("ldc", self.ldc), ("stride_c", self.stride_c)),
        ]
    }

    fn check_extents(&self) -> Result<(), ProblemError> {
        let (a, b) = (self.batch_a.padded(), self.batch_b.padded());
        let sizes = [("m", self.m), ("n", self.n), ("k", self.k)];
        let axes = a.into_iter().chain(b).map(|axis| ("a batch axis", axis));
        let pitches = [("lda", self.lda), ("ldb", self.ldb), ("ldc", self.ldc)];
        let pitches = pitches.map(|(name, pitch)| (name, pitch.unwrap_or(0)));
        let mut all = sizes.into_iter().chain(axes).chain(pitches);
        if let Some((name, value)) = all.find(|extent| extent.1 > MAX_EXTENT) {
            return Err(ProblemError::ExtentTooLarge { name, value });
        }
        if a.iter().zip(&b).any(|(&a, &b)| a != b && a != 1 && b != 1) {
            return Err(ProblemError::NoBroadcast(self.batch_a, self.batch_b));
        }
        Ok(())
    }

    fn check_groups(&self) -> Result<(), ProblemError> {
        let Some(groups) = self.groups else {
            let unused = |field: &str| format!("{field} is set, but groups is not");
            require(self.group_axis == GroupAxis::M, "group_axis", || unused("group_axis"))?;
            return require(self.group_list == GroupList::Counts, "group_list", || {
                unused("group_list")
            });
        };
        let refuse = |holds, field, message: &str| require(holds, field, || message.to_owned());
        require((1..=MAX_GROUPS).contains(&groups), "groups", || {
            format!("groups must be from 1 to {MAX_GROUPS}, not {groups}")
        })?;
        let is_unbatched = self.batch_a.count() == 1 && self.batch_b.count() == 1;
        refuse(is_unbatched, "groups", "groups take no batch; leave it at 1")?;
        if self.group_axis == GroupAxis::M {
            return refuse(
                !self.trans_a,
                "trans_a",
                "groups along M need A as [m, k]; use trans_a=0",
            );
        }
        refuse(self.trans_a, "trans_a", "groups along K need A as [k, m]; use trans_a=1")?;
        refuse(!self.trans_b, "trans_b", "groups along K need B as [k, n]; use trans_b=0")?;
        refuse(self.dtype.bits() == 16, "dtype", "groups along K take fp16 or bf16")?;
        refuse(self.format_b == Format::Nd, "format_b", "groups along K take B as nd")?;
        refuse(!self.bias, "bias", "groups along K take no bias")?;
        refuse(self.epilogue == Epilogue::None, "epilogue", "groups along K take no epilogue")
    }

    fn check_epilogue(&self) -> Result<(), ProblemError> {
        let Self { epilogue, out_dtype, n, .. } = *self;
        require(!self.accumulate || out_dtype == Dtype::Fp32, "accumulate", || {
            format!("accumulate needs out_dtype=fp32, not {out_dtype}")
        })?;
        require(!self.accumulate || epilogue == Epilogue::None, "accumulate", || {
            format!("accumulate cannot follow {epilogue}; use one or the other")
        })?;
        if !epilogue.is_gated() {
            return Ok(());
        }
        require(n.is_multiple_of(2), "n", || format!("{epilogue} needs an even n, not {n}"))?;
        let is_float = self.scale_b_type() != Some(Dtype::Packed) && out_dtype != Dtype::Int32;
        require(is_float, "epilogue", || {
            format!(
                "{epilogue} works in fp32, so it needs fp32, bf16 or MX scales; give scale_a too"
            )
        })?;
        let by_token = self.dtype == Dtype::Int8 && self.scale_a == Scale::Token;
        let is_mxfp8 = self.dtype.bits() == 8 && self.scale_a == Scale::Mx;
        require(epilogue != Epilogue::SwigluQuant || by_token || is_mxfp8, "epilogue", || {
            "swiglu_quant takes int8 with token scales, or MXFP8; use swiglu".to_owned()
        })
    }

    fn check_narrow_operands(&self) -> Result<(), ProblemError> {
        if self.widens_b() {
            let message = || "fp8 times fp4 needs A as [m, k] and B as [n, k]".to_owned();
            require(!self.trans_a, "trans_a", || message() + "; use trans_a=0")?;
            require(self.trans_b, "trans_b", || message() + "; use trans_b=1")?;
        }
        self.matrices()
            .iter()
            .filter(|matrix| matrix.tensor.dtype.bits() == 4)
            .try_for_each(Matrix::check_whole_bytes)
    }
}

impl Matrix {
    fn check(&self) -> Result<(), ProblemError> {
        let Self { name, tensor, pitch: (pitch_field, pitch), strides: (strides_field, strides) } =
            *self;
        let is_nd = matches!(tensor.layout, Layout::Nd { .. });
        let nd_only = |field: &str| format!("{field} is for nd; an nz {name} has no gaps");
        require(is_nd || pitch.is_none(), pitch_field, || nd_only(pitch_field))?;
        require(is_nd || strides.is_none(), strides_field, || nd_only(strides_field))?;
        if let Some(pitch) = pitch {
            require(pitch >= tensor.columns, pitch_field, || {
                format!(
                    "{pitch_field} is {pitch}, but a stored row of {name} has {} elements",
                    tensor.columns
                )
            })?;
        }
        if let Some(strides) = strides {
            require(covers(strides, tensor.batch), strides_field, || {
                format!(
                    "{strides_field} needs one stride for each axis of the batch {}, not `{strides}`",
                    tensor.batch
                )
            })?;
        }
        // An empty axis counts as 1, so that an empty tensor's strides fit too.
        let extents = tensor.batch.padded().into_iter().chain([tensor.rows, tensor.columns]);
        let elements = extents.map(|extent| extent.max(1)).fold(1, u64::saturating_mul);
        let longest = tensor.strides.into_iter().fold(elements, u64::max);
        if tensor.dtype.facts().bytes_of(longest).max(tensor.span_bytes()) > MAX_TENSOR_BYTES {
            return Err(ProblemError::TensorTooLarge(name));
        }
        Ok(())
    }

    /// Rows of a 4-bit tensor start and end on bytes.
    fn check_whole_bytes(&self) -> Result<(), ProblemError> {
        let Self { name, tensor, pitch, strides } = *self;
        require(tensor.columns.is_multiple_of(2), "dtype", || {
            format!(
                "a stored row of {name} has {} elements; {} needs an even number",
                tensor.columns, tensor.dtype
            )
        })?;
        let odd = |field: &str| format!("{field} must be even for {}", tensor.dtype);
        require(pitch.1.is_none_or(|pitch| pitch.is_multiple_of(2)), pitch.0, || odd(pitch.0))?;
        require(tensor.strides.iter().all(|stride| stride.is_multiple_of(2)), strides.0, || {
            odd(strides.0)
        })
    }
}

/// Whether there is a stride for each axis. Leading axes of 1 may be left out, or added.
fn covers(strides: Strides, batch: Batch) -> bool {
    batch.axes().iter().skip_while(|&&count| count == 1).count() <= strides.axes().len()
}

fn check_no_overlap(c: &Tensor) -> Result<(), ProblemError> {
    let Layout::Nd { pitch } = c.layout else { return Ok(()) };
    if c.has_packed_batches() || c.elements() == 0 {
        return Ok(());
    }
    let mut axes = Vec::from_iter(c.axes().chain([(c.rows, pitch)]).filter(|axis| axis.0 > 1));
    axes.sort_unstable_by_key(|&(_, stride)| std::cmp::Reverse(stride));
    let mut steps = OVERLAP_SEARCH_STEPS;
    let overlaps = axes.iter().any(|axis| axis.1 == 0)
        || rows_meet(&axes, c.columns as i64, 0, false, &mut steps);
    require(!overlaps, "stride_c", || {
        let verb = if steps == 0 { "may put" } else { "put" };
        format!(
            "stride_c and ldc {verb} two elements of C in one place; give each matrix room of its own"
        )
    })
}

/// Whether two rows of `columns` overlap, if they are `apart` so far and may differ along `axes`,
/// which have the longest stride first. Running out of `steps` counts as an overlap.
fn rows_meet(axes: &[(u64, u64)], columns: i64, apart: i64, differ: bool, steps: &mut u64) -> bool {
    let Some((&(count, stride), rest)) = axes.split_first() else {
        return differ && apart.abs() < columns;
    };
    let (last, stride) = (count as i64 - 1, stride as i64);
    let reach = columns - 1 + rest.iter().map(|axis| ((axis.0 - 1) * axis.1) as i64).sum::<i64>();
    let least = -(reach + apart).div_euclid(stride);
    let most = (reach - apart).div_euclid(stride);
    (least.max(-last)..=most.min(last)).any(|moved| {
        *steps = steps.saturating_sub(1);
        *steps == 0 || rows_meet(rest, columns, apart + moved * stride, differ || moved != 0, steps)
    })
}
