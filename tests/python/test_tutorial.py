"""Runs docs/tutorial.md in an environment of its own, and then uses the package that it installs."""

import os
import re
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
PROFILE = """\
Type,Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data Types
MatMulV3,40,"96,128;384,128",DT_BF16;DT_BF16,"96,384",DT_BF16
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)


class Shell:
    """In a folder with a virtual environment, which sees this one's packages."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env", symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "env"}))
        (packages / "outer.pth").write_text("\n".join(site.getsitepackages()))
        self.printed = ""

    def run(self, script):
        script = f'pip() {{ python -m pip "$@"; }}\n{script}'
        variables = {**os.environ, "PATH": f"{self.folder}/env/bin:{os.environ['PATH']}"}
        command = ["sh", "-ec", script]
        ran = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True, check=False
        )
        assert ran.returncode == 0, f"{script}\n{ran.stdout}\n{ran.stderr}"
        self.printed += ran.stdout + ran.stderr

    def python(self, source):
        (self.folder / "check.py").write_text(source)
        self.run("python check.py")


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("tutorial"))
    (shell.folder / "kernel_details.csv").write_text(PROFILE)
    for source in blocks("python"):
        (shell.folder / re.match(r"# (\w+\.py)\n", source)[1]).write_text(source)
    for line in "".join(blocks("sh")).splitlines():
        if not line.endswith("# needs a device"):
            shell.run(line)
    return shell


def test_the_tutorial_prints_what_it_shows(shell):
    [shown] = blocks("text")
    assert shown in shell.printed
    assert "this is the CPU build" in shell.printed


def test_the_install_leaves_the_bundle_as_it_was_generated(shell):
    shell.run("cubesmith generate block.csv --gradients --out kernels --check")


def test_the_swapped_block_trains_as_the_original_beside_another_bundle(shell):
    shell.python("""
import copy, warnings
import cubesmith, every_form, torch
from model import make

warnings.filterwarnings("error", ".*torch.matmul computes it")
torch.manual_seed(0)
original, x = make("cpu")
swapped = copy.deepcopy(original)
assert cubesmith.swap_linears(swapped).swapped == ["qkv", "out", "up", "down"]
x.requires_grad_()
of_output = torch.randn_like(x)
results = [
    (y := block(x), *torch.autograd.grad(y, [x, *block.parameters()], of_output))
    for block in (swapped, original)
]
for got, expected in zip(*results, strict=True):
    assert (got - expected).norm() < 0.01 * expected.norm()

# Each bundle has its own cases and forms.
assert cubesmith.case_names()[0] == "qkv" != every_form.case_names()[0]
a = torch.ones(2, 2)
assert torch.equal(torch.ops.every_form.matmul(a, a), a @ a)
assert cubesmith.swap_linears(torch.nn.Linear(2, 2)).swapped == []
assert every_form.swap_linears(torch.nn.Linear(2, 2)).swapped == [""]
""")


def test_the_library_works_without_the_package_which_then_refuses_a_second_copy(shell):
    shell.run("cp -r env/lib/python*/site-packages/cubesmith second")
    shell.python("""
import pytest, torch

torch.ops.load_library("second/libcubesmith_torch_cpu.so")
a = torch.ones(2, 3, dtype=torch.bfloat16)
assert torch.equal(torch.ops.cubesmith.matmul(a, a, trans_a=True), a.t() @ a)
with pytest.raises(ImportError, match="--prefix"):
    import cubesmith
""")
