import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from gdalab.errors import GdalabError
from tests.helpers import TINY, TINY_SET, assert_same_run, command
from tests.scale.ranks import assert_two_processes_match_one

SLOGAN = f"method=slogan {TINY_SET} method.warmup_epochs=2 devices=2 accelerator=cpu progress=false"


@pytest.mark.parametrize("method", ["slogan", "adalign"])
def test_two_processes_give_the_gradients_of_one(method):
    assert_two_processes_match_one(f"method={method} {TINY_SET} loader.batch_size=11")


def test_processes_started_by_slurm_write_what_local_ones_do(fit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    job = {
        "SLURM_NTASKS": "2",
        "SLURM_NTASKS_PER_NODE": "2",
        "SLURM_STEP_ID": "0",
        "SLURM_NODEID": "0",
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    }

    def task(rank):
        place = {"SLURM_PROCID": rank, "SLURM_LOCALID": rank, "OMP_NUM_THREADS": "1"}
        return command(
            *SLOGAN.split(), f"output_dir={tmp_path}", "checkpoint_seconds=0", env=os.environ | address | job | place
        )

    first, second = ThreadPoolExecutor().map(task, "01")
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert "selected" in first.stdout and not second.stdout
    (folder,) = tmp_path.iterdir()
    assert_same_run(folder, fit(SLOGAN)[0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{TINY} devices=2", "add loader=neighbor"),
        (f"method=dann {TINY_SET} devices=2", "dann runs in one process"),
        (f"{SLOGAN} loader.batch_size=3", "too small to share among 2"),
        (f"{SLOGAN} nodes=2", "needs srun or torchrun"),
        (f"{TINY_SET} loader=neighbor", "for sets of graphs use loader=full"),
        (f"method=a2gnn {TINY} precision=bf16", "in float32"),
        ("precision=16", "precision=16: input should be"),
    ],
)
def test_what_cannot_work_is_refused(fit, words, message):
    with pytest.raises(GdalabError, match=message):
        fit(words)
