"""Each case of the catalog, through the operator of its form."""

import sys

import every_form
import pytest
import torch
from every_form.__main__ import main
from every_form._cases import our_call
from every_form._vendor import vendors_call

import plain_npu
from support import OurCalls, draw

CASES = every_form.case_names()
FORWARD = [case for case in CASES if "." not in case]


@pytest.fixture
def torch_npu(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_npu", plain_npu)


@pytest.mark.parametrize("case", CASES)
def test_the_result_is_plain_torchs(case, torch_npu):
    inputs = draw(case)
    vendors = vendors_call(inputs)
    got, expected = (it[..., : inputs.written_rows, :] for it in (our_call(inputs)(), vendors()))
    assert got.dtype == expected.dtype == inputs.output_dtype
    largest = expected.float().abs().max().item()
    assert largest > 0
    if not got.is_floating_point():
        tolerance = int(inputs.problem["epilogue"] == "swiglu_quant")
    elif inputs.problem["dtype"] == "hf32":
        tolerance = largest / 512
    else:
        # torch rounds to the inputs' type after each of its operators.
        coarsest = inputs.a.dtype if inputs.a.element_size() == 2 else got.dtype
        tolerance = largest * (1 / 16 if got.itemsize == 1 else 3 * torch.finfo(coarsest).eps)
    torch.testing.assert_close(got.double(), expected.double(), atol=tolerance, rtol=0)


@pytest.mark.parametrize("case", ["groups_swiglu_to_int8", "groups_swiglu_to_mxfp8"])
def test_swiglu_quant_gives_plain_torchs_scales(case):
    it = draw(case)
    mx = "e8m0" if it.problem["scale_a"] == "mx" else None
    tensors = (it.scale_a, it.group_list)
    _, scales = every_form.matmul_swiglu_quant(it.a, it.b, it.scale_b, *tensors, group_list_type=1)
    _, expected = plain_npu.npu_grouped_matmul_swiglu_quant_v2(
        it.a,
        [it.b],
        [it.scale_b],
        *tensors,
        dequant_mode=2 if mx else 0,
        quant_mode=2 if mx else 0,
        quant_dtype=it.output_dtype,
        group_list_type=1,
        x_scale_dtype=mx,
        weight_scale_dtype=mx,
    )
    torch.testing.assert_close(scales[: it.written_rows], expected[: it.written_rows])


@pytest.mark.parametrize("case", FORWARD)
def test_the_fake_kernel_gives_the_real_ones_outputs(case):
    with OurCalls() as seen:
        our_call(draw(case))()
    operator, args, kwargs = seen.calls[-1]

    def on_meta(it):
        is_tensor = isinstance(it, torch.Tensor)
        return it.new_empty_strided(it.shape, it.stride(), device="meta") if is_tensor else it

    def layouts(outputs):
        tensors = outputs if isinstance(outputs, tuple) else [outputs]
        return [(it.shape, it.stride(), it.dtype) for it in tensors if it is not None]

    fake = operator(*map(on_meta, args), **{key: on_meta(it) for key, it in kwargs.items()})
    assert layouts(fake) == layouts(operator(*args, **kwargs))


def test_the_comparison_times_each_case_that_is_named(monkeypatch, capsys, torch_npu):
    monkeypatch.setattr(sys, "argv", ["every_form", "plain", "int8_sums", "groups"])
    assert main() == 0
    notice, _, *rows = capsys.readouterr().out.splitlines()
    assert "CPU build" in notice
    assert [row.split()[-1] for row in rows] == ["plain", "int8_sums", "groups"]
    assert all(float(row.split()[3]) < 0.01 for row in rows)


def test_the_comparison_says_what_it_cannot_time(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch_npu", None)
    monkeypatch.setattr(sys, "argv", ["every_form", "int8_sums"])
    assert main() == 0
    assert "not timed  int8_sums: the vendor's operator" in capsys.readouterr().out


def test_the_comparison_shows_a_wrong_result():
    assert every_form.compare(lambda: torch.ones(2), lambda: torch.full([2], 4)).difference == 0.75
