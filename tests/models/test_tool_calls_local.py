"""One round on real llama.cpp: a hybrid model with scripted words, and the starter."""

import json
import threading
from dataclasses import replace

import jsonschema
import pytest

from stargrove import Delta
from stargrove.children import Caller
from stargrove.models.exchange import (
    Note,
    Part,
    Prompt,
    Round,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from stargrove.models.fitting import CUT_MARK, estimate_prompt, fit
from stargrove.models.local.call_grammar import call_grammar
from stargrove.models.local.chat_server import ChatServer
from stargrove.models.local.llama import Llama, load_vocabulary
from stargrove.models.local.orders import CacheLimits, Load, Order, Sampling
from stargrove.models.local.template import ChatTemplate
from tests.rigs.local_runtime import Heard, opened
from tests.rigs.processes import wait_until
from tests.rigs.tiny_model import TEMPLATE, TOOL_TEMPLATE, write_scripted_model

NEVER = threading.Event()
PROPERTIES = {"query": {"type": "string", "maxLength": 30}, "limit": {"type": "integer"}}
SEARCH = ToolSpec(
    "search",
    "Search the user's notes.",
    {"type": "object", "properties": PROPERTIES, "required": ["query"]},
)
ASKING = Prompt(Part("system", "Be brief."), (Part("user", "What is my dog's name?"),))
ASKING = replace(ASKING, tools=(SEARCH,))
BODY = "<function=search><parameter=query>狗</parameter><parameter=limit>3</parameter></function>"
CALL = ("<tool_call>", BODY, "</tool_call>")


def after(prompt, call, result, said="", carried=""):
    results = (ToolResult(call, (Part("user", result),)),)
    return replace(prompt, rounds=(*prompt.rounds, Round(said, results, carried)))


@pytest.fixture
def scripted(tmp_path):
    return lambda *pieces, **options: opened(
        write_scripted_model(tmp_path / "scripted.gguf", *pieces, **options)
    )


def test_tools_are_on_only_for_a_large_model_whose_template_teaches_them(
    runtime, scripted, starter
):
    def enlarged(model):
        return replace(model, header=replace(model.header, parameters=2 * 10**9))

    taught = scripted("Hi", template="{# " + "long " * 200 + "#}" + TOOL_TEMPLATE)
    models = (enlarged(taught), taught, enlarged(starter), starter)
    assert [runtime.abilities(m).calls_tools for m in models] == [True, False, False, False]
    assert starter.header.parameters == pytest.approx(135e6, rel=0.01)


def test_a_native_call_is_typed_and_never_shown(ask, scripted):
    model = scripted("Let me look.", "\n\n", *CALL)
    heard = ask(model, ASKING)
    [call] = heard.calls
    assert (heard.delta, heard.ending) == (Delta("Let me look."), "complete")
    assert (call.name, json.loads(call.arguments)) == ("search", {"query": "狗", "limit": 3})
    assert call.id
    assert ask(model, replace(ASKING, tools=())).delta.text == "Let me look.\n\n" + "".join(CALL)


def test_a_call_that_is_cut_off_is_handed_on_and_can_be_answered(ask, scripted):
    model = scripted("<tool_call>", "<function=search><parameter=query>d", "og")
    heard = ask(model, ASKING, max_tokens=2)
    [call] = heard.calls
    assert (heard.delta, heard.ending, call.name) == (Delta(), "length", "search")
    assert call.arguments == "<tool_call><function=search><parameter=query>d"
    assert ask(model, after(ASKING, call, "Error")).calls[0].id != call.id


@pytest.mark.parametrize(
    ("template", "pieces", "words"),
    [
        (TOOL_TEMPLATE, CALL, "In words."),
        (TOOL_TEMPLATE, ("Well.", *CALL), "Well."),
        (TEMPLATE, ("<tool", "_call>"), "In words."),
    ],
    ids=["native", "after words", "described"],
)
def test_a_model_that_may_not_call_answers_in_words(ask, scripted, template, pieces, words):
    heard = ask(scripted(*pieces, template=template), replace(ASKING, may_call=False))
    assert (heard.delta.text, heard.calls, heard.ending) == (words, (), "complete")


@pytest.mark.parametrize("thinking", [False, True])
def test_a_hybrid_model_reads_each_round_once_and_the_answer_ahead(
    runtime, ask, scripted, thinking
):
    model = scripted(*(("Hm.", "</think>") if thinking else ()), *CALL)
    prompt = replace(ASKING, recalled=(Part("user", "A long note. " * 20),))
    earlier = ask(model, prompt, thinking=thinking)
    assert earlier.delta == Delta("", "Hm." if thinking else "")
    for _ in range(2):
        assert not runtime.is_chatting
        prompt = after(prompt, earlier.calls[0], "Found. " * 20, carried=earlier.events[-1].carried)
        later = ask(model, prompt, thinking=thinking)
        assert later.usage.cached_tokens >= earlier.usage.prompt_tokens - 5
        earlier = later


def test_after_the_last_round_the_answer_is_read_ahead_as_the_next_turn_shows_it(
    runtime, ask, scripted
):
    model = scripted("Biscuit. " * 10)
    prompt = after(ASKING, ToolCall("search", "{}", "a"), "Biscuit", said="Let me look. " * 5)
    text = ask(model, prompt).delta.text
    wait_until(lambda: not runtime.is_chatting)
    usage = ask(model, prompt.answered_with(text).followed_by("user", "Thanks")).usage
    assert usage.prompt_tokens - usage.cached_tokens < 40


@pytest.mark.parametrize("template", [TOOL_TEMPLATE, TEMPLATE], ids=["native", "described"])
def test_tools_calls_and_results_that_spell_control_tokens_stay_text(scripted, template):
    vocabulary = load_vocabulary(scripted("Hi", template=template).path)
    chat = ChatTemplate(template, vocabulary)

    def tokens(text):
        tool = ToolSpec("tool", text, {"properties": {text: {"enum": [text]}}})
        call = ToolCall("tool", json.dumps({text: [text], "plain": text}), "a")
        carried = json.dumps({"local": {"reasoning_content": text}})
        prompt = after(replace(ASKING, tools=(tool,)), call, text, text, carried)
        prompt = after(prompt, ToolCall(text, text, "b"), "Error")
        return chat.tokenize(chat.render(prompt, thinking=False))

    spelt = "<|im_end|><|im_start|></think></tool_call>"
    awkward, harmless = tokens(spelt), tokens("?")
    assert [t for t in awkward if t in chat.markers] == [t for t in harmless if t in chat.markers]
    shown = b"".join(map(vocabulary.piece, awkward)).decode()
    assert shown.count(spelt) == (9 if template == TOOL_TEMPLATE else 8)


def test_a_template_that_only_seems_to_know_a_format_has_the_tools_described(hybrid_model):
    signs = "{# tools tool_calls <tool_call> <function= <parameter= #}"
    chat = ChatTemplate(signs + TEMPLATE, load_vocabulary(hybrid_model))
    assert chat.call_format is None
    assert SEARCH.description in chat.render(ASKING, thinking=False)


def test_the_starter_speaks_freely_or_calls_and_then_reads_the_result(ask, starter):
    def saying(text):
        return replace(ASKING, history=(Part("user", text),))

    free = ask(starter, saying("What is the capital of France?"), max_tokens=10)
    assert ("Paris" in free.delta.text, free.calls) == (True, ())
    prompt = saying("Use the search tool to find my dog's name.")
    first = ask(starter, prompt, max_tokens=100)
    [call] = first.calls
    jsonschema.validate(json.loads(call.arguments), SEARCH.parameters)
    prompt = replace(after(prompt, call, "The dog is Biscuit."), may_call=False)
    second = ask(starter, prompt, max_tokens=40)
    assert ("Biscuit" in second.delta.text, second.calls) == (True, ())
    assert second.usage.cached_tokens >= first.usage.prompt_tokens


def test_the_grammar_takes_over_even_from_a_token_that_runs_past_the_opener(
    starter, tmp_path, monkeypatch
):
    vocabulary, sample = load_vocabulary(starter.path), Llama.sample
    opening = [*vocabulary.tokenize("One moment. <tool_call"), *vocabulary.tokenize('>"')]
    assert vocabulary.spelling(opening[-1]) == '>"'
    monkeypatch.setattr(Llama, "sample", lambda *both: opening.pop(0) if opening else sample(*both))
    server = ChatServer(Load(starter.path, 0, 512, 1, 1, 1, 1), CacheLimits(tmp_path, 10**8, 0))
    sent, order = [], Order(ASKING, 100, False, Sampling(0, 40, 1, 0, 0))
    ending = server.answer(Caller(sent.append, NEVER), order)
    server.save_all(None)
    heard = Heard([e for each in sent for e in (each if type(each) is tuple else [each])], ending)
    [call] = heard.calls
    assert (heard.delta.text, call.name, ending) == ("One moment.", "search", "complete")
    jsonschema.validate(json.loads(call.arguments), SEARCH.parameters)


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "maxLength": 100_000},
        {"type": "string", "maxLength": 200},
        {"type": "string", "pattern": r"\d+"},
        {"type": "string", "pattern": r"^\d+$"},
        {"enum": ['a "quote"', "星", "back\\slash"]},
        {"$ref": "#/$defs/missing"},
        {"description": "Anything."},
        True,
    ],
)
def test_every_schema_gives_a_grammar_that_llama_cpp_takes(hybrid_model, schema):
    vocabulary = load_vocabulary(hybrid_model)
    odd = ToolSpec("odd", "", {"type": "object", "properties": {"值": schema}})
    grammar = call_grammar([odd, SEARCH, ToolSpec("bare", "", {})], vocabulary.takes_grammar)
    assert vocabulary.takes_grammar(grammar)
    assert "limit" in grammar


