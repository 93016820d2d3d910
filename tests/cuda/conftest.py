"""Building and running CUDA programs as a user would."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESSERA_BUILD", ROOT / "build"))
FOLDERS = [ROOT / "examples/cuda", ROOT / "tests/cuda/programs", ROOT / "scripts"]


def execute(command, cwd=None, **settings):
    """Runs a command with only the given TESSERA_ variables: backend="model" and so on."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TESSERA_")}
    environment |= {f"TESSERA_{k.upper()}": str(v) for k, v in settings.items()}
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600, check=False
    )


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """run(name, *arguments, **settings) builds one of our programs, once, and runs it."""
    folder = tmp_path_factory.mktemp("programs")

    def build_and_run(name, *arguments, **settings):
        if not (folder / name).exists():
            (source,) = [path for place in FOLDERS for path in place.glob(f"{name}.cu")]
            flags = ["-O1", "-Xcompiler=-Wall,-Wextra,-Werror"]
            built = execute([BUILD / "tessera-cc", *flags, source, "-o", folder / name])
            assert built.returncode == 0, built.stderr
        return execute([folder / name, *arguments], **settings)

    return build_and_run


@pytest.fixture
def cc(tmp_path):
    """cc(*arguments, **sources) writes main_cu as main.cu and so on, and runs tessera-cc there."""

    def write_and_compile(*arguments, **sources):
        for name, text in sources.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        return execute([BUILD / "tessera-cc", *arguments], cwd=tmp_path)

    return write_and_compile
