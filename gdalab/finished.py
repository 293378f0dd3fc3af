"""A finished run: its results, and its model applied to new data."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gdalab.atomic import atomic
from gdalab.config.settings import build, build_method
from gdalab.data.graph import Graph
from gdalab.data.neighbors import sampled
from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.readers import Input, read
from gdalab.data.readers.options import ReadOptions
from gdalab.errors import GdalabError
from gdalab.evaluation import run_folder
from gdalab.evaluation.formats import PREDICTIONS, PREPROCESSING, RESULT, read_json
from gdalab.methods import Method
from gdalab.training import pick_accelerator


@dataclass
class Predictions:
    """For N items: their ids, [N, C] probabilities in the order of `classes`, and [N, D] embeddings if asked."""

    ids: Sequence[object]
    classes: list[str]
    probabilities: torch.Tensor
    embeddings: torch.Tensor | None = None

    @property
    def labels(self) -> list[str]:
        return [self.classes[index] for index in self.probabilities.argmax(1).tolist()]

    def save(self, path: str | PathLike) -> None:
        """In the format of predictions.csv."""
        run_folder.write_predictions(Path(path), self.ids, self.classes, self.probabilities)

    def save_embeddings(self, path: str | PathLike) -> None:
        """A .npz of `ids`, as text, and `embeddings`."""
        if self.embeddings is None:
            raise GdalabError("these predictions have no embeddings: call predict with embeddings=True")
        with atomic(Path(path)) as scratch, scratch.open("wb") as file:
            np.savez(file, ids=np.array([str(item) for item in self.ids]), embeddings=self.embeddings.numpy())


class Run:
    """`folder` is a run's folder, or a folder with one finished run in it."""

    def __init__(self, folder: str | PathLike) -> None:
        self.folder = run_folder.find_run(Path(folder).expanduser())
        self.result = read_json(self.folder / RESULT)
        stored = read_json(self.folder / PREPROCESSING)
        self.classes: list[str] = stored["classes"]
        self.preprocessing = Preprocessing(**stored["preprocessing"])

    @cached_property
    def labels(self) -> dict[str, str]:
        """The class of each item of the training target, by id, from predictions.csv."""
        with (self.folder / PREDICTIONS).open(newline="", encoding="utf-8") as file:
            return {row["id"]: row["label"] for row in csv.DictReader(file)}

    @cached_property
    def method(self) -> Method:
        """The model at its selected epoch, in evaluation mode."""
        with torch.random.fork_rng([]):
            method = build_method(self.result["settings"], self.preprocessing.num_features, len(self.classes))
        method.load_state_dict(run_folder.read_weights(self.folder))
        return method.eval()

    def predict(
        self, data: Input | None = None, *, embeddings: bool = False, accelerator: str = "auto", **reading: Any
    ) -> Predictions:
        """Label `data`, or the training target, with the stored preprocessing. `reading` are `ReadOptions`."""
        graph, ids = self._own_target() if data is None else self._read(data, reading)
        graph.is_target = True
        device = torch.device("cuda" if pick_accelerator(accelerator) == "gpu" else "cpu")
        loader = self.result["settings"]["loader"]
        graph = (
            sampled(graph, loader["fanout"], loader["batch_size"], device) if "fanout" in loader else graph.to(device)
        )
        logits, z = self.method.to(device).infer(graph, embeddings)
        if not logits.isfinite().all():
            raise GdalabError("the predictions are not finite: some features are far outside the training range")
        return Predictions(ids, self.classes, logits.softmax(1).cpu(), z.cpu() if embeddings else None)

    def _read(self, data: Input, reading: dict[str, Any]) -> tuple[Graph, Sequence[object]]:
        trained_on = self.result["settings"]["data"]
        options = {key: value for key, value in trained_on.items() if key in ReadOptions.model_fields}
        # A column keeps its kind, even if its new values all look like numbers.
        options["categorical"] = list(self.preprocessing.vocabularies)
        records, _ = read(data, "input", ReadOptions(**options | reading))
        if records.level != trained_on["level"]:
            raise GdalabError(f"{records.origin} is {records.level}-level data; the run is {trained_on['level']}-level")
        self.preprocessing.check_categories(records)
        return self.preprocessing.apply(records), records.ids

    def _own_target(self) -> tuple[Graph, Sequence[object]]:
        if path := self.result["settings"]["data"].get("target"):  # The source is not needed.
            return self._read(path, {})
        pair = self.reload_pair()
        return pair.target, pair.target_ids

    def reload_pair(self) -> DomainPair:
        """The data that the run was trained on, if it can be read again unchanged."""
        settings = self.result["settings"]
        data = settings["data"]
        if not data["_target_"].startswith("gdalab.data.") or (
            data["family"] == "files" and not (data["source"] and data["target"])
        ):
            raise GdalabError(
                "this run's data came from memory or from a loader of its own, so it cannot be read again"
            )
        pair = build(settings, "data")
        if pair.checksums != self.result["checksums"]:
            raise GdalabError("this run's input files have changed")
        return pair.within_target() if self.method.trains_on_target_labels else pair
