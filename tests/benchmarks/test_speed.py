from benchmarks.speed import speed_tables
from benchmarks.speed.chart import draw_chart
from benchmarks.speed.run import Finding, Run


def test_a_finding_says_whether_its_target_is_met():
    assert Finding("Delay", 20.04, 20, "ms").row() == ["Delay", "at most 20 ms", "20 ms", "NO"]
    assert Finding("Cameras", 36, 36, more_is_better=True).row() == ["Cameras", "at least 36", "36", "yes"]


def test_a_brief_run_tracks_people_and_keeps_its_videos(tmp_path):
    run = Run(data=None, cache=tmp_path, repeats=1, peers=False, chart=None, length=0.05)
    people, findings = speed_tables(run, ["people"])
    nobody, few, _ = (tracks for _, tracks, _ in people.rows)
    assert nobody == 0 < few
    assert len(findings.rows) == len(list(tmp_path.glob("*.mp4"))) == 3


def test_the_chart_is_drawn(tmp_path):
    draw_chart(tmp_path / "speed.png", "Title", {"ours": 1.3}, {"theirs": 2.7})
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")
