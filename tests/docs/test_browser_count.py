"""The counter of docs/client.md, through retractions and an outage of a real service."""

from contextlib import ExitStack, closing
from dataclasses import replace

from benchmarks.service.hostless import serving_hostless
from hebbtrack.store.database import Database
from hebbtrack_workers.results import Direction, EventType
from tests.docs.blocks import CHECKOUT, blocks_of
from tests.docs.browsing import page_running
from tests.support.ports import free_port
from tests.support.records import ended, started, store
from tests.support.service import TOKEN, eventually


def crossed(track, key, direction, line="entrance"):
    fields = {"state": None, "started_at": None, "line": line, "direction": Direction(direction), "key": key}
    return replace(started(track, camera="door"), type=EventType.LINE_CROSSED, **fields)


def retracted(event):
    return replace(event, type=EventType.EVENT_RETRACTED, undoes=event.type)


def test_the_count_is_right_after_an_outage_and_retractions(tmp_path):
    (script,) = [block.text for block in blocks_of((CHECKOUT / "docs/client.md").read_text()) if block.language == "js"]
    path, port = tmp_path / "data/hebbtrack.db", str(free_port())
    path.parent.mkdir()
    anna, bert = started("anna", camera="door"), started("bert", camera="door")
    earlier, undone = crossed("anna", "1", "in"), crossed("bert", "2", "out")
    kept = [crossed("bert", "3", "in"), crossed("bert", "4", "out"), crossed("bert", "5", "in")]
    with closing(Database(path)) as database:
        store(database, [anna, earlier, ended(anna, 1)])
    with ExitStack() as first:
        served = first.enter_context(serving_hostless(tmp_path, HEBBTRACK_PORT=port))
        with page_running(script.replace(":8000", f":{port}"), served.url, TOKEN) as (page, said):
            eventually(lambda: page.title() == "0 in, 0 out")
            first.close()
            with closing(Database(path)) as database:
                missed = [undone, crossed("bert", "6", "in", "other"), retracted(earlier), retracted(undone), *kept]
                store(database, [bert, *missed, ended(bert, 1)], epoch=9)
            with serving_hostless(tmp_path, HEBBTRACK_PORT=port) as served_again:
                eventually(lambda: page.title() == "2 in, 1 out")
                retractions = served_again.items("/v1/events", type="event.retracted")
    assert [event["key"] for event in retractions if "target" in event] == ["1", "2"]
    assert not any("missed" in line for line in said)
