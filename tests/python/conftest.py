"""These tests need the CPU build that `.ci/python` installs, as the package `every_form`."""

import pytest
import torch


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
