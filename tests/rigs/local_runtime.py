"""A model file as the local runtime takes it, and an answer as it gives it."""

from stargrove import Delta
from stargrove.models.exchange import Calls, Usage
from stargrove.models.library.catalogue import load_catalogue
from stargrove.models.library.header import read_header
from stargrove.models.library.shelf import ModelFile


def opened(path):
    return ModelFile(path.name, path.stem, path, read_header(path), load_catalogue().general_tuning)


class Heard:
    def __init__(self, events, ending):
        self.ending, self.events = ending, events
        self.delta = sum((e for e in events if isinstance(e, Delta)), Delta())
        self.usage = [e for e in events if isinstance(e, Usage)][-1]
        self.calls = events[-1].calls if isinstance(events[-1], Calls) else ()
