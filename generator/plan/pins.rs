//! Pins: the parts of a plan that a user has fixed.

use std::fmt;

use serde_json::Value;
use strum::{EnumCount, VariantArray, VariantNames};

use super::rejection::Rejection;
use super::{Branch, Kernel};
use crate::rules::choice::Choice;

/// Far above any block that fits a chip, and small enough that no product of pins overflows.
const MAX_BLOCK: u64 = 1 << 14;
const MAX_COUNT: u64 = u32::MAX as u64;

/// Everything that can be pinned. Together these determine a plan.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    EnumCount,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Pin {
    Branch,
    Cores,
    BaseM,
    BaseN,
    BaseK,
    #[strum(to_string = "k_l1_a")]
    KL1A,
    #[strum(to_string = "k_l1_b")]
    KL1B,
    #[strum(to_string = "l1_stages")]
    L1Stages,
    UnitFlag,
    #[strum(to_string = "db_l0c")]
    DbL0c,
    Swizzle,
    GridK,
    #[strum(to_string = "l0_stages")]
    L0Stages,
    Fold,
    #[strum(to_string = "batch_l1")]
    BatchL1,
    #[strum(to_string = "batch_l0")]
    BatchL0,
    SlotsA,
    SlotsB,
    Resident,
    Deal,
    OrderRows,
    OrderCols,
    Stagger,
    SplitBlocks,
    GridM,
    GridN,
    SliceK,
    #[strum(to_string = "l2_bypass")]
    L2Bypass,
}

/// The values that a pin takes.
enum Domain {
    /// From 1 to this.
    Number(u64),
    Flag,
    /// A word stands for its position.
    Words(&'static [&'static str]),
}

/// Sets of tensors, at the position with bit 0 for A, bit 1 for B and bit 2 for C.
const TENSOR_SETS: &[&str] = &["none", "a", "b", "ab", "c", "ac", "bc", "abc"];

/// `ab` in those sets.
pub(crate) const BOTH_OPERANDS: u64 = 3;

impl Pin {
    fn domain(self) -> Domain {
        match self {
            Self::Branch => Domain::Words(Branch::NAMES),
            Self::Swizzle => Domain::Words(&["none", "window", "diagonal"]),
            Self::Deal => Domain::Words(&["turns", "runs"]),
            Self::Resident => Domain::Words(&TENSOR_SETS[..4]),
            Self::L2Bypass => Domain::Words(TENSOR_SETS),
            Self::UnitFlag => Domain::Flag,
            Self::L1Stages => Domain::Number(4),
            Self::DbL0c | Self::L0Stages => Domain::Number(2),
            Self::BaseM | Self::BaseN | Self::BaseK | Self::SlotsA | Self::SlotsB => {
                Domain::Number(MAX_BLOCK)
            }
            Self::Stagger => Domain::Number(MAX_BLOCK),
            Self::BatchL1 | Self::BatchL0 | Self::GridK | Self::GridM | Self::GridN => {
                Domain::Number(MAX_BLOCK)
            }
            _ => Domain::Number(MAX_COUNT),
        }
    }

    fn parse(self, text: &str) -> Result<u64, String> {
        let word = text.trim().to_lowercase().replace(['-', ' '], "_");
        // Spreadsheets write whole numbers as `256.0`.
        let word = word.strip_suffix(".0").unwrap_or(&word);
        match self.domain() {
            Domain::Number(most) => {
                let number = word.parse().ok().filter(|number| (1..=most).contains(number));
                number.ok_or_else(|| format!("a whole number from 1 to {most}"))
            }
            Domain::Flag => match word {
                "0" | "false" | "no" => Ok(0),
                "1" | "true" | "yes" => Ok(1),
                _ => Err("0 or 1, true or false, yes or no".to_owned()),
            },
            Domain::Words(words) => {
                let position = words.iter().position(|known| *known == word);
                position.map(|at| at as u64).ok_or_else(|| format!("one of {}", words.join(", ")))
            }
        }
    }

    /// `value` as a catalog spells it.
    pub fn text(self, value: u64) -> String {
        match self.domain() {
            Domain::Words(words) => words[value as usize].to_owned(),
            Domain::Number(_) | Domain::Flag => value.to_string(),
        }
    }

    pub fn json(self, value: u64) -> Value {
        match self.domain() {
            Domain::Number(_) => value.into(),
            Domain::Flag => (value == 1).into(),
            Domain::Words(_) => self.text(value).into(),
        }
    }

