"""The fields of each kind of record, as docs/export.md promises them."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationInfo
from typing_extensions import TypedDict

from stargrove.agents.records import NodeEventName, NodeState, StepName
from stargrove.forest.sky import SKY_RADIUS
from stargrove.forest.spaces import MAX_NAME_LENGTH


def _renamed(record_id: str, info: ValidationInfo) -> str:
    return str(info.context(record_id)) if info.context else record_id


def _name(text: str) -> str:
    if not text.isprintable() or text != " ".join(text.split()):
        raise ValueError("not a name")
    return text


Token = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,128}$")]
Id = Annotated[Token, AfterValidator(_renamed)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(_name)]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Count = Annotated[int, Field(ge=0, lt=1 << 53)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Actor = Annotated[Literal["user", "app"] | Id, Field(union_mode="left_to_right")]
Time = Annotated[float, Field(ge=-62135596800, lt=253402300800)]  # the years 1 to 9999
# A new star may be placed a little beyond where the user can drag one.
Coordinate = Annotated[float, Field(ge=-2 * SKY_RADIUS, le=2 * SKY_RADIUS)]
Pair = Annotated[list[Count], Field(min_length=2, max_length=2)]
MemoryKind = Literal["fact", "preference", "decision", "procedure", "summary", "artifact"]


class _Shape(TypedDict):
    __pydantic_config__ = ConfigDict(strict=True, allow_inf_nan=False)  # type: ignore[misc]


class Listing(_Shape):
    count: Count
    sha256: Sha256


class Manifest(_Shape):
    format: str
    version: Literal[1, 2]
    created_at: Time
    scope: Literal["space", "subject", "tree"]
    region: Name | None
    subjects: list[Name]
    conversations: Count
    messages: Count
    documents: Count
    memories: Count
    records: dict[str, Listing]


class MemoryOffer(_Shape):
    fingerprint: str
    text: str | None
    kind: MemoryKind
    project: str | None


class Subject(_Shape):
    id: Name
    created_at: Time
    local_only: bool
    instructions: str
    recalls_from: list[Name]
    memory_offers: list[MemoryOffer]


class Note(_Shape):
    kind: Literal["summary", "star", "episode", "skill"]
    id: Id
    title: Id | None


class Settings(_Shape, total=False):
    model: str
    temperature: Annotated[float, Field(ge=0, le=2)]
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000)]
    context_length: Annotated[int, Field(ge=256, le=10_000_000)]
    thinking: bool


class FormerImport(_Shape):
    subject: Name
    idempotency_key: str


class Session(_Shape):
    id: Id
    subject: Name
    tree: Id
    parent: Id | None
    fork_point: Id | None
    tip: Id | None
    starts_with: Literal["history", "summary", "nothing"]
    status: Literal["active", "archived", "trashed", "withdrawn"]
    erased: bool
    pinned: bool
    x: Coordinate
    y: Coordinate
    placed: bool
    created_at: Time
    active_at: Time
    title: Id | None
    scope: Id | None
    digest: Id | None
    digest_is_behind: bool
    system_prompt: str
    settings: Settings
    recall: Literal["other_trees", "subject", "off"]
    remembered: bool
    tools: list[str] | None
    skills: list[str] | None
    draft: str
    draft_brings: list[Annotated[str, AfterValidator(_renamed)]]
    opened_by: Id | None
    opening: list[Note]
    left_out: list[Id]
    project: str | None
    imported_into: list[FormerImport]


class Prompt(_Shape):
    id: Id
    session: Id
    text: str


class Title(Prompt):
    by_user: bool
    sources: list[Id]


class Label(_Shape):
    label: str
    state: Literal["suggested", "applied", "dismissed"]
    changed_at: Time
    spans: list[Pair]


class Episode(_Shape):
    id: Id
    subject: Name
    text: str
    erased: bool
    source: str
    type: str
    occurred_at: Time
    created_at: Time
    thread: str | None
    idempotency_key: str | None
    payload: dict[str, Any] | None
    metadata: Any
    provenance: Any
    muted: bool
    labels: list[Label]
    remarks: list[Pair] | None


class Quote(_Shape):
    id: Id
    version: Count | None
    start: Count
    length: Count
    time: Time
    until: Time | None


class ToolCall(_Shape):
    round: Count
    said: Pair
    call_id: str
    name: str
    arguments: str
    outcome: Literal["done", "failed", "declined"]
    result: str
    quotes: list[Quote]


class DrawnOn(_Shape):
    subject: Name
    local_only: bool


class Message(Episode):
    session: Id
    parent: Id | None
    role: Literal["user", "assistant"]
    reasoning: str
    ending: Literal["complete", "length", "stopped", "failed", "interrupted"] | None
    model: str | None
    prompt_tokens: Count | None
    cached_tokens: Count | None
    answer_tokens: Count | None
    cost: float | None
    did_not_fit: Count
    summarised: Count
    receipt: Token | None
    bookmark: Count | None
    brought: list[Note]
    drew_on: list[DrawnOn]
    tool_calls: list[ToolCall]


class Insight(Episode):
    session: Id
    state: Literal["proposed", "waiting", "carried", "dismissed"]
    carried_by: Id | None
    parted: bool
    sources: list[Id]
    drew_on: NotRequired[list[DrawnOn]]


class File(_Shape):
    sha256: Sha256
    bytes: Count


class Place(_Shape):
    start: Count
    heading: str
    line: Count | None
    page: Count | None


class Document(_Shape):
    format: str
    name: str
    root: str
    path: str
    places: list[Place]


class LooseEpisode(Episode):
    file: File | None
    document: Document | None


class Digest(Prompt):
    tip: Id | None
    author: str
    created_at: Time
    about: str
    concluded: str
    open: str
    sources: list[Id]


class Summary(_Shape):
    id: Id
    tree: Id
    up_to: Id
    without: list[Id]
    context_length: Count | None
    from_depth: Count | None
    author: str
    text: str
    sources: list[Id]


class Split(_Shape):
    id: Id
    session: Id
    message: Id
    fork_point: Id | None
    state: Literal["proposed", "made", "dismissed"]
    child: Id | None
    x: Coordinate
    y: Coordinate
    profile: str | None
    title: str
    scope: str
    prompt: str | None
    sources: list[Id]


class Relation(_Shape):
    id: Id
    start: Id
    end: Id
    kind: Literal["overlaps", "contradicts", "answers", "merged", "linked"]
    state: Literal["drawn", "kept", "dismissed", "withdrawn"]


class MemoryVersion(_Shape):
    version: Count
    kind: MemoryKind
    author: str
    created_at: Time
    text: str


class Memory(_Shape):
    id: Id
    subject: Name
    status: Literal["active", "retired", "merged"]
    merged_into: Id | None
    pinned: bool
    confidence: float
    slot: str | None
    valid_from: Time
    affirmed_at: Time
    fingerprint: str | None
    copy_of: Id | None
    version: Count
    versions: Annotated[list[MemoryVersion], Field(min_length=1)]
    sources: list[Id]
    former_sources: list[Id]
    labels: list[Label]


class Task(_Shape):
    salt: str
    text: str


class Receipt(_Shape):
    id: Token
    subject: Name
    key_id: str
    signature: str
    body: str
    task: Task | None
    chain_broken: bool


class Profile(_Shape):
    name: Name
    prompt: str
    placement: Literal["prepend", "append", "replace"]
    model: str | None
    skills: list[str] | None
    tools: list[str] | None


class Policy(_Shape):
    hash: Token
    created_at: Time
    yaml: str
    mode: Literal["log_only", "enforce"] | None


class AgentSettings(_Shape):
    check: str | None
    scope: list[str]
    backend: str
    model: str | None
    openrouter: bool
    commands: list[str]
    approvals: list[StepName]


class AgentCaps(_Shape):
    iterations: Count
    depth: Count
    children: Count
    descendants: Count
    failures: Count
    seconds: Amount
    iteration_seconds: Amount
    step_seconds: Amount
    iteration_cost: Amount
    step_cost: Amount
    reserve: Amount


class _Span(_Shape):
    ending: str | None
    started_at: Time
    ended_at: Time | None


class Run(_Span):
    number: Count


class Iteration(Run):
    run: Count
    claim: str | None
    clock: Amount


class AgentEvent(_Shape):
    name: NodeEventName
    actor: Actor
    at: Time


class Letter(_Shape):
    message: Id
    sender: Actor
    is_read: bool
    sources: list[Id]


class Agent(_Shape):
    session: Id
    parent: Id | None
    origin: Id | None
    goal: Id | None
    name: str
    branch: str
    base: str
    settings: AgentSettings
    caps: AgentCaps
    cap: Count
    spent: Count
    state: NodeState
    reason: str
    outcome: Literal["merged", "discarded"] | None
    run: Count
    iteration: Count
    seconds: Amount
    created_at: Time
    runs: list[Run]
    iterations: list[Iteration]
    events: list[AgentEvent]
    mail: list[Letter]
    told: list[Id]


class Output(_Shape):
    kind: Literal["text", "tool", "result", "notice"]
    text: str


class Step(_Span):
    session: Id
    run: Count
    iteration: Count
    name: StepName | Literal["check"]
    allowance: Count
    cost: Count
    cost_basis: Literal["reported", "priced", "assumed", "free"]
    output: list[Output]


SHAPES: dict[str, type] = {
    "subjects": Subject,
    "sessions": Session,
    "titles": Title,
    "prompts": Prompt,
    "messages": Message,
    "insights": Insight,
    "episodes": LooseEpisode,
    "digests": Digest,
    "summaries": Summary,
    "splits": Split,
    "relations": Relation,
    "memories": Memory,
    "receipts": Receipt,
    "profiles": Profile,
    "policies": Policy,
    "agents": Agent,
    "steps": Step,
}


def checker(shape: type) -> TypeAdapter[Any]:
    """Its `validate_python` takes, as `context`, a function that gives each id its name here."""
    return TypeAdapter(shape)
