"""Converts a model with SmolLM2's layout and bfloat16 weights, since conda-forge's llama.cpp has no converter."""

import json
import sys

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

model, destination = sys.argv[1:]
config, tokenizer = (json.load(open(hf_hub_download(model, name))) for name in ("config.json", "tokenizer.json"))
heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(destination, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(shared_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(vocabulary)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in vocabulary])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)

stored = np.memmap(hf_hub_download(model, "model.safetensors"), np.uint8, "r")
start = 8 + int.from_bytes(stored[:8].tobytes(), "little")
tensors = json.loads(stored[8:start].tobytes())
tensors.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in tensors.items():
    first, last = tensor["data_offsets"]
    # A bfloat16 is the upper half of a float32.
    weights = (stored[start + first : start + last].view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    weights = weights.reshape(tensor["shape"])
    count = {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2])
    if count:
        # llama.cpp rotates neighbouring pairs of a head's values, where the stored model rotates its two halves.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    writer.add_tensor(names.get_name(name, [".weight"]), weights)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
