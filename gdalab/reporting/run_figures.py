"""Figures of one trained model and its two domains."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
import scipy.stats
import torch
from matplotlib import colormaps
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.pair import DomainPair
from gdalab.losses.nsd import amplitude_and_phase
from gdalab.methods import SLOGAN, ADAlign, Method
from gdalab.ops.characteristic import characteristic_function
from gdalab.ops.sparse import SparseMatrix
from gdalab.reporting.plotting import COLOURS, Plot, panels, shorten

DOMAINS = ("source", "target")
COMPONENTS, PCA_SAMPLE, TSNE_SAMPLE, MAX_CLASSES = 5, 5000, 400, 20


@dataclass
class RunFigures:
    """`method` is on the CPU and in evaluation mode."""

    method: Method
    pair: DomainPair

    @cached_property
    def graphs(self) -> tuple[Graph, Graph]:
        return self.pair.source, replace(self.pair.target, is_target=True)

    @cached_property
    def outputs(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        return [self.method.infer(replace(graph, y=None)) for graph in self.graphs]

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.outputs[1][0].argmax(1).numpy()

    @cached_property
    def classes(self) -> list[str]:
        return [shorten(name, 16) for name in (*self.pair.classes, *self.pair.unseen_classes)]

    @torch.no_grad()
    def all(self) -> list[Plot]:
        plots = [self.shift(), self.divergence(), self.embeddings("Embeddings", [z for _, z in self.outputs])]
        if self.pair.target.y is not None and (self._scored != UNLABELLED).any():
            plots.append(self.confusion())
        if isinstance(self.method, ADAlign):
            plots.append(self.frequencies(self.method))
        if isinstance(self.method, SLOGAN):
            _, causal, spurious = zip(*map(self.method.split, self.graphs), strict=True)
            plots += [self.embeddings("Causal part", causal), self.embeddings("Spurious part", spurious)]
        return plots

    def shift(self) -> Plot:
        with panels(2) as (figure, (left, right)):
            for graph, name in zip(self.graphs, DOMAINS, strict=True):
                degrees, counts = graph.operator("sum").ptr.diff().unique(return_counts=True)
                left.step(degrees, counts.flip(0).cumsum(0).flip(0) / graph.num_nodes, label=name)
            left.set(title="Degrees", xlabel="degree", ylabel="share of nodes with at least that degree")
            if left.get_xlim()[1] > 50:
                left.set_xscale("symlog", linthresh=1)
                left.xaxis.set_major_formatter("{x:g}")
                left.set_xlim(left=0)
            left.legend()
            labels = {"source": self.pair.source.y, "target": self.pair.target.y, "target, predicted": self.predicted}
            shown = np.arange(min(len(self.classes), MAX_CLASSES))
            for offset, (name, y) in enumerate(labels.items()):
                if y is not None:
                    counts = np.bincount(np.asarray(y) + 1, minlength=len(self.classes) + 1)[1:]
                    shares = counts[shown] / max(counts.sum(), 1)
                    right.bar(shown + (offset - 1) * 0.27, shares, 0.27, color=COLOURS[offset], label=name)
            right.set_xticks(shown, self.classes[:MAX_CLASSES])
            right.set(title="Class shares", xlabel="class")
            right.margins(y=0.2)
            right.legend(ncols=3, loc="upper center")
        return Plot("Degrees and classes", "How the two domains differ before any learning.", figure)

    def divergence(self) -> Plot:
        views = {"Input features": [_feature_rows(graph) for graph in self.graphs]}
        views["Learned embeddings"] = [z[_sample(len(z), PCA_SAMPLE)].numpy() for _, z in self.outputs]
        with panels(2) as (figure, axes):
            axes[1].sharey(axes[0])
            for ax, (title, (source, target)) in zip(axes, views.items(), strict=True):
                values = component_divergences(source, target)
                ax.bar([str(number + 1) for number in range(len(values))], values)
                ax.set(title=title, xlabel="principal component", ylabel="KL divergence, nats")
        return Plot("Divergence by component", "KL(source, target) along the leading principal components.", figure)

    def embeddings(self, title: str, parts: Sequence[torch.Tensor]) -> Plot:
        rows = [_sample(len(z), TSNE_SAMPLE) for z in parts]
        z = np.vstack([part[index] for part, index in zip(parts, rows, strict=True)])
        points = TSNE(perplexity=min(30, (len(z) - 1) / 3), init="random", max_iter=500, random_state=0).fit_transform(
            z
        )
        known = self.pair.target.y is not None
        target_classes = np.asarray(self.pair.target.y) if known else self.predicted
        classes = np.concatenate([self.pair.source.labels.numpy()[rows[0]], target_classes[rows[1]]])
        groups = [(np.repeat([0, 1], [*map(len, rows)]), DOMAINS), (classes, self.classes[:MAX_CLASSES])]
        with panels(2, 3.6) as (figure, axes):
            for ax, (codes, names) in zip(axes, groups, strict=True):
                colours: Any = COLOURS if len(names) <= len(COLOURS) else colormaps["tab20"](range(20))
                dots = [
                    ax.scatter(*points[codes == code].T, s=7, color=colours[code], alpha=0.75, linewidths=0)
                    for code in range(len(names))
                ]
                ax.legend(dots, names, loc="upper left", bbox_to_anchor=(1, 1), markerscale=2)
                ax.set_axis_off()
            axes[0].set_title("By domain")
            axes[1].set_title("By class" if known else "By class, predicted for the target")
        return Plot(title, f"t-SNE of up to {TSNE_SAMPLE} items a domain.", figure)

    @property
    def _scored(self) -> np.ndarray:
        labels, test = self.pair.target.labels, self.pair.test
        return (labels if test is None else labels.masked_fill(~test, UNLABELLED)).numpy()

    def confusion(self) -> Plot:
        names = self.classes[:MAX_CLASSES]
        scored = self._scored != UNLABELLED
        counts = confusion_matrix(self._scored[scored], self.predicted[scored], labels=range(len(self.classes)))
        counts = counts[:MAX_CLASSES, :MAX_CLASSES]
        with panels(1, 3.8) as (figure, (ax,)):
            ax.imshow(counts, cmap="Blues", vmin=0)
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if count > counts.max() / 2 else "black"
                ax.text(
                    column, row, count or "", ha="center", va="center", color=colour, size=9 if len(names) < 9 else 6
                )
            ax.set_xticks(range(len(names)), names)
            ax.set_yticks(range(len(names)), names)
            ax.set(xlabel="predicted", ylabel="true")
        return Plot("Confusion matrix", "On the scored target items, at the selected epoch.", figure)

    def frequencies(self, method: ADAlign) -> Plot:
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            t = torch.cat([method.sampler(method.device) for _ in range(-(-512 // method.sampler.shape[0]))])
        amplitude, phase = amplitude_and_phase(*(characteristic_function(z, t) for _, z in self.outputs))
        radius, total = t.norm(dim=1).numpy(), (amplitude + phase).clamp_min(1e-30)
        with panels(3) as (figure, (first, second, third)):
            first.hist(radius, 30)
            first.set(title="Sampled frequencies", xlabel="|t|", ylabel="count")
            second.scatter(radius, total.sqrt(), s=6, alpha=0.6, linewidths=0)
            second.set(title="The gap that each one sees", xlabel="|t|", ylabel="|Ψ source - Ψ target|")
            share = float(amplitude.sum() / total.sum())
            third.bar_label(third.bar(["amplitude", "phase"], [share, 1 - share], color=COLOURS[:2]), fmt="{:.0%}")
            third.set(title="Share of the squared gap", ylim=(0, 1.1))
        return Plot("Learned frequencies", "Drawn from the sampler at the selected epoch.", figure)


def component_divergences(source: Any, target: Any) -> list[float]:
    """KL(source || target) between 20-bin histograms along each leading principal component of both."""
    both: Any = scipy.sparse.vstack([source, target]) if scipy.sparse.issparse(source) else np.vstack([source, target])
    if scipy.sparse.issparse(both) and min(both.shape) <= COMPONENTS:
        both = both.toarray()
    with np.errstate(all="ignore"):  # Constant features have no variance to explain.
        scores = PCA(min(COMPONENTS, *both.shape), random_state=0).fit_transform(both)
    divergences = []
    for component in scores.T.astype(np.float64):
        edges = np.histogram_bin_edges(component, 20)
        p, q = (np.histogram(part, edges)[0] + 0.5 for part in np.split(component, [source.shape[0]]))
        divergences.append(float(scipy.stats.entropy(p, q)))
    return divergences


def _sample(count: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)[:size]


def _feature_rows(graph: Graph) -> scipy.sparse.csr_array:
    rows, x = _sample(graph.num_nodes, PCA_SAMPLE), graph.x
    if isinstance(x, SparseMatrix):
        return scipy.sparse.csr_array((x.values.numpy(), x.columns.numpy(), x.ptr.numpy()), x.shape)[rows]
    return scipy.sparse.csr_array(x[rows].numpy())
