"""The build's cmake/gather_verilated.cpp, on text laid out as Verilator's is, and otherwise."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TESSERA_BUILD", Path(__file__).parents[2] / "build"))
EVAL = 'void V___eval(V* vlSelf) {\n    say("}");\n}\n'


def lane(name, local):
    return f"void {name}(Lane* vlSelf) {{\n    int {local} = 1;\n    vlSelf->x = {local};\n}}\n"


def gather(folder, files):
    (folder / "from").mkdir()
    for name, text in files.items():
        (folder / "from" / name).write_text(text)
    command = [BUILD / "verilated/gather_verilated", folder / "from", folder / "to"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_functions_that_differ_only_in_their_locals_are_merged(tmp_path):
    result = gather(tmp_path, {"V.cpp": EVAL + lane("first", "__V1") + lane("second", "__V2")})
    assert result.returncode == 0, result.stderr
    merged = "void second(Lane* vlSelf) {\n    first(vlSelf);\n}\n"
    assert (tmp_path / "to/fast.cpp").read_text() == EVAL + lane("first", "__V1") + merged


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, "no function is written"),
        ({"V.cpp": EVAL.replace("vlSelf", "self")}, "no function is written"),
        ({"V.cpp": EVAL.replace("\n}", "\n  }")}, "the end of V___eval was not found"),
        ({"V.cpp": EVAL.replace("say", "{\n}\nsay")}, "the end of V___eval was not found"),
        ({"V.cpp": EVAL, "V.cppm": ""}, "V.cppm is a new kind of file"),
    ],
)
def test_unknown_output_stops_the_build(tmp_path, files, complaint):
    result = gather(tmp_path, files)
    assert result.returncode == 1
    assert "this Verilator's output is not known" in result.stderr
    assert complaint in result.stderr
    assert not (tmp_path / "to").exists()
