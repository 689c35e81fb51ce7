"""Carrying out a step with a coding agent's program."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from stargrove.agents.backends.catalogue import Entry
from stargrove.agents.backends.programs.finding import find_command
from stargrove.agents.backends.programs.gating import StepGate
from stargrove.agents.backends.programs.launch import ROUTE_VARIABLE, TOKEN_VARIABLE, Launch, Route
from stargrove.agents.backends.programs.outcome import not_signed_in, result_of
from stargrove.agents.backends.programs.prices import Prices
from stargrove.agents.backends.programs.program import Program
from stargrove.agents.backends.step import StepListener, StepRequest, StepResult
from stargrove.agents.processes import filtered_environment, run_command
from stargrove.agents.records import Assignment
from stargrove.errors import UserError
from stargrove.models.exchange import Part
from stargrove.models.remote.directory import Directory, StoredProvider
from stargrove.store.folders import make_private_folder, writing_to

LOGIN_CHECK_SECONDS = 30
# A program that trusts no file of the repository does not load these by itself.
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")
ONLY_THESE_COMMANDS = "You may run only these commands, one at a time, with any more arguments:"
NO_COMMANDS = "You may run no commands; use your tools for files."
_CANNOT_START = 127


class ProgramBackend:
    """One serves every node, each on its own thread."""

    def __init__(self, entry: Entry, program: Program, directory: Directory, prices: Prices):
        self._entry, self._program = entry, program
        self._directory, self._prices = directory, prices

    def require_ready(self, assignment: Assignment) -> None:
        route, model = self._route(assignment), _model(assignment)
        environment = self._environment("", assignment, route)
        command = self._command(environment)
        check = None if route else self._program.login_check(model, environment)
        with TemporaryDirectory(prefix="stargrove-") as elsewhere:
            ended = run_command(
                [*command, *(check or ["--version"])],
                cwd=Path(elsewhere),
                environment=environment,
                merge_errors=True,
                timeout=LOGIN_CHECK_SECONDS,
            )
        if check and self._program.lacks_login(model, ended.output):
            raise not_signed_in(self._entry)
        if ended.code == _CANNOT_START or (ended.code and not check):
            raise UserError(
                "{program} is installed but does not start ({reason}); install it again.",
                program=self._entry.title,
                reason=ended.output.strip().rpartition("\n")[2][-200:] or ended.code,
            )

    def run(self, request: StepRequest, listener: StepListener) -> StepResult:
        assignment, route = request.assignment, self._route(request.assignment)
        environment = self._environment(request.node_id, assignment, route)
        command = self._command(environment)
        gate = StepGate(request, self._entry.title)
        prompt = gate.admit([*self._pointers(request), *request.prompt])
        if request.stop.is_set():
            return StepResult("stopped", cost=0, resume=request.resume)
        with ExitStack() as step:
            address = None
            if request.tools:
                from stargrove.agents.backends.programs.door import Door  # a second to import

                door = step.enter_context(Door(request.tools, gate.admit))
                address, environment[TOKEN_VARIABLE] = door.url, door.token
            launch = Launch(
                request.worktree.resolve(),
                step.enter_context(_scratch_beside(request.worktree)),
                environment,
                prompt,
                _model(assignment),
                route,
                [each.strip() for each in assignment.commands if each.strip()],
                request.allowance,
                request.resume,
                address,
                self._program.has_sandbox(environment["PATH"]),
            )
            return self._follow(command, launch, request, listener)

    def _follow(
        self, command: list[str], launch: Launch, request: StepRequest, listener: StepListener
    ) -> StepResult:
        invocation = self._program.invocation(launch)
        transcript = self._program.transcript(launch, listener, self._prices)
        meter, told = transcript.meter, 0.0

        def should_stop() -> bool:
            nonlocal told
            transcript.poll()
            if meter.estimate != told and (cost := meter.cost) is not None:
                listener.spent(told := cost)
            is_spent = meter.estimate >= launch.allowance and not transcript.has_ended
            return is_spent or request.stop.is_set()

        ended = run_command(
            [*command, *invocation.arguments],
            cwd=invocation.cwd or launch.worktree,
            environment={**launch.environment, **invocation.environment},
            stdin=invocation.stdin,
            on_line=transcript.read,
            should_stop=should_stop,
        )
        transcript.poll()
        return result_of(
            transcript, ended, self._entry, self._program.signed_out, request.stop.is_set()
        )

    def _pointers(self, request: StepRequest) -> list[Part]:
        """What a new conversation cannot find out, or only by paying for a refusal."""
        told = []
        if names := [name for name in INSTRUCTION_FILES if (request.worktree / name).is_file()]:
            told.append(f"The project's own conventions are in {' and '.join(names)}.")
        if not self._program.runs_any_command:
            commands = "\n".join(request.assignment.commands)
            told.append(f"{ONLY_THESE_COMMANDS}\n{commands}" if commands else NO_COMMANDS)
        return [] if request.resume else [Part("user", words) for words in told]

    def _command(self, environment: Mapping[str, str]) -> list[str]:
        if command := find_command(self._entry.name, environment["PATH"]):
            return command
        raise UserError(
            "{program} is not installed; install it with `{command}`, or choose another backend.",
            program=self._entry.title,
            command=self._entry.install,
        )

    def _environment(
        self, node_id: str, assignment: Assignment, route: Route | None
    ) -> dict[str, str]:
        names = [*self._entry.variables, *(() if route else self._entry.keys)]
        if route is None:
            names += self._program.keys(_model(assignment), filtered_environment(node_id, *names))
        environment = filtered_environment(node_id, *names)
        # A proxy cannot reach our tools.
        direct = environment.get("no_proxy") or environment.get("NO_PROXY")
        environment |= dict.fromkeys(
            ("NO_PROXY", "no_proxy"), f"{direct},127.0.0.1" if direct else "127.0.0.1"
        )
        return environment | ({ROUTE_VARIABLE: route.key} if route else {})

    def _route(self, assignment: Assignment) -> Route | None:
        if not assignment.openrouter:
            return None
        if not self._entry.openrouter:
            raise UserError(
                "{program} cannot go through OpenRouter; "
                "switch that off, or choose another backend.",
                program=self._entry.title,
            )
        if not re.fullmatch(r"[^/\s]+/\S+", _model(assignment)):
            raise UserError("Name the model to use through OpenRouter, as AUTHOR/MODEL.")
        service, stored = self._directory.services["openrouter"], self._directory.stored()
        added = (each for each in stored.values() if each.service.id == service.id)
        provider = stored.get(service.id) or next(added, None)
        keys = self._directory.keys
        if provider and keys.is_temporary(provider.id) and not service.environment_key():
            raise UserError(
                "There is no keyring here, so the key for {provider} cannot reach the process that "
                "runs agents; set {variable} and start Stargrove again.",
                provider=provider.title,
                variable=ROUTE_VARIABLE,
            )
        key = keys.get(provider.id) if provider else None
        provider = provider or StoredProvider(service.id, service, None, ())
        endpoint = self._directory.endpoint(provider, key)
        url = (endpoint.url or service.url).rstrip("/")
        if url != service.url and not self._program.can_be_given_an_address:
            raise UserError(
                "{program} reaches OpenRouter only at its usual address; choose another backend.",
                program=self._entry.title,
            )
        return Route(url, endpoint.key or "")


@contextmanager
def _scratch_beside(worktree: Path) -> Iterator[Path]:
    """It can hold the prompt, so it lies where erasing the node finds what a crash has left."""
    folder = worktree.resolve().with_suffix(".step")
    shutil.rmtree(folder, ignore_errors=True)
    with writing_to(folder.parent):
        make_private_folder(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _model(assignment: Assignment) -> str:
    model = (assignment.model or "").strip()
    is_prefixed = assignment.openrouter and model.count("/") > 1
    return model.removeprefix("openrouter/") if is_prefixed else model
