"""One frame's work on the roster's table, in a few compiled passes. What is rare is left to the associator."""

import math

import numpy as np

from hebbtrack_models import motion, views
from hebbtrack_models.arrays import Doubles, Integers, Record, Records, Singles, kernel
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association import confirmation, lifecycle, trail
from hebbtrack_workers.association.bodies import OCCLUDED_BELOW
from hebbtrack_workers.association.lifecycle import Turn, is_confirmed
from hebbtrack_workers.association.roster import Table
from hebbtrack_workers.messages import Moment, Opinions, Sightings

EVIDENCE_MEMORY_S = 1.0


@kernel
def predict(targets: Records, lives: Records, elapsed_s: float, heights: Singles, priors: Records) -> None:
    motion.predict(targets, elapsed_s, heights, priors)
    for row, life in enumerate(lives):
        priors[row].doubted = life.fresh or lifecycle.is_doubted(life)


@kernel
def match(
    table: Table, rows: Integers, columns: Integers, sightings: Sightings, opinions: Opinions, elapsed_s: float
) -> Integers:
    """Correct each body by the window that the flow gave it.

    Returns each row's window or -1, and after those the windows that start new tracks.
    """
    windows, matched = sightings.windows, np.full(len(table.targets) + len(sightings.windows), -1)
    taken, count = np.zeros(len(windows), np.bool_), len(table.targets)
    for i, column in enumerate(columns):
        matched[rows[i]], taken[column] = column, True
    motion.correct(table.targets, windows, matched, elapsed_s, sightings.heights, sightings.boxy_girth)
    motion.hide(table.targets, sightings.hiding, matched, elapsed_s, sightings.heights)
    weigh(table.evidence, table.evidence_s, windows, matched, opinions.evidence, opinions.viewed_s, elapsed_s)
    for index, window in enumerate(windows):
        if window.slot == NOBODY and not taken[index]:
            matched[count] = index
            count += 1
    return matched[:count]


@kernel
def weigh(
    sums: Doubles,
    sums_s: Doubles,
    windows: Records,
    matched: Integers,
    evidence: Singles,
    viewed_s: Doubles,
    elapsed_s: float,
) -> None:
    """Add the classifier's `evidence` to each body's fading sums, by how clear the view was."""
    kept = math.exp(-elapsed_s / EVIDENCE_MEMORY_S)
    for row in range(len(sums)):
        index = matched[row]
        if index < 0 or windows[index].support < OCCLUDED_BELOW:
            sums[row], sums_s[row] = 0.0, 0.0  # whoever comes out may not be who went in
            continue
        weight_s = viewed_s[index] * (windows[index].support * (1 - windows[index].overlap)) ** 2
        sums_s[row] = kept * sums_s[row] + weight_s
        for column in range(len(sums)):
            sums[row, column] = kept * sums[row, column] + weight_s * evidence[index, column]


@kernel
def record(table: Table, windows: Records, matched: Integers, heights: Singles, moment: Moment, seen: Records) -> int:
    """Fill the blank views `seen`, and give every trail its step. Returns the length of the longest trail."""
    views.survey(table.targets, windows, matched, heights, seen)
    longest = 0
    for row, view in enumerate(seen):
        lifecycle.record(table.lives[row], table.bodies[row], table.trails[row], table.shelves, moment, view)
        longest = max(longest, table.trails[row].count)
    return longest


@kernel
def advance(
    table: Table, seen: Records, matched: Integers, viewed_s: Doubles, now_s: float
) -> tuple[Integers, Integers, Integers]:
    """Move every life on. Returns three lists:

    - the turns that were taken, each as a row, a `Turn`, and the row that absorbs it or -1;
    - the rows whose patch is fit to learn;
    - the windows of those who are going somewhere in full view.
    """
    count = len(seen)
    turns, teaching, walking = np.empty((count, 3), np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    turned = taught = walked = 0
    for row in range(count):
        life, body, window = table.lives[row], table.bodies[row], matched[row]
        if life.over:
            continue
        turn, carrier = _turn(table, row, seen[row], now_s)
        life.over = turn == Turn.LEFT or turn == Turn.LOST or turn == Turn.ABSORBED
        turns[turned, 0], turns[turned, 1], turns[turned, 2] = row, turn.value, carrier
        turned += turn != Turn.NONE
        if window >= 0 and not life.over:
            step = trail.steps_of(table.trails[row], table.shelves)[-1]
            teaching[taught], walking[walked] = row, window
            taught += viewed_s[window] > 0 and lifecycle.teaches(life, body, step)
            walked += is_confirmed(life) and body.clear_s > 0 and not life.stopped
    return turns[:turned], teaching[:taught], walking[:walked]


@kernel
def _turn(table: Table, row: int, view: Record, now_s: float) -> tuple[Turn, int]:
    life, body, past = table.lives[row], table.bodies[row], table.trails[row]
    steps, ending = trail.steps_of(past, table.shelves), lifecycle.ending(life, body, view, now_s)
    if ending != Turn.NONE:
        return ending, -1
    if not is_confirmed(life):
        if not confirmation.is_earned(body, steps, view, life.entered):
            return Turn.NONE, -1
        life.confirmed_s, table.targets[row].confirmed = now_s, True
        trail.start_at(past, table.shelves, trail.arrival(steps))
        return Turn.STARTED, -1
    for other in range(len(table.lives) if body.part_s > lifecycle.PART_S else 0):
        whole = table.lives[other]
        if table.targets[other].slot == view.part_of and is_confirmed(whole) and not whole.over:
            return Turn.ABSORBED, other
    lifecycle.mature(life, body, now_s, table.evidence[row, row] >= 0)
    return lifecycle.change(life, body, steps[-1]), -1
