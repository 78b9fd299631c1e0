//! Which constants the rows determine. Fitting any other would only fit the noise.

use std::fmt;

use cubesmith_verify::TimingConstant;

use super::clock::Clock;
use super::least_squares::{Span, dot, length};

/// A constant is fitted only if the rows fix its logarithm to within this standard error.
const MAX_UNCERTAINTY: f64 = 0.15;
/// However well the rows agree, they are not trusted beyond this share of their times.
const MIN_NOISE: f64 = 0.005;
const ROWS_PER_UNKNOWN: usize = 3;

/// Why a constant keeps its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Undetermined {
    NoEffect,
    /// It moves the rows much as this fitted unknown does, which then stands for both.
    Confounded(String),
    TooFewRows,
}

impl fmt::Display for Undetermined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoEffect => write!(f, "too little effect on these rows, beside their noise"),
            Self::Confounded(with) => write!(f, "these rows cannot tell it apart from {with}"),
            Self::TooFewRows => write!(f, "too few rows: each unknown needs {ROWS_PER_UNKNOWN}"),
        }
    }
}

pub(super) struct Selection {
    /// With their values before the fit, most telling first.
    pub fitted: Vec<TimingConstant>,
    pub kept: Vec<(&'static str, Undetermined)>,
}

/// Takes constants one by one, each time that which moves the rows most in a way that those
/// before it cannot. `slopes` starts with the clocks' and gains those of the constants taken.
pub(super) fn select(
    errors: &[f64],
    clocks: &[Clock],
    slopes: &mut Vec<Vec<f64>>,
    candidates: Vec<TimingConstant>,
    by_candidate: Vec<Vec<f64>>,
) -> Selection {
    let mut span = Span::default();
    slopes.iter().for_each(|column| span.push(column));
    let mut left = Vec::from_iter(candidates.into_iter().zip(by_candidate));
    let room = (errors.len() / ROWS_PER_UNKNOWN).saturating_sub(clocks.len());

    // The noise is what remains once every constant that might be taken has had its say.
    let mut ranked = Vec::new();
    while ranked.len() < room {
        let novelty = left.iter().map(|(_, column)| length(&span.novel_part(column))).enumerate();
        let best = novelty.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, novelty)) = best.filter(|it| it.1 > MIN_NOISE / MAX_UNCERTAINTY) else {
            break;
        };
        span.push(&left[index].1);
        ranked.push((left.remove(index), novelty));
    }
    let needed = noise(&span.novel_part(errors), clocks.len() + ranked.len()) / MAX_UNCERTAINTY;

    let mut fitted = Vec::new();
    for ((constant, column), novelty) in ranked {
        if novelty > needed {
            fitted.push(constant);
            slopes.push(column);
        } else {
            left.push((constant, column));
        }
    }
    let mut span = Span::default();
    slopes.iter().for_each(|column| span.push(column));
    let offsets = clocks.iter().map(|clock| format!("the {clock} clock's offset"));
    let names = Vec::from_iter(offsets.chain(fitted.iter().map(|it| it.name.to_owned())));
    let reason = |column: &[f64]| {
        let likeness = |other: &[f64]| dot(column, other).abs() / length(other);
        let likest =
            slopes.iter().zip(&names).max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
        match likest {
            _ if length(column) <= needed => Undetermined::NoEffect,
            Some((_, name)) if length(&span.novel_part(column)) <= needed => {
                Undetermined::Confounded(name.clone())
            }
            _ => Undetermined::TooFewRows,
        }
    };
    let kept = left.iter().map(|(constant, column)| (constant.name, reason(column))).collect();
    Selection { fitted, kept }
}

/// The standard deviation of the rows, from their median error after fitting `unknowns`.
fn noise(errors: &[f64], unknowns: usize) -> f64 {
    let median = super::accuracy::median(errors.iter().map(|error| error.abs()));
    let freedom = errors.len().saturating_sub(unknowns).max(1);
    (1.4826 * median * (errors.len() as f64 / freedom as f64).sqrt()).max(MIN_NOISE)
}
