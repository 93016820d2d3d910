#include "verify/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "model/fast/gemm.hpp"
#include "model/stimulus.hpp"
#include "verify/built_in.hpp"
#include "verify/checks.hpp"
#include "verify/random_programs.hpp"

namespace tessera {
namespace {

constexpr std::uint64_t kRandomPrograms = 100;
constexpr std::uint64_t kRandomDots = 20'000;

using Arguments = std::vector<std::string>;
using Number = std::optional<std::uint64_t>;
using SeededCase = std::function<std::optional<std::string>(std::uint64_t seed)>;

Multiplier fast_path(Arch arch) {
  return [arch](const Gemm& gemm) { fast_gemm(arch, gemm, {.threads = 1}); };
}

// The cases of `count` seeds from `first` on. The first hardware error ends them.
Outcome run_seeds(std::uint64_t first, std::uint64_t count, const Progress& progress,
                  const SeededCase& run_case) {
  Outcome outcome;
  bool halted = false;
  for (std::uint64_t i = 0; i < count && !halted; ++i) {
    std::optional<std::string> report;
    try {
      report = run_case(first + i);
    } catch (const HardwareError& error) {
      report = error.what();
      halted = true;
    }
    if (report) {
      outcome.fail(first + i, std::string(report->substr(0, report->find_last_not_of('\n') + 1)));
    } else {
      ++outcome.passed;
    }
    if (progress) progress(static_cast<double>(i + 1) / static_cast<double>(count));
  }
  return outcome;
}

// The seed alone decides a random program's initial state and memory timing.
SimOptions random_simulation(std::uint64_t seed) {
  constexpr std::array kLatencies{1U, 4U, 27U, 80U};
  constexpr std::array kStallPercents{0U, 0U, 20U, 60U};
  Stimulus stimulus(seed);
  SimOptions sim;
  sim.seed = seed;
  sim.memory.latency = kLatencies.at(stimulus.below(kLatencies.size()));
  sim.memory.stall_percent = kStallPercents.at(stimulus.below(kStallPercents.size()));
  return sim;
}

class Planner {
 public:
  Planner(const VerifyOptions& options, Targets& targets) : options_(options), targets_(targets) {}

  VerifyPlan make() {
    for (const std::filesystem::path& path : options_.paths) {
      for (VectorSet& set : read_vectors(path)) add_file(std::move(set));
    }
    if (options_.paths.empty()) add_built_in();
    add_random(options_.arch.value_or(Arch::volta));

    for (const std::string& only : options_.only) {
      if (std::ranges::count(names_, only) > 0) continue;
      throw Error(fmt::format("--only {}: the checks are {}", only, fmt::join(names_, ", ")));
    }
    if (plan_.checks.empty()) {
      throw Error(options_.only_case ? fmt::format("--case {}: no such case", *options_.only_case)
                                     : "these options leave nothing to check");
    }
    return std::move(plan_);
  }

 private:
  bool on(Backend backend) const { return options_.engine.backend == backend; }

  bool wanted(const std::string& check, bool by_default = true) {
    names_.push_back(check);
    return options_.only.empty() ? by_default : std::ranges::count(options_.only, check) > 0;
  }

  // For a check whose cases --case picks.
  auto by_case(Arguments arguments) const {
    if (const std::uint64_t seed = options_.engine.sim.seed; seed != SimOptions{}.seed) {
      arguments.insert(arguments.end(), {"--seed", std::to_string(seed)});
    }
    return [arguments](Number number) {
      Arguments all = arguments;
      if (number) all.insert(all.end(), {"--case", std::to_string(*number)});
      return all;
    };
  }

  void add_built_in() {
    const bool board = on(Backend::board);
    if (options_.arch.value_or(Arch::volta) == Arch::volta) {
      for (const DigestRun& run : kDigestRuns) {
        if (wanted(std::string(run.name), !board)) add_digest(run);
      }
    }
    for (VectorSet& set : built_in_vectors()) {
      const Arch arch = set.arch.value_or(Arch::volta);
      const std::string check = set.file.string();
      if (options_.arch.value_or(arch) != arch) continue;
      if (!wanted(check, !board || arch == Arch::volta)) continue;
      std::string gpu = check.substr(0, check.find_first_of("-."));  // v100-probes.txt is a V100's
      gpu.front() = static_cast<char>(std::toupper(gpu.front()));
      add_vectors(std::move(set), arch, gpu + " results", {"--only", check});
    }
    if (board && options_.only.empty()) {
      plan_.notes.emplace_back(
          "on the board, the digest runs and random programs take long, so they run only with "
          "--only digest1 (2, 3) or --random N; the Hopper vectors need another dot unit");
    }
  }

