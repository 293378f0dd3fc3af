"""The two reference points, which do not adapt."""

from gdalab.methods.base import Method


class SourceOnly(Method):
    """Cross-entropy on the source."""

    adapts = False
    scales_out = True


class TargetOnly(SourceOnly):
    """The labelled upper bound, and the one exception to the protocol: see `DomainPair.within_target`."""

    trains_on_target_labels = True
