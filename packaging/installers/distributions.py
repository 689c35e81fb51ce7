"""Which installed packages the product needs, as against those that only develop it."""

from importlib.metadata import Distribution, distribution, packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installers.product import DEPENDENCIES


def needed() -> dict[str, Distribution]:
    """Stargrove and all that it requires on this system, by canonical name."""
    found: dict[str, Distribution] = {}
    waiting, seen = [("stargrove", "")], set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        found[name] = distribution(name)
        required = DEPENDENCIES if name == "stargrove" else found[name].requires or ()
        for each in map(Requirement, required):
            if each.marker is None or each.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(each.name), more) for more in ("", *each.extras)]
    return found


def unneeded_modules() -> list[str]:
    """Libraries import these where they find them, which would pull them into the build."""
    names = needed().keys()
    return sorted(
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier()
        and not module.startswith(("__", "_pyi"))
        and names.isdisjoint(map(canonicalize_name, owners))
    )
