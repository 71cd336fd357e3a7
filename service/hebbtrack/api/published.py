"""The stream's JSON Schema. Like `/openapi.json`, it holds no data and needs no token."""

from fastapi import APIRouter, Response

from hebbtrack.schemas.published import SCHEMA_PATH, stream_schema

router = APIRouter(include_in_schema=False)


@router.get(SCHEMA_PATH)
def get_stream_schema() -> Response:
    return Response(stream_schema(), media_type="application/schema+json")
