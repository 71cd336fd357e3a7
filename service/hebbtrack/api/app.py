"""The web application, put together."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from hebbtrack.api import (
    cameras,
    console,
    counts,
    events,
    health,
    heatmap,
    identities,
    metrics,
    probe,
    problems,
    published,
    stream,
    token,
    tracks,
)
from hebbtrack.api.access import Access
from hebbtrack.api.body_limit import BodyLimit
from hebbtrack.api.exporting import route as export
from hebbtrack.api.gate import Gate
from hebbtrack.network.connections import Connections
from hebbtrack.service import Service


def make_app(service: Service, access: Access, connections: Connections, cors_origins: Sequence[str]) -> FastAPI:
    middleware = [Middleware(Gate, access, connections), Middleware(BodyLimit)]
    if cors_origins:  # outermost, because a preflight request has no token
        middleware.insert(0, Middleware(CORSMiddleware, cors_origins, allow_methods=["*"], allow_headers=["*"]))
    app = FastAPI(
        title="hebbtrack",
        version=version("hebbtrack"),
        summary="Tracks, identities and events from fixed cameras. The events come live on the WebSocket /v1/stream.",
        docs_url=None,  # both pages load their scripts from the internet
        redoc_url=None,
        redirect_slashes=False,  # behind a proxy, the redirect would lead to the wrong place
        middleware=middleware,
        responses={"default": _problem_response()},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.access = access
    app.state.connections = connections
    problems.answer_errors_with_problems(app)
    bearer = Depends(HTTPBearer(auto_error=False))  # only tells OpenAPI what the gate enforces
    for router in (cameras.router, tracks.router, identities.router, events.router, metrics.router):
        app.include_router(router, dependencies=[bearer])
    for router in (counts.router, heatmap.router, export.router):
        app.include_router(router, dependencies=[bearer])
    for router in (probe.make_router(), token.router):
        app.include_router(router, dependencies=[bearer])
    for router in (stream.router, health.router, published.router, console.router):
        app.include_router(router)
    return app


def _problem_response() -> dict[str, Any]:
    return {
        "description": "An error",
        "content": {problems.MEDIA_TYPE: {"schema": problems.Problem.model_json_schema()}},
    }
