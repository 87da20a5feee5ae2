"""A model in an ONNX Runtime session."""
