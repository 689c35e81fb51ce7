"""Connections to the file, and short transactions on it."""

import errno
import importlib.util
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from stargrove.errors import Cancelled, StorageError, UserError
from stargrove.store.folders import disk_full, is_same, make_private_folder, unwritable, writing_to

BUSY_TIMEOUT_MS = 10_000
STEPS_BETWEEN_STOPS = 20_000

Bindings = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]


class FileDamaged(StorageError):
    """The file cannot be trusted. `Backups` can put a good one in its place."""


def damaged(path: Path) -> FileDamaged:
    return FileDamaged(
        "{path} is damaged or is not a Stargrove file; restore a backup in the window, "
        "or with `stargrove backups restore`.",
        path=path,
    )


class Transaction:
    """One consistent view of the file. `space` is the compartment that its queries keep to."""

    def __init__(self, connection: apsw.Connection, space: str | None) -> None:
        self._connection = connection
        self.space = space

    def all(self, sql: str, bindings: Bindings = ()) -> list[Row]:
        return self._connection.execute(sql, bindings).fetchall()

    def records(self, sql: str, bindings: Bindings = ()) -> Iterator[dict[str, Any]]:
        """One row at a time, by column name. Use it up before the transaction ends."""
        cursor, names = self._connection.execute(sql, bindings), list[str]()
        for row in cursor:
            names = names or [name for name, _ in cursor.get_description()]
            yield dict(zip(names, row, strict=True))

    def one(self, sql: str, bindings: Bindings = ()) -> Row | None:
        return next(iter(self.all(sql, bindings)), None)

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.one(sql, bindings)
        return None if row is None else row[0]

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.all(sql, bindings)]

    def run(self, sql: str, bindings: Bindings = ()) -> int:
        """Returns how many rows the last statement changed."""
        self.all(sql, bindings)
        return self._connection.changes()

    def run_many(self, sql: str, rows: Iterable[Bindings]) -> None:
        self._connection.executemany(sql, rows)


class Database:
    """The user's file. Safe on any thread: each transaction borrows a connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with writing_to(path.parent):
            make_private_folder(path.parent)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives the WAL the same mode
        self._idle: list[apsw.Connection] = []
        self._closed = False
        self._one_writer = threading.Lock()

    @contextmanager
    def read(self, space: str | None = None) -> Iterator[Transaction]:
        with self._transaction("BEGIN", space) as transaction:
            yield transaction

    @contextmanager
    def write(self, space: str | None = None) -> Iterator[Transaction]:
        """Commits on leaving, or rolls back on an exception. Do not nest."""
        with self._one_writer, self._transaction("BEGIN IMMEDIATE", space) as transaction:
            yield transaction

    def at_length(
        self, sql: str, bindings: Bindings = (), *, stop: threading.Event | None = None
    ) -> list[Row]:
        """One long statement outside any transaction. Raises Cancelled once `stop` is set."""
        with self._borrow() as connection:
            if stop is not None:
                connection.set_progress_handler(stop.is_set, STEPS_BETWEEN_STOPS)
            try:
                rows = connection.execute(sql, bindings).fetchall()
            except apsw.InterruptError:
                raise Cancelled from None
            finally:
                connection.set_progress_handler(None)
        if stop is not None and stop.is_set():
            raise Cancelled  # a check that was interrupted reports that as a finding
        return rows

    def rewrite(self, stop: threading.Event) -> None:
        """Build every page afresh. This process's writers wait for it, however long it takes."""
        with self._one_writer:
            self.at_length("VACUUM", stop=stop)

    def lies_at(self, path: Path) -> bool:
        """Opening and closing one of its files as a plain file would drop SQLite's locks on it."""
        given, own = Path(os.path.realpath(path)), Path(os.path.realpath(self.path))
        # macOS ignores letter case in names, and leaves it as typed in a real path.
        return given.name.lower().startswith(own.name.lower()) and is_same(given.parent, own.parent)

    def use_wal(self) -> None:
        with self._borrow() as connection:
            # Changing the mode skips the busy handler, and another process may be starting too.
            for _ in range(BUSY_TIMEOUT_MS // 10):
                with suppress(apsw.BusyError):
                    connection.pragma("journal_mode", "wal")
                    return
                apsw.sleep(10)
            raise apsw.BusyError

    def check(self) -> str:
        """Look for damage, and return the versions of SQLite and sqlite-vec."""
        with self.read() as transaction:
            if transaction.value("PRAGMA quick_check") != "ok":
                raise apsw.CorruptError
            return str(transaction.value("SELECT sqlite_version() || ', vec ' || vec_version()"))

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str, space: str | None) -> Iterator[Transaction]:
        with self._borrow() as connection:
            connection.execute(begin)
            try:
                yield Transaction(connection, space)
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    @contextmanager
    def _borrow(self) -> Iterator[apsw.Connection]:
        if self._closed:
            raise ValueError("This Grove is closed.")
        connection = None
        try:
            with suppress(IndexError):
                connection = self._idle.pop()
            connection = connection or self._connect()
            yield connection
        except UnicodeEncodeError as error:
            raise UserError("That text is not valid Unicode; retype it and try again.") from error
        except apsw.Error as error:
            if explained := self._explain(error, connection):
                raise explained from error
            raise
        finally:
            if connection is not None:
                self._idle.append(connection)
                if self._closed:
                    self.close()

    def _connect(self) -> apsw.Connection:
        connection = apsw.Connection(str(self.path))
        try:
            self._set_up(connection)
        except BaseException:
            connection.close()  # or its lock would keep a damaged file from being replaced
            raise
        return connection

    @staticmethod
    def _set_up(connection: apsw.Connection) -> None:
        connection.set_busy_timeout(BUSY_TIMEOUT_MS)
        connection.pragma("foreign_keys", True)
        connection.pragma("synchronous", "full")
        # On macOS only this empties the drive's own cache, without which a power cut can corrupt.
        connection.pragma("checkpoint_fullfsync", True)
        # From the first write on, so that erasure never meets old text in a free page.
        connection.pragma("secure_delete", True)
        connection.enable_load_extension(True)
        connection.load_extension(_sqlite_vec_path())
        connection.enable_load_extension(False)

    def _explain(
        self, error: apsw.Error, connection: apsw.Connection | None
    ) -> StorageError | None:
        """A sentence for the machine's faults; ours keep their traceback."""
        folder = self.path.parent
        match error:
            case apsw.FullError():
                return disk_full(folder)
            case apsw.IOError() if _out_of_space(error, connection):
                return disk_full(folder)
            case apsw.ReadOnlyError() | apsw.CantOpenError() | apsw.PermissionsError():
                return unwritable(folder)
            case apsw.BusyError() | apsw.LockedError():
                return StorageError(
                    "Another program has locked {path}; close it and try again.", path=self.path
                )
            case apsw.CorruptError() | apsw.NotADBError():
                return damaged(self.path)
            case apsw.IOError():
                return StorageError(
                    "The disk that holds {folder} reported an error; check that it is connected "
                    "and has free space.",
                    folder=folder,
                )
        return None


def _out_of_space(error: apsw.IOError, connection: apsw.Connection | None) -> bool:
    if getattr(error, "extendedresult", None) == apsw.SQLITE_IOERR_SHMSIZE:
        return True
    return connection is not None and connection.system_errno in (errno.ENOSPC, errno.EDQUOT)


def _sqlite_vec_path() -> str:
    # Importing the package would import NumPy too, at every start.
    package = importlib.util.find_spec("sqlite_vec")
    assert package is not None
    assert package.origin is not None
    return str(Path(package.origin).with_name("vec0"))
