"""`/v1/heatmap.png`. The route is not async, so FastAPI runs it off the event loop."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from hebbtrack.api.heat_picture import heat_png
from hebbtrack.api.parameters import LabelFilter, Period, TheLayouts, TheService, one_camera
from hebbtrack.store import labels, runs
from hebbtrack.store.counting import census

router = APIRouter(prefix="/v1/heatmap.png", tags=["counts"])

# Far more than the heat has detail for.
MAX_SIDE_PX = 1920
USUAL_ASPECT = 16 / 9


class Png(Response):
    media_type = "image/png"


class HeatQuery(Period):
    camera: str | None = None
    """It may be left out if there is only one."""
    label: LabelFilter = Field(default=[])
    width: Annotated[int, Field(ge=16, le=MAX_SIDE_PX)] = 640
    """In pixels. The height follows from the camera's pictures."""


@router.get("", response_class=Png)
def get_heatmap(query: Annotated[HeatQuery, Query()], service: TheService, layouts: TheLayouts) -> Png:
    """Where people's feet were, and for how long. It is clear elsewhere, to be laid over the camera's picture."""
    span = query.span_ms()
    with service.database.transaction() as connection:
        camera = one_camera(connection, layouts, query.camera)
        grid = census.heat(connection, camera, span, labels.wanted(connection, query.label))
        run = runs.at(connection, camera, span[1])
    height_px = round(query.width / (run.width / run.height if run else USUAL_ASPECT))
    png = heat_png(grid, query.width, min(max(height_px, 1), 2 * MAX_SIDE_PX))
    return Png(png, headers={"Cache-Control": "no-store"})
