"""DUA (Mirza et al., CVPR 2022)."""

from typing import Any

import torch

from gdalab.backbones import Backbone
from gdalab.checks import Count, Share, checked
from gdalab.data.graph import Graph
from gdalab.errors import GdalabError
from gdalab.methods.base import Method, batch_norms


class DUA(Method):
    """After the warm-up no weight changes. For k = 1..`steps`, one target batch updates the BatchNorm statistics
    with the momentum rho_0 omega^k + zeta. Epochs beyond those steps change nothing."""

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        steps: Count = 80,
        momentum: Share = 0.1,
        decay: Share = 0.94,
        floor: Share = 0.005,
        **training: Any,
    ) -> None:
        if not batch_norms(backbone):
            raise GdalabError("dua needs backbone.batch_norm=true: it changes nothing but batch statistics")
        super().__init__(backbone, num_classes, **training)
        if not self.warmup_epochs:
            raise GdalabError("dua learns in its warm-up alone, so it needs method.warmup_epochs above 0")
        self.steps, self.momentum, self.decay, self.floor = steps, momentum, decay, floor

    def training_step(self, batch: tuple[Graph, Graph], batch_idx: int) -> None:
        if not self.adapting:
            super().training_step(batch, batch_idx)
        elif self.adapt_step < self.steps and batch[1].num_nodes > 1:  # One node has no variance.
            self.update_statistics(batch[1], self.adapt_step + 1)

    @torch.no_grad()
    def update_statistics(self, target: Graph, step: int) -> None:
        self.eval()
        for norm in batch_norms(self):
            norm.train().momentum = self.momentum * self.decay**step + self.floor
        self(target)
