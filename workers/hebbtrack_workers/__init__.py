"""Video sources, the three workers of a camera, their messages and the processes that host them."""
