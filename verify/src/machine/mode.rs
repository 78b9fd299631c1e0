//! The modes that a core keeps from one instruction to the next.

use crate::schedule::Element;

/// The sticky modes under which an instruction was issued. The default is a kernel's first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mode {
    pub hf32: bool,
    pub hf32_ties_away: bool,
    pub mmad_row_major: bool,
    pub atomic_add: Option<Element>,
    pub control: Control,
}

impl Mode {
    /// The types whose atomic addition is modelled.
    pub const ATOMIC_TYPES: [Element; 4] =
        [Element::F16, Element::Bf16, Element::F32, Element::I32];
}

/// The bits of CTRL that decide what overflows become, as the vendor's page on `SetCtrlSpr` has them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Control {
    /// The bits that differ from [`Self::AT_ENTRY`].
    changed: u64,
}

impl Control {
    const E4M3_IS_HIF8: u8 = 45;
    pub const INF_NAN: u8 = 48;
    const KEEP_NAN: u8 = 50;
    const SATURATE_INTEGERS: u8 = 53;
    const WRAP_CASTS: u8 = 59;
    /// Without it, the tensor-wide `Cast` saturates whatever the other bits say.
    const GLOBAL: u8 = 60;
    pub const BITS: [u8; 6] = [
        Self::E4M3_IS_HIF8,
        Self::INF_NAN,
        Self::KEEP_NAN,
        Self::SATURATE_INTEGERS,
        Self::WRAP_CASTS,
        Self::GLOBAL,
    ];
    /// No kernel call resets bit 48. It is taken to be on, so that results are IEEE's.
    const AT_ENTRY: u64 = 1 << Self::INF_NAN | 1 << Self::GLOBAL;

    pub fn set(&mut self, bit: u8, on: bool) {
        self.changed ^= u64::from(self.is_on(bit) != on).unbounded_shl(bit.into());
    }

    /// What `InitSocState` leaves.
    pub fn initialised(self) -> Self {
        Self { changed: self.changed & 1 << Self::INF_NAN }
    }

    pub fn is_changed(self, bit: u8) -> bool {
        self.changed >> bit & 1 == 1
    }

    fn is_on(self, bit: u8) -> bool {
        (self.changed ^ Self::AT_ENTRY).unbounded_shr(bit.into()) & 1 == 1
    }

    pub fn reads_e4m3_as_hif8(self) -> bool {
        self.is_on(Self::E4M3_IS_HIF8)
    }

    /// Holds for `Mmad`, Fixpipe and arithmetic on `half`.
    pub fn saturates_floats(self) -> bool {
        !self.is_on(Self::INF_NAN)
    }

    pub fn keeps_nan(self) -> bool {
        self.is_on(Self::KEEP_NAN)
    }

    /// Holds for vector arithmetic.
    pub fn saturates_integers(self) -> bool {
        self.is_on(Self::SATURATE_INTEGERS)
    }

    pub fn saturates_cast(self, to: Element) -> bool {
        let overflows = if to.is_integer() { Self::WRAP_CASTS } else { Self::INF_NAN };
        !self.is_on(Self::GLOBAL) || !self.is_on(overflows)
    }
}
