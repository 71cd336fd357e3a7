"""Probes for service managers. They need no token, so they tell nothing more."""

from http import HTTPStatus
from typing import Literal

from fastapi import APIRouter, HTTPException

from hebbtrack.api.parameters import TheService
from hebbtrack.schemas.base import Output

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def alive() -> Health:
    return Health()


@router.get("/readyz")
async def ready(service: TheService) -> Health:
    """503 until the kernels are compiled, and while the disk is full or the store takes no writes."""
    if not await service.is_ready():
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "not ready")
    return Health()
