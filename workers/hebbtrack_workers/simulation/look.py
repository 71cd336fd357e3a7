"""What people wear."""

import random
from dataclasses import dataclass
from enum import Enum, auto

from hebbtrack_workers.simulation.actor import Colour


class Legwear(Enum):
    TROUSERS = auto()
    SHORTS = auto()
    SKIRT = auto()


class Hairstyle(Enum):
    SHORT = auto()
    LONG = auto()
    PONYTAIL = auto()


@dataclass(frozen=True, slots=True)
class Look:
    top: Colour
    bottom: Colour
    skin: Colour = (226, 178, 144)
    hair: Colour = (62, 44, 34)
    shoes: Colour = (44, 42, 46)
    legwear: Legwear = Legwear.TROUSERS
    hairstyle: Hairstyle = Hairstyle.SHORT
    long_sleeves: bool = True
    shirt: Colour | None = None
    """It shows where the top hangs open."""
    cap: Colour | None = None
    backpack: Colour | None = None


# Neighbours in this order differ most, as they are the ones on the plaza together.
_TOPS = (
    (214, 52, 50),
    (36, 110, 206),
    (244, 190, 40),
    (30, 142, 92),
    (134, 72, 176),
    (244, 122, 36),
    (24, 168, 184),
    (232, 96, 156),
    (36, 48, 96),
    (146, 190, 56),
    (126, 34, 58),
    (128, 186, 240),
)
_BOTTOMS = ((44, 62, 102), (38, 38, 44), (78, 108, 150), (112, 82, 56), (72, 84, 62), (84, 86, 96), (104, 48, 52))
_SKINS = ((244, 204, 176), (226, 178, 144), (198, 144, 104), (150, 102, 70), (104, 70, 50))
_HAIRS = ((28, 24, 24), (62, 44, 34), (104, 68, 40), (206, 164, 88), (150, 68, 34), (128, 126, 128))
_SHOES = ((44, 42, 46), (240, 238, 232), (96, 62, 40))
_SHIRTS = ((244, 242, 236), (40, 42, 50))
_ACCESSORIES = ((40, 44, 56), (176, 58, 44), (196, 142, 62), (46, 92, 96))


def make_look(number: int, seed: int = 0) -> Look:
    """The same arguments give the same look. Any twelve numbers in a row have twelve different tops."""
    chance = random.Random(f"look {seed} {number}")

    def sometimes(share: float, colours: tuple[Colour, ...]) -> Colour | None:
        return chance.choice(colours) if chance.random() < share else None

    hairstyle = chance.choices(list(Hairstyle), (3, 2, 1))[0]
    return Look(
        top=_TOPS[(number + seed) % len(_TOPS)],
        bottom=chance.choice(_BOTTOMS),
        skin=chance.choice(_SKINS),
        hair=chance.choice(_HAIRS),
        shoes=chance.choice(_SHOES),
        legwear=chance.choices(list(Legwear), (5, 1, 0 if hairstyle is Hairstyle.SHORT else 5))[0],
        hairstyle=hairstyle,
        long_sleeves=chance.random() < 0.6,
        shirt=sometimes(0.3, _SHIRTS),
        cap=sometimes(0.2, _ACCESSORIES),
        backpack=sometimes(0.3, _ACCESSORIES),
    )
