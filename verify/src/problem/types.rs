//! Which types go together. The quantised rows are those of the vendor's `aclnnQuantMatmulV5`.

use super::definition::Problem;
use super::dtype::Dtype::{self, *};
use super::error::{ProblemError, either, require};
use super::form::Scale::{Channel, Mx, Tensor, Token};
use super::form::{Epilogue, Scale};

/// Any of `a` times any of `b`, and so on.
pub struct Combination {
    pub a: &'static [Dtype],
    pub b: &'static [Dtype],
    pub scale_a: &'static [Scale],
    pub scale_b: &'static [Scale],
    /// Empty where there is no tensor or channel scale.
    pub scale_dtype: &'static [Dtype],
    pub output: &'static [Dtype],
    pub bias: &'static [Dtype],
}

const FP8: &[Dtype] = &[Fp8E4m3, Fp8E5m2];
const FP4: &[Dtype] = &[Fp4E2m1, Fp4E1m2];
const FLOATS: &[Dtype] = &[Fp16, Bf16, Fp32];
const UNSCALED: &[Scale] = &[Scale::None];
const OF_WEIGHTS: &[Scale] = &[Tensor, Channel];

#[rustfmt::skip]
pub const QUANTISED: &[Combination] = {
    macro_rules! rows {
        ($(($a:expr, $b:expr, $scale_a:expr, $scale_b:expr, $scale:expr, $output:expr, $bias:expr),)*) => {
            &[$(Combination {
                a: $a, b: $b, scale_a: $scale_a, scale_b: $scale_b, scale_dtype: $scale, output: $output, bias: $bias,
            }),*]
        };
    }
    rows![
        (&[Int8],    &[Int8],    UNSCALED,         UNSCALED,   &[],           &[Int32],            &[Int32]),
        (&[Int8],    &[Int8],    UNSCALED,         OF_WEIGHTS, &[Packed],     &[Fp16, Bf16, Int8], &[Int32]),
        (&[Int8],    &[Int8],    UNSCALED,         OF_WEIGHTS, &[Fp32, Bf16], &[Bf16],             &[Int32, Fp32, Bf16]),
        (&[Int8],    &[Int8],    &[Token],         OF_WEIGHTS, &[Fp32, Bf16], &[Bf16],             &[Int32, Fp32, Bf16]),
        (&[Int8],    &[Int8],    &[Token],         OF_WEIGHTS, &[Fp32],       &[Fp16],             &[Int32, Fp32, Fp16]),
        (FP8,        FP8,        UNSCALED,         OF_WEIGHTS, &[Packed],     FLOATS,              &[Fp32]),
        (&[Hif8],    &[Hif8],    UNSCALED,         OF_WEIGHTS, &[Packed],     FLOATS,              &[Fp32]),
        (FP8,        FP8,        &[Tensor, Token], OF_WEIGHTS, &[Fp32],       FLOATS,              &[Fp32]),
        (&[Hif8],    &[Hif8],    &[Tensor, Token], OF_WEIGHTS, &[Fp32],       FLOATS,              &[Fp32]),
        (FP8,        FP8,        &[Mx],            &[Mx],      &[],           FLOATS,              &[Fp32]),
        (FP4,        FP4,        &[Mx],            &[Mx],      &[],           FLOATS,              &[Fp32]),
        (&[Fp8E4m3], &[Fp4E2m1], &[Mx],            &[Mx],      &[],           &[Fp16],             &[Fp16]),
        (&[Fp8E4m3], &[Fp4E2m1], &[Mx],            &[Mx],      &[],           &[Bf16],             &[Bf16]),
    ]
};

