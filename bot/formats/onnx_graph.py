"""A model's nodes, read from the protobuf wire: onnx is slow to import, and loads the weights."""

import mmap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bot.results.profile import Graph, SourceNode

# Field numbers in onnx.proto.
MODEL_GRAPH, MODEL_OPSET, MODEL_FUNCTION = 7, 8, 25
OPSET_DOMAIN, OPSET_VERSION = 1, 2
GRAPH_NODE, FUNCTION_NODE = 1, 7
NODE_INPUT, NODE_OUTPUT, NODE_NAME, NODE_OP_TYPE, NODE_ATTRIBUTE = 1, 2, 3, 4, 5
ATTRIBUTE_GRAPH = 6
VARINT, DELIMITED = 0, 2
FIXED_SIZES = {1: 8, 5: 4}


class _Message:
    """The fields of one message. Those within it are read only when asked for."""

    def __init__(self, content: mmap.mmap, span: slice) -> None:
        self._content = content
        self._spans: dict[int, list[slice]] = defaultdict(list)
        self.numbers: dict[int, int] = {}
        self._at = span.start
        while self._at < span.stop:
            field, wire_type = divmod(self._varint(), 8)
            if wire_type == VARINT:
                self.numbers[field] = self._varint()
                continue
            length = self._varint() if wire_type == DELIMITED else FIXED_SIZES[wire_type]
            self._spans[field].append(slice(self._at, self._at + length))
            self._at += length

    def messages(self, field: int) -> Iterator["_Message"]:
        return (_Message(self._content, span) for span in self._spans[field])

    def texts(self, field: int) -> list[str]:
        return [self._content[span].decode(errors="replace") for span in self._spans[field]]

    def text(self, field: int) -> str:
        return "".join(self.texts(field))

    def _varint(self) -> int:
        value = shift = 0
        while True:
            byte: int = self._content[self._at]
            value, shift, self._at = value | (byte & 127) << shift, shift + 7, self._at + 1
            if byte < 128:
                return value


def read(file: Path) -> Graph:
    """`file` is one that the runtime has loaded. Its own format, .ort, gives no nodes."""
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as content:
        if content[4:8] == b"ORTM":
            return Graph([], None)
        model = _Message(content, slice(0, len(content)))
        nodes = [n for graph in model.messages(MODEL_GRAPH) for n in _nodes(graph, GRAPH_NODE)]
        nodes += [n for each in model.messages(MODEL_FUNCTION) for n in _nodes(each, FUNCTION_NODE)]
        opsets = {
            opset.text(OPSET_DOMAIN) or "ai.onnx": opset.numbers.get(OPSET_VERSION)
            for opset in model.messages(MODEL_OPSET)
        }
    return Graph(nodes, opsets.get("ai.onnx"))


def _nodes(graph: _Message, field: int) -> Iterator[SourceNode]:
    for node in graph.messages(field):
        tensors = node.texts(NODE_INPUT), node.texts(NODE_OUTPUT)
        yield SourceNode(node.text(NODE_NAME), node.text(NODE_OP_TYPE), *tensors)
        for attribute in node.messages(NODE_ATTRIBUTE):
            for body in attribute.messages(ATTRIBUTE_GRAPH):
                yield from _nodes(body, GRAPH_NODE)
