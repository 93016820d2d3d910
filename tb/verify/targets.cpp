#include "verify/targets.hpp"

#include <fmt/format.h>

#include <utility>

#include "verify/mma_path.hpp"

namespace tessera {

class Targets::MeteredBoard : public Device {
 public:
  explicit MeteredBoard(const std::string& port) : board_(open_board(port)) {}

  Geometry geometry() const override { return board_->geometry(); }
  Counters run(Program& program, std::span<std::byte> memory) override {
    const Counters counters = board_->run(program, memory);
    cycles_ += counters.cycles;
    return counters;
  }
  BoardUse use() const { return {cycles_, board_->link()}; }

 private:
  std::unique_ptr<Board> board_;
  std::uint64_t cycles_ = 0;
};

Targets::Targets(EngineOptions options) : options_(std::move(options)) {
  if (options_.backend == Backend::board) board_ = std::make_shared<MeteredBoard>(options_.port);
}

Targets::~Targets() = default;

Route Targets::route(Arch arch) const {
  return {arch, options_.backend != Backend::model && arch != Arch::volta};
}

std::string Targets::describe(Route route) const {
  if (route.bare) return fmt::format("RTL {} dot unit", name(route.arch));
  if (options_.backend == Backend::model) return fmt::format("{} model", name(route.arch));
  if (options_.backend == Backend::board) return "board";
  return options_.backend == Backend::rtl ? "RTL sub-core" : "RTL SM";
}

std::shared_ptr<Device> Targets::device(Arch arch, const SimOptions& sim) {
  if (board_) return board_;
  EngineOptions options = options_;
  options.arch = arch;
  options.sim = sim;
  return open_device(options);
}

Outcome Targets::with_unit(Route route, const SimOptions& sim,
                           const std::function<Outcome(DotUnit&)>& use) {
  if (route.bare) {
#if TESSERA_HAS_RTL
    return use(*simulate_dot_unit(route.arch, sim));
#else
    throw Error("this build has no RTL: use --backend model");
#endif
  }
  const std::shared_ptr<Device> whole = device(route.arch, sim);
  MmaPath path(*whole);
  return use(path);
}

std::optional<BoardUse> Targets::board_use() const {
  return board_ ? std::optional(board_->use()) : std::nullopt;
}

}  // namespace tessera
