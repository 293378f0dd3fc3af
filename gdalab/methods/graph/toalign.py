"""ToAlign (Wei et al., NeurIPS 2021), on DANN and without the released code's auxiliary heads."""

import torch
from torch import Tensor

from gdalab.data.graph import Graph
from gdalab.losses.classification import entropy_terms, one_hot
from gdalab.methods.adversaries import sigmoid_ramp
from gdalab.methods.graph.dann import DANN


class ToAlign(DANN):
    """DANN on class probabilities, those of the source read from the task-relevant part of its embeddings.

    Within each domain an item weighs in proportion to exp(-entropy).
    """

    def aligned_width(self) -> int:
        return self.num_classes

    def loss(self, source: Graph, target: Graph) -> Tensor:
        z = self.backbone(source)
        logits, members = source.at_items(self.head(z, source)), one_hot(source.labels, self.num_classes)
        (relevance,) = torch.autograd.grad(logits, z, members, retain_graph=True)
        outputs = source.at_items(self.head(task_relevant(z, relevance), source)), self(target)[0]
        errors = self.discriminator.errors(outputs[0].softmax(1), outputs[1].softmax(1), sigmoid_ramp(self.progress))
        ours, theirs = ((-entropy_terms(output.detach()).sum(1)).exp() for output in outputs)
        ours = ours * members.sum(1)  # An unlabelled item has no relevant part.
        domain = (ours @ errors[0] / ours.sum() + theirs @ errors[1] / theirs.sum()) / 2
        return self.source_loss(logits, source) + self.align_weight * self.track("loss/align", domain)


def task_relevant(z: Tensor, relevance: Tensor) -> Tensor:
    """v * z, scaled back to the norm of z, for v the gradient of the true class's logit. All are [B, D]."""
    weighted = relevance * z
    return (
        weighted * ((z.square().sum(1, keepdim=True) + 1e-12) / (weighted.square().sum(1, keepdim=True) + 1e-12)).sqrt()
    )
