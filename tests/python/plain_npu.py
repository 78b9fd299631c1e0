"""torch_npu's matmuls in plain torch, in float64: the reference for quantised and grouped forms."""

import itertools

import torch

hifloat8, float4_e2m1fn_x2, float4_e1m2fn_x2, float8_e8m0fnu = "hif8", "e2m1", "e1m2", "e8m0"

FP4 = {"e2m1": [0, 0.5, 1, 1.5, 2, 3, 4, 6], "e1m2": [step / 4 for step in range(8)]}
# Codes 8 to 31, in three binades.
HIF8 = [0] * 8 + [scale * (1 + step / 8) for scale in (1, 2, 0.5) for step in range(8)]


def decoded(tensor, dtype):
    if dtype == "hif8":
        return torch.tensor(HIF8).double()[tensor.long()]
    if dtype is None:
        return tensor.double()
    if tensor.stride(-1) != 1:
        return decoded(tensor.mT, dtype).mT
    codes = torch.stack([tensor & 15, tensor >> 4], -1).flatten(-2).long()
    return torch.tensor(FP4[dtype] + [-it for it in FP4[dtype]]).double()[codes]


def by_mx(rows, scales):
    factors = (scales.double() - 127).exp2().flatten(-2).repeat_interleave(32, -1)
    return rows * factors[..., : rows.shape[-1]]


def product(a, b, of_a, of_b, bias, is_mx):
    bias = torch.tensor(0) if bias is None else bias
    if is_mx:
        return by_mx(a, of_a) @ by_mx(b.mT, of_b.transpose(-2, -3)).mT + bias
    scale = 1 if of_a is None else of_a.double()[:, None]
    if of_b is not None:
        is_packed = of_b.dtype == torch.int64
        scale = scale * (of_b.int().view(torch.float32) if is_packed else of_b).double()
    return a @ b * scale + bias if bias.is_floating_point() else (a @ b + bias) * scale


def rounded(values, dtype):
    return (values.round().clamp(-128, 127) if dtype == torch.int8 else values).to(dtype)


def npu_quant_matmul(
    x1,
    x2,
    scale,
    *,
    pertoken_scale=None,
    bias=None,
    output_dtype=torch.int8,
    x1_dtype=None,
    x2_dtype=None,
    pertoken_scale_dtype=None,
    scale_dtype=None,
    group_sizes=None,
):
    is_mx = scale_dtype == pertoken_scale_dtype == "e8m0"
    assert group_sizes == ([1, 1, 32] if is_mx else None)
    a, b = decoded(x1, x1_dtype), decoded(x2, x2_dtype)
    return rounded(product(a, b, pertoken_scale, scale, bias, is_mx), output_dtype)


def npu_grouped_matmul(
    x,
    weight,
    *,
    group_list,
    split_item,
    group_type,
    group_list_type,
    bias=None,
    scale=None,
    per_token_scale=None,
    output_dtype=None,
    x_dtype=None,
    weight_dtype=None,
    scale_dtype=None,
    per_token_scale_dtype=None,
):
    assert split_item == 2
    a, b = decoded(x[0], x_dtype), decoded(weight[0], weight_dtype)
    ends = (group_list.cumsum(0) if group_list_type == 1 else group_list).tolist()
    spans = [slice(*it) for it in itertools.pairwise([0, *ends])]
    if group_type == 2:
        c = torch.stack([a[:, span] @ b[span] for span in spans])
    else:
        c = a.new_zeros(a.shape[0], b.shape[-1])
        is_mx = scale_dtype == per_token_scale_dtype == "e8m0"
        for group, rows in enumerate(spans):
            of_a = per_token_scale and per_token_scale[0][rows]
            of_b, added = scale and scale[0][group], bias and bias[0][group]
            c[rows] = product(a[rows], b[group], of_a, of_b, added, is_mx)
    return [rounded(c, output_dtype or x[0].dtype)]


def npu_grouped_matmul_add_(total, x, weight, group_list, *, group_list_type):
    groups = {"group_list": group_list, "group_type": 2, "group_list_type": group_list_type}
    sums = npu_grouped_matmul([x.mT], [weight], split_item=2, output_dtype=total.dtype, **groups)
    return total.add_(sums[0])


def npu_grouped_matmul_swiglu_quant_v2(
    x,
    weight,
    weight_scale,
    x_scale,
    group_list,
    *,
    dequant_mode,
    quant_mode,
    quant_dtype,
    group_list_type,
    x_scale_dtype=None,
    weight_scale_dtype=None,
):
    assert dequant_mode == quant_mode == (2 if x_scale_dtype else 0)
    [sums] = npu_grouped_matmul(
        [x],
        weight,
        group_list=group_list,
        split_item=2,
        group_type=0,
        group_list_type=group_list_type,
        scale=weight_scale,
        per_token_scale=[x_scale],
        output_dtype=torch.float32,
        scale_dtype=weight_scale_dtype,
        per_token_scale_dtype=x_scale_dtype,
    )
    left, right = sums.chunk(2, -1)
    gated = torch.nn.functional.silu(left) * right
    if quant_mode == 0:
        scales = gated.abs().amax(-1) / 127
        return rounded(gated / scales[:, None], quant_dtype), scales
    columns, largest = gated.shape[-1], torch.finfo(quant_dtype).max
    blocks = torch.nn.functional.pad(gated.bfloat16().float(), [0, -columns % 64])
    blocks = blocks.unflatten(-1, [-1, 32])
    exponents = blocks.abs().amax(-1).log2().floor() - torch.tensor(largest).log2().floor()
    exponents = exponents.clamp(min=-127)
    values = (blocks / exponents.exp2()[..., None]).flatten(-2)[:, :columns]
    scales = (exponents + 127).to(torch.uint8).unflatten(-1, [-1, 2])
    return values.clamp(-largest, largest).to(quant_dtype), scales
