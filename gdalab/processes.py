"""Running one experiment in several processes: started here on one machine, or by srun or torchrun on many."""

import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)

from gdalab.errors import GdalabError


def cluster(devices: int, nodes: int) -> ClusterEnvironment | None:
    """The launcher that has started every process already, if one has."""
    if devices * nodes == 1:  # One process, also inside a Slurm or MPI job.
        return None
    launcher: ClusterEnvironment
    if TorchElasticEnvironment.detect():
        launcher = TorchElasticEnvironment()
    elif "SLURM_STEP_ID" in os.environ and int(os.environ.get("SLURM_NTASKS", 1)) > 1:
        launcher = SLURMEnvironment(auto_requeue=False)
    elif nodes > 1:
        raise GdalabError(f"nodes={nodes} needs srun or torchrun to start one process for each device")
    else:
        return None
    if launcher.world_size() != devices * nodes:
        raise GdalabError(f"{launcher.world_size()} processes were started, but devices={devices} nodes={nodes}")
    return launcher


def environment(devices: int, nodes: int) -> ClusterEnvironment:
    return cluster(devices, nodes) or LightningEnvironment()


def spawn(work: Callable[..., Any], arguments: tuple[Any, ...], devices: int, gpu: bool) -> None:
    """Call `work(rank, *arguments)` in each of `devices` new processes. If one fails, all stop."""
    threads = max(1, torch.get_num_threads() // devices)
    with tempfile.TemporaryDirectory() as folder:
        try:
            torch.multiprocessing.spawn(_join, (work, arguments, devices, gpu, threads, Path(folder)), devices)
        except torch.multiprocessing.ProcessRaisedException:
            if (fault := Path(folder, "fault")).exists():
                raise GdalabError(fault.read_text(encoding="utf-8")) from None
            raise


def _join(
    rank: int, work: Callable[..., Any], arguments: tuple[Any, ...], devices: int, gpu: bool, threads: int, folder: Path
) -> None:
    """The processes meet through a file and talk on loopback, so no port is open to the network."""
    loopback = socket.if_indextoname(1)
    os.environ.update(LOCAL_RANK=str(rank), NODE_RANK="0", GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    torch.set_num_threads(threads)
    store = (folder / "store").as_uri()
    torch.distributed.init_process_group("nccl" if gpu else "gloo", store, world_size=devices, rank=rank)
    try:
        work(rank, *arguments)
    except (GdalabError, OSError) as error:
        (folder / "fault").write_text(str(error), encoding="utf-8")
        raise
    torch.distributed.destroy_process_group()
