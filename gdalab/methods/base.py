"""The training loop that every method shares."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from torch import Tensor, nn

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, Positive, checked
from gdalab.data.graph import UNLABELLED, Graph
from gdalab.errors import GdalabError


class Method(LightningModule):
    """A backbone, a classifier and Adam. A subclass defines `loss`.

    A step is one backward pass of `loss`, then one step of every optimiser.
    """

    trains_on_target_labels: ClassVar[bool] = False

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        epochs: Count = 100,
        lr: Positive = 0.01,
        weight_decay: NonNegative = 0.0,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.backbone = backbone
        self.head = backbone.make_head(num_classes)
        self.epochs, self.lr, self.weight_decay = epochs, lr, weight_decay
        self._tracked: dict[str, list[Tensor]] = defaultdict(list)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """Logits [items, classes] and the embeddings [items, width] that they are read from."""
        z = self.backbone(graph)
        return self.head(z, graph), z

    def loss(self, source: Graph, target: Graph) -> Tensor:
        """The scalar to differentiate. `target.y` is None."""
        raise NotImplementedError

    def source_loss(self, logits: Tensor, source: Graph) -> Tensor:
        """Mean cross-entropy over the labelled source items."""
        return self.track(
            "loss/source", nn.functional.cross_entropy(logits, source.labels, ignore_index=UNLABELLED)
        )

    def track(self, name: str, value: Tensor) -> Tensor:
        """Log the epoch's mean of a scalar under `name`, and return the scalar."""
        # `self.log` would take a tenth of a small epoch.
        self._tracked[name].append(value.detach())
        return value

    def tracked(self) -> dict[str, float]:
        """This epoch's means. Raises if one is not finite."""
        means = {name: torch.stack(values).mean().item() for name, values in self._tracked.items()}
        for name, mean in means.items():
            if not math.isfinite(mean):
                raise GdalabError(
                    f"{name} is {mean} in epoch {self.current_epoch + 1}: try a lower method.lr"
                )
        return means

    def adam(self, parameters: Iterable[nn.Parameter], **options: Any) -> torch.optim.Adam:
        return torch.optim.Adam(parameters, self.lr, weight_decay=self.weight_decay, fused=True, **options)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.adam(self.parameters())]

    def training_step(self, batch: tuple[Graph, Graph], batch_idx: int) -> None:
        optimizers = self.optimizers()
        self.manual_backward(self.loss(*batch))
        for optimizer in optimizers if isinstance(optimizers, list) else [optimizers]:
            optimizer.step()
            optimizer.zero_grad()

    def on_train_epoch_end(self) -> None:
        means = self.tracked()
        self._tracked.clear()
        for logger in self.loggers:
            logger.log_metrics(means, step=self.current_epoch + 1)
