"""Tests of the pytest plugin, as installed from a wheel. .ci/packages runs them."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mcpconform._process import binary

pytest_plugins = ["pytester"]

KEY = "sk-ant-api03-a-key-that-must-not-be-stored"
HELLO = "prompt: hi\nmodel: [{say: hello}]\n"
ADD = """
servers: {calc: {tools: {add: "5"}}}
prompt: add
model: [{call: calc/add}, {say: it is 5}]
"""
AGENT = """
import json, os, urllib.request

def ask(prompt):
    body = {"model": "claude-sonnet-5", "max_tokens": 99, "messages": [{"role": "user", "content": prompt}]}
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
    headers["content-type"] = "application/json"
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as answer:
        return json.load(answer)["content"][0]["text"]
"""


@pytest.fixture
def project(pytester):
    """A user's project, in which no process may be left at the end."""
    pytester.makepyfile(agent=AGENT)
    pytester.makefile(".yaml", hello=HELLO, add=ADD)
    yield pytester
    assert not running_in(pytester.path)


def running_in(folder):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder) and p.pid != os.getpid()]


def run(project, source, *args):
    project.makepyfile(test_it="import os, pytest\nfrom agent import ask\n" + source)
    return project.runpytest_inprocess("-p", "no:cacheprovider", *args)


@pytest.fixture
def provider(project, monkeypatch):
    """Starts a mock server in place of the real provider, and returns its run input."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # a test file changes within the second
    started = []

    def start(file):
        command = [binary(), "serve", file, "--repeat", "--stdin"]
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return json.loads(started[-1].stdout.readline())

    yield start
    for server in started:
        server.communicate()


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("pass", "*serves no scenario*"),
        ("scenario('hello.yaml')", "*1 inconclusive*"),
        ("scenario('hello.yaml').result = {'stop': 'end_turn', 'text': 'hello'}", "*1 failed, 0 skipped*"),
        ("s = scenario('hello.yaml'); ask('hi'); s.result = {'stop': 'end_turn', 'text': 'bye'}", "*bye*"),
        ("s = scenario('hello.yaml'); s.result = ask('hi')", "*must be a JSON object*"),
        ("scenario('hello.yaml'); scenario('hello.yaml'); ask('hi')", "*1 inconclusive*"),
        ("scenario('hello.yaml', provider='openai'); ask('hi')", "*the agent spoke anthropic*"),
        ("scenario('basics/two-trns')", "mcpconform: *basics/two-trns*"),
        ("scenario('hello.yaml', strikt=True)", "mcpconform: *--strikt*"),
        ("scenario('hello.yaml'); ask('hi'); assert 1 == 2", "*assert 1 == 2*"),
        ("scenario('hello.yaml').result = object()", "*not JSON serializable*"),
    ],
)
def test_a_scenario_fails_its_test(project, body, says):
    result = run(project, f"def test(scenario): {body}")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([says])


def test_a_scenario_passes_and_restores_the_environment(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    source = f"""
def test_served(scenario):
    served = scenario("hello.yaml", strict=True)
    assert os.environ["ANTHROPIC_API_KEY"] != {KEY!r}
    served.result = {{"stop": "end_turn", "text": ask(served.input["prompt"])}}
def test_skipped(scenario):
    scenario("hello.yaml")
    pytest.skip()
def test_after():
    assert os.environ["ANTHROPIC_API_KEY"] == {KEY!r}
"""
    run(project, source).assert_outcomes(passed=2, skipped=1)


def test_nothing_outlives_a_killed_pytest(project, provider):
    upstream = provider("hello.yaml")["endpoint"]
    before = running_in(project.path)
    project.makepyfile(f"""
import pytest
@pytest.mark.cassette(upstream={upstream!r})
def test(scenario):
    scenario("hello.yaml")
    print("ready", flush=True)
    input()
