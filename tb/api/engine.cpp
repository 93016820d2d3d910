#include "api/engine.hpp"

#include <fmt/format.h>

#include <chrono>

#include "device/interpreter.hpp"
#include "kernels/gemm.hpp"
#include "model/gemm.hpp"
#include "sim/devices.hpp"

namespace tessera {

std::unique_ptr<Device> open_device(const EngineOptions& options) {
  if (options.backend == Backend::model) return std::make_unique<Interpreter>(options.arch);
  if (options.arch != Arch::volta) {
    throw Error(fmt::format("the {} backend is Volta's: for {}, use the model backend",
                            name(options.backend), name(options.arch)));
  }
#if TESSERA_HAS_RTL
  if (options.backend == Backend::rtl) return simulate_subcore(options.sim);
  if (options.backend == Backend::rtl_sm) return simulate_sm(options.sim);
#endif
  throw Error(fmt::format("this build has no {} backend", name(options.backend)));
}

Engine::Engine(EngineOptions options) : options_(std::move(options)) {
  if (options_.backend != Backend::model) device_ = open_device(options_);
}

GemmReport Engine::gemm(const Gemm& gemm, const Progress& progress) {
  GemmReport report;
  report.macs = gemm.macs();
  const auto start = std::chrono::steady_clock::now();
  if (device_) {
    report.counters = device_gemm(*device_, gemm, progress);
    const double peak =
        static_cast<double>(report.counters->cycles) * device_->geometry().multipliers();
    report.utilization = peak > 0 ? static_cast<double>(report.macs) / peak : 0;
  } else {
    reference_gemm(options_.arch, gemm);
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace tessera
