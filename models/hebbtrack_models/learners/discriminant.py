"""One inner node of Weng and Hwang's tree: two sets of clusters, the subspace between them, and a likelihood in it."""

from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Singles, kernel
from hebbtrack_models.learners import inplace

CLUSTERS = 6  # q
SWITCH_SAMPLES = 11  # n_s: an estimate is fully trusted once it has this many samples for each of its parameters
LEAST_VARIANCE = 1.0  # grey levels squared; windows that repeat exactly have none


class Discriminant(NamedTuple):
    basis: Singles
    """Orthonormal rows that span the differences between the x-clusters' centres."""
    centres: Doubles
    precisions: Doubles
    log_determinants: Doubles

    def surprises(self, windows: Bytes) -> Doubles:
        """The size-dependent negative log-likelihood of each window in each cluster, less its constant term."""
        offsets = (windows @ self.basis.T)[:, None] - self.centres
        squares = np.einsum("nci,cij,ncj->nc", offsets, self.precisions, offsets)
        return np.asarray((squares + self.log_determinants) / 2)


@kernel
def absorb(mean: Singles, count: int, sample: Bytes | Singles) -> None:
    """The amnesic average, where `sample` is number `count`."""
    rate = np.float32((1 + inplace.amnesia(count)) / count)
    for i in range(len(mean)):
        mean[i] += rate * (np.float32(sample[i]) - mean[i])


@kernel
def cluster(windows: Bytes, outputs: Singles, classes: Integers) -> tuple[Singles, Integers]:
    """Double clustering: each window joins the x-cluster whose y-cluster is nearest to its output, `outputs[class]`.

    Each of the first `CLUSTERS` classes starts a pair of clusters. Returns the x-centres, and each window's cluster.
    """
    pairs = min(CLUSTERS, len(outputs))
    x_centres, y_centres = np.zeros((2, pairs, windows.shape[1]), np.float32)
    counts, joined = np.zeros(pairs, np.int64), np.empty(len(windows), np.int64)
    started, founder = 0, np.zeros(len(outputs), np.bool_)
    for n, kind in enumerate(classes):
        if started < pairs and not founder[kind]:
            joined[n], founder[kind], started = started, True, started + 1
        else:
            joined[n] = _nearest(y_centres[:started], outputs[kind])
        counts[joined[n]] += 1
        absorb(y_centres[joined[n]], counts[joined[n]], outputs[kind])
        absorb(x_centres[joined[n]], counts[joined[n]], windows[n])
    return x_centres, joined


@kernel
def _nearest(centres: Singles, point: Singles) -> int:
    squares = np.empty(len(centres), np.float32)
    for n in range(len(centres)):
        total = np.float32(0)
        for i in range(len(point)):
            total += (centres[n, i] - point[i]) ** 2
        squares[n] = total
    return int(squares.argmin())


def scatter_weights(samples: int, clusters: int) -> Doubles:
    """The shares of the Euclidean, the Mahalanobis and the Gaussian likelihood, by the samples that each rests on."""
    spare = max(samples - clusters, 0)
    euclidean, mahalanobis = (samples - 1) * (clusters - 1), 2 * spare / clusters
    bounds = np.array([min(euclidean, SWITCH_SAMPLES), min(mahalanobis, SWITCH_SAMPLES), mahalanobis / clusters])
    return np.asarray(bounds / bounds.sum())


def fit(windows: Bytes, outputs: Singles, classes: Integers) -> Discriminant:
    """From windows of two classes or more, in the order in which they came."""
    x_centres, joined = cluster(windows, outputs, classes)
    basis = np.ascontiguousarray(np.linalg.qr((x_centres[1:] - x_centres[0]).T).Q.T, np.float32)
    centres = (x_centres @ basis.T).astype(np.float64)
    offsets = windows @ basis.T - centres[joined]
    own = np.array([offsets[joined == n].T @ offsets[joined == n] / np.sum(joined == n) for n in range(len(centres))])
    within = offsets.T @ offsets / len(offsets)
    sphere = np.eye(len(basis)) * max(np.trace(within) / len(basis), LEAST_VARIANCE)
    euclidean, mahalanobis, gaussian = scatter_weights(len(windows), len(centres))
    scatters = euclidean * sphere + mahalanobis * within + gaussian * own
    return Discriminant(basis, centres, np.linalg.inv(scatters), np.linalg.slogdet(scatters).logabsdet)
