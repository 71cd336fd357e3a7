import asyncio
import threading

import sqlalchemy as sa

from hebbtrack.store import log, tables, upkeep
from hebbtrack.store.upkeep import Upkeep
from hebbtrack.store.writer import Writer


def test_the_journal_is_emptied_though_someone_is_always_reading(database, monkeypatch):
    monkeypatch.setattr(upkeep, "MAX_JOURNAL_BYTES", 6_000_000)
    monkeypatch.setattr(upkeep, "ROUND_S", 0.01)
    stop = threading.Event()

    def read_hand_over_hand() -> None:
        held = None
        while not stop.is_set():
            view = database.transaction()
            log.last_seq(view.__enter__())
            if held:
                held.__exit__(None, None, None)
            held = view
            stop.wait(0.02)
        held.__exit__(None, None, None)

    async def write_until_it_has_shrunk_thrice() -> list[int]:
        writer = Writer(database, lambda _: None)
        chores, sizes, peaks = Upkeep(database, writer, None), [0], []
        row = sa.insert(tables.thumbnails).prefix_with("OR REPLACE")
        while len(peaks) < 3 and sizes[-1] < 100_000_000:
            jpeg = bytes([len(sizes) % 256]) * 100_000
            await writer.write(lambda t, jpeg=jpeg: t.connection.execute(row, {"track": 1, "jpeg": jpeg}))
            sizes.append(database.journal_bytes())
            if sizes[-1] < sizes[-2]:
                peaks.append(sizes[-2])
        await chores.close()
        await writer.close()
        return peaks

    reader = threading.Thread(target=read_hand_over_hand)
    reader.start()
    try:
        peaks = asyncio.run(write_until_it_has_shrunk_thrice())
    finally:
        stop.set()
        reader.join()
    assert len(peaks) == 3
