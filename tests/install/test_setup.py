"""scripts/setup.sh, on tables of its own and with a stand-in for apt."""

import shutil
import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).resolve().parents[2] / "scripts/setup.sh"
NEEDED = ["bash", "cat", "cp", "dirname", "env", "head", "ln", "mkdir", "sed", "sort"]


class System:
    """Its apt offers one version of everything, and installs by copying `offer/` over it."""

    def __init__(self, root):
        self.root = root
        for folder in ("scripts/tools", "bin", "offer/bin", "tools/libraries/include"):
            (root / folder).mkdir(parents=True)
        shutil.copy(SETUP, root / "scripts")
        for name in NEEDED:
            (root / "bin" / name).symlink_to(shutil.which(name))
        self.script("bin/c++", f'exec {shutil.which("c++")} "$@"')
        self.script("bin/sudo", 'exec "$@"')
        self.script("bin/apt-cache", 'echo "  Candidate: $OFFERED"')
        self.script(
            "bin/apt-get",
            '[[ $* == *update ]] && exit "$UPDATE"\necho "$*" >>installed\ncp -r offer/* .',
        )

    def script(self, path, body):
        (self.root / path).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (self.root / path).chmod(0o755)

    def setup(self, table, status, **settings):
        (self.root / "scripts/tools/group.txt").write_text(table + "\n")
        environment = {
            "PATH": str(self.root / "bin"),
            "TESSERA_TOOLS": str(self.root / "tools"),
            "OFFERED": "1:5.020-1",
            "UPDATE": "0",
        }
        result = subprocess.run(
            ["scripts/setup.sh", "group"],
            cwd=self.root,
            env=environment | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result.stderr

    def used_apt(self):
        return (self.root / "installed").exists()


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


def test_what_is_there_is_used(system):
    system.script("bin/tool", "echo tool 5.006")
    system.script("bin/rude", "exit 1")
    table = "compiler\nprogram tool 5.006 - tool\nprogram rude - - rude\nlibrary no.h,span - lib"
    assert system.setup(table, 0) == ""


def test_a_package_with_two_programs_is_installed_once(system):
    system.script("offer/bin/viewer", "echo viewer 3.3")
    system.script("offer/bin/converter", "echo converter 3.3")
    system.script("bin/micromamba", 'mkdir -p "$5" && cp -r offer/bin "$5"')
    message = system.setup("program viewer - waves waves\nprogram converter - waves waves", 0)
    assert message.count("installing waves from conda-forge") == 1
    assert not system.used_apt()


def test_an_unreachable_source_does_not_block_the_others(system):
    system.script("offer/bin/tool", "echo tool 5.020")
    system.setup("program tool 5.006 tool tool", 0, UPDATE="100")
    assert system.used_apt()


@pytest.mark.parametrize("line", ["program tool 5.006 tool tool", "library t.h t tool 5.006 T>5"])
def test_nothing_is_installed_if_apts_version_is_too_old(system, line):
    message = system.setup(f"program other - - other\n{line}", 2, OFFERED="4.038-1")
    assert "tool 5.006 or later is needed, and apt has 4.038-1" in message
    assert not system.used_apt()


@pytest.mark.parametrize("version", ["-", "1.0"])
def test_a_program_that_cannot_start_is_missing(system, version):
    system.script("bin/tool", "echo 'error while loading libfoo.so.7.1' >&2; exit 127")
    assert "libfoo.so.7.1" in system.setup(f"program tool {version} - tool", 2)
    system.script("offer/bin/tool", "echo tool 5.020")
    system.setup(f"program tool {version} - tool", 0)


def test_a_library_is_checked_after_it_is_installed(system):
    line = "library thing.h thing libthing 5 THING>=5"
    assert "finds no <thing.h> of version 5" in system.setup(line, 2)
    header = system.root / "tools/libraries/include/thing.h"
    header.write_text("#define THING 4\n")
    system.setup(line, 2)
    header.write_text("#define THING 5\n")
    assert system.setup(line, 0) == ""


def test_an_old_compiler_is_refused(system):
    old = "c++ -w -D__GNUC__=11 -D__clang_major__=13"
    assert "is not GCC 12 or Clang 14" in system.setup("compiler", 2, CXX=old)
    assert not system.used_apt()


def test_without_an_installer_it_prints_the_command(system):
    message = system.setup("program a - a a\nlibrary b.h b libb", 2, TESSERA_INSTALLER="none")
    assert "sudo apt-get install a libb" in message
    assert not system.used_apt()
