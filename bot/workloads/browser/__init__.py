"""A model under ONNX Runtime Web."""
