"""The models on this machine: those in the models folder, and files linked where they lie."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stargrove.errors import ModelError
from stargrove.models.library.catalogue import Catalogue, Kind, Tuning
from stargrove.models.library.header import Header, read_header
from stargrove.store import changes
from stargrove.store.database import Database
from stargrove.store.folders import writing_to
from stargrove.store.sharing import patiently


@dataclass(frozen=True)
class ModelFile:
    """`name` is the catalogue's, else the file's name in the models folder, else its path."""

    name: str
    title: str
    path: Path
    header: Header
    tuning: Tuning

    @property
    def kind(self) -> Kind:
        return "embedder" if self.header.is_embedder else "chat"


class Shelf:
    """The folder needs no index, so a copy of it works on another machine as it is."""

    def __init__(self, folder: Path, database: Database, catalogue: Catalogue) -> None:
        self.folder, self.catalogue, self._database = folder, catalogue, database
        self._headers: dict[tuple[Path, int, int], Header] = {}

    def models(self) -> list[ModelFile]:
        """Every usable file. A broken one is reported when it is asked for by name."""
        found = []
        for path in (*gguf_files(self.folder), *map(Path, self._linked_titles())):
            with suppress(ModelError):
                found.append(self.open(path))
        return found

    def locate(self, name: str) -> Path | None:
        """The file that `name` means, or None if it is not a local model's name."""
        if entry := self.catalogue.named(name):
            if not (self.folder / entry.file).exists():
                raise ModelError(
                    "{title} has not been downloaded; get it from the model library, "
                    "or run `stargrove models get {name}`.",
                    title=entry.title,
                    name=entry.name,
                )
            return self.folder / entry.file
        for path in gguf_files(self.folder):
            if name.lower() in (path.name.lower(), path.stem.lower(), self._name(path).lower()):
                return path
        path = Path(name).expanduser()
        # Providers name their models after files too: lm_studio/author/model.gguf.
        is_file_name = path.suffix.lower() == ".gguf" and (len(path.parts) == 1 or path.exists())
        return path.absolute() if path.is_absolute() or is_file_name or name[0] == "." else None

    def open(self, path: Path, title: str | None = None) -> ModelFile:
        header, catalogue = self._header(path), self.catalogue
        entry = next((e for e in catalogue.entries if e.file.lower() == path.name.lower()), None)
        if entry is not None:
            name = entry.name if path == self.folder / entry.file else self._name(path)
            return ModelFile(name, entry.title, path, header, entry.tuning)
        title = title or self._linked_titles().get(str(path), path.stem)
        tuning = catalogue.tuning_by_architecture.get(header.architecture, catalogue.general_tuning)
        return ModelFile(self._name(path), title, path, header, tuning)

    def link(self, path: Path, title: str | None) -> ModelFile:
        model = self.open(path, title)
        if path not in gguf_files(self.folder):
            self._write(
                "INSERT OR REPLACE INTO linked_models VALUES (?, ?)", str(path), model.title
            )
        return model

    def remove(self, path: Path) -> None:
        """Only a file in the models folder is ours to delete."""
        if path in gguf_files(self.folder):
            with writing_to(self.folder):
                patiently(path.unlink)
        self._write("DELETE FROM linked_models WHERE path = ?", str(path))

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self.folder)
        return path.relative_to(self.folder).as_posix() if inside else str(path)

    def _header(self, path: Path) -> Header:
        if self._database.lies_at(path):
            raise ModelError(
                "{name} is not a GGUF model; choose a model file in that format.", name=path.name
            )
        try:
            status = path.stat()
        except OSError:
            return read_header(path)  # which says why
        key = path, status.st_size, status.st_mtime_ns
        if key not in self._headers:
            self._headers[key] = read_header(path)
        return self._headers[key]

    def _linked_titles(self) -> dict[str, str]:
        with self._database.read() as transaction:
            return dict(transaction.all("SELECT path, title FROM linked_models ORDER BY title"))

    def _write(self, sql: str, *bindings: str) -> None:
        with self._database.write() as transaction:
            transaction.run(sql, bindings)
            changes.record(transaction, "setup")


def gguf_files(folder: Path, depth: int = 3) -> list[Path]:
    """Up to `depth` folders down, leaving out hidden files and our own unfinished downloads."""
    patterns = ("*/" * level + "*.[gG][gG][uU][fF]" for level in range(depth))
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return [
        path
        for path in found
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
