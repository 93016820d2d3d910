#include "sim/tracer.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "tessera/types.hpp"

namespace tessera {

void Tracer::open() {
  if (!std::ofstream(options_.file)) {
    throw Error(fmt::format("{}: cannot write the trace: {}", options_.file.string(),
                            std::strerror(errno)));
  }
  writer_.set_time_unit("1ns");
  writer_.set_time_resolution("1ns");
  writer_.open(options_.file.c_str());
}

void Tracer::dump(std::uint64_t cycle, bool clock) {
  if (cycle < options_.first || !writer_.isOpen()) return;
  if (cycle - options_.first < options_.cycles) {
    writer_.dump(10 * cycle + (clock ? 0 : 5));
  } else {
    writer_.close();  // the file is now whole, even if the run goes on or is interrupted
  }
}

}  // namespace tessera
