"""Encoders from a graph to one embedding per item."""

from gdalab.backbones.base import Backbone
from gdalab.backbones.stacks import GAT, GCN, GIN, MLP, SAGE, Prop, Stack

__all__ = ["GAT", "GCN", "GIN", "MLP", "SAGE", "Backbone", "Prop", "Stack"]
