// tessera gemm

#include <fmt/format.h>

#include "cli/backend_options.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/json.hpp"
#include "io/matrix_file.hpp"
#include "io/output_file.hpp"
#include "io/table.hpp"

namespace tessera::cli {
namespace {

void report_counters(const Counters& counters, double utilization) {
  const std::uint64_t total = counters.busy + counters.stall_operands + counters.stall_memory +
                              counters.stall_barrier + counters.stall_idle;
  const std::uint64_t subcores = counters.cycles == 0 ? 1 : total / counters.cycles;
  report(fmt::format("{} cycles, utilisation {:.3f}", with_commas(counters.cycles), utilization));
  report(fmt::format("busy {}; stalls: operands {}, memory {}, barrier {}, no instruction {}{}",
                     with_commas(counters.busy), with_commas(counters.stall_operands),
                     with_commas(counters.stall_memory), with_commas(counters.stall_barrier),
                     with_commas(counters.stall_idle),
                     subcores > 1 ? fmt::format(" (summed over {} sub-cores)", subcores) : ""));
}

void report_run(const EngineOptions& options, const Gemm& gemm, const GemmReport& run) {
  report(fmt::format("{}x{}x{} on {} ({}, {} accumulate): {} MACs in {:.3g} s", gemm.d.rows,
                     gemm.d.cols, gemm.a.cols, name(options.backend), name(options.arch),
                     name(gemm.d.format), with_commas(run.macs), run.seconds));
  if (run.counters) report_counters(*run.counters, run.utilization);
  if (run.link) report(fmt::format("core: {:.3g} s; {}", run.core_seconds, describe(*run.link)));
}

GemmReport multiply(const EngineOptions& options, const Gemm& gemm) {
  ProgressLine progress("gemm");
  return Engine(options).gemm(gemm, progress.callback());
}

}  // namespace

ExitStatus run(const GemmCommand& command) {
  const EngineOptions& options = command.engine;
  if (options.arch != Arch::volta && options.backend != Backend::model) {
    throw Error(fmt::format("the sub-core is Volta's: for --arch {}, add --backend model",
                            name(options.arch)));
  }
  check_options(options);
  if (!command.output.empty()) check_writable(command.output);

  Operands operands = read_operands(command.files, command.accumulate);
  Matrix d = operands.c ? std::move(*operands.c)
                        : Matrix(command.accumulate, operands.a.rows(), operands.b.cols());
  Gemm gemm{operands.a.view(), operands.b.view(), std::nullopt, d.view()};
  if (command.files.c) gemm.c = d.view();
  const GemmReport result = multiply(options, gemm);

  if (!command.output.empty()) write_matrix(command.output, d.view());
  if (command.json) {
    print(to_json(options, gemm, result));
  } else {
    if (command.output.empty()) write_csv(d.view(), print);
    report_run(options, gemm, result);
  }
  if (result.counters) note_trace(options.sim.trace, "gemm", result.counters->cycles);
  return kDone;
}

}  // namespace tessera::cli