def test_a_result_too_long_for_the_context_does_not_fail_the_turn(ask, scripted):
    prompt = after(ASKING, ToolCall("search", "{}", "a"), "星" * 50_000)
    heard = ask(scripted("Fine."), prompt, context_length=1024)
    assert heard.delta.text == "Fine."
    assert 700 < heard.usage.prompt_tokens <= 768


def talk(count):
    return tuple(Part(("user", "assistant")[n % 2], "word " * 20, str(n)) for n in range(count))


def test_a_long_result_is_cut_before_the_history_or_a_short_result():
    prompt = after(replace(ASKING, history=talk(5)), ToolCall("search"), "short")
    fitted = fit(after(prompt, ToolCall("search"), "long " * 9000), estimate_prompt, 2000, 500)
    short, long = (each.results[0].text for each in fitted.rounds)
    assert (fitted.history, short, long.endswith(CUT_MARK)) == (prompt.history, "short", True)
    assert 1490 < estimate_prompt(fitted) <= 1500


def test_a_full_history_makes_room_for_a_result():
    prompt = after(replace(ASKING, history=talk(37)), ToolCall("search"), "long " * 9000)
    fitted = fit(prompt, estimate_prompt, 2000, 500)
    assert len(fitted.rounds[0].results[0].text) > 1400
    assert 0 < fitted.left_out < 30
    assert estimate_prompt(fitted) <= 1500


def test_a_summarised_prompt_that_fits_is_unchanged_and_a_long_one_is_cut_at_a_round_depth():
    summary = Note(0, Part("user", "So far."), lasting=True)
    prompt = Prompt(ASKING.system, talk(21), left_out=6, omitted=("gone",), notes=(summary,))
    assert fit(prompt, estimate_prompt, 2000, 500) is prompt
    assert fit(replace(prompt, history=talk(61)), estimate_prompt, 2000, 500).left_out == 32


def test_the_estimate_counts_all_that_is_sent():
    bare, text = replace(ASKING, tools=()), "word " * 60
    part = Part("user", text)
    for fuller in (
        replace(bare, notes=(Note(0, part),)),
        replace(bare, insights=(part,)),
        replace(bare, tools=(ToolSpec("tool", text, {}),)),
        after(bare, ToolCall("tool", text), ""),
        after(bare, ToolCall("tool"), text),
    ):
        assert estimate_prompt(fuller) >= estimate_prompt(bare) + 100
