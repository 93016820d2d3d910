#include "api/engine.hpp"

#include <fmt/format.h>

#include <chrono>

#include "device/interpreter.hpp"
#include "kernels/gemm.hpp"
#include "model/fast/gemm.hpp"
#include "model/gemm.hpp"
#include "sim/devices.hpp"

namespace tessera {
namespace {

GemmReport run_on(Device& device, const Gemm& gemm, const Progress& progress) {
  const auto* const board = dynamic_cast<const Board*>(&device);
  const LinkStats before = board ? board->link() : LinkStats{};
  const Counters counters = device_gemm(device, gemm, progress);
  const auto cycles = static_cast<double>(counters.cycles);
  const double peak = cycles * device.geometry().multipliers();
  GemmReport report;
  report.counters = counters;
  report.utilization = peak > 0 ? static_cast<double>(gemm.macs()) / peak : 0;
  if (board) {
    const LinkStats after = board->link();
    report.link = {after.seconds - before.seconds, after.bytes - before.bytes,
                   after.retries - before.retries};
    report.core_seconds = board->clock_hz() > 0 ? cycles / board->clock_hz() : 0;
  }
  return report;
}

}  // namespace

std::unique_ptr<Device> open_device(const EngineOptions& options) {
  if (options.backend == Backend::model) return std::make_unique<Interpreter>(options.arch);
  if (options.arch != Arch::volta) {
    throw Error(fmt::format("the {} backend is Volta's: for {}, use the model backend",
                            name(options.backend), name(options.arch)));
  }
  if (options.backend == Backend::board) return open_board(options.port);
#if TESSERA_HAS_RTL
  if (options.backend == Backend::rtl) return simulate_subcore(options.sim);
  if (options.backend == Backend::rtl_sm) return simulate_sm(options.sim);
#endif
  throw Error(fmt::format(
      "this build has no {} backend: it was made without Verilator, so use the model backend",
      name(options.backend)));
}

Engine::Engine(EngineOptions options) : options_(std::move(options)) {
  if (options_.backend != Backend::model) device_ = open_device(options_);
}

GemmReport Engine::gemm(const Gemm& gemm, const Progress& progress) {
  check_shapes(gemm);
  GemmReport report;
  const auto start = std::chrono::steady_clock::now();
  if (device_) {
    report = run_on(*device_, gemm, progress);
  } else {
    fast_gemm(options_.arch, gemm, {options_.threads}, progress);
  }
  report.macs = gemm.macs();
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace tessera
