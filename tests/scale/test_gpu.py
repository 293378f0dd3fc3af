"""What a CPU can check of the GPU path, and the equality tests that `make gpu` runs."""

import traceback
from contextlib import ExitStack

import pytest
import torch
from lightning import Callback
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from gdalab.config.compose import compose
from gdalab.experiment import Experiment
from gdalab.training import train
from tests.helpers import read_csv, task_name, tasks

# auto decides from values between a few large products; daregram's eigensolver reports its status to the host.
STEPPED = [task for task in tasks() if not task.startswith(("method=auto", "method=daregram"))]
WAITING_OPERATIONS = ("local_scalar_dense", "nonzero", "masked_select", "bincount", "unique", "equal", "linalg_eig")
# A CPU-only cache, and an optimiser whose CPU kernel reads its step count.
EXEMPT = ("replay.py", "optim/adam.py", "optim/optimizer.py")


def note(found, name):
    files = [frame.filename for frame in traceback.extract_stack()]
    if not any(file.endswith(EXEMPT) for file in files):
        found.append((name, [file for file in files if "gdalab" in file][-1:]))


class Waits(TorchDispatchMode):
    """Notes each operation whose result, or its shape, the host would have to wait for."""

    def __init__(self, found):
        super().__init__()
        self.found = found

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name, kwargs = operation.__name__, kwargs or {}
        masked = name.startswith("index.") and any(index is not None and index.dtype == torch.bool for index in args[1])
        unsized = name.startswith("repeat_interleave.Tensor") and kwargs.get("output_size") is None
        if masked or unsized or name.lstrip("_").startswith(WAITING_OPERATIONS):
            note(self.found, name)
        return operation(*args, **kwargs)


class Transfers(TorchFunctionMode):
    """Notes copies to the host, and tensors made on it."""

    def __init__(self, found):
        super().__init__()
        self.found = found

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        made = name in ("arange", "eye", "zeros", "ones", "full", "empty", "rand", "randn", "randint", "randperm")
        if name in ("tolist", "numpy", "cpu", "tensor") or (made and "device" not in kwargs):
            note(self.found, name)
        return function(*args, **kwargs)


class Watch(Callback):
    """Watches the steps of the last epoch; the first ones build each graph's operators."""

    def __init__(self, gpu=False):
        self.found, self.steps, self.gpu = [], 0, gpu

    def on_train_epoch_start(self, trainer, method):
        if trainer.current_epoch == trainer.max_epochs - 1:
            step = method.training_step

            def watched(batch, batch_idx):
                self.steps += 1
                with ExitStack() as stack:
                    if self.gpu:
                        torch.cuda.set_sync_debug_mode("error")
                        stack.callback(torch.cuda.set_sync_debug_mode, "default")
                    stack.enter_context(Waits(self.found))
                    stack.enter_context(Transfers(self.found))
                    step(batch, batch_idx)

            method.training_step = watched


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU: run `make gpu` on one")


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("gpu", marks=needs_gpu)])
@pytest.mark.parametrize("task", STEPPED, ids=task_name)
def test_a_step_never_waits_for_the_device(task, accelerator, tmp_path):
    experiment = Experiment.prepare(compose([*task.split(), f"accelerator={accelerator}"]), None)
    watch = Watch(gpu=accelerator == "gpu")
    train(experiment.method, experiment.data, [watch], experiment.settings, None, tmp_path / "absent")
    assert watch.steps and not watch.found


def test_the_watchers_notice_waits():
    found, x = [], torch.ones(3)
    with Waits(found), Transfers(found):
        for wait in (x.sum().item, x.tolist, x.nonzero, lambda: x[x > 0], lambda: torch.zeros(2)):
            wait()
    assert len(found) == 5


class DrawOnTheHost(TorchDispatchMode):
    """Gives both devices the same random numbers."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        on_gpu = [value for value in args if isinstance(value, torch.Tensor) and value.is_cuda]
        wanted = on_gpu[0].device if on_gpu else kwargs.get("device")
        if torch.Tag.nondeterministic_seeded not in operation.tags or "attention" in operation.__name__ or not wanted:
            return operation(*args, **kwargs)
        moved = [value.cpu() if isinstance(value, torch.Tensor) else value for value in args]
        drawn = operation(*moved, **kwargs | ({"device": "cpu"} if "device" in kwargs else {}))
        return args[0].copy_(drawn) if operation._schema.is_mutable else drawn.to(wanted)


@needs_gpu
@pytest.mark.parametrize("task", tasks(), ids=task_name)
def test_the_gpu_predicts_what_the_cpu_does(fit, task):
    with DrawOnTheHost():
        folders = [fit(f"{task} selection=last accelerator={accelerator}")[0] for accelerator in ("cpu", "gpu")]
    on_cpu, on_gpu = ([float(row["p_0"]) for row in read_csv(folder / "predictions.csv")] for folder in folders)
    assert on_gpu == pytest.approx(on_cpu, abs=0.02)
