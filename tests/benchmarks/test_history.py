from benchmarks.service import month, writing


def test_the_month_is_counted_and_exported(monkeypatch):
    monkeypatch.setattr(month, "REQUESTS", month.REQUESTS[3:4])
    monkeypatch.setattr(month, "EXPORTS", month.EXPORTS[1:2])
    rows = month.measure(50)
    assert len(rows) == 5
    assert all(clock >= 0 and cpu >= 0 for clock, cpu in rows.values())


def test_the_writers_load_is_that_of_36_cameras(monkeypatch):
    monkeypatch.setattr(writing, "IN_VIEW", writing.IN_VIEW[:1])
    monkeypatch.setattr(writing, "STORED_TRACKS", 100)
    ((load, *_, share),) = next(writing.writing_tables(pieces=1)).rows
    assert (load, share > 0) == ("220 pieces, 30 events", True)
