"""An ONNX model in ONNX Runtime."""
