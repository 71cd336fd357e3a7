"""Words from a model's files, or from a library that quotes them."""

MAX_QUOTE = 300


def one_line(text: object, limit: int = MAX_QUOTE) -> str:
    """With nothing that a terminal or a log would act on."""
    printable = "".join(character if character.isprintable() else " " for character in str(text)[: 4 * limit])
    return " ".join(printable.split())[:limit].rstrip()
