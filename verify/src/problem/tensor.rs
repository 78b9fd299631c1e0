//! The tensors of a problem, and where each element lies in GM.

use strum::VariantArray;

use super::batch::{Batch, MAX_AXES, Strides};
use super::definition::Problem;
use super::dtype::Dtype;
use super::form::{Epilogue, Format, GroupAxis, Scale};

/// Rows of an NZ matrix are padded to a multiple of this.
const NZ_ROWS: u64 = 16;
/// MX scales come in pairs along K, each pair for this many elements.
const MX_PAIR: u64 = 64;

/// What a tensor is to the product. It displays as the name of its argument and of its file.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    A,
    B,
    Bias,
    C,
    ScaleA,
    ScaleB,
    ScaleC,
    GroupList,
}

impl Role {
    /// Whether the kernel writes it.
    pub fn is_output(self) -> bool {
        matches!(self, Self::C | Self::ScaleC)
    }
}

/// Where the elements of a matrix lie.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Rows are `pitch` elements apart.
    Nd { pitch: u64 },
    /// `[columns / c0][rows][c0]`, with the rows padded to 16 and the columns to `c0`.
    Nz { c0: u64 },
}

/// A batch of matrices in GM. A vector is a matrix of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tensor {
    pub role: Role,
    pub dtype: Dtype,
    /// Its own axes, before any broadcast. Groups are an axis too.
    pub batch: Batch,
    /// As stored, so after any transpose.
    pub rows: u64,
    pub columns: u64,
    pub layout: Layout,
    /// Elements from one matrix to the next along each of `batch.padded()`; 0 for an axis of 1.
    pub strides: [u64; MAX_AXES],
}

impl Tensor {
    fn dense(role: Role, dtype: Dtype, batch: Batch, [rows, columns]: [u64; 2]) -> Self {
        let layout = Layout::Nd { pitch: columns };
        Self { role, dtype, batch, rows, columns, layout, strides: [0; MAX_AXES] }
            .laid_out(layout, None)
    }

    /// Without `strides`, matrices follow one another.
    fn laid_out(self, layout: Layout, strides: Option<Strides>) -> Self {
        let mut tensor = Self { layout, ..self };
        let mut inside = tensor.packed_stride();
        for (axis, count) in self.batch.padded().into_iter().enumerate().rev() {
            let stride = strides.map_or(inside, |strides| strides.padded()[axis]);
            tensor.strides[axis] = if count == 1 { 0 } else { stride };
            inside = inside.saturating_mul(count);
        }
        tensor
    }

    fn pitched(self, pitch: Option<u64>, strides: Option<Strides>) -> Self {
        match (pitch, strides) {
            (None, None) => self,
            _ => self.laid_out(Layout::Nd { pitch: pitch.unwrap_or(self.columns) }, strides),
        }
    }

    /// The stride at which matrices of this layout follow one another.
    pub fn packed_stride(&self) -> u64 {
        match self.layout {
            Layout::Nd { pitch } => self.rows.saturating_mul(pitch),
            Layout::Nz { c0 } => self
                .rows
                .next_multiple_of(NZ_ROWS)
                .saturating_mul(self.columns.next_multiple_of(c0)),
        }
    }

    /// Whether its matrices follow one another, whatever their rows do.
    pub fn has_packed_batches(&self) -> bool {
        self.laid_out(self.layout, None) == *self
    }

    /// Whether it is row-major with no gap and no overlap.
    pub fn is_dense(&self) -> bool {
        *self == Self::dense(self.role, self.dtype, self.batch, [self.rows, self.columns])
    }

    /// Its values, without gaps or padding.
    pub fn elements(&self) -> u64 {
        self.batch.count().saturating_mul(self.rows).saturating_mul(self.columns)
    }

    /// The bytes of those values.
    pub fn bytes(&self) -> u64 {
        self.dtype.facts().bytes_of(self.elements())
    }

