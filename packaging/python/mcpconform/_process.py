"""Starts the binary so that it lives no longer than the test."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any


@cache
def binary() -> str:
    """The wheel's own binary, whether or not its environment is on the PATH."""
    files = distribution("mcpconform").files or []
    return next(str(file.locate()) for file in files if file.name in ("mcpconform", "mcpconform.exe"))


def flags(options: Mapping[str, object]) -> list[str]:
    """Turns strict=True into --strict, and mask=["dates", "paths"] into --mask=dates --mask=paths."""
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return words


class Refused(Exception):
    """The binary ended before it served anything. The message is its own."""


class Process:
    """A run of the binary that ends at a line on its stdin, or at the end of it, as when pytest is killed."""

    def __init__(self, args: Sequence[str], folder: Path) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (end closes it)
        self._child = subprocess.Popen(
            [binary(), *args],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            bufsize=0,  # communicate would miss what a buffer had read ahead
        )

    def read(self) -> Any:
        """Returns the next line of JSON."""
        assert self._child.stdout
        line = self._child.stdout.readline()
        if not line:
            raise Refused(self.end()[1])
        return json.loads(line)

    def end(self, line: str = "") -> tuple[int, str]:
        """Returns the exit status and what the binary said. A second call says nothing."""
        if self._stderr.closed:
            return self._child.returncode, ""
        with self._child, self._stderr:
            try:
                stdout, _ = self._child.communicate(f"{line}\n".encode(), timeout=60)
            finally:
                self._child.kill()
            self._stderr.seek(0)
            said = (self._stderr.read() + stdout).decode(errors="replace").strip()
        return self._child.returncode, said
