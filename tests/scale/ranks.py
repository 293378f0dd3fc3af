"""Comparing the gradients of two DDP processes on loopback with those of one."""

import tempfile
from pathlib import Path

import torch
from lightning import Callback

from gdalab.config.compose import compose
from gdalab.experiment import Experiment
from gdalab.processes import spawn
from gdalab.training import train


class FirstStep(Callback):
    def on_train_batch_start(self, trainer, method, batch, index):
        method.start_adapting(trainer.optimizers)  # Freezes BatchNorm, whose statistics are each process's own.
        torch.manual_seed(trainer.global_rank)

    def on_after_backward(self, trainer, method):
        if not hasattr(self, "gradients"):
            self.gradients = {name: p.grad.clone() for name, p in method.named_parameters() if p.grad is not None}

    def on_train_batch_end(self, trainer, method, outputs, batch, index):
        if not index:
            self.seen = batch[0].x if isinstance(batch[0].x, torch.Tensor) else batch[0].x.to_dense()


def record(rank, words, folder):
    experiment, step = Experiment.prepare(compose(words.split()), None), FirstStep()
    train(experiment.method, experiment.data, [step], experiment.settings, None, folder / "absent")
    torch.save([step.gradients, step.seen], folder / f"{experiment.settings['devices']}-{rank}")


def assert_two_processes_match_one(words):
    words += " accelerator=cpu method.warmup_epochs=0 method.epochs=1 backbone.dropout=0 backbone.head_dropout=0"
    with tempfile.TemporaryDirectory() as scratch:
        record(0, words, Path(scratch))
        spawn(record, (f"{words} devices=2", Path(scratch)), 2, gpu=False)
        (alone, _), (first, seen), (second, other) = (torch.load(Path(scratch, name)) for name in ("1-0", "2-0", "2-1"))
    assert not torch.equal(seen, other)
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(first, alone, rtol=1e-3, atol=1e-5)
