//! What becomes of a sum on its way to C. The reference, the planner and the kernels each follow
//! this one list, whose order and roundings are those of the vendor's operators.

use super::definition::Problem;
use super::dtype::Dtype;
use super::form::{Epilogue, Scale};

/// One step. After the last, the value is rounded to C's type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The sum starts from the bias, in the accumulator's type. MX scales are part of the sum.
    StartFromBias,
    /// Times B's scale, and A's if it has one, with their product cut to its top 19 bits. A packed
    /// word also gives an 8-bit output its offset and its signedness.
    ScaleInFixpipe,
    /// Times B's scale, in fp32.
    ScaleByB,
    /// Times A's scale, in fp32.
    ScaleByA,
    /// Plus the bias, in fp32.
    AddBias,
    Relu,
    /// `silu(left) * right`, in fp32.
    Swiglu,
    /// Divided by a scale that is found from the values, and that goes to `scale_c`. For MX, the
    /// values are rounded to bf16 first.
    Quantise,
    /// Plus what C held at the launch.
    AddToOutput,
}

#[doc(hidden)]
impl Problem {
    /// The steps of this form, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        let is_scaled = matches!(self.scale_b, Scale::Tensor | Scale::Channel);
        let is_packed = self.scale_b_type() == Some(Dtype::Packed);
        let bias_is_late = self.bias && is_scaled && !is_packed && self.bias_type() != Dtype::Int32;
        let has_one_scale = self.scale_b == Scale::Tensor && self.scale_a != Scale::Token;
        let in_fixpipe = is_packed || has_one_scale && !bias_is_late && !self.epilogue.is_gated();
        let in_fp32 = is_scaled && !in_fixpipe;
        let has_relu = self.epilogue == Epilogue::Relu;
        let steps = [
            (Step::StartFromBias, self.bias && !bias_is_late),
            // Fixpipe looks at the sign of the sum, not of the scaled value.
            (Step::Relu, has_relu && !in_fp32),
            (Step::ScaleInFixpipe, in_fixpipe),
            (Step::ScaleByB, in_fp32),
            (Step::ScaleByA, in_fp32 && self.scale_a != Scale::None),
            (Step::AddBias, bias_is_late),
            (Step::Relu, has_relu && in_fp32),
            (Step::Swiglu, self.epilogue.is_gated()),
            (Step::Quantise, self.epilogue == Epilogue::SwigluQuant),
            (Step::AddToOutput, self.accumulate),
        ];
        steps.into_iter().filter_map(|(step, is_taken)| is_taken.then_some(step))
    }
}
