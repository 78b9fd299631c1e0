import dataclasses

import every_form
import pytest
import torch
from every_form._cases import _routing, our_call, problems

from support import OurCalls, draw

IN_FP32 = [name for name, it in problems().items() if it["dtype"] == "fp32" and "." not in name]
IN_16_BITS = ["broadcast", "column_slices", "heads_inside_rows", "nz", "nz_transposed", "swiglu"]
GROUPED = ["groups", "fp16_groups_swiglu", "fp16_groups_along_k"]


def trainable(case):
    inputs = dataclasses.replace(draw(case), out=None)
    leaves = {name: it for name in ("a", "b", "bias") if (it := getattr(inputs, name)) is not None}
    return inputs, {name: it.requires_grad_() for name, it in leaves.items()}


@pytest.mark.filterwarnings("ignore:Input .* is not a double precision")
@pytest.mark.parametrize("case", IN_FP32)
def test_gradients_are_the_finite_differences(case):
    inputs, leaves = trainable(case)
    if inputs.group_list is not None:
        # Groups along K take 16-bit types alone.
        leaves.pop("b").requires_grad_(False)

    def forward(*tensors):
        changed = dataclasses.replace(inputs, **dict(zip(leaves, tensors, strict=True)))
        return our_call(changed)()[..., : inputs.written_rows, :]

    assert torch.autograd.gradcheck(forward, [*leaves.values()], eps=1e-3, atol=5e-3, rtol=5e-3)


def plain_sums(inputs, a, b, bias=None):
    if inputs.group_list is None:
        return a @ b + (0 if bias is None else bias)
    counts = _routing(inputs.problem)
    used = sum(counts)
    if inputs.problem["group_axis"] == "k":
        parts = zip(a[:, :used].split(counts, 1), b[:used].split(counts), strict=True)
        return torch.stack([left @ right for left, right in parts])
    group = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts))
    return torch.einsum("mk,mkn->mn", a[:used], b[group]) + (0 if bias is None else bias[group])


@pytest.mark.parametrize("case", [*IN_16_BITS, *GROUPED, "wide_bias", "fp32_output"])
def test_gradients_in_16_bits_are_torchs(case):
    inputs, leaves = trainable(case)
    wide = {name: it.detach().double().requires_grad_() for name, it in leaves.items()}
    expected = plain_sums(inputs, **wide)
    if inputs.problem["epilogue"] == "swiglu":
        left, right = expected.chunk(2, -1)
        expected = torch.nn.functional.silu(left) * right
    got = our_call(inputs)()[..., : inputs.written_rows, :]
    of_output = torch.randn_like(got)
    got.backward(of_output)
    expected.backward(of_output.double())
    for name, leaf in leaves.items():
        assert (leaf.grad - wide[name].grad).norm() < 0.01 * wide[name].grad.norm(), name


def described(a, b, trans_a, trans_b):
    a, b = a.mT if trans_a else a, b.mT if trans_b else b
    batches = ["x".join(map(str, it.shape[:-2])) or "1" for it in (a, b)]
    return (a.shape[-2], b.shape[-1], a.shape[-1], *batches, trans_a, trans_b)


@pytest.mark.parametrize("case", [*IN_16_BITS, "plain", "linear", "both_transposed"])
def test_the_backward_pass_runs_the_problems_that_generate_added(case):
    columns = ("m", "n", "k", "batch_a", "batch_b", "trans_a", "trans_b")
    dtype = problems()[case]["dtype"]
    listed = {tuple(map(it.get, columns)) for it in problems().values() if it["dtype"] == dtype}
    output = our_call(trainable(case)[0])()
    with OurCalls() as seen:
        output.backward(torch.ones_like(output))
    products = [(args, kwargs) for _, args, kwargs in seen.calls if len(args) == 2]
    assert len(products) == 2
    for (a, b), kwargs in products:
        transposes = (kwargs.get(it, False) for it in ("trans_a", "trans_b"))
        assert described(a, b, *transposes) in listed


def test_torch_computes_a_gradient_whose_form_the_bundle_lacks():
    # The gradient of this A would take the NZ weights as its first operand.
    a = torch.randn(70, 9).half().requires_grad_()
    weight = torch.randn(24, 70).half()
    output = every_form.matmul(a, every_form.to_nz(weight), trans_a=True, trans_b=True)
    with pytest.warns(UserWarning, match="generate the bundle with --gradients"):
        output.sum().backward()
    torch.testing.assert_close(a.grad, weight.float().sum(0)[:, None].expand(70, 9).half())


def test_a_quantised_product_has_no_backward_pass():
    inputs = draw("int8_by_token")
    inputs.scale_a.requires_grad_()
    with pytest.raises(RuntimeError, match="not implemented"):
        our_call(inputs)().sum().backward()
