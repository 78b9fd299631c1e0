import csv
import json
import subprocess

import pytest
import torch
from every_form import capture
from torch import nn


def planned(path):
    plan = subprocess.run(
        ["cubesmith", "plan", path, "--format", "json"], capture_output=True, check=True
    )
    assert plan.stderr == b""
    return json.loads(plan.stdout)["cases"]


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.twice = nn.Linear(8, 8)
        self.head = nn.Linear(4, 6, bias=False)

    def forward(self, x):
        x = self.twice(self.twice(x))
        scores = torch.einsum("bmk,bnk->bmn", x, x)
        return scores, self.head(x[..., :4])


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_each_device_gives_the_same_catalog(device, tmp_path):
    with torch.device(device):
        model, x = Mixed().half(), torch.ones(2, 5, 8).half()
    assert capture(tmp_path / "c.csv", model, x) == 3
    columns = ("name", "batch_a", "m", "n", "k", "lda", "dtype", "trans_b", "bias", "count")
    assert [tuple(map(case.get, columns)) for case in planned(tmp_path / "c.csv")] == [
        ("twice", "1", 10, 8, 8, 8, "fp16", True, True, 2),
        ("bmm", "2", 5, 5, 8, 8, "fp16", True, False, 1),
        ("head", "1", 10, 6, 4, 8, "fp16", True, False, 1),
    ]


def test_autocast_decides_the_type(tmp_path):
    with torch.autocast("cpu", torch.bfloat16):
        capture(tmp_path / "c.csv", Mixed(), torch.ones(2, 5, 8))
    assert {case["dtype"] for case in planned(tmp_path / "c.csv")} == {"bf16"}


def test_a_modules_name_stays_text(tmp_path):
    names = ["=1+1", 'a,"b"\nc', "层"]
    model = nn.Sequential()
    for width, name in enumerate(names, 2):
        model.add_module(name, nn.Linear(width, width + 1))
    capture(tmp_path / "c.csv", model, torch.ones(3, 2))
    with (tmp_path / "c.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.DictReader(file))["name"] == "'=1+1"
    assert [case["name"] for case in planned(tmp_path / "c.csv")] == names


def test_a_model_with_nothing_to_list_leaves_the_file_alone(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text("mine")
    with (
        pytest.warns(UserWarning, match=r"leaves out 1 call\(s\) of linear in torch.float64"),
        pytest.raises(ValueError, match="no matmul"),
    ):
        capture(path, nn.Linear(2, 2).double(), torch.ones(3, 2).double())
    assert path.read_text() == "mine"
