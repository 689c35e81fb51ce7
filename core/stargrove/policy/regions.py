"""A space can be pinned to a region, and an installation in another will not open it."""

import os
from pathlib import Path

import platformdirs

from stargrove.errors import StorageError, UserError
from stargrove.forest.spaces import Space
from stargrove.policy.refusals import RegionMismatch
from stargrove.store.durable import write_whole
from stargrove.store.folders import make_private_folder, writing_to

VARIABLE = "STARGROVE_REGION"
LONGEST_REGION = 64


class Installation:
    """This user's Stargrove on this computer. It needs no open Grove.

    Its region is kept outside the data folder, so that it does not travel with a copy of that.
    """

    @property
    def region(self) -> str | None:
        """`STARGROVE_REGION` if that is set, and else the saved one."""
        if self.is_region_fixed:
            return checked_region(os.environ[VARIABLE])
        try:
            return checked_region(_region_file().read_text("utf-8-sig"))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, UnicodeError, UserError) as error:
            raise StorageError(
                "The region in {path} cannot be read; set it again, or delete the file.",
                path=_region_file(),
            ) from error

    @property
    def is_region_fixed(self) -> bool:
        return bool(os.environ.get(VARIABLE, "").strip())

    def set_region(self, region: str | None) -> None:
        """With None, it opens a space of any region."""
        region, file = checked_region(region), _region_file()
        if self.is_region_fixed:
            raise UserError("STARGROVE_REGION sets this installation's region; change it there.")
        with writing_to(file.parent):
            if region is None:
                file.unlink(missing_ok=True)
                return
            make_private_folder(file.parent)
            write_whole(file, f"{region}\n".encode())


def checked_region(typed: str | None) -> str | None:
    region = " ".join((typed or "").lower().split())
    if len(region) > LONGEST_REGION or not region.isprintable():
        raise UserError(
            "That region cannot be used; give a name of up to {limit} characters, such as eu.",
            limit=LONGEST_REGION,
        )
    return region or None


def is_elsewhere(pinned: str | None) -> bool:
    return pinned is not None and Installation().region not in (None, pinned)


def require_region(space: Space) -> None:
    with space.read() as transaction:
        pins = dict[str, str | None](
            transaction.all("SELECT id, region FROM spaces WHERE id != '' ORDER BY id")
        )
    if is_elsewhere(pins.get(space.id)):
        mismatch = RegionMismatch(
            "The space {space} is pinned to the region {region}; open it on an installation "
            "there, or change this one's with `stargrove policy installation`.",
            space=space.id,
            region=pins[space.id],
        )
        mismatch.other_spaces = tuple(name for name, pin in pins.items() if not is_elsewhere(pin))
        raise mismatch


def _region_file() -> Path:
    return platformdirs.user_config_path("Stargrove", appauthor=False) / "region"
