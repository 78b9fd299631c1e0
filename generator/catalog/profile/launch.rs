//! The problem of one launch. A profile records neither attributes nor which optional inputs were
//! left out, so every reading is tried against the tensors that it would have.

use cubesmith_verify::problem::{Layout, Role, Tensor};
use cubesmith_verify::{Dtype, Epilogue, Format, Problem, ProblemError, Scale};

use super::geometry::{Fit, Matrices};
use super::operator::{Input, Operator};
use super::recorded::{Recorded, long_axes};
use crate::catalog::word::NO_BLOCK_SCALES;

const AMBIGUOUS: &str =
    "the shapes cannot tell the transposes; a square operand is taken as not transposed";
const NZ_AS_ND: &str = "A or C is FRACTAL_NZ, which only weights can be here; it is planned as ND";
const PADDED: &str = "FRACTAL_NZ padding hides a true size, so the padded one is used";
const EVEN_ROUTING: &str = "a profile holds no group list, so an even routing of the whole \
    capacity is assumed, and a list of counts";
const PLAIN_SWIGLU: &str = "a profile holds no attributes, so swiglu is taken to have no clamp";
const FUSED: &str = "a fused operator has tensors other than A, B, their scales, a bias and C";

pub(super) struct Launch {
    pub problem: Problem,
    /// What had to be assumed.
    pub caveats: Vec<&'static str>,
}

/// The inputs other than A and B that are present, each with what it is taken for.
type Assignment<'a> = Vec<(Input, &'a Recorded<'a>)>;

/// The launch that these tensors make, or why they make none.
pub(super) fn read(
    operator: &Operator,
    inputs: &[Recorded],
    outputs: &[Recorded],
    is_hf32: bool,
) -> Result<Launch, String> {
    let (Some(([a, before @ ..], [b, after @ ..])), [c, more_outputs @ ..]) =
        (inputs.split_at_checked(1 + operator.before_b), outputs)
    else {
        return Err("too few inputs were recorded".into());
    };
    let rest = Vec::from_iter(before.iter().chain(after));
    let is_requantised = operator.epilogue == Epilogue::SwigluQuant;
    if more_outputs.len() > usize::from(is_requantised) {
        return Err(FUSED.into());
    }
    let [a_type, b_type, c_type] = [a.dtype()?, b.dtype()?, c.dtype()?];
    let typed = |mut problem: Problem| {
        problem.dtype = if is_hf32 && a_type == Dtype::Fp32 { Dtype::Hf32 } else { a_type };
        (problem.dtype_b, problem.out_dtype) = (Some(b_type), c_type);
        problem.epilogue = operator.epilogue;
        problem
    };
    let [a, b, c] = [Matrices::of(a)?, Matrices::of(b)?, Matrices::of(c)?];
    let c = c.widened(if is_requantised { 2 } else { 1 });

    let (mut readings, mut reason) = (Vec::<Vec<Fit>>::new(), None);
    for assignment in assignments(operator.inputs, &rest)? {
        let bias = assignment.iter().find(|it| it.0 == Input::Bias);
        let c = bias.and_then(|it| it.1.shape.last()).map_or(c, |&length| c.with_columns(length));
        let fits = (operator.geometry)([a, b, c]).into_iter().filter_map(|fit| {
            let problem = complete(typed(fit.problem), &assignment, b.block_columns);
            let problem = problem.map_err(|cause| reason = reason.take().max(Some(cause))).ok()?;
            Some(Fit { problem, ..fit })
        });
        let fits = Vec::from_iter(fits);
        readings.extend((!fits.is_empty()).then_some(fits));
    }
    let Some(fits) = readings.first() else {
        let reason = reason.or_else(|| other_input(operator.inputs.iter().zip(rest)));
        return Err(reason.map_or("the shapes fit no choice of transposes".into(), Refusal::text));
    };
    let Fit { problem, padded } = fits[0];
    if readings.iter().any(|other| other[0].problem != problem) {
        return Err("the shapes cannot tell a bias from a scale, as where m equals n".into());
    }
    let caveats = [
        (fits.iter().any(|fit| fit.problem != problem), AMBIGUOUS),
        (a.format == Format::Nz || c.format == Format::Nz, NZ_AS_ND),
        (padded, PADDED),
        (problem.groups.is_some(), EVEN_ROUTING),
        (is_requantised, PLAIN_SWIGLU),
    ];
    Ok(Launch { problem, caveats: caveats.iter().filter(|it| it.0).map(|it| it.1).collect() })
}

/// Each way to give `tensors` their places. A gap among them shows that none was left out; otherwise
/// any may have been.
fn assignments<'a>(
    places: &[Input],
    tensors: &[&'a Recorded],
) -> Result<Vec<Assignment<'a>>, String> {
    if tensors.len() > places.len() {
        return Err(FUSED.into());
    }
    let in_place =
        places.iter().copied().zip(tensors.iter().copied()).filter(|it| it.1.is_present());
    let in_place = Vec::from_iter(in_place);
    if in_place.len() < tensors.len() {
        return Ok(vec![in_place]);
    }
    let subsets =
        (0..1_u32 << places.len()).filter(|set| set.count_ones() as usize == tensors.len());
    let assign = |set: u32| {
        let chosen = places.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1);
        chosen.map(|(_, &place)| place).zip(tensors.iter().copied()).collect()
    };
    Ok(subsets.map(assign).collect())
}

