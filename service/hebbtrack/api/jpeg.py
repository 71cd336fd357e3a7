"""A picture as an answer."""

from starlette.responses import Response


class Jpeg(Response):
    media_type = "image/jpeg"
