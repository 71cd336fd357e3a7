import pytest

from tests.docs.stage import staged


@pytest.fixture(scope="module")
def stage(tmp_path_factory, mediamtx):
    with staged(tmp_path_factory.mktemp("stage"), mediamtx) as stage:
        yield stage
