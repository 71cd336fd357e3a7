"""Finding the examples in the manual."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str


@dataclass(frozen=True)
class Command:
    text: str
    output: str = ""
    """As the manual shows it."""


def blocks_of(markdown: str) -> list[Block]:
    """Fenced or indented, in lists and quotes too."""
    tokens = [token for token in MarkdownIt().parse(markdown) if token.type in ("fence", "code_block")]
    return [Block(token.map[0] + 1, token.info.strip(), token.content) for token in tokens]


def commands_of(block: Block) -> Iterator[Command]:
    """In a `console` block, commands follow `$ ` and the rest is their output."""
    if block.language == "console":
        before, *turns = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
        assert not before, "a console block starts with '$ '"
        yield from (Command(*_first_command(turn)) for turn in turns)
        return
    rest = block.text
    while rest.strip():
        text, rest = _first_command(rest.lstrip())
        if not text.startswith("#"):
            yield Command(text)


def _first_command(text: str) -> tuple[str, str]:
    """Bash itself says where it ends, after any quotes, loops and here-documents."""
    lines = text.splitlines(keepends=True)
    for count in range(1, len(lines) + 1):
        command = "".join(lines[:count])
        parsed = subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True)
        if not (parsed.stderr or command.endswith("\\\n")):
            return command.strip(), "".join(lines[count:])
    raise AssertionError(f"this is no whole command: {parsed.stderr}")
