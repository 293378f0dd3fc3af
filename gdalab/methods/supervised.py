"""The two reference points, which do not adapt."""

from torch import Tensor

from gdalab.data.graph import Graph
from gdalab.methods.base import Method


class SourceOnly(Method):
    """Cross-entropy on the source."""

    def loss(self, source: Graph, target: Graph) -> Tensor:
        logits, _ = self(source)
        return self.source_loss(logits, source)


class TargetOnly(SourceOnly):
    """The labelled upper bound, and the one exception to the protocol: see `DomainPair.within_target`."""

    trains_on_target_labels = True
