"""Refusing, before it starts, a run that the method cannot do or that cannot fit in memory."""

from bisect import bisect
from pathlib import Path

import psutil
import torch

from gdalab.config.settings import Settings
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.methods import Method

CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_capacity(settings: Settings, method: Method, data: PairedData) -> None:
    name, processes = settings["method"]["name"], settings["devices"] * settings["nodes"]
    if data.source.in_parts and method.needs_whole_graph:
        raise GdalabError(f"{name} needs loader=full: {method.needs_whole_graph}")
    if not method.scales_out and (processes > 1 or settings["precision"] != "32"):
        raise GdalabError(f"{name} runs in one process and in float32; adalign, slogan and source_only go further")
    if processes > 1 and data.whole:
        raise GdalabError("several processes share mini-batches: add loader=neighbor, or set devices=1")
    if processes > 1 and data.smallest_batch < 2 * processes:
        raise GdalabError(f"a batch of {data.smallest_batch} is too small to share among {processes} processes")
    if data.whole:
        _check_memory(method, data, settings["accelerator"] == "gpu")


def _check_memory(method: Method, data: PairedData, gpu: bool) -> None:
    nodes, width = data.source.num_nodes + data.target.num_nodes, method.backbone.width
    needed, free = 4 * nodes * method.floats_a_node(width), free_bytes(gpu)
    if needed <= free:
        return
    fixes = [] if method.needs_whole_graph else ["loader=neighbor"]
    if fitting := bisect(range(1, width), 0.9 * free / (4 * nodes), key=method.floats_a_node):
        fixes.append(f"backbone.width={fitting}")
    raise GdalabError(
        f"training on {nodes:,} nodes at once needs about {needed / 1e9:.1f} GB, but {free / 1e9:.1f} GB of "
        f"{'GPU ' * gpu}memory is free: use {' or '.join(fixes) or 'a larger machine'}"
    )


def free_bytes(gpu: bool) -> int:
    if gpu:
        return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()
    limit = CGROUP_LIMIT.read_text().strip() if CGROUP_LIMIT.exists() else "max"
    allowed = [] if limit == "max" else [int(limit) - psutil.Process().memory_info().rss]
    return min([psutil.virtual_memory().available, *allowed])