  void add_file(VectorSet set) {
    const std::string check = set.file.filename().string();
    if (!wanted(check)) return;
    const Arch arch = options_.arch.value_or(set.arch.value_or(Arch::volta));
    if (!set.arch && !options_.arch) {
      plan_.notes.push_back(
          fmt::format("{} names no GPU generation, so it is taken as volta; "
                      "--arch chooses another",
                      set.file.string()));
    } else if (set.arch && *set.arch != arch) {
      plan_.notes.push_back(fmt::format("{} holds {} results, and --arch checks them as {}",
                                        set.file.string(), name(*set.arch), name(arch)));
    }
    Arguments arguments{set.source.string()};
    if (set.source != set.file) arguments.insert(arguments.end(), {"--only", check});
    if (options_.arch) arguments.insert(arguments.end(), {"--arch", std::string(name(arch))});
    add_vectors(std::move(set), arch, "the file's results", arguments);
  }

  void add_vectors(VectorSet set, Arch arch, std::string against, Arguments arguments) {
    if (const Number line = options_.only_case) {
      std::erase_if(set.vectors, [&](const Vector& vector) { return vector.number != *line; });
      if (set.vectors.empty()) return;
    }
    const Route route = targets_.route(arch);
    const auto run = [&targets = targets_, route, vectors = std::move(set.vectors)](
                         const SimOptions& sim, const Progress& progress) {
      return targets.with_unit(
          route, sim, [&](DotUnit& unit) { return check_vectors(unit, vectors, progress); });
    };
    plan_.checks.push_back({set.file.filename().string(),
                            route.bare ? "dot products" : "load, mma, store", std::move(against),
                            "line", route, targets_.describe(route), run,
                            by_case(std::move(arguments))});
  }

  void add_digest(const DigestRun& run) {
    const Number index = options_.only_case;
    if (index && *index >= run.results()) return;
    const Route route{Arch::volta, on(Backend::rtl) || on(Backend::rtl_sm)};
    const bool fast = on(Backend::model) && !index;
    const auto compare = [&targets = targets_, &run, route, index, fast](const SimOptions& sim,
                                                                         const Progress& progress) {
      if (fast) return check_digest(fast_path(Arch::volta), run, progress);
      return targets.with_unit(route, sim, [&](DotUnit& unit) {
        if (!index) return check_digest(unit, run, progress);
        return check_vectors(unit, std::array{digest_vector(DigestInputs(run), *index)});
      });
    };
    const std::string check(run.name);
    plan_.checks.push_back({check, fmt::format("C {}, D {}", name(run.c), name(run.d)),
                            index ? "the model" : "V100 SHA-256", "result", route,
                            fast ? "volta fast GEMM" : targets_.describe(route), compare,
                            by_case({"--only", check})});
  }

  void add_random(Arch arch) {
    const Route route = targets_.route(arch);
    const bool by_default = options_.paths.empty() && !on(Backend::board);
    if (!wanted("random", by_default || options_.random) || options_.only_case) return;
    const std::uint64_t count =
        options_.random.value_or(route.bare ? kRandomDots : kRandomPrograms);
    const std::uint64_t first = options_.engine.sim.seed;
    if (count == 0) return;

    Check check{"random", "warp programs",          "the model", "seed",
                route,    targets_.describe(route), {},          {}};
    check.arguments = [=](Number seed) {
      Arguments all{"--only",   "random",
                    "--random", std::to_string(seed ? 1 : count),
                    "--seed",   std::to_string(seed.value_or(first))};
      if (arch != Arch::volta) all.insert(all.end(), {"--arch", std::string(name(arch))});
      return all;
    };
    if (route.bare) {
      check.what = "dot products";
      check.run = [=, &targets = targets_](const SimOptions& sim, const Progress& progress) {
        return targets.with_unit(route, sim, [&](DotUnit& unit) {
          return check_random_dots(unit, arch, first, count, progress);
        });
      };
    } else if (on(Backend::model)) {
      check.what = "matrix products";
      check.runs_on = fmt::format("{} fast GEMM", name(arch));
      check.run = [=](const SimOptions& /*sim*/, const Progress& progress) {
        const Multiplier multiply = fast_path(arch);
        return run_seeds(first, count, progress, [&](std::uint64_t seed) {
          return check_random_product(multiply, arch, seed);
        });
      };
    } else {
      check.run = [=, &targets = targets_](const SimOptions& sim, const Progress& progress) {
        return run_seeds(first, count, progress, [&](std::uint64_t seed) {
          SimOptions own = random_simulation(seed);
          if (seed == first) own.trace = sim.trace;
          return check_random_program(*targets.device(arch, own), arch, seed);
        });
      };
    }
    plan_.checks.push_back(std::move(check));
  }

  const VerifyOptions& options_;
  Targets& targets_;
  VerifyPlan plan_;
  std::vector<std::string> names_;  // of every check that --only could name
};

}  // namespace

VerifyPlan make_plan(const VerifyOptions& options, Targets& targets) {
  return Planner(options, targets).make();
}

Outcome run_check(const Check& check, const SimOptions& sim, const Progress& progress) {
  try {
    return check.run(sim, progress);
  } catch (const HardwareError& error) {
    Outcome outcome;
    outcome.fail(std::nullopt, error.what());
    return outcome;
  }
}

}  // namespace tessera
