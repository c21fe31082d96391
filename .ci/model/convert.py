"""Converts ibm-granite/granite-4.0-350m from safetensors to an 8-bit GGUF file.

Usage: convert.py WEIGHTS_FOLDER OUTPUT_FILE

Neither Ollama nor the llama.cpp package can convert this model. Its
configuration names a hybrid architecture, but every layer is attention and it
has no experts, so it is written as plain "granite". Other models will not work.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import gguf
import numpy as np
from numpy.typing import NDArray

Tensor: TypeAlias = NDArray[np.float32]

# The names of a layer's tensors that are copied as they are.
COPIED = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "shared_mlp.output_linear": "ffn_down",
}


class Weights:
    """A safetensors file of bfloat16 tensors, read one at a time."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            (size,) = struct.unpack("<Q", file.read(8))
            self.index = json.loads(file.read(size))
        self.data = np.memmap(path, mode="r", offset=8 + size)

    def read(self, name: str) -> Tensor:
        entry = self.index[f"model.{name}.weight"]
        start, end = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        bits = self.data[start:end].view(np.uint16).astype(np.uint32) << 16
        return np.asarray(bits.view(np.float32).reshape(entry["shape"]))


def interleave(weight: Tensor, heads: int) -> Tensor:
    """Reorders each head's rows from two halves into pairs, as llama.cpp rotates them."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def tensors(weights: Weights, config: dict[str, Any]) -> Iterator[tuple[str, Tensor]]:
    """Yields every tensor under its GGUF name. The output layer is tied to the embedding."""
    yield "token_embd", weights.read("embed_tokens")
    yield "output_norm", weights.read("norm")
    for number in range(config["num_hidden_layers"]):
        layer, block = f"layers.{number}", f"blk.{number}"
        for source, target in COPIED.items():
            yield f"{block}.{target}", weights.read(f"{layer}.{source}")
        yield f"{block}.attn_q", interleave(weights.read(f"{layer}.self_attn.q_proj"), config["num_attention_heads"])
        yield f"{block}.attn_k", interleave(weights.read(f"{layer}.self_attn.k_proj"), config["num_key_value_heads"])
        gate, up = np.split(weights.read(f"{layer}.shared_mlp.input_linear"), 2)
        yield f"{block}.ffn_gate", gate
        yield f"{block}.ffn_up", up


def add_parameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    types = [gguf.TokenType.NORMAL] * len(vocabulary)
    for token in tokenizer["added_tokens"]:
        types[token["id"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")  # llama.cpp's name for the way this tokenizer splits text
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(types)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((folder / "chat_template.jinja").read_text(encoding="utf-8"))


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "granite")
    add_parameters(writer, config)
    add_tokenizer(writer, folder, config)
    for name, tensor in tensors(Weights(folder / "model.safetensors"), config):
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: convert.py WEIGHTS_FOLDER OUTPUT_FILE")
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
