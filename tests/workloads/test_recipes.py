"""The manual's recipes, on small models with the real ones' inputs and outputs."""

import re

from support import graphs
from support.project import ROOT

VOICE = """(float[?, ?] input, float[2, ?, 128] state, int64 sr)
    => (float output, float[2, ?, 128] stateN) {
    output = ReduceMean<keepdims=0>(input) stateN = Add(state, output) }"""
ENCODER = """(int64[batch_size, sequence_length] input_ids) => (float[?, ?, ?] last_hidden_state) {
    last_hidden_state = Gather(W, input_ids) }"""


def test_each_recipe_runs(project):
    recipes = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
    files = {name.replace("t5", "whisper"): model for name, model in graphs.exported().items()}
    files |= {"silero_vad.onnx": graphs.parsed(VOICE), "encoder.onnx": graphs.parsed(ENCODER)}
    files["gpt2/model.onnx"] = graphs.decoder()
    project.write({f"models/{name}": model for name, model in files.items()})
    project.write({"laggard.toml": "\n".join(recipes)})
    result = project.laggard("run")
    assert (result.code, len(result.data["evidence"])) == (0, 6)
