"""Adaptation methods, each a LightningModule on one shared loop."""

from gdalab.methods.adalign import ADAlign
from gdalab.methods.base import Method
from gdalab.methods.slogan import SLOGAN
from gdalab.methods.supervised import SourceOnly, TargetOnly

__all__ = ["SLOGAN", "ADAlign", "Method", "SourceOnly", "TargetOnly"]
