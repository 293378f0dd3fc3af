"""The training loop that every method shares."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, cast

import torch
from lightning import LightningModule
from torch import Tensor, nn

from gdalab.backbones import Backbone, Stack
from gdalab.checks import Count, Natural, NonNegative, Positive, checked
from gdalab.data.graph import Graph
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.losses.classification import cross_entropy


class Method(LightningModule):
    """A backbone, a classifier and Adam. A subclass defines `loss`.

    A step is one backward pass of `loss`, then one step of every optimiser. The first `warmup_epochs`
    train on the source alone, and `epochs` more follow. `class_balanced` weighs the source's classes equally.

    A subclass with limits declares each with the reason that a user is given:
    only_level: ("node" or "graph", reason). only_backbone: (class, reason). needs_whole_graph: reason.
    `scales_out` promises a loss that is right in several processes and in bfloat16. `passes` is its memory in
    units of one pass of the backbone over each domain.
    """

    adapts: ClassVar[bool] = True
    trains_on_target_labels: ClassVar[bool] = False
    only_level: ClassVar[tuple[str, str] | None] = None
    only_backbone: ClassVar[tuple[type[Backbone], str] | None] = None
    needs_whole_graph: ClassVar[str | None] = None
    scales_out: ClassVar[bool] = False
    passes: ClassVar[float] = 1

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
        self._check(backbone)
        self.automatic_optimization = False
        self.backbone, self.num_classes = backbone, num_classes
        self.head = backbone.make_head(num_classes)
        self.epochs, self.warmup_epochs = epochs, warmup_epochs
        self.lr, self.weight_decay = lr, weight_decay
        self.class_balanced, self.freeze_norms, self.adapt_lr_factor = (class_balanced, freeze_norms, adapt_lr_factor)
        self._tracked: dict[str, list[Tensor]] = defaultdict(list)
        self.adapt_step, self.progress = 0, 0.0  # The adaptation steps done so far, and their share of all.

    def _check(self, backbone: Backbone) -> None:
        name = type(self).__name__.replace("Only", "_only").lower()
        if self.only_level and self.only_level[0] != ("graph" if backbone.readout else "node"):
            raise GdalabError("{} is for {}-level data: {}".format(name, *self.only_level))
        if backbone.only_for and not (self.only_backbone and isinstance(backbone, self.only_backbone[0])):
            raise GdalabError(f"{name} needs another backbone: this one serves method={backbone.only_for} alone")
        if self.only_backbone and not isinstance(backbone, kind := self.only_backbone[0]):
            wanted = "a built-in backbone" if kind is Stack else f"backbone={kind.__name__.lower()}"
            raise GdalabError(f"{name} needs {wanted}: {self.only_backbone[1]}")

    @property
    def data(self) -> PairedData:
        return cast(Any, self.trainer).datamodule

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
        return graph.at_items(self.head(z, graph)), graph.at_items(z)

    def embed(self, graph: Graph) -> Tensor:
        """The backbone's embeddings alone, [items, width]."""
        return graph.at_items(self.backbone(graph))

    @torch.no_grad()
    def infer(self, graph: Graph, embeddings: bool = True) -> tuple[Tensor, Tensor]:
        """`forward` on a whole domain, a part at a time. Call it in evaluation mode.

        Without `embeddings` they have no columns, and their memory is that of one part.
        """
        outputs = ((logits, z if embeddings else z[:, :0].clone()) for logits, z in map(self, graph.parts))
        logits, z = zip(*outputs, strict=True)
        return (logits[0], z[0]) if len(z) == 1 else (torch.cat(logits), torch.cat(z))

    def floats_a_node(self, width: int) -> float:
        """The peak of full-batch training, roughly: each layer's output and dropout mask, and a gradient."""
        return self.passes * (2 * getattr(self.backbone, "depth", 2) + 1) * width

    def loss(self, source: Graph, target: Graph) -> Tensor:
        """The scalar to differentiate. `target.y` is None."""
        raise NotImplementedError

    def warmup_loss(self, source: Graph) -> Tensor:
        return self.source_loss(self(source)[0], source)

    def warmup_ends_within(self, epochs: int) -> bool:
        return self.current_epoch + epochs >= self.warmup_epochs

    def source_loss(self, logits: Tensor, source: Graph) -> Tensor:
        logits, labels = map(source.shard.joined, (logits, source.labels))
        return self.track("loss/source", cross_entropy(logits, labels, self.class_balanced))

    def explain(self, classes: Sequence[Any]) -> list[str]:
        """What the trained method chose, as lines for the run's notes."""
        return []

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
        trained = [parameter for parameter in parameters if parameter.requires_grad]
        options = {"lr": self.lr, "weight_decay": self.weight_decay} | options
        return torch.optim.Adam(trained, fused=True, **options)

    def parameters_outside(self, part: nn.Module) -> list[nn.Parameter]:
        """For a method in which `part` has an optimiser of its own."""
        inside = set(part.parameters())
        return [parameter for parameter in self.parameters() if parameter not in inside]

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
        for norm in batch_norms(self.backbone, self.head):
            norm.train(not self.freeze_norms)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        if self.adapting:
            self.adapt_step = (self.current_epoch - self.warmup_epochs) * self.data.adapting_steps + batch_idx
            self.progress = self.adapt_step / (self.epochs * self.data.adapting_steps)

    def training_step(self, batch: tuple[Graph, Graph], batch_idx: int) -> None:
        optimizers = self.optimizers()
        source, target = batch
        loss = self.loss(source, target) if self.adapting else self.warmup_loss(source)
        self.manual_backward(self.track("loss/total", loss))
        for optimizer in optimizers if isinstance(optimizers, list) else [optimizers]:
            optimizer.step()
            optimizer.zero_grad()

    def on_train_epoch_end(self) -> None:
        means = self.tracked()
        self._tracked.clear()
        for logger in self.loggers:
            logger.log_metrics(means, step=self.current_epoch + 1)


def batch_norms(*parts: nn.Module) -> list[nn.BatchNorm1d]:
    return [module for part in parts for module in part.modules() if isinstance(module, nn.BatchNorm1d)]
