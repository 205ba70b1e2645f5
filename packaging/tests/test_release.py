"""Tests of what scripts/release packs for every system, with a script in place of the binary."""

import os
import signal
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

RELEASE = Path(__file__).parents[2] / "scripts/release"
GO = """#!/usr/bin/env bash
while [ "$1" != -o ]; do shift; done
file=$2/mcpconform
[ "$GOOS" != windows ] || file=$file.exe
mkdir -p "$2"
cat >"$file" <<END
#!/bin/sh
# $GOOS/$GOARCH
trap 'exit 7' INT TERM HUP
printf '%s|' "\\$@"
echo
[ "\\$1" != wait ] || while :; do sleep 0.01; done
cat
exit 1
END
chmod +x "$file"
"""
SYSTEMS = {
    "linux/amd64": ("manylinux_2_17_x86_64.musllinux_1_1_x86_64", "linux-x64/mcpconform"),
    "linux/arm64": ("manylinux_2_17_aarch64.musllinux_1_1_aarch64", "linux-arm64/mcpconform"),
    "darwin/amd64": ("macosx_12_0_x86_64", "darwin-x64/mcpconform"),
    "darwin/arm64": ("macosx_12_0_arm64", "darwin-arm64/mcpconform"),
    "windows/amd64": ("win_amd64", "win32-x64/mcpconform.exe"),
    "windows/arm64": ("win_arm64", "win32-arm64/mcpconform.exe"),
}


def release(folder, *args):
    (folder / "go").write_text(GO)
    (folder / "go").chmod(0o755)
    env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "DIST": str(folder / "dist")}
    return subprocess.run([RELEASE, *args], env=env).returncode


def launcher(dist):
    with tarfile.open(next(dist.glob("*.tgz"))) as package:
        package.extractall(dist, filter="data")
    return dist / "package/mcpconform.js"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    assert release(folder, "v1.2.3-beta.4") == 0
    return folder / "dist"


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_gets_its_own_binary(dist, system):
    tags, path = SYSTEMS[system]
    with zipfile.ZipFile(dist / f"mcpconform-1.2.3b4-py3-none-{tags}.whl") as wheel:
        [binary] = [file for file in wheel.infolist() if ".data/" in file.filename]
        assert binary.filename == f"mcpconform-1.2.3b4.data/scripts/{Path(path).name}"
        assert binary.external_attr >> 16 & 0o111 == 0o111
        assert system.encode() in wheel.read(binary)
        for tag in tags.split("."):
            assert f"Tag: py3-none-{tag}\n".encode() in wheel.read("mcpconform-1.2.3b4.dist-info/WHEEL")
    with tarfile.open(dist / "mcpconform-1.2.3-beta.4.tgz") as package:
        binary = package.getmember(f"package/bin/{path}")
        assert binary.mode & 0o111 == 0o111
        assert system.encode() in package.extractfile(binary).read()


def test_every_file_has_a_checksum(dist):
    subprocess.run(["sha256sum", "--check", "checksums.txt"], cwd=dist, check=True)
    assert len((dist / "checksums.txt").read_text().splitlines()) == 2 * len(SYSTEMS) + 1


@pytest.mark.parametrize("version", ["v1.2.3-1", "v1.2.3-post.1", "v1.2.3-nightly", "v01.2.3", "1.2.3"])
def test_a_version_that_python_or_npm_would_misread_is_refused(tmp_path, version):
    assert release(tmp_path, version) == 2


def test_the_launcher_passes_arguments_stdin_and_the_exit_status(dist):
    done = subprocess.run([launcher(dist), "a b", "", "$c"], input=b"line\n", capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"a b||$c|\nline\n")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_launcher_passes_signals(dist, sent):
    with subprocess.Popen([launcher(dist), "wait"], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(sent)
        assert child.wait(timeout=10) == 7


def test_the_launcher_names_a_system_that_it_lacks(tmp_path):
    assert release(tmp_path, "v1.2.3", "windows/arm64", "freebsd/amd64") == 0
    done = subprocess.run([launcher(tmp_path / "dist")], capture_output=True, text=True)
    assert done.returncode == 2
    assert "no binary for linux-" in done.stderr
    assert "only for win32-arm64." in done.stderr
