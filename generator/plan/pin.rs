//! Each thing that can be pinned: its values, and how to read it from a choice.

use serde_json::Value;
use strum::{EnumCount, VariantArray, VariantNames};

use super::branch::kind::Branch;
use crate::rules::choice::Choice;
use crate::rules::shape::goes_through_ub;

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
    #[strum(to_string = "k_l1_scale")]
    KL1Scale,
    OutPath,
    #[strum(to_string = "k_l1_first")]
    KL1First,
}

/// The values that a pin takes.
enum Domain {
    /// From 1 to this.
    Number(u64),
    /// The same, or 0 for none.
    NumberOrZero(u64),
    Flag,
    /// A word stands for its position.
    Words(&'static [&'static str]),
}

/// Sets of tensors, at the position with bit 0 for A, bit 1 for B and bit 2 for C.
const TENSOR_SETS: &[&str] = &["none", "a", "b", "ab", "c", "ac", "bc", "abc"];

/// `ab` in those sets.
pub(crate) const BOTH_OPERANDS: u64 = 3;

impl Pin {
    /// Whether only some forms have it, and plans of the others leave it out.
    pub fn is_optional(self) -> bool {
        self == Self::KL1Scale
    }

    fn domain(self) -> Domain {
        match self {
            Self::Branch => Domain::Words(Branch::NAMES),
            Self::Swizzle => Domain::Words(&["none", "window", "diagonal"]),
            Self::Deal => Domain::Words(&["turns", "runs"]),
            Self::Resident => Domain::Words(&TENSOR_SETS[..4]),
            Self::L2Bypass => Domain::Words(TENSOR_SETS),
            Self::OutPath => Domain::Words(&["direct", "ub"]),
            Self::UnitFlag => Domain::Flag,
            Self::KL1First => Domain::NumberOrZero(MAX_COUNT),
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

    pub fn parse(self, text: &str) -> Result<u64, String> {
        let word = text.trim().to_lowercase().replace(['-', ' '], "_");
        // Spreadsheets write whole numbers as `256.0`.
        let word = word.strip_suffix(".0").unwrap_or(&word);
        let number = |least: u64, most: u64| {
            let number = word.parse().ok().filter(|number| (least..=most).contains(number));
            number.ok_or_else(|| format!("a whole number from {least} to {most}"))
        };
        match self.domain() {
            Domain::Number(most) => number(1, most),
            Domain::NumberOrZero(most) => number(0, most),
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
            Domain::Number(_) | Domain::NumberOrZero(_) | Domain::Flag => value.to_string(),
        }
    }

    pub fn json(self, value: u64) -> Value {
        match self.domain() {
            Domain::Number(_) | Domain::NumberOrZero(_) => value.into(),
            Domain::Flag => (value == 1).into(),
            Domain::Words(_) => self.text(value).into(),
        }
    }

    /// This pin's value in `choice`, if it means anything there.
    pub fn read(self, choice: &Choice) -> Option<u64> {
        let (tiling, family) = (&choice.tiling, &choice.family);
        let streams = !family.holds_batches;
        let is_cut = tiling.split.blocks > 0;
        match self {
            Self::Branch => Some(choice.branch),
            Self::GridK => Some(tiling.split.grid_k),
            Self::Cores if !family.on_cube => Some(tiling.cores.div_ceil(2)),
            _ if !family.on_cube => None,
            Self::Cores => Some(tiling.cores),
            Self::BaseM => Some(tiling.base_m),
            Self::BaseN => Some(tiling.base_n),
            Self::BaseK => Some(tiling.base_k),
            Self::KL1A => Some(tiling.a.k),
            Self::KL1B => Some(tiling.b.k),
            Self::KL1Scale => choice.shape.mx.then_some(tiling.scales.k),
            Self::L1Stages => Some(tiling.l1_stages),
            Self::UnitFlag => Some(choice.unit_flag.into()),
            Self::OutPath => Some(goes_through_ub(&choice.shape).into()),
            Self::KL1First => Some(tiling.first_k),
            Self::DbL0c => Some(tiling.db_l0c),
            Self::Swizzle => Some(tiling.order.swizzle),
            Self::L0Stages => Some(tiling.l0_stages),
            Self::Fold => Some(tiling.layout.m / choice.shape.m),
            Self::BatchL1 => Some(tiling.batch_l1),
            Self::BatchL0 => Some(tiling.batch_l0),
            Self::SlotsA => streams.then_some(tiling.a.slots),
            Self::SlotsB => streams.then_some(tiling.b.slots),
            Self::Resident if !streams => Some(BOTH_OPERANDS),
            Self::Resident => Some(tiling.a.whole + 2 * tiling.b.whole),
            Self::Deal => Some(tiling.order.deal),
            Self::OrderRows => Some(tiling.order.rows),
            Self::OrderCols => Some(tiling.order.cols),
            Self::Stagger => Some(tiling.stagger),
            Self::SplitBlocks => is_cut.then_some(tiling.split.blocks),
            Self::GridM => Some(tiling.split.grid_m),
            Self::GridN => Some(tiling.split.grid_n),
            Self::SliceK => family.splits_k.then_some(tiling.split.slice_k),
            Self::L2Bypass => Some(tiling.bypass.a + 2 * tiling.bypass.b + 4 * tiling.bypass.c),
        }
    }
}
