"""Stored identities."""

from hebbtrack.schemas.base import Output
from hebbtrack.schemas.times import Time
from hebbtrack.schemas.tracks import Track


class Identity(Output):
    """One target, over all its visits."""

    id: str
    first_seen: Time
    last_seen: Time
    present: bool
    """One of its tracks has not ended."""
    visit_count: int
    cameras: list[str]
    thumbnail_url: str | None
    """That of its longest visit with a picture."""


class IdentityInFull(Identity):
    aliases: list[str]
    """Ids that its tracks had before they were recognised. They lead here."""
    visits: list[Track]
    """Newest first, up to 1000. `/v1/tracks?identity=` pages through all of them."""
