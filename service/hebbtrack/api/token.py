"""`/v1/token`."""

from fastapi import APIRouter, Request

from hebbtrack.api.access import Right
from hebbtrack.api.parameters import TheAccess
from hebbtrack.schemas.base import Output

router = APIRouter(tags=["access"])


class Token(Output):
    read_only: bool


@router.get("/v1/token")
async def describe_token(request: Request, access: TheAccess) -> Token:
    """What the token of this request may do."""
    return Token(read_only=access.right_of_header(request.headers["authorization"]) is Right.READ)
