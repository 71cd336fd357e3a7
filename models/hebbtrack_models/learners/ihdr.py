"""`ihdr`: Weng and Hwang's incremental hierarchical discriminant regression tree.

A label's output y is the amnesic mean of its windows. Leaves keep windows as prototypes. One that has enough of them,
of more than one label, becomes an inner node, whose clusters then stay as they are.

Their tree only grows. Here a node is felled when a label that shaped it is forgotten, or when it has lost more
prototypes than it holds. Its prototypes are planted again a few at a time, and until then every search looks at them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners import discriminant, grey
from hebbtrack_models.learners.discriminant import CLUSTERS, Discriminant
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.window_store import WindowStore

SAMPLES_A_PARAMETER = 5  # b_s: a leaf spawns once 2 (n - q) / q^2 is above it
LEAF_PROTOTYPES = SAMPLES_A_PARAMETER * CLUSTERS**2 // 2 + CLUSTERS
SEARCH_WIDTH = 4  # k: the nodes that a search keeps at each level
DEEPEST = 12  # windows that no subspace can part would spawn for ever
REPLANTED = 4  # with each window that is learned


@dataclass(eq=False, slots=True)
class Node:
    prototypes: dict[int, int] = field(default_factory=dict)
    """The label of each row of the store that is in or below this node, in the order in which they came."""
    departed: int = 0
    discriminant: Discriminant | None = None
    shaped_by: frozenset[int] = frozenset()
    children: list["Node"] = field(default_factory=list)


@dataclass(slots=True)
class Output:
    mean: Singles
    count: int = 0


class Ihdr:
    def __init__(self) -> None:
        self._store = WindowStore()
        self._outputs: dict[int, Output] = {}
        self._unplanted: dict[int, int] = {}
        self.root = Node()

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return grey.windows(patches)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            row = self._store.add(code, label, self._release)
            output = self._outputs.setdefault(label, Output(np.zeros(grey.PIXELS, np.float32)))
            output.count += 1
            discriminant.absorb(output.mean, output.count, code)
            for waiting in list(islice(self._unplanted, REPLANTED)):
                self._plant(waiting, self._unplanted.pop(waiting))
            self._plant(row, label)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """A label scores by its nearest prototype in the leaves that are reached, or by its newest if that is nearer.

        The newest is there so that a label which no such leaf holds has a score too.
        """
        result = no_opinions(codes, labels)
        known = {column: label for column, label in enumerate(labels) if label in self._store.rows}
        places = {label: place for place, label in enumerate(self._store.rows)}
        always = self._unplanted | {rows[-1]: label for label, rows in self._store.rows.items()}
        for scores, window in zip(result, codes.astype(np.uint8), strict=True):
            groups = [always, *(leaf.prototypes for leaf in self._search(window))]
            squares = grey.squared_differences(self._store.windows, np.fromiter(chain(*groups), np.int64), window)
            nearest = np.full(len(places), np.inf, np.float32)
            owners = np.array([places[label] for group in groups for label in group.values()], np.int64)
            np.minimum.at(nearest, owners, squares)
            scores[list(known)] = grey.likeness(np.sqrt(nearest[[places[label] for label in known.values()]]))
        return result

    def forget(self, label: int) -> None:
        self._remove(set(self._store.rows.get(label, ())), label)
        self._store.forget(label)

    def _search(self, window: Bytes) -> Iterator[Node]:
        """The leaves of a search that keeps the likeliest nodes of each level.

        Subspaces differ from node to node, so a way costs the sum of how much less likely each turn is than the best.
        The way that `_plant` takes costs nothing, and is always kept.
        """
        level = [(0.0, self.root)]
        while level:
            below: list[tuple[float, Node]] = []
            for cost, node in level:
                if node.discriminant is None:
                    yield node
                else:
                    surprises = node.discriminant.surprises(window[None])[0]
                    below += zip((cost + surprises - surprises.min()).tolist(), node.children, strict=True)
            level = sorted(below, key=lambda way: way[0])[:SEARCH_WIDTH]

    def _plant(self, row: int, label: int) -> None:
        node, depth = self.root, 0
        while node.discriminant is not None:
            node.prototypes[row] = label
            node, depth = node.children[node.discriminant.surprises(self._store.windows[row][None]).argmin()], depth + 1
        node.prototypes[row] = label
        if depth < DEEPEST and len(node.prototypes) > LEAF_PROTOTYPES and len(set(node.prototypes.values())) > 1:
            self._spawn(node)

    def _spawn(self, leaf: Node) -> None:
        windows = self._store.windows[list(leaf.prototypes)]
        classes = {label: kind for kind, label in enumerate(dict.fromkeys(leaf.prototypes.values()))}
        outputs = np.array([self._outputs[label].mean for label in classes])
        kinds = np.array([classes[label] for label in leaf.prototypes.values()])
        leaf.discriminant = discriminant.fit(windows, outputs, kinds)
        leaf.shaped_by, leaf.departed = frozenset(classes), 0
        leaf.children = [Node() for _ in leaf.discriminant.centres]
        branches = leaf.discriminant.surprises(windows).argmin(axis=1)
        for (row, label), branch in zip(leaf.prototypes.items(), branches, strict=True):
            leaf.children[branch].prototypes[row] = label

    def _release(self, label: int, row: int) -> None:
        self._remove({row}, label if len(self._store.rows[label]) == 1 else None)

    def _remove(self, rows: set[int], forgotten: int | None) -> None:
        """Take those rows out, and the label too if they are the last of it."""
        if forgotten is not None:
            self._outputs.pop(forgotten, None)
        for row in rows:
            self._unplanted.pop(row, None)
        self._prune(self.root, rows, forgotten)

    def _prune(self, node: Node, rows: set[int], forgotten: int | None) -> set[int]:
        """Returns the rows that are no longer in or below the node: those given, and those of the nodes it felled."""
        gone = {row for row in rows if row in node.prototypes}
        node.departed += len(gone)
        if node.children and (forgotten in node.shaped_by or node.departed > len(node.prototypes) - len(gone)):
            self._unplanted |= {row: label for row, label in node.prototypes.items() if row not in gone}
            gone = set(node.prototypes)
            node.discriminant, node.shaped_by, node.children = None, frozenset(), []
        elif gone or forgotten is not None:
            gone = gone.union(*[self._prune(child, gone, forgotten) for child in node.children])
        for row in gone:
            del node.prototypes[row]
        return gone