/// Why a reading fails. The later kinds come nearer to a problem, and so explain a row better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Refusal {
    Misfit,
    OtherInput(&'static str),
    BlockScales,
    Form(String),
}

impl Refusal {
    fn text(self) -> String {
        match self {
            Self::Misfit => FUSED.to_owned(),
            Self::OtherInput(what) => {
                format!("an input is not a bias or a scale; it may be {what}")
            }
            Self::BlockScales => NO_BLOCK_SCALES.to_owned(),
            Self::Form(cause) => cause,
        }
    }
}

/// The first of these inputs that is present and that no form has.
fn other_input<'a>(
    mut inputs: impl Iterator<Item = (&'a Input, &'a Recorded<'a>)>,
) -> Option<Refusal> {
    inputs.find_map(|(input, tensor)| match *input {
        Input::Other(what) if tensor.is_present() => Some(Refusal::OtherInput(what)),
        _ => None,
    })
}

/// Gives `problem` the bias and the scales of `assignment`, if it would then have just those tensors.
fn complete(
    mut problem: Problem,
    assignment: &Assignment,
    block_columns: Option<u64>,
) -> Result<Problem, Refusal> {
    let mut roles = Vec::new();
    for &(input, tensor) in assignment {
        let dtype = tensor.dtype().map_err(|_| Refusal::Misfit)?;
        let is_word = dtype.bits() == 64;
        let count = tensor.shape.iter().copied().fold(1, u64::saturating_mul);
        let scale = |is_single, by_vector| match is_single {
            _ if dtype == Dtype::E8m0 => Scale::Mx,
            true => Scale::Tensor,
            false => by_vector,
        };
        let (role, dtype) = match input {
            Input::Bias if !is_word => {
                (problem.bias, problem.bias_dtype) = (true, Some(dtype));
                (Role::Bias, dtype)
            }
            Input::ScaleA => {
                problem.scale_a = scale(count == 1 && problem.m != 1, Scale::Token);
                (Role::ScaleA, dtype)
            }
            // Floats have no scale, but for Fixpipe's word, which is then refused by name.
            Input::ScaleB if is_word || problem.b_type().bits() <= 8 => {
                let dtype = if is_word { Dtype::Packed } else { dtype };
                problem.scale_b = scale(count == problem.groups.unwrap_or(1), Scale::Channel);
                problem.scale_dtype = Some(dtype);
                (Role::ScaleB, dtype)
            }
            Input::GroupList => (Role::GroupList, dtype),
            Input::Other(what)
                if count <= problem.n.saturating_mul(problem.groups.unwrap_or(1)) =>
            {
                return Err(Refusal::OtherInput(what));
            }
            Input::Bias | Input::ScaleB | Input::Other(_) => return Err(Refusal::Misfit),
        };
        let own = problem.tensor(role).filter(|own| own.dtype == dtype && !roles.contains(&role));
        let own = own.ok_or(Refusal::Misfit)?;
        if !is_shaped_as(tensor, &own) {
            let is_scale = matches!(role, Role::ScaleA | Role::ScaleB) && dtype == Dtype::Fp32;
            let has_blocks = is_scale && tensor.long_axes().len() > long_shape(&own).len();
            return Err(match role {
                _ if has_blocks => Refusal::BlockScales,
                Role::GroupList => {
                    Refusal::Form("its group list is not one number for each group".into())
                }
                _ => Refusal::Misfit,
            });
        }
        roles.push(role);
    }
    if problem.groups.is_some() && !roles.contains(&Role::GroupList) {
        return Err(Refusal::Form(
            "it has no group list, so its groups are unrelated products".into(),
        ));
    }
    if problem.out_dtype == Dtype::Int32 {
        // The vendor's operator requires a scale, and does not apply it to an integer result.
        (problem.scale_a, problem.scale_b, problem.scale_dtype) = (Scale::None, Scale::None, None);
    }
    problem.validate().map_err(|error| match error {
        // A bias of the wrong type is more likely some other input.
        ProblemError::Form { field: "bias_dtype", .. } => Refusal::Misfit,
        _ => Refusal::Form(error.to_string()),
    })?;
    if let (Layout::Nz { c0 }, Some(columns)) = (problem.b().layout, block_columns)
        && c0 != columns
    {
        return Err(Refusal::Form(format!("its NZ blocks have {columns} columns, not {c0}")));
    }
    Ok(problem.canonical())
}

/// A profile shows the pairs of MX scales as an axis of their own.
fn long_shape(own: &Tensor) -> Vec<u64> {
    let pair = if own.dtype == Dtype::E8m0 { 2 } else { 1 };
    long_axes(own.batch.padded().into_iter().chain([own.rows, own.columns / pair, pair]))
}

fn is_shaped_as(tensor: &Recorded, own: &Tensor) -> bool {
    tensor.is_nz() == Ok(false) && tensor.long_axes() == long_shape(own)
}
