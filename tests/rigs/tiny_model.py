"""A hybrid `qwen35` model, random or scripted, small enough to make for each run."""

from itertools import pairwise

import gguf
import numpy as np

# Like Qwen's, it opens a reasoning block for the new answer and shows none in the history.
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ m.content | trim }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n<think>\n{% if not enable_thinking %}\n\n</think>\n\n{% endif %}"
)
# Like Qwen's again: calls are XML-like, and the rounds of this turn keep their reasoning.
TOOL_TEMPLATE = (
    "{% if tools %}<|im_start|>tools\n{{ tools | tojson }}<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.tool_calls %}<think>\n{{ m.reasoning_content }}\n</think>\n\n{% endif %}"
    "{{ m.content | trim }}{% for call in m.tool_calls %}"
    "<tool_call><function={{ call.function.name }}>"
    "{% for key, value in call.function.arguments.items() %}"
    "<parameter={{ key }}>{{ value }}</parameter>{% endfor %}"
    "</function></tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n<think>\n{% if not enable_thinking %}\n\n</think>\n\n{% endif %}"
)
CONTROL = ("<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>")
WIDTH, HEAD, STATE, LAYERS = 64, 32, 16, 4
ADDING_TO_THE_TOKEN = ("ffn_down.weight", "attn_output.weight", "ssm_out.weight")


def write_scripted_model(path, *pieces, otherwise="In words.", template=TOOL_TEMPLATE):
    """It answers every prompt with `pieces`, a token each, or if it may not, with `otherwise`.

    Each token only picks the next, so no piece may come twice, and none may be a line break.
    """
    return write_hybrid_model(path, template=template, script=(pieces, otherwise))


def write_hybrid_model(path, seed=0, template=TEMPLATE, script=None):
    random = np.random.default_rng(seed)
    writer = gguf.GGUFWriter(path, "qwen35")
    writer.add_block_count(LAYERS)
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(2)
    writer.add_head_count_kv(1)
    writer.add_key_length(HEAD)
    writer.add_value_length(HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_dimension_count(16)
    writer.add_rope_dimension_sections([3, 3, 2, 0])
    writer.add_full_attention_interval(2)
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_state_size(STATE)
    writer.add_ssm_group_count(2)
    writer.add_ssm_time_step_rank(4)
    writer.add_ssm_inner_size(4 * STATE)
    words = _add_vocabulary(writer, template, [*script[0], script[1]] if script else [])

    def add(name, *shape, values=None):
        values = random.normal(0, shape[-1] ** -0.5, shape) if values is None else values
        if script and name.startswith("blk.") and name.endswith(ADDING_TO_THE_TOKEN):
            values = 0
        writer.add_tensor(name, np.broadcast_to(values, shape).astype(np.float32))

    embedding, output = _scripted_weights(words, *script) if script else (None, None)
    add("token_embd.weight", len(words), WIDTH, values=embedding)
    add("output_norm.weight", WIDTH, values=1)
    # It can say only letters, so that its answers are text and run to their limit.
    letters = np.array([[len(word) == 1 and "a" <= word <= "z"] for word in words])
    output = output if script else random.normal(0, 2, (len(words), WIDTH)) * letters
    add("output.weight", len(words), WIDTH, values=output)
    for layer in range(LAYERS):
        block = f"blk.{layer}."
        for name in ("attn_norm", "post_attention_norm"):
            add(f"{block}{name}.weight", WIDTH, values=1)
        for name in ("ffn_gate", "ffn_up", "ffn_down"):
            add(f"{block}{name}.weight", WIDTH, WIDTH)
        if layer % 2:
            for name, rows in (("q", 4 * HEAD), ("k", HEAD), ("v", HEAD), ("output", WIDTH)):
                add(f"{block}attn_{name}.weight", rows, WIDTH)
            for name in ("q", "k"):
                add(f"{block}attn_{name}_norm.weight", HEAD, values=1)
        else:
            for name, rows in (
                ("attn_qkv", 8 * STATE),
                ("attn_gate", 4 * STATE),
                ("ssm_out", WIDTH),
            ):
                add(f"{block}{name}.weight", rows, WIDTH)
            for name in ("ssm_alpha", "ssm_beta"):
                add(f"{block}{name}.weight", 4, WIDTH)
            add(f"{block}ssm_conv1d.weight", 8 * STATE, 4)
            add(f"{block}ssm_dt.bias", 4)
            add(f"{block}ssm_a", 4, values=-0.01)  # a slow decay, so that early tokens matter
            add(f"{block}ssm_norm.weight", STATE, values=1)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _scripted_weights(words, pieces, otherwise):
    embedding, output = np.zeros((2, len(words), WIDTH))
    # Every prompt ends with a line break. Any token that is not in the script ends the answer.
    embedding[:, 0], output[words.index("<|im_end|>"), 0] = 1, 20
    chain = [words.index(_spelt(piece)) for piece in ("\n", *pieces)]
    for slot, (token, following) in enumerate(pairwise(chain), 1):
        embedding[token], output[following, slot] = np.eye(WIDTH)[slot], 20
    output[words.index(_spelt(otherwise)), 1] = 10
    return embedding, output


def _byte_spellings():
    """GPT-2's."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return {b: chr(b) for b in printable} | {b: chr(256 + n) for n, b in enumerate(others)}


def _spelt(text):
    return "".join(map(_byte_spellings().get, text.encode()))


def _add_vocabulary(writer, template, pieces):
    """One token a byte, the markers that the template uses, and a token for each of `pieces`."""
    kinds = gguf.TokenType
    kind_of = dict.fromkeys([*_byte_spellings().values(), "@@"], kinds.NORMAL)
    kind_of |= dict.fromkeys(CONTROL if "<tool_call>" in template else CONTROL[:2], kinds.CONTROL)
    kind_of |= dict.fromkeys(("<think>", "</think>"), kinds.USER_DEFINED)
    kind_of |= {word: kinds.NORMAL for word in map(_spelt, pieces) if word not in kind_of}
    words = list(kind_of)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen35")
    writer.add_token_list(words)
    writer.add_token_types(list(kind_of.values()))
    writer.add_token_merges(["@ @"])
    writer.add_bos_token_id(words.index("<|im_start|>"))
    writer.add_eos_token_id(words.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)
    return words
