"""Named rows of numbers in shared memory: each worker adds to its own, and reads everyone's.

prometheus_client can do this only for a whole process, chosen before it is imported, and takes a
lock for every addition.
"""

import mmap
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

CELLS = 16
_NAME_BYTES = 128
_ROW_BYTES = _NAME_BYTES + 8 * CELLS
_MOST_ROWS = 2048


class Row(NamedTuple):
    name: str
    cells: list[float]
    # A dead worker's counts still stand, but its gauges do not.
    alive: bool


class Tallies:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._rows = 0
        size = _MOST_ROWS * _ROW_BYTES
        if folder is None:
            self._memory = mmap.mmap(-1, size)
        else:
            descriptor, _ = tempfile.mkstemp(prefix=f"{os.getpid()}-", dir=folder)
            with os.fdopen(descriptor, "r+b") as file:
                file.truncate(size)
                self._memory = mmap.mmap(descriptor, size)

    def new_row(self, name: str) -> "memoryview[float]":
        if self._rows == _MOST_ROWS:
            return memoryview(bytearray(8 * CELLS)).cast("d")
        start = self._rows * _ROW_BYTES
        self._rows += 1
        label = name.encode("ascii", "replace")[:_NAME_BYTES]
        # The first byte goes in last: it tells a reader that the name is whole.
        self._memory[start + 1 : start + len(label)] = label[1:]
        self._memory[start] = label[0]
        return memoryview(self._memory)[start + _NAME_BYTES : start + _ROW_BYTES].cast("d")

    def of_every_worker(self) -> Iterator[Row]:
        if self._folder is None or not self._folder.is_dir():
            yield from _rows(self._memory[:], alive=True)
            return
        for file in self._folder.iterdir():
            yield from _rows(file.read_bytes(), alive=_lives(int(file.name.partition("-")[0])))


def _rows(memory: bytes, *, alive: bool) -> Iterator[Row]:
    for start in range(0, len(memory), _ROW_BYTES):
        if not memory[start]:
            return
        name = memory[start : start + _NAME_BYTES].rstrip(b"\0").decode()
        cells = memoryview(memory)[start + _NAME_BYTES : start + _ROW_BYTES].cast("d")
        yield Row(name, [*cells], alive)


def _lives(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
