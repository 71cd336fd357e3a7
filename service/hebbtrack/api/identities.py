"""`/v1/identities`. The routes that read are not async, so FastAPI runs their queries off the event loop."""

from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field

from hebbtrack.api.access import Access
from hebbtrack.api.parameters import MAX_PAGE, Paging, TheAccess, TheLayouts, TheService
from hebbtrack.api.tracks import VisitFilters, search_page, shown_track, thumbnail_url
from hebbtrack.schemas.base import Page
from hebbtrack.schemas.identities import Identity, IdentityInFull
from hebbtrack.store import identities, log, tracks
from hebbtrack.store.filters import TrackFilter
from hebbtrack.store.identities import StoredIdentity

router = APIRouter(prefix="/v1/identities", tags=["identities"])

UNKNOWN = "there is no identity with this id"


class IdentityQuery(Paging, VisitFilters):
    min_visits: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """Those with at least this many visits in all: 2 gives whoever has come back."""


@router.get("")
def list_identities(
    query: Annotated[IdentityQuery, Query()], service: TheService, access: TheAccess, layouts: TheLayouts
) -> Page[Identity]:
    """Those with a visit that passes the filters. Newest first, by the start of the first such visit."""
    with service.database.transaction() as connection:
        wanted = replace(query.to_filter(connection, layouts), min_visits=query.min_visits, first_of_identity=True)
        visits, next_cursor = search_page(connection, wanted, query)
        found = identities.describe(connection, [visit.identity for visit in visits])
        as_of_seq = log.last_seq(connection)
    return Page(items=[_shown(identity, access) for identity in found], next_cursor=next_cursor, as_of_seq=as_of_seq)


@router.get("/{id}")
def get_identity(id: str, service: TheService, access: TheAccess) -> IdentityInFull:
    """An alias gives the identity that it stands for."""
    with service.database.transaction() as connection:
        match identities.describe(connection, [identities.resolve(connection, id)]):
            case [identity]:
                visits = tracks.search(connection, TrackFilter(identity=identity.id), None, MAX_PAGE)
                return IdentityInFull(
                    **dict(_shown(identity, access)),
                    aliases=identities.aliases_of(connection, identity.id),
                    visits=[shown_track(visit, access) for visit in visits],
                )
    raise HTTPException(HTTPStatus.NOT_FOUND, UNKNOWN)


@router.delete(
    "/{id}",
    status_code=HTTPStatus.NO_CONTENT,
    responses={HTTPStatus.ACCEPTED: {"description": "Erased. Its bytes leave the files once a running backup is over"}},
)
async def erase_identity(id: str, service: TheService) -> Response:
    """Erases the person's tracks, paths, pictures and learned look, and redacts their events. Takes an alias too."""
    if not await service.erase(id):
        raise HTTPException(HTTPStatus.NOT_FOUND, UNKNOWN)
    return Response(status_code=HTTPStatus.ACCEPTED if service.writer.erasure_lingers else HTTPStatus.NO_CONTENT)


def _shown(identity: StoredIdentity, access: Access) -> Identity:
    return Identity(
        id=identity.id,
        first_seen=identity.first_seen_ms / 1000,
        last_seen=identity.last_seen_ms / 1000,
        present=identity.present,
        visit_count=identity.visit_count,
        cameras=sorted(identity.cameras),
        thumbnail_url=identity.pictured_track and thumbnail_url(identity.pictured_track, access),
    )
