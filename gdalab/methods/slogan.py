"""SLOGAN: a causal and a spurious part of each graph embedding, pseudo-labels, and swaps across domains."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gdalab.backbones import Backbone
from gdalab.backbones.base import GraphHead
from gdalab.checks import NonNegative, Share, checked
from gdalab.data.graph import Graph
from gdalab.losses.classification import cross_entropy, one_hot
from gdalab.losses.information import club, cross_covariance, donsker_varadhan, empirical_joint, info_nce
from gdalab.losses.pseudo_labels import confident_labels
from gdalab.methods.base import Method
from gdalab.ops.dropout import relu_dropout_
from gdalab.ops.shards import WHOLE


class SLOGAN(Method):
    """After a source warm-up, L_source + L_target + gamma L_dis + eta L_inv (Eq. 18).

    The causal part z_c is the classifier's hidden layer. `target_loss`, `disentangle` and `intervene` switch
    off L_target, L_dis and L_inv, as in the paper's Table 5.
    """

    only_level = ("graph", "it splits the hidden layer of the graph classifier")
    scales_out = True
    head: GraphHead

    @checked
    def __init__(
        self,
        backbone: Backbone,
        num_classes: int,
        *,
        gamma: NonNegative = 0.003,
        eta: NonNegative = 0.1,
        beta: NonNegative = 0.5,
        tau: Share = 0.95,
        target_loss: bool = True,
        disentangle: bool = True,
        intervene: bool = True,
        **training: Any,
    ) -> None:
        super().__init__(backbone, num_classes, **training)
        self.gamma, self.eta, self.beta, self.tau = gamma, eta, beta, tau
        self.target_loss, self.disentangle, self.intervene = target_loss, disentangle, intervene
        width = backbone.width
        self.spurious = nn.Linear(width, width)
        self.label_critic = nn.Linear(width, num_classes, bias=False)
        self.embedding_critic = nn.Linear(width, width, bias=False)
        self.generator = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.posterior = nn.Linear(width, num_classes)

    def split(self, graph: Graph) -> tuple[Tensor, Tensor, Tensor]:
        """The embeddings z, their causal part and their spurious part, [B, D] each.

        B counts the graphs of all processes, as the thresholds and the bounds couple a whole batch.
        """
        z = graph.shard.joined(self.backbone(graph))
        return z, self.head.hidden(z).relu_(), self.spurious(z).relu_()

    def loss(self, source: Graph, target: Graph) -> Tensor:
        z, causal, spurious = map(torch.cat, zip(self.split(source), self.split(target), strict=True))
        labels = source.shard.joined(source.labels)
        count = len(labels)
        logits = self.head.output(relu_dropout_(causal.clone(), self.head.dropout, self.training))
        with torch.no_grad():
            pseudo = confident_labels(self.head.output(causal[count:]).softmax(1), self.tau)
            self.track("confident", one_hot(pseudo, logits.shape[1]).mean(0))
            self.track("cross_covariance", cross_covariance(causal, spurious))
            # A fixed goal of unit scale: otherwise shrinking z would pay, and eta would depend on the readout.
            goal = z / z.square().mean().sqrt().clamp_min(1e-12)

        loss = self.source_loss(logits[:count], replace(source, y=labels, shard=WHOLE))
        if self.target_loss:
            loss = loss + self.track("loss/target", cross_entropy(logits[count:], pseudo))
        if self.disentangle:
            joint = empirical_joint(torch.cat([labels, pseudo]), logits.shape[1])
            loss = loss + self.gamma * self.disentanglement(causal, spurious, goal, joint)
            loss = loss + self.posterior_loss(spurious, joint)
        if self.intervene:
            loss = loss + self.eta * self.invariance(causal, spurious, goal, count)
        return loss

    def disentanglement(self, causal: Tensor, spurious: Tensor, goal: Tensor, joint: Tensor) -> Tensor:
        """L_dis = -I(z_c; y) + I(z_s; y) - beta I(z_s; z), with q(y | z_s) held fixed."""
        log_q = F.linear(spurious, self.posterior.weight.detach(), self.posterior.bias.detach()).log_softmax(1)
        causal_label = self.track("information/causal_label", donsker_varadhan(self.label_critic(causal), joint))
        spurious_label = self.track("information/spurious_label", club(log_q, joint))
        kept = self.track(
            "information/spurious_embedding", info_nce(self.embedding_critic(spurious) @ goal.T / goal.shape[1] ** 0.5)
        )
        return self.track("loss/disentangle", spurious_label - causal_label - self.beta * kept)

    def posterior_loss(self, spurious: Tensor, joint: Tensor) -> Tensor:
        """Fits q(y | z_s) by likelihood on a detached z_s. Only a fitted q makes Eq. 7 an upper bound."""
        return self.track("loss/posterior", -(joint * self.posterior(spurious.detach()).log_softmax(1)).sum())

    def invariance(self, causal: Tensor, spurious: Tensor, goal: Tensor, count: int) -> Tensor:
        """L_inv (Eq. 15-17): G rebuilds z from its own parts, and a source z with a target's spurious part.

        The first `count` rows are the source's. Batches come shuffled, so pairing by position is random.
        """
        donors = count + torch.arange(count, device=goal.device) % (len(goal) - count)
        own, swapped = torch.cat([causal, spurious], 1), torch.cat([causal[:count], spurious[donors]], 1)
        rebuilt, recombined = self.generator(torch.cat([own, swapped])).split([len(goal), count])
        reconstruction = self.track("loss/reconstruct", F.mse_loss(rebuilt, goal))
        return reconstruction + self.track("loss/swap", F.mse_loss(recombined, goal[:count]))

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.adam(self.parameters_outside(self.posterior)), self.adam(self.posterior.parameters())]
