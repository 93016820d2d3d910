"""nvcc's dialect and a GPU's habits, one in each small program of cases/."""

from pathlib import Path

import pytest
from conftest import BUILD, execute

CASES = Path(__file__).parent / "cases"

FLAGS = {
    "arch_flag_newer_than_device": "-arch=sm_80",
    "fma_contraction": "-arch=sm_70 -fmad=true",
    "host_cpp_needs_utility": "-x c++ -std=c++11",
    "missed_misaligned_vector": "--check",
    "missed_scalar_overrun": "--check",
    "warp_lockstep": "--check",
}
NOTES = {
    "arch_flag_newer_than_device": "built for sm_80, which is newer than the device",
    "float_to_int_saturation": "converts a NaN or a number out of range to 'int'",
    "missed_misaligned_vector": "a misaligned address at ",
    "missed_scalar_overrun": "a store goes past the end of a device allocation",
}
REFUSALS = {
    "cooperative_grid": "a group of the whole grid is not supported",
    "ptx_ampere_copy_ldmatrix": "ldmatrix.sync.aligned.m8n8.x1.shared.b16 is not supported",
}
PASSING = sorted({path.stem for path in CASES.glob("*.cu")} - NOTES.keys() - REFUSALS.keys())


@pytest.mark.parametrize("name", PASSING)
@pytest.mark.parametrize("backend", ["rtl", "model"])
def test_it_passes(run, name, backend):
    result = run(name, flags=FLAGS.get(name, "-arch=sm_70"), backend=backend)
    assert (result.returncode, result.stdout) == (0, "PASS\n"), result.stderr


@pytest.mark.parametrize("name", NOTES)
def test_it_is_told_why_it_cannot_pass(run, name):
    assert NOTES[name] in run(name, flags=FLAGS.get(name, ""), backend="model").stderr


@pytest.mark.parametrize("name", REFUSALS)
def test_it_is_refused(cc, name):
    result = cc("-arch=sm_80", CASES / f"{name}.cu")
    assert result.returncode == 1
    assert REFUSALS[name] in result.stderr


def test_code_for_a_newer_gpu_runs_as_that_gpu(run):
    name = "arch_flag_newer_than_device"
    result = run(name, flags=FLAGS[name], backend="model", arch="ampere")
    assert (result.stdout, result.stderr) == ("PASS\n", "")


def test_lockstep_is_named_where_it_is_needed(run):
    assert "with no __syncwarp between" in run("warp_lockstep", flags="--check").stderr
    checked = run("reduction", flags="--check", backend="model")
    assert (checked.stdout, checked.stderr) == (run("reduction", backend="model").stdout, "")


def test_nothing_is_fused_by_default(run):
    assert run("fma_contraction", flags="").stdout == "FAIL: 1 wrong\n"


def test_the_users_headers_come_first(cc):
    folder = CASES / "include_order"
    assert cc("-I", folder / "mine", folder / "main.cu", "-run").stdout == "PASS\n"


@pytest.mark.parametrize("compiler", ["tessera-cc", "lib/tessera/cuda/bin/nvcc"])
def test_a_cmake_project_builds(tmp_path, compiler):
    configure = ["cmake", "-S", CASES / "cmake_cuda_language", "-B", tmp_path]
    configure.append(f"-DCMAKE_CUDA_COMPILER={BUILD.resolve() / compiler}")
    for command in [configure, ["cmake", "--build", tmp_path], [tmp_path / "probe"]]:
        result = execute(command)
        assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout == "PASS\n"
