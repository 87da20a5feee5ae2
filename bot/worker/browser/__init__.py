"""ONNX Runtime Web in a headless Chromium, which the worker starts and drives."""
