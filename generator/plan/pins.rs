//! Pins: the parts of a plan that a user has fixed.

use std::fmt;

use strum::{EnumCount, VariantArray, VariantNames};

use super::pin::Pin;
use super::rejection::Rejection;
use crate::rules::choice::Choice;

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

    /// The same without those that only some forms have, unless one of `plans` has them.
    pub(crate) fn keys_for(plans: impl Iterator<Item = Self> + Clone) -> Vec<&'static str> {
        let all = <Pin as VariantArray>::VARIANTS.iter().copied();
        let used = all
            .filter(|&pin| !pin.is_optional() || plans.clone().any(|pins| pins.get(pin).is_some()));
        used.map(Into::into).collect()
    }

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

    /// Whether the planner may send the output through UB unasked: not once the way out of L0C is
    /// pinned, so that a printed plan without `out_path` keeps its kernel.
    pub(crate) fn leave_out_path_free(&self) -> bool {
        self.get(Pin::UnitFlag).is_none() || self.get(Pin::DbL0c).is_none()
    }

    /// Whether some pin may rule out a size of block. Those that cannot must not change the search.
    pub(crate) fn limit_blocks(&self) -> bool {
        let usual = [(Pin::GridK, 1), (Pin::OutPath, 0), (Pin::KL1First, 0)];
        let usual = usual.iter().filter(|&&(pin, value)| self.get(pin) == Some(value)).count();
        let harmless = [Pin::Cores, Pin::L2Bypass].iter().filter_map(|&pin| self.get(pin)).count();
        self.0.iter().flatten().count() > harmless + usual
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Whether `choice` honours every pin. `cores` is only an upper limit, and pins of the cube's
    /// tiling do not bind the vector kernel where nothing else would do.
    pub(crate) fn admit(&self, choice: &Choice) -> Result<(), Rejection> {
        let vector_only =
            !choice.family.on_cube && (choice.shape.k == 0 || self.get(Pin::Branch).is_some());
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
