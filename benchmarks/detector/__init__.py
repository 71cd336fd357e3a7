"""A real detector, `facebook/detr-resnet-50`, on the path that a user's model takes."""
