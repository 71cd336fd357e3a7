"""The parts of the HTM, stated plainly and slowly."""

import numpy as np

F = np.float32
EPSILON = F(1e-6)


def listed_segments(segments):
    """As a sorted list of `[cell, [[source, permanence], ...]]`."""
    listed = []
    for cell, slot in np.argwhere(segments.sizes).tolist():
        pairs = zip(segments.sources[cell, slot].tolist(), segments.permanences[cell, slot].tolist(), strict=True)
        listed.append([cell, sorted(map(list, list(pairs)[: segments.sizes[cell, slot]]))])
    return sorted(listed)


class PlainPooler:
    """With a permanence for every column and input."""

    def __init__(self, settings, pools):
        self.settings, self.steps, self.least_duty = settings, 0, 0
        self.pools = np.zeros((settings.columns, settings.inputs), bool)
        for row, pool in zip(self.pools, pools, strict=True):
            row[pool.inputs] = True
        self.permanences = np.zeros(self.pools.shape, F)
        self.permanences[self.pools] = np.concatenate([pool.permanences for pool in pools])
        self.overlap_duty, self.active_duty = np.zeros((2, settings.columns), F)
        self.boosts = np.ones(settings.columns, F)
        self.threshold = F(settings.connected_permanence) - EPSILON

    def compute(self, bits, learn):
        self.steps += 1
        overlaps = (self.permanences[:, bits] >= self.threshold).sum(axis=1)
        scores = overlaps.astype(F) * self.boosts
        best = np.argsort(scores, kind="stable")[-self.settings.winners :]
        winners = sorted(best[scores[best] >= self.settings.stimulus_threshold])
        if learn:
            self.learn(bits, overlaps, winners)
        return winners

    def learn(self, bits, overlaps, winners):
        settings = self.settings
        for column in winners:
            self.add(column, np.where(bits, F(settings.increment), -F(settings.decrement)))
            if (self.permanences[column] >= self.threshold).sum() < settings.stimulus_threshold:
                self.add(column, self.threshold - np.sort(self.permanences[column])[-settings.stimulus_threshold])
        period = min(settings.duty_period_steps, self.steps)
        keep, won = F((period - 1) / period), np.isin(np.arange(settings.columns), winners)
        self.overlap_duty = self.overlap_duty * keep + (overlaps > 0) * F(1 / period)
        self.active_duty = self.active_duty * keep + won * F(1 / period)
        self.add(self.overlap_duty < self.least_duty, F(settings.connected_permanence) / F(10))
        exponents = (F(settings.active_share) - self.active_duty) * F(settings.boost_strength)
        self.boosts = np.exp(exponents.astype(float)).astype(F)
        if self.steps % 50 == 0:
            self.least_duty = F(settings.least_duty_share) * self.overlap_duty.max()

    def add(self, columns, amounts):
        self.permanences[columns] = np.clip(self.permanences[columns] + amounts, 0, 1) * self.pools[columns]


class PlainMemory:
    """For settings that leave nothing to chance and reach no limit. A segment is (cell, {source: permanence})."""

    def __init__(self, settings):
        self.settings, self.segments = settings, []
        self.reset()

    def reset(self):
        self.active, self.winners = set(), set()

    def compute(self, columns, learn):
        settings, active, winners = self.settings, set(), set()
        for column in range(settings.columns):
            cells = range(column * settings.cells_per_column, (column + 1) * settings.cells_per_column)
            own = sorted((segment for segment in self.segments if segment[0] in cells), key=lambda segment: segment[0])
            matching = [segment for segment in own if self.heard(segment) >= settings.matching_threshold]
            if column not in columns:
                for _, synapses in matching if learn and settings.punishment else []:
                    self.adapt(synapses, -settings.punishment, 0)
                continue
            least = F(settings.connected_permanence) - EPSILON
            taught = [segment for segment in own if self.heard(segment, least) >= settings.activation_threshold]
            active.update([cell for cell, _ in taught] or cells)
            taught = taught or [max(matching, key=self.heard) if matching else self.start(cells, own)]
            winners.update(cell for cell, _ in taught)
            for _, synapses in taught if learn else []:
                self.adapt(synapses, settings.increment, -settings.decrement)
                synapses.update({c: max(synapses.get(c, 0), F(settings.initial_permanence)) for c in self.winners})
        self.segments = [segment for segment in self.segments if segment[1]]
        self.active, self.winners = active, winners
        return sorted(active)

    def heard(self, segment, least=0):
        return sum(permanence >= least for source, permanence in segment[1].items() if source in self.active)

    def start(self, cells, own):
        idlest = min(cells, key=[cell for cell, _ in own].count)
        self.segments.append((min(self.winners.intersection(cells), default=idlest), {}))
        return self.segments[-1]

    def adapt(self, synapses, if_on, if_off):
        changed = {source: value + F(if_on if source in self.active else if_off) for source, value in synapses.items()}
        kept = {source: min(value, F(1)) for source, value in changed.items() if value >= EPSILON}
        synapses.clear()
        synapses.update(kept if len(kept) >= self.settings.matching_threshold else {})

    def listed_segments(self):
        return sorted([cell, sorted([s, float(p)] for s, p in synapses.items())] for cell, synapses in self.segments)
