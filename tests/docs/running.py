"""Running shell commands and Python programs from the manual."""

import ast
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.docs.blocks import Command
from tests.docs.likeness import is_like
from tests.docs.stage import Desk
from tests.support.service import PATIENCE_S, eventually

SERVES = re.compile(r"\bhebbtrack (serve|demo)\b")
# These go on until Ctrl-C, which they get once they have printed something.
ENDLESS = re.compile(r"\bhebbtrack events\b(?!.*--stored)|\.(events|frames|messages)\(|\bwhile True\b")
ADDS_A_CAMERA = re.compile(r'"id": "([\w.-]+)"|add_camera\(\s*"([\w.-]+)"')
# Then it writes down its variables, PWD among them, for the next command.
SCRIPT = 'set -aeo pipefail\n{command}\nenv -0 > "$HOME/.variables"'


def run_command(desk: Desk, command: Command) -> None:
    script = SCRIPT.format(command=desk.localised(command.text))
    own_port = {"HEBBTRACK_PORT": "0"} if SERVES.search(command.text) else {}
    _run(desk, ["bash", "-c", script], command, desk.variables | own_port)
    if (saved := desk.root / ".variables").exists():
        desk.variables = dict(entry.split("=", 1) for entry in saved.read_text().split("\0")[:-1])
        desk.cwd = Path(desk.variables["PWD"])
        saved.unlink()


def run_python(desk: Desk, text: str) -> None:
    """An expression with a literal for its comment must give something like that."""
    lines, shown = text.splitlines(), []
    for number, line in enumerate(lines):
        code, _, comment = line.partition("  # ")
        with suppress(SyntaxError, ValueError):
            ast.literal_eval(comment)
            ast.parse(code.strip(), mode="eval")
            printing = code.strip() if code.strip().startswith("print(") else f"print(repr({code.strip()}))"
            lines[number] = code.replace(code.strip(), printing)
            shown.append(comment)
    (program := desk.root / "example.py").write_text(desk.localised("\n".join(lines)))
    arguments = [sys.executable, Path(__file__).with_name("givens.py"), program]
    _run(desk, arguments, Command(text, "\n".join(shown)), desk.variables)


def _run(desk: Desk, arguments: list[object], example: Command, variables: dict[str, str]) -> None:
    if adding := ADDS_A_CAMERA.search(example.text):
        desk.stage.served.http.delete(f"/v1/cameras/{adding[adding.lastindex]}")
    shown, serves = desk.localised(example.output), SERVES.search(example.text)
    paths = printed, complained = desk.root / ".stdout", desk.root / ".stderr"

    def output() -> str:
        return "".join(path.read_text(errors="replace") for path in paths)

    def has_shown_enough() -> bool:
        if serves:
            return "Open http" in output()
        return bool(ENDLESS.search(example.text)) and b"\n" in printed.read_bytes() and is_like(shown, output())

    with printed.open("wb") as stdout, complained.open("wb") as stderr:
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
        process = subprocess.Popen(arguments, cwd=desk.cwd, env=variables, start_new_session=True, **streams)
    try:
        eventually(lambda: process.poll() is not None or has_shown_enough())
        status, real = process.poll(), output()
    except AssertionError:
        raise AssertionError(f"it neither ended nor printed what is shown:\n{output()}") from None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE_S)
    assert not status, f"it ended with status {status}:\n{real}"
    assert not re.search("Traceback|Warning:|trying again|reconnecting", real), real
    assert is_like(shown, real), f"it printed:\n{real[:2000]}"
    assert real or not re.search(r"^\s*print\(", example.text, re.MULTILINE), "it printed nothing"
    if adding:
        desk.stage.served.camera_when(adding[adding.lastindex], "online")
        desk.stage.reset()
