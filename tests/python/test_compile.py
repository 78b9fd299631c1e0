import dataclasses

import every_form
import pytest
import torch
from every_form._cases import our_call
from torch._dynamo.testing import CompileCounterWithBackend

from support import OurCalls, draw


def test_the_released_operator_passes_opcheck():
    inputs = [torch.randn(it, requires_grad=True) for it in ([2, 5, 3], [4, 3], [4])]
    verdicts = torch.library.opcheck(torch.ops.every_form.matmul, inputs, {"trans_b": True})
    assert set(verdicts.values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    ("case", "changes"),
    [
        ("fp32_swiglu", {}),
        ("accumulate", {}),
        ("int8_by_tensor", {}),
        ("int8_sums", {"ldc": 64}),
        ("mxfp4", {}),
        ("fp16_groups_swiglu", {}),
        ("groups_accumulate", {}),
        ("int8_swiglu_quant", {}),
    ],
)
def test_each_other_operator_passes_opcheck(case, changes):
    inputs = draw(case)
    inputs = inputs.draw({**inputs.problem, **changes})
    if inputs.a.dtype in (torch.float32, torch.float16) and inputs.out is None:
        inputs = dataclasses.replace(
            inputs, a=inputs.a.requires_grad_(), b=inputs.b.requires_grad_()
        )
    with OurCalls() as seen:
        our_call(inputs)()
    assert set(torch.library.opcheck(*seen.calls[-1]).values()) == {"SUCCESS"}


def test_one_graph_trains_at_every_m():
    def layer(x, weight, bias):
        return every_form.matmul(x, weight, bias, trans_b=True)

    counter = CompileCounterWithBackend("inductor")
    compiled = torch.compile(layer, fullgraph=True, backend=counter)
    weight, bias = torch.randn(4, 3, requires_grad=True), torch.randn(4)
    for m in (5, 9, 33):
        x = torch.randn(m, 3, requires_grad=True)
        torch._dynamo.mark_dynamic(x, 0)
        got, expected = compiled(x, weight, bias), torch.nn.functional.linear(x, weight, bias)
        torch.testing.assert_close(got, expected)
        of_output = torch.randn(m, 4)
        gradients = [torch.autograd.grad(it, [x, weight], of_output) for it in (got, expected)]
        torch.testing.assert_close(*gradients)
    assert counter.frame_count == 1


def test_one_graph_serves_quantised_nz_weights_and_out_at_every_m():
    it = draw("int8_by_token")

    def layer(x, by_token, out):
        scales = {"scale": it.scale_b, "pertoken_scale": by_token}
        return every_form.quant_matmul(x, it.b, **scales, bias=it.bias, out=out)

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(layer, fullgraph=True, backend=counter)
    for m in (5, 9, 33):
        x, by_token = it.a[0, :m].clone(), it.scale_a[:m].clone()
        got, expected = (torch.zeros(m, 50, dtype=torch.bfloat16) for _ in range(2))
        for tensor in (x, by_token, got):
            torch._dynamo.mark_dynamic(tensor, 0)
        compiled(x, by_token, got)
        assert torch.equal(got, layer(x, by_token, expected))
    assert counter.frame_count == 1
