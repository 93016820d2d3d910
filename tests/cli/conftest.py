"""Runs the built `tessera` as a user would, in an empty folder."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TESSERA_BUILD", ROOT / "build")).resolve() / "tessera"


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def program():
    return PROGRAM


@pytest.fixture
def tessera(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        command = [PROGRAM, *map(str, arguments)]
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)
        assert result.returncode == status, f"{result.stdout}\n{result.stderr}"
        return result

    return run
