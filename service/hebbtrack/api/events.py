"""`/v1/events`."""

import json
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field

from hebbtrack.api.parameters import Paging, Seq, Several, TheService, cursor_at
from hebbtrack.schemas.base import Page
from hebbtrack.schemas.events import Event
from hebbtrack.store import log
from hebbtrack_workers.results import EventType

router = APIRouter(prefix="/v1/events", tags=["events"])


class EventQuery(Paging):
    since: Seq = 0
    """Only events with a greater `seq`."""
    camera: Several[str] = Field(default=[])
    type: Several[EventType] = Field(default=[])


def ahead_of_the_log(last_seq: int) -> str:
    return f"since is ahead of the log, which ends at {last_seq}: this is another log, or a restored one"


@router.get("", response_model=Page[Event])
def list_events(query: Annotated[EventQuery, Query()], service: TheService) -> Response:
    """The log, oldest first."""
    (since,) = query.position(1) or (query.since,)
    with service.database.transaction() as connection:
        last_seq = log.last_seq(connection)
        if since > last_seq:
            raise HTTPException(HTTPStatus.CONFLICT, ahead_of_the_log(last_seq))
        found = log.entries_after(connection, since, log.Selection(query.camera, query.type), query.limit + 1)
    page = found[: query.limit]
    next_cursor = cursor_at(page[-1].seq) if len(found) > len(page) else None
    # The stored text goes out as it is, so that it is the stream's, byte for byte.
    items = ",".join(entry.json for entry in page)
    body = f'{{"items":[{items}],"next_cursor":{json.dumps(next_cursor)},"as_of_seq":{last_seq}}}'
    return Response(body, media_type="application/json")
