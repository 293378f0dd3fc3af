from copy import deepcopy

import torch
from torch import Tensor, nn

from gdalab.data.graph import Graph
from gdalab.methods.base import Method


class Teacher(nn.Module):
    """A copy of a method's backbone and classifier that gets no gradient."""

    def __init__(self, student: Method) -> None:
        super().__init__()
        self.backbone, self.head = deepcopy(student.backbone), deepcopy(student.head)
        self.requires_grad_(False)

    @torch.no_grad()
    def forward(self, graph: Graph) -> tuple[Tensor, Tensor]:
        z = self.backbone(graph)
        return graph.at_items(self.head(z, graph)), graph.at_items(z)

    def copy(self, student: Method) -> None:
        """Take the student's parameters and batch statistics."""
        self.backbone.load_state_dict(student.backbone.state_dict())
        self.head.load_state_dict(student.head.state_dict())

    @torch.no_grad()
    def follow(self, student: Method, steps: int, decay: float) -> None:
        """theta <- m theta + (1 - m) theta_student after this many steps, with m = min(1 - 1 / (steps + 1), decay)."""
        theirs = (*student.backbone.parameters(), *student.head.parameters())
        for own, other in zip(self.parameters(), theirs, strict=True):
            own.lerp_(other, max(1 / (steps + 1), 1 - decay))
