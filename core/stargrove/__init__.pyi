# What is named here is public, and nothing else is.

from .agents.backends.registry import AgentBackend
from .agents.drafting import AssignmentDraft
from .agents.git.records import CheckResult, FileDiff, Review
from .agents.records import Assignment, Budget, Caps, Node, NodeEvent, NodeOutput, NodeStep
from .agents.skill import SkillPlace
from .archive.doctor import Finding
from .archive.erasing.report import Erased, ErasurePreview, ErasureReport
from .archive.exports import ExportReport
from .archive.storage import DiskUse, Place, Storage
from .dialogue.branches import Comparison
from .dialogue.bringing import Brought
from .dialogue.digest_rows import Digest
from .dialogue.digests import OpenQuestion
from .dialogue.extensions import Consolidation, ModelRequest, Tool
from .dialogue.insights import Insight
from .dialogue.reflection import Reflection
from .dialogue.skills import Skill
from .dialogue.splits import Split
from .errors import Cancelled, ModelError, NotFound, SessionBusy, StorageError, UserError
from .forest.profiles import Profile
from .forest.records import Message, Session
from .forest.relations import Relation
from .forest.sky import Star
from .forest.subjects import Holdings, Subject
from .grove import Grove
from .memory.call_rows import ToolUse
from .memory.citations import Citation
from .memory.episodes import Episode, NewEpisode
from .memory.facade import Context
from .memory.memories import MemoryVersion
from .memory.memory_rows import Memory
from .memory.places import CitedPlace
from .memory.receipts import Receipt, Replay, SeenPart, Verification
from .memory.search import Hit
from .memory.upkeep import IndexStatus
from .models.exchange import Delta, ModelSettings, ToolCall
from .models.library.discovery import FoundModel
from .models.library.models import LocalModel, Offer
from .models.remote.providers import Provider, Service
from .policy.bundle_file import PolicyProblem
from .policy.gate import Clearance
from .policy.labels import Label, LabelSet
from .policy.outside import Outsider, Screened
from .policy.preview import PolicyPreview, RuleEffect, RuleMatch
from .policy.refusals import LeavesLocalOnly, RegionMismatch, Withheld
from .policy.regions import Installation
from .policy.settings import PolicySettings
from .policy.verdicts import Verdict
from .progress import Progress
from .serving.compiles import CompileRun
from .serving.given import (
    GivenContext,
    GivenEpisode,
    GivenMemory,
    GivenReceipt,
    GivenReplay,
    Unreplayable,
)
from .serving.hosting import RunningServer
from .serving.keys import ApiKey
from .serving.outlet import Outlet
from .serving.terms import StoredPolicy, Terms
from .sources.connectors.facade import Connector
from .sources.connectors.kinds import ConnectorField, ConnectorKind
from .sources.connectors.report import SyncItem, SyncReport
from .sources.documents.folders import FolderReport, LinkedFolder
from .sources.import_report import ImportReport, PastImport, Skipped, UndoneImport
from .sources.memory_offers import MemoryOffer
from .store.backups import Backups, BackupStatus
from .store.changes import ChangeSet, Event
from .store.database import FileDamaged
from .store.opening import FolderMissing
from .store.preferences import Preferences
from .store.vault import Backup
from .support.handoffs import Handoff
from .support.health import Factor, Health
from .support.lines import HandoffLine
from .support.resolutions import Resolution
from .support.sla import Sla, ThreadTimes

__all__ = [
    "AgentBackend",
    "ApiKey",
    "Assignment",
    "AssignmentDraft",
    "Backup",
    "BackupStatus",
    "Backups",
    "Brought",
    "Budget",
    "Cancelled",
    "Caps",
    "ChangeSet",
    "CheckResult",
    "Citation",
    "CitedPlace",
    "Clearance",
    "Comparison",
    "CompileRun",
    "Connector",
    "ConnectorField",
    "ConnectorKind",
    "Consolidation",
    "Context",
    "Delta",
    "Digest",
    "DiskUse",
    "Episode",
    "Erased",
    "ErasurePreview",
    "ErasureReport",
    "Event",
    "ExportReport",
    "Factor",
    "FileDamaged",
    "FileDiff",
    "Finding",
    "FolderMissing",
    "FolderReport",
    "FoundModel",
    "GivenContext",
    "GivenEpisode",
    "GivenMemory",
    "GivenReceipt",
    "GivenReplay",
    "Grove",
    "Handoff",
    "HandoffLine",
    "Health",
    "Hit",
    "Holdings",
    "ImportReport",
    "IndexStatus",
    "Insight",
    "Installation",
    "Label",
    "LabelSet",
    "LeavesLocalOnly",
    "LinkedFolder",
    "LocalModel",
    "Memory",
    "MemoryOffer",
    "MemoryVersion",
    "Message",
    "ModelError",
    "ModelRequest",
    "ModelSettings",
    "NewEpisode",
    "Node",
    "NodeEvent",
    "NodeOutput",
    "NodeStep",
    "NotFound",
    "Offer",
    "OpenQuestion",
    "Outlet",
    "Outsider",
    "PastImport",
    "Place",
    "PolicyPreview",
    "PolicyProblem",
    "PolicySettings",
    "Preferences",
    "Profile",
    "Progress",
    "Provider",
    "Receipt",
    "Reflection",
    "RegionMismatch",
    "Relation",
    "Replay",
    "Resolution",
    "Review",
    "RuleEffect",
    "RuleMatch",
    "RunningServer",
    "Screened",
    "SeenPart",
    "Service",
    "Session",
    "SessionBusy",
    "Skill",
    "SkillPlace",
    "Skipped",
    "Sla",
    "Split",
    "Star",
    "Storage",
    "StorageError",
    "StoredPolicy",
    "Subject",
    "SyncItem",
    "SyncReport",
    "Terms",
    "ThreadTimes",
    "Tool",
    "ToolCall",
    "ToolUse",
    "UndoneImport",
    "Unreplayable",
    "UserError",
    "Verdict",
    "Verification",
    "Withheld",
]
