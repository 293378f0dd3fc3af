"""Mean Teacher (Tarvainen and Valpola, NeurIPS 2017), with a perturbation for graphs."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.checks import Count, NonNegative, Share, ShareBelowOne, checked
from gdalab.data.graph import Graph
from gdalab.data.perturbation import perturbed
from gdalab.methods.base import Method, batch_norms
from gdalab.methods.teacher import Teacher


class MeanTeacher(Method):
    """CE + w(t) MSE(p_student, p_teacher) on both domains, each model seeing a perturbation of its own.

    The teacher is a moving average of the student, and it makes the predictions.
    w(t) = consistency_weight exp(-5 (1 - r)^2), where r rises from 0 to 1 over `ramp_epochs`.
    """

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        consistency_weight: NonNegative = 1.0,
        ramp_epochs: Count = 5,
        decay: Share = 0.99,
        noise: ShareBelowOne = 0.1,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.consistency_weight, self.ramp_epochs, self.decay, self.noise = (
            consistency_weight,
            ramp_epochs,
            decay,
            noise,
        )
        self.teacher = Teacher(self)

    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        return super().forward(graph) if self.training else self.teacher(graph)

    def start_adapting(self, optimizers: list[torch.optim.Optimizer]) -> None:
        super().start_adapting(optimizers)
        for norm in batch_norms(self.teacher):
            norm.train(not self.freeze_norms)

    def loss(self, source: Graph, target: Graph) -> Tensor:
        student, teacher = (
            torch.cat([model(perturbed(graph, self.noise))[0] for graph in (source, target)])
            for model in (self, self.teacher)
        )
        consistency = self.track("loss/consistency", F.mse_loss(student.softmax(1), teacher.softmax(1)))
        ramp = math.exp(-5 * max(0, 1 - self.progress * self.epochs / self.ramp_epochs) ** 2)
        return self.source_loss(student[: source.num_items], source) + self.consistency_weight * ramp * consistency

    def on_train_batch_end(self, *_: Any) -> None:
        if self.adapting:
            self.teacher.follow(self, self.adapt_step + 1, self.decay)
        elif self.warmup_ends_within(1):
            self.teacher.copy(self)
