"""The network that common/web/content/model.c runs, and its training by gradient descent."""

import random
from dataclasses import dataclass

import numpy as np
from examples import Example, Floats
from scipy.sparse import csr_matrix

WIDTH, ROUNDS = 16, 2  # as in model.c
EPOCHS, PAGES_IN_A_BATCH, RATE, DECAY, DROPOUT = 20, 16, 0.006, 0.4, 0.2


@dataclass
class Batch:
    """Several pages as one graph. Each relation is a matrix that sums the far ends of its edges."""
    features: Floats
    relations: list[csr_matrix]
    labels: Floats
    weights: Floats


def batch_of(examples: list[Example]) -> Batch:
    starts = np.cumsum([0] + [len(example.features) for example in examples])
    edges = np.concatenate([example.edges for example in examples])
    shifts = np.repeat(starts[:-1], [len(example.edges) for example in examples])
    relations = []
    for relation in range(examples[0].relations):
        own = edges["relation"] == relation
        ends = edges["near"][own] + shifts[own], edges["far"][own] + shifts[own]
        relations.append(csr_matrix((edges["weight"][own], ends), shape=(starts[-1], starts[-1])))
    return Batch(np.concatenate([example.features for example in examples]), relations,
                 np.concatenate([example.labels for example in examples]),
                 np.concatenate([example.weights for example in examples]))


class Network:
    """Each layer is a matrix whose last row is its bias. The last layer has one output: the log odds."""

    def __init__(self, features: int, relations: int, seed: int = 0) -> None:
        self.chance = np.random.default_rng(seed)
        shapes = [(features, WIDTH)] + [((relations + 1) * WIDTH, WIDTH)] * ROUNDS + [(WIDTH, 1)]
        self.layers: list[Floats] = [
            self.chance.normal(0, rows ** -0.5, (rows + 1, columns)).astype(np.float32) for rows, columns in shapes]

    def forward(self, batch: Batch, features: Floats) -> list[tuple[Floats, Floats]]:
        """The input and the output of each layer."""
        steps: list[tuple[Floats, Floats]] = []
        state = features
        for layer in self.layers:
            is_round = 0 < len(steps) <= ROUNDS
            given = np.hstack([state] + [relation @ state for relation in batch.relations]) if is_round else state
            state = given @ layer[:-1] + layer[-1]
            if len(steps) <= ROUNDS:
                state = np.maximum(state, 0)
            steps.append((given, state))
        return steps

    def predict(self, batch: Batch) -> Floats:
        return self.forward(batch, batch.features)[-1][1][:, 0]

    def gradients(self, batch: Batch) -> list[Floats]:
        """Of the weighted cross entropy. Features are hidden at random, since other sites have other habits."""
        shown = self.chance.random(batch.features.shape[1]) >= DROPOUT
        steps = self.forward(batch, batch.features * (shown / (1 - DROPOUT)).astype(np.float32))
        chances = 0.5 + 0.5 * np.tanh(steps[-1][1][:, 0] / 2)
        error = ((chances - batch.labels) * batch.weights)[:, None]
        gradients: list[Floats] = []
        for depth in reversed(range(len(steps))):
            gradients.insert(0, np.vstack([steps[depth][0].T @ error, error.sum(0)]))
            if depth:
                own, *related = np.hsplit(error @ self.layers[depth][:-1].T, len(steps[depth][0][0]) // WIDTH)
                error = own + sum(relation.T @ part for relation, part in zip(batch.relations, related))
                error *= steps[depth - 1][1] > 0
        return gradients

    def train(self, examples: list[Example]) -> None:
        """AdamW, at a rate that falls to zero."""
        order = random.Random(0)
        examples = order.sample(examples, len(examples))
        batches = [batch_of(examples[i:i + PAGES_IN_A_BATCH]) for i in range(0, len(examples), PAGES_IN_A_BATCH)]
        schedule = [batch for _ in range(EPOCHS) for batch in order.sample(batches, len(batches))]
        means, squares = [0 * layer for layer in self.layers], [0 * layer for layer in self.layers]
        for step, batch in enumerate(schedule, 1):
            rate = RATE * (1 - step / len(schedule))
            for layer, gradient, mean, square in zip(self.layers, self.gradients(batch), means, squares):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient ** 2 - square)
                layer -= rate * (mean / (np.sqrt(square / (1 - 0.99 ** step)) + 1e-6) + DECAY * layer)
