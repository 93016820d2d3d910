#include "cuda/runtime/session.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace tessera::cuda {
namespace {

constexpr std::chrono::seconds kNoteInterval{30};

template <class Use>
void read_variable(const char* name, Use use) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return;
  try {
    use(std::string_view(value));
  } catch (const Error& error) {
    stop(fmt::format("{}: {}", name, error.what()));
  }
}

void parse_window(std::string_view text, TraceOptions& trace) {
  const auto number = [](std::string_view digits, std::uint64_t& value) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    return error == std::errc{} && end == digits.end();
  };
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || !number(text.substr(0, colon), trace.first) ||
      !number(text.substr(colon + 1), trace.cycles)) {
    throw Error(fmt::format("'{}' is not FIRST:COUNT, such as 5000:200", text));
  }
}

EngineOptions read_environment() {
  EngineOptions options;
  read_variable("TESSERA_BACKEND", [&](std::string_view text) {
    options.backend = parse_backend(text);
    if (options.backend == Backend::board) throw Error("CUDA programs run on rtl, rtl-sm or model");
  });
  const auto is_model = options.backend == Backend::model;
  read_variable("TESSERA_ARCH", [&](std::string_view text) {
    options.arch = parse_arch(text);
    if (options.arch != Arch::volta && !is_model) {
      throw Error(fmt::format("the RTL is Volta's: for {}, set TESSERA_BACKEND=model", text));
    }
  });
  read_variable("TESSERA_TRACE", [&](std::string_view text) {
    if (is_model) throw Error("the model has no signals to record: set TESSERA_BACKEND=rtl");
    options.sim.trace.file = text;
  });
  read_variable("TESSERA_TRACE_CYCLES",
                [&](std::string_view text) { parse_window(text, options.sim.trace); });
  return options;
}

}  // namespace

void note(std::string_view message) {
  std::fflush(stdout);
  std::fputs(fmt::format("tessera: {}\n", message).c_str(), stderr);
}

void stop(std::string_view message, int status) {
  note(fmt::format("error: {}", message));
  std::exit(status);
}

const EngineOptions& environment() {
  static const EngineOptions& options = *new EngineOptions(read_environment());
  return options;
}

Session& Session::instance() {
  static Session& session = *new Session;
  return session;
}

Unit& Session::unit() {
  if (unit_) return *unit_;
  if (environment().backend == Backend::model) {
    unit_ = make_model_unit(environment().arch);
  } else {
    unit_ = make_device_unit(open_device(environment()));
    // Registered after the simulator's own static objects, so that this runs before they go.
    std::atexit([] { instance().end(); });
  }
  return *unit_;
}

void Session::execute(std::span<const WarpCall> calls) {
  counters_ += unit().execute(calls);
  for (const WarpCall& call : calls) {
    ++calls_[call.common().operation];
    finish(call);
  }
  if (counters_.cycles > 0 && Clock::now() - last_note_ > kNoteInterval) {
    last_note_ = Clock::now();
    note(fmt::format("{} cycles so far; TESSERA_BACKEND=model gives the same bits much sooner",
                     counters_.cycles));
  }
}

void Session::end() {
  unit_.reset();
  note(fmt::format(
      "{}: {} kernel launch{}, {} load_matrix_sync, {} mma_sync, {} store_matrix_sync; "
      "{} cycles, {} with tensor cores busy",
      name(environment().backend), launches_, launches_ == 1 ? "" : "es", calls_[MatrixCall::load],
      calls_[MatrixCall::mma], calls_[MatrixCall::store], counters_.cycles, counters_.busy));
}

}  // namespace tessera::cuda
