"""Fallas Moya's feed-forward network (section 3.5): 1,536 inputs, 80 hidden neurons and an output for each class.

scikit-learn fixes the number of outputs, so the network holds silent spare ones, which new labels take and forgotten
labels give back. Each output is a logistic curve of its own, not a softmax, so that all of them can say "not mine".
"""

from collections.abc import Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.rehearsal import Rehearsal

HIDDEN_NEURONS = 80
FIRST_OUTPUTS = 16  # doubled whenever they run out
REHEARSED = 31  # kept codes beside each new one; with fewer, a step costs nearly as much
INPUT_GAIN = 16.0  # the length of an input, which starts the hidden neurons off in the bend of their curve
LEARNING_RATE = 0.2  # it never falls, as new classes never stop coming
WEIGHT_DECAY = 0.01  # or endless learning would saturate the hidden layer; it also wears away forgotten labels
SILENT_BIAS = -20.0  # a spare output is then so near its target of 0 that it teaches the hidden layer nothing
FIRST_SLOPE, FIRST_BIAS = 12.0, -8.0  # a new output says 0.98 of its first code, and 0.5 of one two thirds alike


class Ann:
    def __init__(self, *, seed: int = 0) -> None:
        self._seed = seed
        self._rehearsal = Rehearsal(np.random.default_rng(seed))
        self._network = _silent_network(FIRST_OUTPUTS, seed)
        self._outputs: dict[int, int] = {}

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return dense_sift.encode(patches, masks)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        """One step of back-propagation for each code, among kept codes of all classes."""
        for code, label in zip(codes, labels, strict=True):
            if label not in self._outputs:
                self._open_output(code, label)
            self._rehearsal.add(code, label)
            kept, kept_labels = self._rehearsal.draw(REHEARSED)
            outputs = [self._outputs[each] for each in (label, *kept_labels)]
            self._step(_inputs(np.vstack([code, kept])), outputs)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        result = no_opinions(codes, labels)
        known = {column: self._outputs[label] for column, label in enumerate(labels) if label in self._outputs}
        if known and len(codes):
            result[:, list(known)] = self._network.predict_proba(_inputs(codes))[:, list(known.values())]
        return result

    def forget(self, label: int) -> None:
        self._rehearsal.forget(label)
        if label in self._outputs:
            _connect(self._network, self._outputs.pop(label), 0.0, SILENT_BIAS)

    def _step(self, inputs: Singles, outputs: list[int]) -> None:
        losses = self._network.loss_curve_ = []  # it would grow by one at every step, for ever
        self._network.partial_fit(inputs, np.equal.outer(outputs, self._network.classes_))
        if not losses:  # scikit-learn catches Ctrl-C during a step, and only warns
            raise KeyboardInterrupt

    def _open_output(self, code: Singles, label: int) -> None:
        """Point a spare output at the hidden layer's response to `code`, so that one sample is enough."""
        if len(self._outputs) == self._network.n_outputs_:
            self._grow()
        output = self._outputs[label] = min(set(range(self._network.n_outputs_)) - set(self._outputs.values()))
        hidden = np.tanh(_inputs(code) @ self._network.coefs_[0] + self._network.intercepts_[0])
        _connect(self._network, output, FIRST_SLOPE * hidden / max(hidden @ hidden, 1), FIRST_BIAS)

    def _grow(self) -> None:
        old, new = self._network, _silent_network(2 * self._network.n_outputs_, self._seed)
        new.coefs_[0], new.intercepts_[0] = old.coefs_[0], old.intercepts_[0]
        _connect(new, slice(old.n_outputs_), old.coefs_[1], old.intercepts_[1])
        self._network = new


def _inputs(codes: Singles) -> Singles:
    """SIFT values are never negative, and gradient descent is slow on inputs that all lean one way."""
    centred: Singles = codes - codes.mean(axis=-1, keepdims=True)
    return centred * np.float32(INPUT_GAIN / dense_sift.LENGTH)


def _silent_network(outputs: int, seed: int) -> MLPClassifier:
    """With no momentum, the weights are the network's whole state, and may be set between steps."""
    network = MLPClassifier(
        (HIDDEN_NEURONS,),
        "tanh",
        solver="sgd",
        alpha=WEIGHT_DECAY,
        learning_rate_init=LEARNING_RATE,
        momentum=0,
        nesterovs_momentum=False,
        shuffle=False,
        random_state=np.random.RandomState(seed),
    )
    # Only a first step makes the weights. A table of flags as its target asks for logistic outputs.
    network.partial_fit(
        np.zeros((outputs, dense_sift.VALUES), np.float32), np.eye(outputs, dtype=bool), classes=range(outputs)
    )
    _connect(network, slice(None), 0.0, SILENT_BIAS)
    return network


def _connect(network: MLPClassifier, outputs: int | slice, weights: Singles | float, biases: Singles | float) -> None:
    network.coefs_[1][:, outputs] = weights
    network.intercepts_[1][outputs] = biases
