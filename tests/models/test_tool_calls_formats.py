"""Reading the calls of local models, however the stream is cut."""

import json
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stargrove import Delta
from stargrove.models.exchange import ToolCall, ToolSpec
from stargrove.models.local.call_formats import GEMMA, GLM, HERMES, MINICPM, QWEN, native_format
from stargrove.models.local.call_splitter import CallSplitter
from stargrove.models.reasoning import ReasoningSplitter

KINDS = {"text": "string", "code": "string", "n": "integer", "ok": "boolean", "tags": "array"}
TOOLS = [ToolSpec("note", "", {"properties": {key: {"type": k} for key, k in KINDS.items()}})]
TEXT = '星 < "b"\n</function></tool_call>'
VALUES = {"text": TEXT, "code": "42", "n": 42, "ok": True, "tags": ["a", 1]}
WRITTEN = {
    QWEN: (
        f"<tool_call>\n<function=note>\n<parameter=text>\n{TEXT}\n</parameter>\n"
        "<parameter=code>\n42\n</parameter>\n<parameter=n>\n42\n</parameter>\n"
        '<parameter=ok>\nTrue\n</parameter>\n<parameter=tags>\n["a", 1]\n</parameter>\n'
        "</function>\n</tool_call>"
    ),
    MINICPM: (
        f'<function name="note"><param name="text"><![CDATA[{TEXT}]]></param>'
        '<param name="code">42</param><param name="n">42</param><param name="ok">true</param>'
        """<param name="tags">['a', 1]</param></function>"""
    ),
    GLM: (
        f"<tool_call>note<arg_key>text</arg_key><arg_value>{TEXT}</arg_value>"
        "<arg_key>code</arg_key><arg_value>42</arg_value><arg_key>n</arg_key><arg_value>42"
        "</arg_value><arg_key>ok</arg_key><arg_value>true</arg_value>\n<arg_key>tags</arg_key>\n"
        '<arg_value>["a", 1]</arg_value></tool_call>'
    ),
    GEMMA: (
        f'<|tool_call>call:note{{code:<|"|>42<|"|>,n:42,ok:true,tags:[<|"|>a<|"|>,1],'
        f'text:<|"|>{TEXT}<|"|>}}<tool_call|>'
    ),
    HERMES: f"<tool_call>\n{json.dumps({'name': 'note', 'arguments': VALUES})}\n</tool_call>",
}
each_format = pytest.mark.parametrize(
    "form", WRITTEN, ids=["qwen", "minicpm", "glm", "gemma", "hermes"]
)


def hear(form, text, cuts=(), cut_off=False):
    reasoning, splitter = ReasoningSplitter(), CallSplitter(form.opener)
    pieces = [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]
    shown = sum((splitter.feed(reasoning.feed(piece)) for piece in pieces), Delta())
    shown += splitter.feed(reasoning.finish())
    held, markup = splitter.finish(cut_off=cut_off)
    return shown + held, list(form.calls_in(markup, TOOLS))


@each_format
def test_parallel_calls_are_typed_and_hidden_wherever_the_stream_is_cut(form):
    words = f"a <b, `{form.opener}` <"
    text = f"<think>Hm</think>{words}\n\n{WRITTEN[form]}\n{WRITTEN[form]}"
    whole = shown, calls = hear(form, text)
    assert shown == Delta(words, "Hm")
    assert [(call.name, json.loads(call.arguments)) for call in calls] == [("note", VALUES)] * 2
    # Past its opener, a call is only collected.
    pairs = combinations(range(text.index(WRITTEN[form]) + len(form.opener) + 2), 2)
    for cuts in (range(len(text)), *([n] for n in range(len(text))), *pairs):
        assert hear(form, text, cuts) == whole


@each_format
def test_a_call_that_stops_anywhere_is_whole_or_is_handed_on_unread(form):
    written = WRITTEN[form]
    for end in range(len(form.opener), len(written)):
        shown, [call] = hear(form, written[:end], cut_off=True)
        assert shown == Delta()
        assert call.name == "note" or end < written.index("note") + 4
        if call.arguments.startswith(form.opener):
            assert written.startswith(call.arguments)
        else:
            assert json.loads(call.arguments) == VALUES


@each_format
def test_a_malformed_call_does_not_spoil_the_next(form):
    broken = f"{form.opener}?!{form.closer}"
    _, (first, second) = hear(form, broken + WRITTEN[form])
    assert (first, json.loads(second.arguments)) == (ToolCall("", broken), VALUES)


def test_a_call_inside_the_reasoning_counts_only_if_nothing_follows():
    thought = f"Hm. {WRITTEN[QWEN]}"
    shown, [call] = hear(QWEN, f"<think>{thought}")
    assert (shown, call.name) == (Delta("", "Hm."), "note")
    assert hear(QWEN, f"<think>{thought}</think>No.", range(99)) == (Delta("No.", thought), [])
    assert hear(QWEN, f"<think>{thought}", cut_off=True) == (Delta("", thought), [])


@each_format
@given(data=st.data())
def test_any_jumble_gives_the_same_however_it_is_cut(form, data):
    bits = [form.opener, form.closer, form.opener[:5], WRITTEN[form][:60], *'` \n{["星', "\\ud83d"]
    text = "".join(data.draw(st.lists(st.sampled_from(bits), max_size=8)))
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    shown, calls = hear(form, text, cuts)
    assert (shown, calls) == hear(form, text)
    assert form.opener not in shown.text.replace(f"`{form.opener}", "")
    assert calls or shown.text == text.lstrip()


@pytest.mark.parametrize("value", ["[" * 5000, "NaN", '"\\ud83d"'], ids=["deep", "nan", "half"])
def test_values_that_are_not_json_make_a_malformed_call(value):
    for form, text in (
        (HERMES, f'<tool_call>{{"name": "note", "arguments": {{"n": {value}}}}}'),
        (GEMMA, f"<|tool_call>call:note{{n:{value}}}"),
    ):
        assert hear(form, text)[1] == [ToolCall("note", text)]


@each_format
def test_a_template_is_known_by_the_calls_that_it_writes(form):
    loop = "{% if tools %}{% for call in message.tool_calls %}"
    assert native_format(loop + WRITTEN[form].replace('"', '\\"')) is form
    assert native_format(WRITTEN[form]) is None
