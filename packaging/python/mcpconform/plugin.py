"""The fixture "scenario" and the marker "cassette". They start the binary, and a test fails if the binary does."""

import json
import os
import re
import sys
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest

from mcpconform import _bypass
from mcpconform._process import Process, Refused, flags

# The test runs in pytest's process, so this stands in for it as the command of record and replay.
# It hands over the environment that it was given, and exits with 0 only if it is told that the test passed.
_STAND_IN = """import json, os, sys
print(json.dumps(dict(os.environ)), flush=True)
sys.exit(sys.stdin.readline().strip() != 'passed')"""
_RECORD_ONLY = ("upstream", "mcp", "mcp_config", "missing")
_REPLAY_ONLY = ("pace", "strict", "allow_unused")

# The test's processes, each with what gives its last line, from whether the test has passed so far.
_RUNNING = pytest.StashKey[list[tuple[Process, Callable[[bool], str]]]]()
_SERVES = pytest.StashKey[bool]()
_REFUSED = pytest.StashKey[set[str]]()


@dataclass(slots=True)
class Run:
    """A scenario that is being served."""

    input: dict[str, Any]
    """The run input: the prompt, the model's endpoint and the MCP servers."""
    result: Mapping[str, object] | None = None
    """Set it to have the agent's ending judged too, as {"stop": "end_turn", "text": "5"}."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("mcpconform").addoption(
        "--record-cassettes",
        action="store_true",
        help="run the tests marked cassette against the real provider and servers, and record them anew",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "cassette(path=None, **flags): replay the test's model and MCP traffic; --record-cassettes records it",
    )


@pytest.fixture
def scenario(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Callable[..., Run]:
    """scenario(ID_OR_FILE, **flags) serves a scenario. The test fails with what mcpconform finds in its traffic."""

    def serve(name: str | os.PathLike[str], /, **options: object) -> Run:
        args = ["serve", "--stdin", "--github=false", *flags(options), "--", os.fspath(name)]
        process, run_input = _start(request, args)
        run = Run(run_input)
        request.node.stash[_RUNNING].append((process, lambda _: "" if run.result is None else json.dumps(run.result)))
        _set_environ(monkeypatch, process.read()["env"])
        return run

    request.node.stash[_SERVES] = True
    return serve


@pytest.fixture(autouse=True)
def _mcpconform_cassette(request: pytest.FixtureRequest) -> None:
    request.node.stash[_RUNNING] = []
    marker = request.node.get_closest_marker("cassette")
    if marker is None:
        return
    args = _cassette_args(request, *marker.args, **marker.kwargs)
    process, environ = _start(request, [*args, "--", sys.executable, "-I", "-S", "-c", _STAND_IN])
    request.node.stash[_RUNNING].append((process, lambda passed: "passed" if passed else ""))
    monkeypatch = request.getfixturevalue("monkeypatch")
    request.node.stash[_REFUSED] = _bypass.prevent(monkeypatch, environ, marker.kwargs.get("upstream"))
    _set_environ(monkeypatch, environ)


def _cassette_args(
    request: pytest.FixtureRequest, path: str | os.PathLike[str] | None = None, **options: object
) -> list[str]:
    test = quote(request.node.nodeid.partition("::")[2].replace("::", "."), safe="[]")
    file = request.path.parent / (path or Path("cassettes", request.path.stem, f"{test}.yaml"))
    if request.config.getoption("record_cassettes"):
        file.parent.mkdir(parents=True, exist_ok=True)
        return ["record", f"--out={file}", *flags({k: v for k, v in options.items() if k not in _REPLAY_ONLY})]
    if not file.exists():
        pytest.fail(f"There is no cassette {file}. To record it, run pytest with --record-cassettes.", pytrace=False)
    return ["replay", str(file), *flags({k: v for k, v in options.items() if k not in _RECORD_ONLY})]


def _start(request: pytest.FixtureRequest, args: list[str]) -> tuple[Process, Any]:
    """Starts the binary in the test file's folder, and returns it with its first line."""
    process = Process(args, request.path.parent)
    request.addfinalizer(process.end)
    try:
        return process, process.read()
    except Refused as refusal:
        raise pytest.fail.Exception(str(refusal), pytrace=False) from None


def _set_environ(monkeypatch: pytest.MonkeyPatch, environ: Mapping[str, str]) -> None:
    for name, value in environ.items():
        if os.environ.get(name) != value:
            monkeypatch.setenv(name, value)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Takes the verdicts as part of the test, since pytest reports a failed teardown as an error beside a pass."""
    try:
        yield
    except BaseException:
        item.add_report_section("call", "mcpconform", _verdicts(item, passed=False)[1])
        raise
    if item.stash.get(_SERVES, False) and not item.stash[_RUNNING]:
        pytest.fail('The test serves no scenario. Call the fixture, as in scenario("basics/two-turns").', pytrace=False)
    failed_quietly = bool(getattr(item, "_excinfo", None))  # a unittest.TestCase keeps its failure, and raises nothing
    passed, said = _verdicts(item, passed=not failed_quietly)
    if not passed and not failed_quietly:
        pytest.fail(said, pytrace=False)
    item.add_report_section("call", "mcpconform", said)


def _verdicts(item: pytest.Item, passed: bool) -> tuple[bool, str]:
    words = []
    if refused := item.stash.get(_REFUSED, None):
        passed = False
        words.append(f"The test tried to reach {', '.join(sorted(refused))} directly. {_bypass.CURE}")
    # A cassette was started first and ends last, so that a failed scenario keeps the older recording.
    for process, last_line in item.stash.get(_RUNNING, [])[::-1]:
        status, said = process.end(last_line(passed))
        passed = passed and status == 0
        # The binary's own hint is about a command, which a test does not have.
        words.append(re.sub(r"does the agent use the proxy's URL\?.*", f"no request came. {_bypass.CURE}", said))
    return passed, "\n\n".join(reversed(words))