    /// This pin's value in `choice`, if it means anything there.
    pub fn read(self, choice: &Choice) -> Option<u64> {
        let (tiling, kernel) = (&choice.tiling, Kernel::of(choice));
        let streams = !matches!(kernel, Kernel::IterBatch);
        let is_cut = tiling.split.blocks > 0;
        match (self, kernel) {
            (Self::Branch, _) => Some(choice.branch),
            (Self::GridK, _) => Some(tiling.split.grid_k),
            (Self::Cores, Kernel::Special) => Some(tiling.cores.div_ceil(2)),
            (_, Kernel::Special) => None,
            (Self::Cores, _) => Some(tiling.cores),
            (Self::BaseM, _) => Some(tiling.base_m),
            (Self::BaseN, _) => Some(tiling.base_n),
            (Self::BaseK, _) => Some(tiling.base_k),
            (Self::KL1A, _) => Some(tiling.a.k),
            (Self::KL1B, _) => Some(tiling.b.k),
            (Self::L1Stages, _) => Some(tiling.l1_stages),
            (Self::UnitFlag, _) => Some(choice.unit_flag.into()),
            (Self::DbL0c, _) => Some(tiling.db_l0c),
            (Self::Swizzle, _) => Some(tiling.order.swizzle),
            (Self::L0Stages, _) => Some(tiling.l0_stages),
            (Self::Fold, _) => Some(tiling.layout.m / choice.shape.m),
            (Self::BatchL1, _) => Some(tiling.batch_l1),
            (Self::BatchL0, _) => Some(tiling.batch_l0),
            (Self::SlotsA, _) => streams.then_some(tiling.a.slots),
            (Self::SlotsB, _) => streams.then_some(tiling.b.slots),
            (Self::Resident, Kernel::IterBatch) => Some(BOTH_OPERANDS),
            (Self::Resident, _) => Some(tiling.a.whole + 2 * tiling.b.whole),
            (Self::Deal, _) => Some(tiling.order.deal),
            (Self::OrderRows, _) => Some(tiling.order.rows),
            (Self::OrderCols, _) => Some(tiling.order.cols),
            (Self::Stagger, _) => Some(tiling.stagger),
            (Self::SplitBlocks, _) => is_cut.then_some(tiling.split.blocks),
            (Self::GridM, _) => Some(tiling.split.grid_m),
            (Self::GridN, _) => Some(tiling.split.grid_n),
            (Self::SliceK, _) => (kernel == Kernel::StreamK).then_some(tiling.split.slice_k),
            (Self::L2Bypass, _) => {
                Some(tiling.bypass.a + 2 * tiling.bypass.b + 4 * tiling.bypass.c)
            }
        }
    }
}

/// Why a pin was not understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PinError {
    #[error("`{0}` is not a pin; the pins are {keys}", keys = Pins::KEYS.join(", "))]
    UnknownKey(String),
    #[error("{key} must be {expected}, not `{text}`")]
    #[non_exhaustive]
    BadValue { key: &'static str, text: String, expected: String },
}

/// The parts of a plan that are fixed; the planner chooses the rest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pins([Option<u64>; Pin::COUNT]);

impl Pins {
    /// Every pin's name, in the order in which plans list them.
    pub const KEYS: &'static [&'static str] = <Pin as VariantNames>::VARIANTS;

    /// Pins `key` to `text`, spelled as in a catalog.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), PinError> {
        let pin: Pin = key.parse().map_err(|_| PinError::UnknownKey(key.to_owned()))?;
        let bad =
            |expected| PinError::BadValue { key: pin.into(), text: text.to_owned(), expected };
        self.0[pin as usize] = Some(pin.parse(text).map_err(bad)?);
        Ok(())
    }

    /// The pins that are set, as keys and catalog text.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, String)> + '_ {
        self.values().map(|(pin, value)| (pin.into(), pin.text(value)))
    }

    /// The pins that reproduce `choice`.
    pub(crate) fn of(choice: &Choice) -> Self {
        Self(std::array::from_fn(|at| <Pin as VariantArray>::VARIANTS[at].read(choice)))
    }

    pub(crate) fn get(&self, pin: Pin) -> Option<u64> {
        self.0[pin as usize]
    }

    pub(crate) fn with(mut self, pin: Pin, value: u64) -> Self {
        self.0[pin as usize] = Some(value);
        self
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = (Pin, u64)> + '_ {
        let all = <Pin as VariantArray>::VARIANTS.iter();
        all.filter_map(|&pin| Some((pin, self.get(pin)?)))
    }

    /// Whether the planner may cut the last wave's blocks unasked: not once their size is pinned.
    pub(crate) fn leave_last_wave_free(&self) -> bool {
        self.get(Pin::BaseM).is_none() || self.get(Pin::BaseN).is_none()
    }

    /// Whether some pin may rule out a size of block. Those that cannot must not change the search.
    pub(crate) fn limit_blocks(&self) -> bool {
        let whole_k = self.get(Pin::GridK) == Some(1);
        let harmless = [Pin::Cores, Pin::L2Bypass].iter().filter_map(|&pin| self.get(pin)).count();
        self.0.iter().flatten().count() > harmless + usize::from(whole_k)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Whether `choice` honours every pin. `cores` is only an upper limit, and pins of the cube's
    /// tiling do not bind the vector kernel where nothing else would do.
    pub(crate) fn admit(&self, choice: &Choice) -> Result<(), Rejection> {
        let vector_only = Kernel::of(choice) == Kernel::Special
            && (choice.shape.k == 0 || self.get(Pin::Branch).is_some());
        for (pin, pinned) in self.values() {
            match pin.read(choice) {
                Some(value) if value == pinned || pin == Pin::Cores && value < pinned => {}
                Some(_) if pin == Pin::Branch => return Err(Rejection::OtherBranch),
                Some(value) => return Err(Rejection::Fixed { pin, value }),
                None if vector_only => {}
                None => return Err(Rejection::Inapplicable(pin)),
            }
        }
        Ok(())
    }
}

impl fmt::Display for Pins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.entries().map(|(key, text)| format!("{key}={text}")).collect();
        f.write_str(&pairs.join(", "))
    }
}
