// tessera bench

#include "bench/bench.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/json.hpp"
#include "io/output_file.hpp"

namespace tessera::cli {

ExitStatus run(const BenchCommand& command) {
  if (!command.roofline.empty()) check_writable(command.roofline);
  std::vector<Figure> figures;
  run_bench([&](const Figure& figure) {
    figures.push_back(figure);
    if (command.json) return;
    const std::string line = fmt::format("{:<54} {:>7.4g} {:<11} {}", figure.name, figure.value,
                                         figure.unit, figure.note);
    print(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
  });
  if (!command.roofline.empty()) {
    note(fmt::format("measuring the roofline for {}", command.roofline));
    const std::string svg = roofline_svg();
    replace_file(command.roofline, [&](const Sink& sink) { sink(svg); });
  }
  if (command.json) print(to_json(figures));
  return kDone;
}

}  // namespace tessera::cli
