import copy
import pickle

import every_form
import pytest
import torch
from every_form import swap_linears
from torch import nn

from support import OurCalls


class Doubled(nn.Linear):
    def forward(self, x):
        return 2 * super().forward(x)


def test_layers_that_the_bundle_cannot_serve_stay_and_are_named():
    layers = {
        "served": nn.Linear(3, 4),
        "fp64": nn.Linear(3, 4).double(),
        "no_form": nn.Linear(3, 4).half(),
        "subclass": Doubled(3, 4),
        "meta": nn.Linear(3, 4, device="meta"),
    }
    swap = swap_linears(nn.ModuleDict(layers))
    assert swap.swapped == ["served"]
    assert [name for name, it in layers.items() if isinstance(it, every_form.Linear)] == ["served"]
    for line in [
        "swapped 1 of 5 linear layers",
        "left fp64: no kernel takes Double",
        "left no_form: the catalog has no case",
        "left subclass: it is a Doubled",
        "left meta: its weight is on meta",
    ]:
        assert line in str(swap)


@pytest.mark.parametrize("shape", [[3], [1, 3], [5, 3], [2, 5, 3], [0, 3]])
def test_a_swapped_layer_gives_the_same_outputs_and_gradients(shape):
    original = nn.Linear(3, 4)
    swapped = copy.deepcopy(original)
    swap_linears(swapped)
    x = torch.randn(shape, requires_grad=True)
    with OurCalls() as seen:
        results = [
            (y := it(x).relu_(), *torch.autograd.grad(y.square().sum(), [x, *it.parameters()]))
            for it in (swapped, original)
        ]
    torch.testing.assert_close(*results)
    assert len(seen.calls) == 3


def test_a_swap_keeps_hooks_tied_weights_and_the_state_dict():
    model = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3))
    model[1].weight = model[0].weight
    x, state = torch.randn(2, 3), copy.deepcopy(model.state_dict())
    expected = model(x)
    swap_linears(model)
    torch.testing.assert_close(pickle.loads(pickle.dumps(model))(x), expected)
    assert model[1].weight is model[0].weight
    torch.testing.assert_close(model.state_dict(), state)

    hooked = nn.Linear(3, 4)
    hooked.register_forward_hook(lambda *_: "hooked")
    swap_linears(hooked)
    assert hooked(x) == "hooked"


def test_under_autocast_the_bias_is_widened_for_a_bundle_that_wants_it():
    layer, x = nn.Linear(40, 24), torch.randn(5, 40)
    with torch.autocast("cpu", torch.bfloat16):
        expected = layer(x)
        assert swap_linears(layer).swapped == [""]
        torch.testing.assert_close(layer(x), expected, atol=0.02, rtol=0.02)


def test_a_layer_keeps_its_nz_weight():
    layer, x = nn.Linear(70, 24, bias=False).half(), torch.randn(5, 70).half()
    expected = layer(x)
    layer.weight.data = every_form.to_nz(layer.weight)
    assert swap_linears(layer).swapped == [""]
    torch.testing.assert_close(layer(x), expected, atol=1e-3, rtol=1e-3)


def test_a_swapped_model_compiles_to_one_graph():
    model = nn.Sequential(nn.Linear(3, 6), nn.ReLU(), nn.Linear(6, 4))
    xs = [torch.randn(2, m, 3) for m in (5, 7)]
    expected = [model(x) for x in xs]
    swap_linears(model)
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend="aot_eager")
    torch.testing.assert_close([compiled(x) for x in xs], expected)


@pytest.mark.parametrize(
    "use",
    [
        lambda layer, x: torch.func.jvp(layer, (x,), (torch.ones_like(x),))[1],
        lambda layer, x: torch.func.grad(lambda it: layer(it).square().sum())(x),
        lambda layer, x: torch.fx.symbolic_trace(nn.Sequential(layer))(x),
        lambda layer, x: torch.jit.script(layer)(x),
        lambda layer, x: layer(
            torch.nested.nested_tensor([x, x[:2]], layout=torch.jagged)
        ).values(),
    ],
)
def test_what_the_operators_lack_is_left_to_torch(use):
    layer, x = nn.Linear(3, 4), torch.randn(5, 3)
    expected = use(layer, x)
    assert swap_linears(layer).swapped == [""]
    torch.testing.assert_close(use(layer, x), expected)


def test_a_weight_that_has_left_the_device_is_refused():
    layer = nn.Linear(3, 4)
    swap_linears(layer)
    with pytest.raises(RuntimeError, match="different devices"):
        layer.to("meta")(torch.ones(5, 3))
