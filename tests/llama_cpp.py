"""A real llama.cpp server on loopback, with a small model that calls tools.

`python -m tests.llama_cpp` downloads the model and converts it, once.
"""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.harness import eventually
from tests.models.helpers import hub_copy
from tests.postgres import free_port

REPOSITORY = "ibm-granite/granite-4.0-350m"
MODEL = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kala-tests", "granite-4.0-350m-q8_0.gguf")
INSTALLED = Path(__file__).parents[1] / ".tools/llama.cpp/bin"
LOAD_SECONDS = 300


def program():
    return shutil.which("llama-server", path=INSTALLED) or shutil.which("llama-server")


@contextmanager
def serving(log):
    """The base URL of a server that always picks the likeliest token."""
    port = free_port()
    command = [program(), "--model", prepared_model(), "--host", "127.0.0.1", "--port", str(port), "--jinja"]
    command += ["--temp", "0", "--seed", "1", "--ctx-size", "8192", "--n-predict", "150", "--parallel", "1"]
    command += ["--threads", "1"]  # its threads wait for each other by spinning, which crawls on a busy machine

    def ready():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        eventually(ready, LOAD_SECONDS)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def prepared_model():
    if not MODEL.exists():
        MODEL.parent.mkdir(parents=True, exist_ok=True)
        draft = MODEL.with_suffix(f".{os.getpid()}.part")
        convert(hub_copy(REPOSITORY), draft)
        draft.rename(MODEL)
    return MODEL


def convert(folder, target):
    """Write a dense Granite as a GGUF file of 8-bit weights. llama.cpp's own converter would need PyTorch."""
    import gguf

    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "granite")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    kinds = {text: "CONTROL" if token["special"] else "USER_DEFINED" for text, token in added.items()}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType[kinds.get(token, "NORMAL")] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # the chat template too

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    for name, weights in _llama_layout(folder, config["hidden_size"] // config["num_attention_heads"]):
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _llama_layout(folder, head_size):
    """Each tensor by its name in Llama, in the order of rows that llama.cpp expects."""
    import gguf
    import numpy as np
    import safetensors

    for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        raw = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(raw, gguf.GGMLQuantizationType[tensor["dtype"]]).reshape(tensor["shape"])
        if "shared_mlp.input_linear" in name:
            for part, half in zip(("mlp.gate_proj", "mlp.up_proj"), np.split(weights, 2), strict=True):
                yield name.replace("shared_mlp.input_linear", part), half
        elif re.search(r"[qk]_proj", name):  # rotary pairs are neighbours here, and half a head apart in Transformers
            yield name, weights.reshape(-1, 2, head_size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), weights


if __name__ == "__main__":
    try:
        print(f"The model for llama.cpp is {prepared_model()}")
    except pytest.skip.Exception as refusal:
        print(f"The test against llama.cpp will be skipped: {refusal}")
