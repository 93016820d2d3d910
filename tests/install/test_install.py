"""An installation, moved away from where it was made, needs neither the checkout nor its tools."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESSERA_BUILD", ROOT / "build"))
TOOLS = Path(os.environ.get("TESSERA_TOOLS", ROOT / ".tools"))
CMAKE = Path(shutil.which("cmake")).resolve()


def run(*command, cwd):
    environment = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
    result = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The CPack archive, unpacked and then renamed."""
    folder = tmp_path_factory.mktemp("archive")
    run(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", ".", cwd=folder)
    (archive,) = folder.glob("tessera-*.tar.gz")
    run("tar", "-xf", archive, cwd=folder)
    return (folder / archive.name.removesuffix(".tar.gz")).rename(folder / "moved here")


def names(folder):
    return sorted(
        path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts
    )


def test_cmake_install_gives_the_archives_files(prefix, tmp_path):
    run(CMAKE, "--install", BUILD, "--prefix", tmp_path, cwd=tmp_path)
    assert names(tmp_path) == names(prefix)
    for folder in ("rtl", "waves"):
        assert names(prefix / "share/tessera" / folder) == names(ROOT / folder) != []
    assert os.access(prefix / "share/tessera/waves/view.py", os.X_OK)


def test_nothing_points_back(prefix):
    binaries = [*prefix.glob("bin/*"), *prefix.glob("lib/*.so")]
    assert len(binaries) == 4
    texts = [run("ldd", binary, cwd=prefix).stdout for binary in binaries]
    texts += [path.read_text() for path in prefix.glob("lib/cmake/tessera/*")]
    for text in texts:
        elsewhere = text.replace(str(prefix), "")
        assert not re.search(f"({re.escape(str(ROOT))}|{re.escape(str(TOOLS))})/", elsewhere)
        assert "=> not found" not in text


def test_tessera_verifies(prefix, tmp_path):
    result = run(prefix / "bin/tessera", "verify", "--random", "100", cwd=tmp_path)
    assert "v100" in result.stdout.lower()


def test_tessera_cc_builds_a_program(prefix, tmp_path):
    (tmp_path / "cc").symlink_to(prefix / "bin/tessera-cc")
    run("./cc", prefix / "share/tessera/examples/cuda/minimal.cu", "-o", "minimal", cwd=tmp_path)
    result = run("./minimal", cwd=tmp_path)
    assert len(result.stdout.split()) == 256
    assert "1 mma_sync" in result.stderr


def test_find_package_serves_the_library(prefix, tmp_path):
    source = prefix / "share/tessera/examples/library"
    run(CMAKE, "-S", source, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run(CMAKE, "--build", ".", cwd=tmp_path)
    assert run("./example", cwd=tmp_path).stdout.endswith("conv2d 4 6 6 9\n")
