"""The callback that scores each epoch and keeps the one that the label-free rule prefers."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from lightning import Callback, Trainer
from torch import Tensor

from gdalab.data.graph import UNLABELLED
from gdalab.data.module import PairedData
from gdalab.errors import GdalabError
from gdalab.evaluation.scoring import METRICS, Scorer
from gdalab.evaluation.selection import ALWAYS_SCORED, NEED_EMBEDDINGS, NEED_HELD_OUT, RULES, Snapshot


class Evaluator(Callback):
    """Evaluates in a pass of its own after each epoch, so that scores and saved weights belong together.

    history: one row an epoch. picks: each rule's best epoch so far, and the oracle's.
    weights, probabilities: the state dict and the target's [N, C] output at the epoch that `selection` picks.
    """

    def __init__(
        self, data: PairedData, scorer: Scorer, selection: str = "infomax", extra_rules: Sequence[str] = ()
    ) -> None:
        self.data, self.scorer, self.selection = data, scorer, selection
        has_held_out = bool((data.held_out != UNLABELLED).any())
        for rule in (selection, *extra_rules):
            if rule not in RULES:
                raise GdalabError(f"unknown selection rule {rule}; choose from {', '.join(RULES)}")
            if rule in NEED_HELD_OUT and not has_held_out:
                raise GdalabError(f"the rule {rule} needs held-out source labels: set data.source_val above 0")
        wanted = {*ALWAYS_SCORED, selection, *extra_rules, *(["source_val"] if has_held_out else [])}
        self.rules = [rule for rule in RULES if rule in wanted]
        self.history: list[dict[str, float]] = []
        self.picks: dict[str, dict[str, Any]] = {}
        self.weights: dict[str, Tensor] = {}
        self.probabilities = torch.empty(0)

    def on_train_epoch_end(self, trainer: Trainer, method: Any) -> None:
        epoch = trainer.current_epoch + 1
        self.history.append({"epoch": epoch, **method.tracked()})
        if epoch < method.warmup_epochs:
            return
        method.eval()
        logged = self._evaluate(method, epoch)
        method.train()
        self.history[-1] |= logged
        for logger in trainer.loggers:
            logger.log_metrics(logged, step=epoch)

    def _evaluate(self, method: Any, epoch: int) -> dict[str, float]:
        embeddings = any(rule in NEED_EMBEDDINGS for rule in self.rules)
        snapshot = Snapshot(partial(method.infer, embeddings=embeddings), self.data, epoch)
        probabilities = snapshot.whole_target[0].cpu()
        if probabilities.sum().isnan():
            raise GdalabError(f"the predictions are not finite after epoch {epoch}: try a lower method.lr")
        predicted = probabilities.argmax(1)
        scores = {rule: RULES[rule](snapshot) for rule in self.rules}
        logged = {f"selection/{rule}": score for rule, score in scores.items() if rule != "last"}
        if (accuracy := self.scorer.accuracy(predicted)) is not None:
            scores["oracle"] = logged["target/accuracy"] = accuracy

        # The end of the warm-up is recorded, but no rule may pick it.
        for rule, score in ({"warmup": 0.0} if epoch == method.warmup_epochs else scores).items():
            if rule not in self.picks or score > self.picks[rule]["score"]:
                self.picks[rule] = {"epoch": epoch, "score": score, "predicted": predicted}
                if rule == self.selection:
                    self.weights = {name: value.to("cpu", copy=True) for name, value in method.state_dict().items()}
                    self.probabilities = probabilities
        return logged

    def objective(self, name: str | None) -> float | None:
        """What a search maximises. label_free: held-out source accuracy + InfoMax / log C, at the selected epoch.

        Each of the two lies in [0, 1] whatever the trial's loss weights, width or epochs.
        """
        if name == "label_free":
            row = self.history[self.picks[self.selection]["epoch"] - 1]
            return row["selection/source_val"] + row["selection/infomax"] / math.log(self.data.num_classes)
        return self.picks.get("oracle", {}).get("score") if name == "target_labels" else None

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("history", "picks", "weights", "probabilities")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def results(self) -> dict[str, Any]:
        """`selected`, `last`, `oracle` and any `warmup`; under `rules`, what each scored rule would pick."""
        scored = {
            rule: {"epoch": pick["epoch"], **self.scorer.scores(pick["predicted"])} for rule, pick in self.picks.items()
        }
        return {
            "selected": scored[self.selection],
            "last": scored["last"],
            "oracle": scored.get("oracle", dict.fromkeys(["epoch", *METRICS])),
            **({"warmup": scored["warmup"]} if "warmup" in scored else {}),
            "rules": {rule: scored[rule] for rule in self.rules},
            **self.scorer.coverage(),
        }