    /// The size of its allocation: from its first byte to its last, gaps and padding included.
    pub fn span_bytes(&self) -> u64 {
        if self.elements() == 0 {
            return 0;
        }
        let matrix = match self.layout {
            Layout::Nd { pitch } => {
                (self.rows - 1).saturating_mul(pitch).saturating_add(self.columns)
            }
            Layout::Nz { .. } => self.packed_stride(),
        };
        let last = self.axes().map(|(count, stride)| (count - 1).saturating_mul(stride));
        self.dtype.facts().bytes_of(last.fold(matrix, u64::saturating_add))
    }

    /// Bytes that reading every value must touch, at the least. Matrices may share some.
    pub fn distinct_bytes(&self) -> u64 {
        let Layout::Nd { pitch } = self.layout else { return self.bytes() };
        if self.elements() == 0 {
            return 0;
        }
        let mut steps = [(self.rows, pitch); MAX_AXES + 1];
        steps.iter_mut().zip(self.axes()).for_each(|(step, axis)| *step = axis);
        steps.sort_unstable_by_key(|&(_, stride)| stride);
        let (mut distinct, mut reach) = (self.columns, self.columns);
        for (count, stride) in steps {
            // A copy that overlaps the last still adds the end of its last row.
            let fresh = match stride {
                _ if stride >= reach => distinct,
                _ if distinct == reach => stride,
                _ => stride.min(self.columns),
            };
            distinct += (count - 1) * fresh;
            reach += (count - 1) * stride;
        }
        self.dtype.facts().bytes_of(distinct)
    }

    /// The count and the stride of each batch axis, outermost first.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> + use<> {
        self.batch.padded().into_iter().zip(self.strides)
    }

    /// Elements from the tensor's start to its matrix `index`.
    pub fn matrix_offset(&self, mut index: u64) -> u64 {
        let along = |(count, stride): (u64, u64)| {
            let offset = index % count * stride;
            index /= count;
            offset
        };
        self.axes().rev().filter(|axis| axis.0 > 1).map(along).sum()
    }

    /// Elements from a matrix's start to one of its values.
    pub fn offset_in_matrix(&self, row: u64, column: u64) -> u64 {
        match self.layout {
            Layout::Nd { pitch } => row * pitch + column,
            Layout::Nz { c0 } => {
                (column / c0 * self.rows.next_multiple_of(NZ_ROWS) + row) * c0 + column % c0
            }
        }
    }
}

/// `[x, k]`, or `[k, x]` if K is not the contiguous axis.
fn stored(x: u64, k: u64, k_is_contiguous: bool) -> [u64; 2] {
    if k_is_contiguous { [x, k] } else { [k, x] }
}

/// MX scales lie as their operand does, in pairs along K.
fn mx_scales(x: u64, k: u64, k_is_contiguous: bool) -> [u64; 2] {
    let [rows, columns] = stored(x, k.div_ceil(MX_PAIR), k_is_contiguous);
    [rows, 2 * columns]
}

