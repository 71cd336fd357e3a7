"""The live page. Its files hold no data, so they need no token."""

from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, HTTPException
from starlette.responses import FileResponse

router = APIRouter(include_in_schema=False)

FOLDER = Path(__file__).parent.parent / "console"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
FILES = frozenset(path.name for path in FOLDER.iterdir() if path.suffix in MEDIA_TYPES)
PATHS = frozenset({"/", *(f"/console/{name}" for name in FILES)})
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page() -> FileResponse:
    return await file("index.html")


@router.get("/console/{name}")
async def file(name: str) -> FileResponse:
    if name not in FILES:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return FileResponse(FOLDER / name, headers=HEADERS, media_type=MEDIA_TYPES[Path(name).suffix])
