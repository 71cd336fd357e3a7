"""`/v1/events`."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from hebbtrack.api.extent import Extent
from hebbtrack.api.parameters import Paging, Seq, Several, TheService, cursor_at
from hebbtrack.schemas.base import Page
from hebbtrack.schemas.events import Event
from hebbtrack.store import log
from hebbtrack_workers.results import EventType

router = APIRouter(prefix="/v1/events", tags=["events"])


class EventQuery(Paging):
    since: Seq | None = None
    """Only events with a greater `seq`; 410 if some of those have been deleted. Without it, all that are kept."""
    camera: Several[str] = Field(default=[])
    type: Several[EventType] = Field(default=[])


@router.get("", response_model=Page[Event])
def list_events(query: Annotated[EventQuery, Query()], service: TheService) -> Response:
    """The log, oldest first."""
    since = position[0] if (position := query.position(1)) else query.since
    with service.database.transaction() as connection:
        extent = Extent.of(connection)
        if since is not None:
            extent.check(since)
        found = log.entries_after(connection, since or 0, log.Selection(query.camera, query.type), query.limit + 1)
    page = found[: query.limit]
    next_cursor = cursor_at(page[-1].seq) if len(found) > len(page) else None
    # The stored text goes out as it is, so that it is the stream's, byte for byte.
    items = ",".join(entry.json for entry in page)
    body = f'{{"items":[{items}],"next_cursor":{json.dumps(next_cursor)},"as_of_seq":{extent.last_seq}}}'
    return Response(body, media_type="application/json")