""")
    command = [sys.executable, "-m", "pytest", "-qs", "--record-cassettes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"ready\n"
        ours = [p for p in running_in(project.path) if p not in before and p.pid != child.pid]
        child.send_signal(signal.SIGKILL)
    assert len(ours) == 3
    psutil.wait_procs(ours, timeout=10)
    assert running_in(project.path) == before


def test_a_cassette(project, provider, monkeypatch):
    marker = f"@pytest.mark.cassette(upstream={provider('hello.yaml')['endpoint']!r}, mask='dates')\n"
    cassette = project.path / "cassettes/test_it/test.yaml"

    missing = run(project, marker + "def test(): open('ran', 'w')")
    missing.assert_outcomes(errors=1)
    missing.stdout.fnmatch_lines(["There is no cassette *--record-cassettes*"])
    assert not (project.path / "ran").exists()

    run(project, marker + "def test(): pass", "--record-cassettes").assert_outcomes(failed=1)
    assert not cassette.exists()

    run(project, marker + "def test(): ask('hi')", "--record-cassettes").assert_outcomes(passed=1)
    recorded = cassette.read_text()
    assert "hello" in recorded
    assert KEY not in recorded

    run(project, marker + "def test(): ask('other'); assert False", "--record-cassettes").assert_outcomes(failed=1)
    assert cassette.read_text() == recorded
    case = f"import unittest\nclass Test(unittest.TestCase):\n  {marker.replace('(', f'({str(cassette)!r}, ')}"
    run(project, case + "  def test(self): ask('other'); self.fail()", "--record-cassettes").assert_outcomes(failed=1)
    assert cassette.read_text() == recorded

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    run(project, marker + "def test(): assert ask('hi') == 'hello'").assert_outcomes(passed=1)
    silent = run(project, marker + "def test(): pass")
    silent.assert_outcomes(failed=1)
    silent.stdout.fnmatch_lines(["*no request came*at import*inside the test*"])
    swallowed = run(project, marker + "def test():\n    with pytest.raises(OSError): ask('changed')")
    swallowed.assert_outcomes(failed=1)
    swallowed.stdout.fnmatch_lines(["MISS*", '*+ "changed"*'])


def test_clients_made_at_import_use_the_cassette(project, monkeypatch):
    project.makepyfile("""
import asyncio, anthropic, openai, pytest
claude, gpt = anthropic.Anthropic(max_retries=0), openai.AsyncOpenAI(max_retries=0)
hi = [{"role": "user", "content": "hi"}]

@pytest.mark.cassette(upstream=str(claude.base_url))
def test_sync():
    assert claude.messages.create(model="claude-sonnet-5", max_tokens=99, messages=hi).content[0].text == "hello"

@pytest.mark.cassette(upstream=str(gpt.base_url))
def test_async():
    assert asyncio.run(gpt.chat.completions.create(model="gpt-5.2", messages=hi)).choices[0].message.content == "hello"
""")
    command = [binary(), "serve", "hello.yaml", "--repeat", "--stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        for name, value in json.loads(server.stdout.readline())["env"].items():
            monkeypatch.setenv(name, value)
        project.runpytest_subprocess("--record-cassettes").assert_outcomes(passed=2)
    project.runpytest_subprocess().assert_outcomes(passed=2)


def test_a_client_that_goes_round_the_cassette_is_stopped(project, provider):
    upstream = provider("hello.yaml")["endpoint"]
    test = f"@pytest.mark.cassette(upstream={upstream!r})\ndef test():\n    ask('hi')\n"
    run(project, test, "--record-cassettes").assert_outcomes(passed=1)
    cassette = project.path / "cassettes/test_it/test.yaml"
    recorded = cassette.read_text()
    test += f"    os.environ['ANTHROPIC_BASE_URL'] = {upstream!r}\n    with pytest.raises(OSError): ask('hi')"
    for args in [], ["--record-cassettes"]:
        result = run(project, test, *args)
        result.assert_outcomes(failed=1)
        result.stdout.fnmatch_lines(["*tried to reach 127.0.0.1:* directly*inside the test*"])
    assert cassette.read_text() == recorded


def test_each_parameter_has_its_own_cassette(project, provider):
    source = f"""
@pytest.mark.cassette(upstream={provider("hello.yaml")["endpoint"]!r})
@pytest.mark.parametrize("prompt", ["a/b", "a_b", "../c"])
def test(prompt): ask(prompt)
"""
    run(project, source, "--record-cassettes").assert_outcomes(passed=3)
    assert len(list(project.path.glob("cassettes/test_it/*.yaml"))) == 3
    run(project, source).assert_outcomes(passed=3)


def test_a_cassette_of_real_sdks_replays_without_its_servers(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "examples/python"))
    command = [binary(), "serve", "add.yaml", "--repeat", "--stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        real = json.loads(server.stdout.readline())
        project.makepyfile(f"""
import asyncio, json, os, pathlib, pytest
from plain_loop import run

@pytest.mark.cassette("sum.yaml", upstream={real["endpoint"]!r}, mcp="calc=" + {real["mcp"][0]["url"]!r})
def test():
    servers = json.loads(pathlib.Path(os.environ["MCPCONFORM_MCP_CONFIG"]).read_text())["mcpServers"]
    mcp = [{{"name": name, **server}} for name, server in servers.items()]
    task = {{"prompt": "add", "endpoint": None, "model": "claude-sonnet-5", "mcp": mcp}}
    assert asyncio.run(run(task))["text"] == "it is 5"
""")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        project.runpytest_subprocess("--record-cassettes").assert_outcomes(passed=1)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "tools/call" in (project.path / "sum.yaml").read_text()
    project.runpytest_subprocess().assert_outcomes(passed=1)
