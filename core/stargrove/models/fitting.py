"""Making a prompt that is too long fit: old messages are left out, and results cut short."""

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from stargrove.models.exchange import Part, Prompt, ToolResult, estimate_tokens

CountTokens = Callable[[Prompt], int]

# Receipts replay these words.
CUT_MARK = "\n[The rest of this result was cut off, as it is too long.]"
# No result is tried at more than this many characters for each token of room.
MOST_CHARACTERS_PER_TOKEN = 8
# Providers scale an image down to about this many.
IMAGE_TOKENS = 1500


def fit(prompt: Prompt, count_tokens: CountTokens, context_length: int, max_tokens: int) -> Prompt:
    """The newest messages that leave room for an answer. The last one is always kept."""
    budget = context_length - min(max_tokens, context_length // 4)
    if not prompt.rounds:
        return _newest_messages(prompt, count_tokens, budget)
    if count_tokens(prompt) <= budget:
        return prompt
    # Starting as the first round did keeps the branch cache of use.
    start = _newest_messages(replace(prompt, rounds=()), count_tokens, budget)
    whole = replace(start, rounds=prompt.rounds)
    # Results may push out old messages, but only to get a third of the room.
    room = max(budget, count_tokens(cut_results(whole, 0)) + budget // 3)
    shorter = _newest_messages(_longest_results(whole, count_tokens, room), count_tokens, budget)
    return _longest_results(
        replace(shorter, rounds=prompt.rounds, results_cut_to=None), count_tokens, budget
    )


def _newest_messages(prompt: Prompt, count_tokens: CountTokens, budget: int) -> Prompt:
    if count_tokens(prompt) <= budget:
        return prompt
    # A message that was refused for its length must not push out everything before it.
    prompt = prompt.without(
        [
            part.source_id
            for part, following in pairwise(prompt.history)
            if part.role == following.role == "user"
            and len(part.text.encode()) > budget
            and count_tokens(Prompt(prompt.system, (part,))) > budget
        ]
    )
    starts_by_choice = not prompt.left_out or any(note.lasting for note in prompt.notes)
    if starts_by_choice and prompt.omitted and count_tokens(prompt) <= budget:
        return prompt
    last = len(prompt.history) - 1
    drop = bisect_left(
        range(last), True, key=lambda count: count_tokens(prompt.without_first(count)) <= budget
    )
    # Cut at a round depth, so that the prompt starts the same way for the next several turns
    # and the branch cache stays of use.
    step = 1 << max(((last + 1 - drop) // 2).bit_length() - 1, 0)
    drop = min(drop + -(prompt.left_out + drop) % step, last)
    while drop < last and prompt.history[drop].role != "user":
        drop += 1
    return prompt.without_first(drop)


def _longest_results(prompt: Prompt, count_tokens: CountTokens, budget: int) -> Prompt:
    if count_tokens(prompt) <= budget:
        return prompt
    lengths = range(1, budget * MOST_CHARACTERS_PER_TOKEN)
    most = bisect_left(lengths, True, key=lambda n: count_tokens(cut_results(prompt, n)) > budget)
    return cut_results(prompt, most)


def cut_results(prompt: Prompt, length: int) -> Prompt:
    def cut(result: ToolResult) -> ToolResult:
        if len(result.text) <= length + len(CUT_MARK):
            return result
        return replace(result, parts=(Part(result.parts[0].role, result.text[:length] + CUT_MARK),))

    rounds = (replace(each, results=tuple(map(cut, each.results))) for each in prompt.rounds)
    return replace(prompt, rounds=tuple(rounds), results_cut_to=length)


def estimate_prompt(prompt: Prompt) -> int:
    texts = [part.text for kind, part in prompt.in_order() if part.text or kind != "recall"]
    texts += [json.dumps(tool.schema, ensure_ascii=False) for tool in prompt.tools]
    for each in prompt.rounds:
        texts.append(each.said + each.carried)
        for result in each.results:
            texts += [result.call.name + result.call.arguments, result.text]
    images = sum(bool(part.image) for _, part in prompt.in_order())
    return sum(estimate_tokens(text) + 3 for text in texts) + images * IMAGE_TOKENS
