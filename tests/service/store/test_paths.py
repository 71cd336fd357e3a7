import numpy as np
import pytest
import sqlalchemy as sa

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import paths
from hebbtrack.store.tables import path_chunks
from hebbtrack_workers.results import PATH_POINT, PathPiece
from tests.support.records import NOON, walk


def write(connection: sa.Connection, track: int, piece: PathPiece, folded: bool = True) -> None:
    paths.append(connection, [(track, piece)])
    if folded:
        paths.fold(connection, track)


def wander(random: np.random.Generator, start: float, count: int) -> PathPiece:
    points = np.zeros(count, PATH_POINT)
    points["time"] = start + np.cumsum(random.uniform(0.03, 0.05, count))
    points["frame"] = random.integers(2**40) + np.arange(count)
    points["box"] = random.uniform(-0.2, 1.2, 4) + np.cumsum(random.normal(0, 0.003, (count, 4)), axis=0)
    points["occluded"] = random.random(count) < 0.1
    points["world"] = np.nan
    return PathPiece("a", start, points)


@pytest.mark.parametrize("seed", range(5))
def test_pieces_that_reach_back_leave_the_same_path_as_in_a_plain_array(database, seed):
    random = np.random.default_rng(seed)
    expected = np.zeros(0, PATH_POINT)
    with database.transaction() as connection:
        write(connection, 2, walk("other", range(5)))
        for _ in range(40):
            reach = random.choice([1, 20, 300], p=[0.5, 0.4, 0.1])
            start = expected["time"][-min(reach, len(expected))] if len(expected) else NOON
            piece = wander(random, start, random.choice([0, 25, 256, 300]))
            count = len(piece.points)
            piece.points["world"] = np.where(random.random((count, 1)) < 0.1, np.nan, random.normal(0, 50, (count, 2)))
            expected = np.concatenate([expected[expected["time"] < start], piece.points])
            write(connection, 1, piece, folded=random.random() < 0.3)
            assert paths.points_after(connection, 1, -1, 10**6)["frame"].tolist() == expected["frame"].tolist()
        pages = [paths.points_after(connection, 1, -1, 300)]
        while len(pages[-1]) == 300:
            pages.append(paths.points_after(connection, 1, to_ms(pages[-1]["time"][-1]), 300))
        assert len(paths.points_after(connection, 2, -1, 300)) == 5
    stored = np.concatenate(pages)
    np.testing.assert_array_equal(stored[["frame", "occluded"]], expected[["frame", "occluded"]])
    np.testing.assert_allclose(stored["time"], expected["time"], rtol=0, atol=0.00051)
    np.testing.assert_allclose(stored["box"], expected["box"], rtol=0, atol=0.000051)
    np.testing.assert_allclose(stored["world"], expected["world"], rtol=0, atol=0.00053)


def test_a_point_costs_a_few_bytes(database):
    with database.transaction() as connection:
        write(connection, 1, wander(np.random.default_rng(0), NOON, 1000))
        assert connection.scalar(sa.select(sa.func.sum(sa.func.length(path_chunks.c.points)))) < 8 * 1000


@pytest.mark.parametrize("folded", [False, True])
def test_points_that_do_not_move_on_in_time_are_left_out(database, folded):
    piece = walk("a", range(5))
    piece.points["time"] = NOON + np.array([0, 0.0001, 1, 0.5, 2])
    with database.transaction() as connection:
        write(connection, 1, piece, folded)
        assert paths.points_after(connection, 1, -1, 10)["frame"].tolist() == [0, 2, 4]
