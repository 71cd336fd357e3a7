from typer.testing import CliRunner

from benchmarks.__main__ import app
from benchmarks.footage import DATA_VARIABLE
from benchmarks.table import Table


def run(*arguments):
    return CliRunner().invoke(app, arguments, env={DATA_VARIABLE: None, "COLUMNS": "1000"})


def test_a_table_is_padded_markdown():
    table = Table("Title", ("Name", "HOTA", "N"), [("a", 61.26, 7), ("longer", 100.0, 12)], "A note.")
    assert table.markdown().splitlines() == [
        "## Title",
        "",
        "| Name   |  HOTA |   N |",
        "| ------ | ----: | --: |",
        "| a      |  61.3 |   7 |",
        "| longer | 100.0 |  12 |",
        "",
        "A note.",
    ]


def test_a_scene_is_scored_by_name():
    result = run("scenes", "low-rate")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[4].startswith("| low-rate |")


def test_an_unknown_scene_is_refused():
    result = run("scenes", "hail")
    assert result.exit_code == 2
    assert "there is no scene 'hail'" in result.stderr


def test_a_folder_without_the_footage_is_refused(tmp_path):
    result = run("--data", str(tmp_path), "accuracy")
    assert result.exit_code == 2
    assert "has no folder PETS09-S2L1" in result.stderr


def test_it_says_what_it_leaves_out_without_real_footage():
    assert DATA_VARIABLE in run("recognition").stderr
