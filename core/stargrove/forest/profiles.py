"""Profiles: named presets for a new session."""

import builtins
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, get_args

from stargrove.errors import NotFound
from stargrove.forest import growth
from stargrove.forest.episodes import require_storable
from stargrove.forest.records import load_session, stored_names
from stargrove.forest.spaces import Space, checked_name
from stargrove.store import changes
from stargrove.store.database import Transaction
from stargrove.store.preferences import require_one_of

Placement = Literal["prepend", "append", "replace"]


@dataclass(frozen=True)
class Profile:
    """`placement` is where its prompt goes in the inherited one. None keeps what is inherited."""

    name: str
    prompt: str = ""
    _: KW_ONLY
    placement: Placement = "append"
    model: str | None = None
    skills: Sequence[str] | None = None
    tools: Sequence[str] | None = None


class Profiles:
    """`grove.profiles`. A profile is applied once, so changing it leaves sessions as they are."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def list(self) -> builtins.list[Profile]:
        with self._space.read() as transaction:
            return all_profiles(transaction)

    def save(self, profile: Profile) -> None:
        """It takes the place of any with the same name."""
        require_storable(profile.prompt)
        require_one_of(profile.placement, get_args(Placement))
        row = checked_name(profile.name), profile.prompt, profile.placement, profile.model
        with self._space.write() as transaction:
            transaction.run(
                "INSERT OR REPLACE INTO profiles VALUES (?, ?, ?, ?, ?, ?, ?)",
                (self._space.id, *row, stored_names(profile.skills), stored_names(profile.tools)),
            )
            changes.record(transaction, "setup")

    def remove(self, name: str) -> None:
        with self._space.write() as transaction:
            transaction.run(
                "DELETE FROM profiles WHERE space = ? AND name = ?",
                (self._space.id, load_profile(transaction, name).name),
            )
            changes.record(transaction, "setup")


def all_profiles(transaction: Transaction) -> list[Profile]:
    rows = transaction.all(
        """SELECT name, prompt, placement, model, skills, tools FROM profiles
           WHERE space = ? ORDER BY name""",
        (transaction.space,),
    )
    return [
        Profile(
            name,
            prompt,
            placement=placement,
            model=model,
            skills=skills and tuple(json.loads(skills)),
            tools=tools and tuple(json.loads(tools)),
        )
        for name, prompt, placement, model, skills, tools in rows
    ]


def load_profile(transaction: Transaction, name: str) -> Profile:
    for profile in all_profiles(transaction):
        if profile.name == checked_name(name):
            return profile
    raise NotFound("There is no profile {name}; check the list of them.", name=name)


def apply_profile(transaction: Transaction, session_id: str, profile: Profile) -> None:
    session = load_session(transaction, session_id)
    prompts = {
        "prepend": (profile.prompt, session.system_prompt),
        "append": (session.system_prompt, profile.prompt),
        "replace": (profile.prompt,),
    }[profile.placement]
    settings = replace(session.settings, model=profile.model or session.settings.model)
    growth.update_session(
        transaction,
        session_id,
        system_prompt="\n\n".join(filter(None, prompts)),
        settings=growth.stored_settings(settings),
        skills=stored_names(session.skills if profile.skills is None else profile.skills),
        tools=stored_names(session.tools if profile.tools is None else profile.tools),
    )
