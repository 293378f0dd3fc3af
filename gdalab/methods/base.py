"""The training loop that every method shares."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from torch import Tensor, nn

from gdalab.backbones import Backbone
from gdalab.checks import Count, Natural, NonNegative, Positive, checked
from gdalab.data.graph import Graph
from gdalab.errors import GdalabError
from gdalab.losses.classification import cross_entropy


class Method(LightningModule):
    """A backbone, a classifier and Adam. A subclass defines `loss`.

    A step is one backward pass of `loss`, then one step of every optimiser. The first `warmup_epochs`
    train on the source alone, and `epochs` more follow. `class_balanced` weighs the source's classes equally.
    """

    adapts: ClassVar[bool] = True
    trains_on_target_labels: ClassVar[bool] = False

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        epochs: Count = 100,
        warmup_epochs: Natural = 0,
        lr: Positive = 0.01,
        weight_decay: NonNegative = 0.0,
        class_balanced: bool = False,
        freeze_norms: bool = True,
        adapt_lr_factor: Positive = 0.1,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.backbone = backbone
        self.head = backbone.make_head(num_classes)
        self.epochs, self.warmup_epochs = epochs, warmup_epochs
        self.lr, self.weight_decay = lr, weight_decay
        self.class_balanced, self.freeze_norms, self.adapt_lr_factor = (class_balanced, freeze_norms, adapt_lr_factor)
        self._tracked: dict[str, list[Tensor]] = defaultdict(list)

    @property
    def total_epochs(self) -> int:
        return self.warmup_epochs + self.epochs

    @property
    def adapting(self) -> bool:
        return self.adapts_in(self.current_epoch)

    def adapts_in(self, epoch: int) -> bool:
        """Whether an epoch, counted from 0, uses the target. The phase is no state, so it survives a resume."""
        return self.adapts and epoch >= self.warmup_epochs

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """Logits [items, classes] and the embeddings [items, width] that they are read from."""
        z = self.backbone(graph)
        return self.head(z, graph), z

    @torch.no_grad()
    def infer(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """`forward` on a whole domain, a part at a time. Call it in evaluation mode."""
        logits, z = zip(*map(self, graph.parts), strict=True)
        return (logits[0], z[0]) if len(z) == 1 else (torch.cat(logits), torch.cat(z))

    def loss(self, source: Graph, target: Graph) -> Tensor:
        """The scalar to differentiate. `target.y` is None."""
        raise NotImplementedError

    def source_loss(self, logits: Tensor, source: Graph) -> Tensor:
        return self.track("loss/source", cross_entropy(logits, source.labels, self.class_balanced))

    def track(self, name: str, value: Tensor) -> Tensor:
        """Log the epoch's mean of a scalar as `name`, or of a vector as `name/0`, ...; return the value."""
        # `self.log` would take a tenth of a small epoch.
        self._tracked[name].append(value.detach())
        return value

    def tracked(self) -> dict[str, float]:
        """This epoch's means. Raises if one is not finite."""
        means: dict[str, float] = {"phase": 1 + self.adapting} if self.warmup_epochs else {}
        for name, values in self._tracked.items():
            average = torch.stack(values).mean(0).tolist()
            if isinstance(average, list):
                means |= {f"{name}/{index}": entry for index, entry in enumerate(average)}
            else:
                means[name] = average
        if not all(map(math.isfinite, means.values())):
            raise GdalabError(
                f"{self._first_to_diverge()} is not finite in epoch {self.current_epoch + 1}: try a lower method.lr"
            )
        return means

    def _first_to_diverge(self) -> str:
        """One bad term spoils the weights, and so every term of the later steps."""

        def sound_steps(name: str) -> float:
            return next((i for i, value in enumerate(self._tracked[name]) if not value.isfinite().all()), math.inf)

        return min(self._tracked, key=sound_steps)

    def adam(self, parameters: Iterable[nn.Parameter], **options: Any) -> torch.optim.Adam:
        return torch.optim.Adam(parameters, self.lr, weight_decay=self.weight_decay, fused=True, **options)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.adam(self.parameters())]

    def on_train_epoch_start(self) -> None:
        if self.warmup_epochs and self.adapting:
            self.start_adapting(self.trainer.optimizers)

    def start_adapting(self, optimizers: list[torch.optim.Optimizer]) -> None:
        """Begin an epoch after the warm-up: `adapt_lr_factor` scales the first optimiser's rate, and
        `freeze_norms` keeps the batch statistics that the warm-up left."""
        for group in optimizers[0].param_groups:
            group["lr"] = self.lr * self.adapt_lr_factor
        for module in (*self.backbone.modules(), *self.head.modules()):
            if isinstance(module, nn.BatchNorm1d):
                module.train(not self.freeze_norms)

    def training_step(self, batch: tuple[Graph, Graph], batch_idx: int) -> None:
        optimizers = self.optimizers()
        source, target = batch
        loss = self.loss(source, target) if self.adapting else self.source_loss(self(source)[0], source)
        self.manual_backward(self.track("loss/total", loss))
        for optimizer in optimizers if isinstance(optimizers, list) else [optimizers]:
            optimizer.step()
            optimizer.zero_grad()

    def on_train_epoch_end(self) -> None:
        means = self.tracked()
        self._tracked.clear()
        for logger in self.loggers:
            logger.log_metrics(means, step=self.current_epoch + 1)
