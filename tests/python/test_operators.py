"""Views, `out=`, NZ and bad arguments."""

import random

import every_form
import pytest
import torch
from every_form import grouped_matmul, matmul, quant_matmul, to_nz

from support import draw


def exact(*shape, dtype=torch.float32):
    return torch.randint(-2, 3, shape).to(dtype)


def copies_in(call):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        result = call()
    return result, sum(event.name == "aten::clone" for event in profile.events())


@pytest.mark.parametrize(
    ("view", "copies"),
    [
        (lambda it: it[0, :, 2:8], 0),
        (lambda it: it.transpose(0, 1)[..., :6], 0),
        (lambda it: it[0, :, :6].expand(4, -1, -1), 0),
        (lambda it: it[0, :6].mT, 0),
        (lambda it: it[0, :, ::2], 1),
        (lambda it: it[0, :1, :6].expand(5, -1), 1),
    ],
)
def test_a_view_is_copied_only_if_no_kernel_can_read_it(view, copies):
    a, b = view(exact(3, 7, 12)), exact(6, 5)
    c, made = copies_in(lambda: matmul(a, b))
    assert torch.equal(c, a @ b)
    assert made == copies


def test_out_is_written_in_place_and_its_gaps_are_kept():
    a, b, whole = exact(3, 5, 6), exact(6, 4), torch.full([5, 3, 9], 7.0)
    out = whole.transpose(0, 1)[..., :4]
    assert matmul(a, b, out=out) is out
    assert torch.equal(out, a @ b)
    assert whole[..., 4:].eq(7).all()


def test_out_is_refused_just_where_it_shares_a_byte_with_a_strided_input():
    draw, b, refusals = random.Random(7), exact(6, 4), 0
    for _ in range(300):
        whole, places = exact(200), torch.arange(200)
        views = [([5, width], [draw.randint(10, 14), 1], draw.randint(0, 70)) for width in (6, 4)]
        a, out = (whole.as_strided(*view) for view in views)
        if torch.isin(*(places.as_strided(*view) for view in views)).any():
            refusals += 1
            with pytest.raises(RuntimeError, match="memory location"):
                matmul(a, b, out=out)
        else:
            assert torch.equal(matmul(a, b, out=out), a @ b)
    assert 50 < refusals < 280


def test_out_may_be_other_columns_of_an_inputs_buffer():
    whole, b = exact(70_000, 10), exact(6, 4)
    assert torch.equal(matmul(whole[:, :6], b, out=whole[:, 6:]), whole[:, :6] @ b)


def test_autograd_learns_that_out_has_changed():
    out, weight = torch.ones(5, 4), torch.ones(5, 4, requires_grad=True)
    loss = (out * weight).sum()
    matmul(exact(5, 6), exact(6, 4), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_nz_weight_is_read_whole_or_transposed():
    x, weight = exact(9, 70, dtype=torch.half), exact(24, 70, dtype=torch.half)
    nz = to_nz(weight)
    assert torch.equal(matmul(x, nz.t()), x @ weight.t())
    assert torch.equal(matmul(x, nz, trans_b=True), x @ weight.t())
    with pytest.raises(RuntimeError, match="must be whole"):
        matmul(x, nz[:16].t())
    with pytest.raises(RuntimeError, match="only the second input"):
        matmul(nz, x.t())


@pytest.mark.parametrize(("a", "b"), [([0, 3], [3, 4]), ([5, 0], [0, 4]), ([0, 5, 3], [3, 4])])
def test_empty_tensors_multiply_as_in_torch(a, b):
    a, b = exact(*a), exact(*b)
    assert torch.equal(matmul(a, b), a @ b)


A, B, SQUARE = torch.ones(5, 3), torch.ones(3, 4), torch.ones(3, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: matmul(A, A), "same K"),
        (lambda: matmul(A[0], B), "2 to 6 axes"),
        (lambda: matmul(A.double(), B.double()), "no kernel takes"),
        (lambda: matmul(A, B.half()), "fp32 .* and fp16"),
        (lambda: matmul(A, B, torch.ones(5)), r"the shape \[n\]"),
        (lambda: matmul(A, B, epilogue="gelu"), "epilogue must be"),
        (lambda: matmul(A, B, batch_invariant=True), "no case"),
        (lambda: matmul(A.char(), B.char()), "go to quant_matmul"),
        (lambda: matmul(A, B, out=torch.ones(4, 5)), "shape of the product"),
        (lambda: matmul(A, B, out=torch.ones(4, 5).t()), "must be contiguous"),
        (lambda: matmul(A, B, torch.ones(4), out=torch.ones(5, 4), hf32=True), "no case"),
        (lambda: matmul(SQUARE, torch.ones(3, 3), out=SQUARE), "memory location"),
        (lambda: matmul(A.clone().requires_grad_(), B, out=torch.ones(5, 4)), "no backward"),
        (lambda: matmul(A, B, accumulate=True), "needs out"),
        (lambda: quant_matmul(A.char(), B.char(), torch.ones(2)), r"\[n\] or \[1\]"),
        (lambda: quant_matmul(A.char(), B.char(), x1_dtype="int4"), "is named int4"),
        (lambda: grouped_matmul(A, B[None], torch.tensor([2, 5])), "g groups"),
        (lambda: grouped_matmul(A, B[None], torch.tensor([5]).int()), "must be int64"),
        (lambda: grouped_matmul(A, B[None], torch.tensor([5]), group_type=1), "group_type must"),
        (lambda: to_nz(A[0]), "two axes"),
    ],
)
def test_a_bad_call_is_refused_by_its_rule(call, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        call()


def test_torchs_own_type_of_mx_scales_is_taken():
    it = draw("mxfp8")
    of_a, of_b = (scales.view(torch.float8_e8m0fnu) for scales in (it.scale_a, it.scale_b))
    assert torch.equal(
        quant_matmul(it.a, it.b, of_b, pertoken_scale=of_a, bias=it.bias),
        quant_matmul(it.a, it.b, it.scale_b, pertoken_scale=it.scale_a, bias=it.bias),
    )


def test_the_build_says_what_it_is():
    assert (every_form.BACKEND, every_form.DEVICE_TYPE) == ("cpu-reference", "cpu")
