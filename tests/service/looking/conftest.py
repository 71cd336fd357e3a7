import pytest

from tests.support.visits import there_and_back


@pytest.fixture(scope="session")
def seen():
    """By frame, the true boxes of `there_and_back`, as x1, y1, x2, y2, score and label. Person 2 passes for a dog."""
    frames = {}
    for row in there_and_back().truth():
        box = (row.left, row.top, row.left + row.width, row.top + row.height)
        frames.setdefault(row.frame, []).append((*box, 0.9, "Person" if row.id == 1 else "Dog"))
    return frames


@pytest.fixture(scope="session")
def boxes_file(seen, tmp_path_factory):
    """Of person 1 alone."""
    path = tmp_path_factory.mktemp("boxes") / "det.txt"
    kept = ((frame, *row) for frame, rows in seen.items() for row in rows if row[5] == "Person")
    path.write_text("".join(f"{n},-1,{x1},{y1},{x2 - x1},{y2 - y1},0.9\n" for n, x1, y1, x2, y2, *_ in kept))
    return path