#[doc(hidden)]
impl Problem {
    /// Every tensor that the kernel takes, in the order of [`Role`].
    pub fn tensors(&self) -> impl Iterator<Item = Tensor> + '_ {
        Role::VARIANTS.iter().filter_map(|&role| self.tensor(role))
    }

    /// The tensor in `role`, if this form has one.
    pub fn tensor(&self, role: Role) -> Option<Tensor> {
        let Self { m, n, k, .. } = *self;
        let dense = |dtype, batch, matrix| Some(Tensor::dense(role, dtype, batch, matrix));
        let (one, weights) =
            (Batch::default(), self.groups_along(GroupAxis::M).unwrap_or_default());
        match role {
            Role::A => Some(self.a()),
            Role::B => Some(self.b()),
            Role::C => Some(self.c()),
            Role::Bias => dense(self.bias_type(), weights, [1, n]).filter(|_| self.bias),
            Role::ScaleA => match self.scale_a {
                Scale::None => None,
                Scale::Tensor => dense(Dtype::Fp32, one, [1, 1]),
                Scale::Token | Scale::Channel => dense(Dtype::Fp32, one, [1, m]),
                Scale::Mx => dense(Dtype::E8m0, self.batch_a, mx_scales(m, k, !self.trans_a)),
            },
            Role::ScaleB => match (self.scale_b, self.scale_b_type()?) {
                (Scale::None | Scale::Tensor, dtype) => dense(dtype, weights, [1, 1]),
                (Scale::Token | Scale::Channel, dtype) => dense(dtype, weights, [1, n]),
                (Scale::Mx, dtype) => dense(dtype, self.b().batch, mx_scales(n, k, self.trans_b)),
            },
            Role::ScaleC => match self.scale_a {
                _ if self.epilogue != Epilogue::SwigluQuant => None,
                Scale::Mx => dense(Dtype::E8m0, self.batch(), mx_scales(m, n / 2, true)),
                _ => dense(Dtype::Fp32, self.batch(), [1, m]),
            },
            Role::GroupList => dense(Dtype::Int64, one, [1, self.groups?]),
        }
    }

    /// Whether a kernel may read this tensor with the scalar unit, and be steered by it.
    pub fn is_control(&self, role: Role) -> bool {
        match role {
            Role::ScaleA => self.scale_a == Scale::Tensor,
            Role::ScaleB => self.scale_b == Scale::Tensor,
            Role::GroupList => self.groups.is_some(),
            Role::A | Role::B | Role::Bias | Role::C | Role::ScaleC => false,
        }
    }

    /// The bytes that all its tensors take in GM.
    pub fn span_bytes(&self) -> u64 {
        self.tensors().map(|tensor| tensor.span_bytes()).sum()
    }

    pub fn a(&self) -> Tensor {
        let matrix = stored(self.m, self.k, !self.trans_a);
        Tensor::dense(Role::A, self.dtype, self.batch_a, matrix).pitched(self.lda, self.stride_a)
    }

    pub fn b(&self) -> Tensor {
        let batch = self.groups_along(GroupAxis::M).unwrap_or(self.batch_b);
        let b = Tensor::dense(Role::B, self.b_type(), batch, stored(self.n, self.k, self.trans_b));
        match self.format_b {
            Format::Nd => b.pitched(self.ldb, self.stride_b),
            // Weights that are widened have the blocks of the type that they become.
            Format::Nz => b.laid_out(Layout::Nz { c0: self.dtype.facts().c0() }, None),
        }
    }

    pub fn c(&self) -> Tensor {
        let batch = self.groups_along(GroupAxis::K).unwrap_or(self.batch());
        let columns = if self.epilogue.is_gated() { self.n / 2 } else { self.n };
        let c = Tensor::dense(Role::C, self.out_dtype, batch, [self.m, columns]);
        c.pitched(self.ldc, self.stride_c)
    }

    fn groups_along(&self, axis: GroupAxis) -> Option<Batch> {
        self.groups.filter(|_| self.group_axis == axis).map(Batch::from)
    }
}

/// Sizes of the values alone, without gaps or padding.
impl Problem {
    /// Whether C has no elements, so that nothing is launched.
    pub fn is_empty(&self) -> bool {
        self.c_elements() == 0
    }

    pub fn a_elements(&self) -> u64 {
        self.a().elements()
    }

    pub fn b_elements(&self) -> u64 {
        self.b().elements()
    }

    pub fn c_elements(&self) -> u64 {
        self.c().elements()
    }

    pub fn a_bytes(&self) -> u64 {
        self.a().bytes()
    }

    pub fn b_bytes(&self) -> u64 {
        self.b().bytes()
    }

    pub fn c_bytes(&self) -> u64 {
        self.c().bytes()
    }

    pub fn bias_bytes(&self) -> u64 {
        self.tensor(Role::Bias).map_or(0, |bias| bias.bytes())
    }
}
