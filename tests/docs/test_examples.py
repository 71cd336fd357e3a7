"""Every example in the README and under docs/, against one real service. A new one is found with no edit here.

One that needs a new input file, or a Python name that it does not define, gets it from `stage` or `givens`.
"""

import re
from functools import partial

import pytest

from tests.docs.blocks import CHECKOUT, PAGES, Block, Command, blocks_of, commands_of
from tests.docs.browsing import run_javascript
from tests.docs.likeness import is_like
from tests.docs.running import run_command, run_python
from tests.docs.samples import check_csv, check_json, check_yaml
from tests.docs.stage import Desk

SHELLS = ("sh", "console")
CHECKS = {"python": run_python, "js": run_javascript, "yaml": check_yaml, "json": check_json, "csv": check_csv}
# Diagrams and log lines, a systemd unit, and the config of nginx.
NOT_PROGRAMS = ("", "text", "ini", "nginx")
# These install software, need root or a daemon, or run the tests and benchmarks themselves.
CANNOT_RUN = re.compile(
    r"(HEBBTRACK_DATA=\S+ )?(make|pip install|docker|systemctl|sudo -u hebbtrack|\.venv/bin/pytest) "
)


def examples(desk: Desk, block: Block) -> list[tuple[str, partial]]:
    if block.language in SHELLS:
        commands = [command for command in commands_of(block) if not CANNOT_RUN.match(command.text)]
        return [(command.text, partial(run_command, desk, command)) for command in commands]
    if block.language in NOT_PROGRAMS:
        assert not re.search(r"^(\$ |hebbtrack |curl |import )", block.text, re.MULTILINE), "name this block's language"
        return []
    return [(block.language, partial(CHECKS[block.language], desk, block.text))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_works(stage, page, tmp_path):
    stage.reset()
    desk, failures = Desk(stage, page, tmp_path / "desk"), []
    for block in blocks_of(page.read_text()):
        for name, check in examples(desk, block):
            try:
                check()
            except Exception as error:
                failures.append(f"{page.relative_to(CHECKOUT)}:{block.line}: {name}\n{type(error).__name__}: {error}")
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("sh", "curl http://127.0.0.1:8000/v1/tracks | cat", "status 22"),
        ("console", '$ curl http://127.0.0.1:8000/healthz\n{"state": "ok"}', "it printed"),
        ("sh", "echo 192.0.2.10", "nothing to stand for 192.0.2.10"),
        ("python", "sorted([2, 1])  # (1, 2)", "it printed"),
        ("python", "for nothing in []:\n    print(nothing)", "printed nothing"),
        ("yaml", "cameras: [{id: door, fps: 5}]", "fps is not a known key"),
        ("json", '{"type": "heartbeat", "log_id": "a", "last_seq": 1, "seq": 1}', "fits no schema"),
    ],
)
def test_a_broken_example_is_noticed(stage, tmp_path, language, text, complaint):
    ((_, check),) = examples(Desk(stage, PAGES[0], tmp_path / "desk"), Block(1, language, f"{text}\n"))
    with pytest.raises(Exception, match=complaint):
        check()


def test_commands_are_told_from_their_output():
    (block,) = blocks_of("- In a list:\n  ```console\n  $ cat <<END\n  in\n  END\n  out\n  $ a \\\n    'b\n  c'\n  ```")
    assert list(commands_of(block)) == [Command("cat <<END\nin\nEND", "out\n"), Command("a \\\n  'b\nc'")]


@pytest.mark.parametrize(
    ("shown", "real", "alike"),
    [
        ("hall.mp4: 21 tracks in 795 frames", "first\nhall.mp4: 3 tracks in 130 frames\n", True),
        ("hall.mp4: 21 tracks in 795 frames", "hall.mp4: 3 visits in 130 frames", False),
        ("Codec h264\nSize 1920x1080", "Codec   h264\nSize    320x288", True),
        ("Codec h264\nSize 1920x1080", "Size 320x288\nCodec h264", False),
        ('{"items": [{"id": "a", "speed": 1}]}', '{"items": [{"id": "b", "speed": 0.5, "more": 1}]}', True),
        ('{"items": [{"id": "a"}]}', '{"items": []}', False),
    ],
)
def test_outputs_may_differ_only_in_their_values(shown, real, alike):
    assert is_like(shown, real) == alike