pub(super) fn check(problem: &Problem) -> Result<(), ProblemError> {
    let Problem { dtype, scale_b, scale_dtype, .. } = *problem;
    require(dtype.facts().cube.is_some(), "dtype", || {
        ProblemError::UnknownDtype(dtype.to_string()).to_string().replacen(
            "a dtype",
            "an input's type",
            1,
        )
    })?;
    let has_own_scale = matches!(scale_b, Tensor | Channel);
    let is_implied = scale_dtype.is_none() || scale_dtype == problem.scale_b_type();
    require(has_own_scale || is_implied, "scale_dtype", || {
        format!("scale_dtype is the type of a tensor or channel scale, but scale_b is {scale_b}")
    })?;
    if problem.is_quantised() { check_quantised(problem) } else { check_floats(problem) }
}

fn check_floats(problem: &Problem) -> Result<(), ProblemError> {
    let Problem { dtype, out_dtype, .. } = *problem;
    let b = problem.b_type();
    require(b.stored() == dtype.stored(), "dtype_b", || match b.bits() <= 8 {
        true => format!(
            "{dtype} activations with {b} weights (weight-only quantisation) are not supported; \
             quantise the activations too, or widen the weights to {dtype}"
        ),
        false => format!("dtype_b must be {dtype}, as dtype is, not {b}"),
    })?;
    for (field, scale) in [("scale_a", problem.scale_a), ("scale_b", problem.scale_b)] {
        require(scale == Scale::None, field, || {
            format!(
                "{field} must be none for {dtype} inputs; only 8-bit and 4-bit ones have scales"
            )
        })?;
    }
    if out_dtype != Fp32 && out_dtype != dtype.stored() {
        return Err(ProblemError::OutputDtype { input: dtype, output: out_dtype });
    }
    let bias = problem.bias_type();
    require(!problem.bias || bias == Fp32 || bias == dtype, "bias_dtype", || {
        format!("bias_dtype must be fp32 or the input's {dtype}, not {bias}")
    })
}

/// The rows that agree with the fields seen so far, and those fields in words.
struct Search {
    rows: Vec<&'static Combination>,
    given: Vec<String>,
}

impl Search {
    fn narrow<T: Copy + Ord + ToString + 'static>(
        &mut self,
        field: &'static str,
        value: T,
        allowed: fn(&Combination) -> &'static [T],
    ) -> Result<(), ProblemError> {
        let fits = |row: &&Combination| allowed(row).contains(&value);
        require(self.rows.iter().any(fits), field, || {
            let mut others = Vec::from_iter(self.rows.iter().flat_map(|row| allowed(row)).copied());
            others.sort_unstable();
            others.dedup();
            let (given, value) = (self.given.join(", "), value.to_string());
            format!("with {given}, {field} must be {}, not {value}", either(others))
        })?;
        self.rows.retain(fits);
        self.given.push(format!("{field}={}", value.to_string()));
        Ok(())
    }
}

fn check_quantised(problem: &Problem) -> Result<(), ProblemError> {
    let mut search = Search { rows: QUANTISED.iter().collect(), given: Vec::new() };
    search.narrow("dtype", problem.dtype, |row| row.a)?;
    search.narrow("dtype_b", problem.b_type(), |row| row.b)?;
    search.narrow("scale_a", problem.scale_a, |row| row.scale_a)?;
    search.narrow("scale_b", problem.scale_b, |row| row.scale_b)?;
    if problem.epilogue == Epilogue::SwigluQuant {
        check_requantised(problem)?;
    } else {
        search.narrow("out_dtype", problem.out_dtype, |row| row.output)?;
    }
    if let Some(scale) = problem.scale_b_type().filter(|_| problem.scale_b != Mx) {
        search.narrow("scale_dtype", scale, |row| row.scale_dtype)?;
    }
    if problem.bias {
        search.narrow("bias_dtype", problem.bias_type(), |row| row.bias)?;
    }
    Ok(())
}

fn check_requantised(problem: &Problem) -> Result<(), ProblemError> {
    let outputs = if problem.dtype == Int8 { &[Int8] } else { FP8 };
    require(outputs.contains(&problem.out_dtype), "out_dtype", || {
        let (outputs, given) = (either(outputs), problem.out_dtype);
        format!("swiglu_quant of {} inputs gives {outputs}, not {given}", problem.dtype)
    })
}
