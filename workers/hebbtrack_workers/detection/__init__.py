"""An optional detector on ONNX Runtime. Only `model` and what it imports need the extra `detector`."""
