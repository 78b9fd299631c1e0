//! Reads a NumPy array as the row-major bytes of a tensor.
//!
//! Numbers are rounded to the tensor's type. NumPy saves the types that it lacks as opaque bytes,
//! so those, and unsigned integers for a float, are taken as the elements' bits.

use std::io::Read;

use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::float::{element_of, narrow, widen};
use crate::Dtype;
use crate::machine::Bytes;
use crate::problem::{Role, Tensor};
use crate::scales::StoredScale;

pub(super) fn read(mut file: impl Read, tensor: &Tensor) -> Result<Bytes, String> {
    let header =
        NpyHeader::from_reader(&mut file).map_err(|it| format!("not a .npy file: {it}"))?;
    check_shape(header.shape(), tensor)?;
    let descr = header.dtype().descr();
    let unusable = || format!("an array of {descr} cannot fill a tensor of {}", tensor.dtype);
    let DType::Plain(kind) = header.dtype() else { return Err(unusable()) };
    let size = kind.size_field() as usize;
    if kind.endianness() == Endianness::Big || ![1, 2, 4, 8].contains(&size) {
        return Err(unusable());
    }
    let (count, mut data) = (tensor.elements() as usize, Vec::new());
    file.take((count * size) as u64).read_to_end(&mut data).map_err(|it| it.to_string())?;
    if data.len() < count * size {
        return Err("the file is cut short".to_owned());
    }
    if header.order() == Order::Fortran {
        data = in_c_order(&data, size, header.shape());
    }
    let words = data
        .chunks_exact(size)
        .map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
    let spare = 64 - 8 * size as u32;
    let has_own_size = size as u64 == tensor.dtype.bytes();
    let is_integer = matches!(tensor.dtype, Dtype::Int8 | Dtype::Int32 | Dtype::Int64);
    let number: Box<dyn Fn(u64) -> f64> = match (kind.type_char(), size) {
        (TypeChar::RawData, _) if has_own_size => return Ok(from_bits(words, tensor)),
        (TypeChar::Uint, _) if has_own_size && !is_integer => return Ok(from_bits(words, tensor)),
        (TypeChar::Int, 8) if has_own_size => return Ok(from_bits(words, tensor)),
        (TypeChar::Uint, _) => Box::new(|word| word as f64),
        (TypeChar::Int, _) => Box::new(|word| ((word << spare) as i64 >> spare) as f64),
        (TypeChar::Float, 2) => Box::new(|word| f16::from_bits(word as u16).into()),
        (TypeChar::Float, 4) => Box::new(|word| f32::from_bits(word as u32).into()),
        (TypeChar::Float, 8) => Box::new(f64::from_bits),
        _ => return Err(unusable()),
    };
    let numbers = words.map(&number);
    if is_integer {
        let limit = 2f64.powi(tensor.dtype.bits() as i32 - 1);
        let whole = |value: f64| match value.fract() == 0.0 && (-limit..limit).contains(&value) {
            true => Ok(value as i64 as u64),
            false => Err(format!("{value} is not a value of {}", tensor.dtype)),
        };
        return Ok(from_bits(numbers.map(whole).collect::<Result<Vec<_>, _>>()?, tensor));
    }
    if tensor.dtype == Dtype::Packed {
        let packed = |value| StoredScale::new(value as f32).to_bits(Dtype::Packed);
        return Ok(from_bits(numbers.map(packed), tensor));
    }
    let mut bytes = Bytes::tensor(tensor.bytes() as usize);
    let (element, mut values) =
        (element_of(tensor.dtype), Vec::from_iter(numbers.clone().map(|it| it as f32)));
    narrow(&values, element, &mut bytes);
    // PyTorch views a float's bits as a signed integer.
    if kind.type_char() == TypeChar::Int && has_own_size {
        widen(element, &bytes, &mut values);
        if let Some((number, _)) =
            numbers.zip(values).find(|&(number, value)| number != f64::from(value))
        {
            return Err(format!(
                "{number} is not a value of {}; save bits as unsigned integers, and values as floats",
                tensor.dtype
            ));
        }
    }
    Ok(bytes)
}

/// A matrix must have its own rows and columns, so that a missing transpose is not misread.
fn check_shape(shape: &[u64], tensor: &Tensor) -> Result<(), String> {
    let is_matrix = matches!(tensor.role, Role::A | Role::B | Role::C);
    let count = shape.iter().copied().fold(1, u64::saturating_mul);
    let is_flat = shape.len() < 2 || count == 0;
    if count == tensor.elements()
        && (is_flat || !is_matrix || shape.ends_with(&[tensor.rows, tensor.columns]))
    {
        return Ok(());
    }
    let needed = [tensor.batch.axes(), &[tensor.rows, tensor.columns]].concat();
    Err(format!("its shape is {shape:?}, and `{}` is stored as {needed:?}", tensor.role))
}

fn in_c_order(data: &[u8], size: usize, shape: &[u64]) -> Vec<u8> {
    let element = |mut index: usize| {
        let source = shape.iter().rev().fold(0, |source, &extent| {
            let along = index % extent as usize;
            index /= extent as usize;
            source * extent as usize + along
        });
        &data[source * size..][..size]
    };
    (0..data.len() / size).flat_map(element).copied().collect()
}

fn from_bits(words: impl IntoIterator<Item = u64>, tensor: &Tensor) -> Bytes {
    let (mut bytes, size) = (Bytes::tensor(tensor.bytes() as usize), tensor.dtype.bytes() as usize);
    for (index, word) in words.into_iter().enumerate() {
        match tensor.dtype.bits() {
            4 => bytes[index / 2] |= (word as u8 & 15) << (index % 2 * 4),
            _ => bytes[index * size..][..size].copy_from_slice(&word.to_le_bytes()[..size]),
        }
    }
    bytes
}
