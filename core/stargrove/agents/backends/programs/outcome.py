"""How a step ended, from what its program said and how it left."""

import re

from stargrove.agents.backends.catalogue import Entry
from stargrove.agents.backends.programs.transcript import Transcript
from stargrove.agents.backends.step import StepEnding, StepResult
from stargrove.agents.processes import Exit
from stargrove.errors import UserError

LONGEST_ERROR = 600
_TOO_OLD = re.compile(r"unknown (option|flag)|unexpected argument", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def not_signed_in(entry: Entry) -> UserError:
    return UserError(
        "{program} is not signed in; run `{command}` in a terminal and sign in, then try again.",
        program=entry.title,
        command=entry.login,
    )


def result_of(
    transcript: Transcript,
    ended: Exit,
    entry: Entry,
    signed_out: re.Pattern[str],
    was_stopped: bool,
) -> StepResult:
    """Raises UserError if nothing was spent, and trying again cannot help."""
    meter, launch = transcript.meter, transcript.launch
    ending = _ending(transcript, ended, was_stopped)
    transcript.end_message()
    # One that we end may still say that it has, and count nothing for the request it dropped.
    if not transcript.has_ended or (transcript.error and ended.ending != "exited"):
        meter.cut_off()
    cost, error = meter.cost, ""
    if ending == "failed":
        said = transcript.cleaned(_COLOUR.sub("", transcript.error or ended.errors)).strip()
        remedy = _remedy(transcript, entry, said, signed_out)
        if _spent_nothing(transcript) or (remedy and meter.is_empty and not transcript.has_worked):
            if remedy:
                raise remedy
            cost = 0
        reason = said[-LONGEST_ERROR:] or f"It left with code {ended.code} before it had finished."
        error = str(remedy or f"{entry.title}: {reason}")
    if cost is None and not meter.is_empty:
        transcript.note("This model's price is not known, so the step is charged its allowance.")
    # A session that it failed to open is given up.
    resume = transcript.resume or ({} if ending == "failed" else launch.resume)
    return StepResult(ending, transcript.text, cost, meter.basis, resume, error)


def _ending(transcript: Transcript, ended: Exit, was_stopped: bool) -> StepEnding:
    if transcript.ran_out_of_money:
        return "over_allowance"
    if transcript.has_ended and not transcript.error:
        return "done"
    if ended.ending == "exited":
        return "failed"
    return "stopped" if was_stopped else "over_allowance"


def _spent_nothing(transcript: Transcript) -> bool:
    """It never got going, or the provider turned its first request away."""
    is_refused = 400 <= transcript.status < 500
    has_no_session = not transcript.has_begun or (transcript.has_ended and not transcript.resume)
    is_idle = transcript.meter.is_empty and not transcript.has_worked
    return is_idle and (is_refused or has_no_session)


def _remedy(
    transcript: Transcript, entry: Entry, said: str, signed_out: re.Pattern[str]
) -> UserError | None:
    if transcript.status == 401 or signed_out.search(said):
        if transcript.launch.route:
            return UserError("OpenRouter refused the key; enter it again under Providers.")
        return not_signed_in(entry)
    if not transcript.has_begun and _TOO_OLD.search(said):
        return UserError(
            "This version of {program} lacks an option that Stargrove needs; "
            "update it with `{command}`.",
            program=entry.title,
            command=entry.install,
        )
    return None
