#include "api/engine.hpp"

#include <fmt/format.h>

#include <chrono>

#include "api/fma.hpp"
#include "api/planned.hpp"
#include "device/interpreter.hpp"
#include "kernels/gemm.hpp"
#include "model/fast/gemm.hpp"
#include "sim/devices.hpp"
#include "sim/gemm_engine.hpp"

namespace tessera {

namespace {

void check_hardware(const EngineOptions& options) {
  if (options.arch != Arch::volta) {
    throw Error(fmt::format("the {} backend is Volta's: for {}, use the model backend",
                            name(options.backend), name(options.arch)));
  }
  if (TESSERA_HAS_RTL || options.backend == Backend::board) return;
  throw Error(fmt::format(
      "this build has no {} backend: it was made without Verilator, so use the model backend",
      name(options.backend)));
}

}  // namespace

std::unique_ptr<Device> open_device(const EngineOptions& options) {
  if (options.backend == Backend::model) return std::make_unique<Interpreter>(options.arch);
  check_hardware(options);
  if (options.backend == Backend::board) return open_board(options.port);
#if TESSERA_HAS_RTL
  if (options.backend == Backend::rtl) return simulate_subcore(options.sim);
  if (options.backend == Backend::rtl_sm) return simulate_sm(options.sim);
#endif
  throw Error(
      "the rtl-axi backend computes only whole matrix products: for warp instructions, use rtl or "
      "rtl-sm");
}

Engine::Engine(EngineOptions options) : options_(std::move(options)) {
  if (options_.backend == Backend::rtl_axi) {
    check_hardware(options_);
#if TESSERA_HAS_RTL
    axi_ = std::make_shared<GemmEngine>(options_.sim);
#endif
    multipliers_ = GemmEngine::kMultipliers;
  } else if (options_.backend != Backend::model) {
    device_ = open_device(options_);
    multipliers_ = device_->geometry().multipliers();
  }
}

Counters Engine::chains(const Gemm& gemm, const Progress& progress) {
#if TESSERA_HAS_RTL
  if (axi_) return axi_->gemm(gemm, progress);
#endif
  if (device_) return device_gemm(*device_, gemm, progress);
  fast_gemm(options_.arch, gemm, {options_.threads}, progress);
  return {};
}

GemmReport Engine::gemm(const Gemm& gemm, const Progress& progress) {
  return this->gemm(gemm, Plan{}, progress);
}

GemmReport Engine::gemm(const Gemm& gemm, const Plan& plan, const Progress& progress,
                        Extent kernel) {
  if (plan.unit == Unit::fma && options_.backend != Backend::model) {
    throw Error(
        fmt::format("the {} backend is a Tensor Core: for the fma unit, use the model backend",
                    name(options_.backend)));
  }
  const auto start = std::chrono::steady_clock::now();
  const auto* const board = dynamic_cast<const Board*>(device_.get());
  const LinkStats before = board ? board->link() : LinkStats{};
  Counters counters;
  follow_plan(
      plan, options_.arch, gemm, kernel,
      [&](const Gemm& part, const Progress& share) {
        if (plan.unit == Unit::fma) return fma_gemm(part, share);
        counters += chains(part, share);
      },
      progress);

  GemmReport report;
  report.macs = gemm.macs();
  const auto cycles = static_cast<double>(counters.cycles);
  if (options_.backend != Backend::model) {
    const double peak = cycles * multipliers_;
    report.counters = counters;
    report.utilization = peak > 0 ? static_cast<double>(report.macs) / peak : 0;
  }
  if (board) {
    const LinkStats after = board->link();
    report.link = {after.seconds - before.seconds, after.bytes - before.bytes,
                   after.retries - before.retries};
    report.core_seconds = board->clock_hz() > 0 ? cycles / board->clock_hz() : 0;
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace tessera
