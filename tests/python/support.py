from every_form._cases import Inputs, problems
from torch.utils._python_dispatch import TorchDispatchMode


def draw(case):
    return Inputs.draw(problems()[case])


class OurCalls(TorchDispatchMode):
    """Lists each call of one of the bundle's operators, as `(operator, args, kwargs)`."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func.namespace == "every_form":
            self.calls.append((func, args, kwargs or {}))
        return func(*args, **(kwargs or {}))
