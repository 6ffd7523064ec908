"""What the tables that staff edit have in common: their headings, their errors, and noticing that one is lost."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.batch.loading import Batch
from grader.batch.store import Store, is_sync_copy
from grader.errors import UsageError
from grader.spreadsheet import excel_csv, fold, read_table, unguard
from grader.storage import write_atomically


class Line(NamedTuple):
    path: Path
    number: int
    cells: dict[str, str]  # by the column's usual heading; blank if the file has no such column

    @contextmanager
    def checked(self) -> Iterator[dict[str, str]]:
        """A ValueError in the block stops the run, with this line's place."""
        try:
            yield self.cells
        except ValueError as error:
            advice = "Fix the line and run the command again."
            raise UsageError(f"{self.path}, line {self.number}: {error}. {advice}") from None


class StaffFile(NamedTuple):
    name: str
    headings: dict[str, tuple[str, ...]]  # each column's usual heading, with the others that it may have
    required: tuple[str, ...]

    def read(self, path: Path) -> list[Line]:
        table = read_table(path, self._is_header, f"the headings {', '.join(self.required)}")
        found = {_plain(cell): cell for cell in table.header}
        columns = {
            usual: table.cells(next((found[each] for each in (usual, *others) if each in found), usual))
            for usual, others in self.headings.items()
        }
        return [
            Line(path, row.line, dict(zip(columns, map(unguard, cells), strict=True)))
            for row, *cells in zip(table.rows, *columns.values(), strict=True)
        ]

    def lines_in(self, batch: Batch) -> list[Line]:
        """Stops the run if lines may have been lost, or are only in a sync tool's copy."""
        path = batch.store.folder / self.name
        if is_lost(path) and self.name in batch.term.staff_files:
            raise UsageError(
                f"{path} is missing or empty, but it had lines. Nothing was changed. Restore it from the original "
                f"folder or a backup, or copy {batch.store.last_copy(self.name)} to that name. To withdraw every "
                f"line, write only the headings in it: {','.join(self.headings)}"
            )
        lines = [] if is_lost(path) else self.read(path)
        known = {tuple(line.cells.values()) for line in lines}
        for copy in self.copies_in(batch.store):
            for line in self.read(copy):
                if tuple(line.cells.values()) not in known:
                    raise UsageError(
                        f"{copy}, line {line.number}: {self.name} has no such line. "
                        f"Put the lines that count in {self.name}, and move that copy out of the folder."
                    )
        return lines

    def copies_in(self, store: Store) -> list[Path]:
        paths = store.folder.iterdir() if store.folder.is_dir() else ()
        return sorted(path for path in paths if is_sync_copy(path.name, self.name) and not is_lost(path))

    def keep_copy(self, store: Store) -> None:
        """The copy is what staff can restore if the file is lost. A file that is not there is begun."""
        if is_lost(path := store.folder / self.name):
            write_atomically(path, excel_csv([list(self.headings)]))
        write_atomically(store.last_copy(self.name), path.read_bytes())

    def _is_header(self, cells: list[str]) -> bool:
        found = set(map(_plain, cells))
        return all(found & {usual, *self.headings[usual]} for usual in self.required)


def is_lost(path: Path) -> bool:
    return not path.exists() or not path.stat().st_size


def _plain(heading: str) -> str:
    return fold(heading.replace("_", " ").replace("-", " "))
