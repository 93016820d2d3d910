#include "cli/json.hpp"

#include <nlohmann/json.hpp>

namespace tessera::cli {
namespace {

using Json = nlohmann::ordered_json;

// File names need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(const LinkStats& link) {
  return {{"seconds", link.seconds}, {"bytes", link.bytes}, {"retries", link.retries}};
}

Json json_of(const FinishedCheck& finished) {
  const auto& [check, outcome, repeats] = finished;
  Json json{{"name", check->name},       {"arch", name(check->route.arch)},
            {"what", check->what},       {"runs_on", check->runs_on},
            {"against", check->against}, {"passed", outcome.passed},
            {"failed", outcome.failed},  {"mismatches", Json::array()}};
  if (!outcome.sha256.empty()) json["sha256"] = outcome.sha256;
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    const Mismatch& mismatch = outcome.mismatches[i];
    Json entry{{"report", mismatch.text}, {"repeat", repeats[i].command}};
    if (mismatch.number) entry["case"] = *mismatch.number;
    if (!repeats[i].trace.empty()) entry["trace"] = repeats[i].trace;
    json["mismatches"].push_back(entry);
  }
  return json;
}

}  // namespace

std::string to_json(const EngineOptions& options, const Gemm& gemm, const GemmReport& report) {
  Json json{{"backend", name(options.backend)},
            {"arch", name(options.arch)},
            {"accumulate", name(gemm.d.format)},
            {"m", gemm.d.rows},
            {"n", gemm.d.cols},
            {"k", gemm.a.cols},
            {"macs", report.macs},
            {"seconds", report.seconds}};
  if (const std::optional<Counters>& counters = report.counters) {
    json["cycles"] = counters->cycles;
    json["utilization"] = report.utilization;
    json["busy_cycles"] = counters->busy;
    json["stalls"] = {{"operands", counters->stall_operands},
                      {"memory", counters->stall_memory},
                      {"barrier", counters->stall_barrier},
                      {"no_instruction", counters->stall_idle}};
  }
  if (report.link) {
    json["core_seconds"] = report.core_seconds;
    json["link"] = json_of(*report.link);
  }
  return text_of(json);
}

std::string to_json(const EngineOptions& options, const VerifyReport& report) {
  Json json{{"backend", name(options.backend)},
            {"passed", report.passed},
            {"failed", report.failed},
            {"checks", Json::array()}};
  for (const FinishedCheck& check : report.checks) json["checks"].push_back(json_of(check));
  if (report.board) {
    json["cycles"] = report.board->cycles;
    json["link"] = json_of(report.board->link);
  }
  return text_of(json);
}

std::string to_json(const std::vector<Figure>& figures) {
  Json json{{"figures", Json::array()}};
  for (const auto& [label, value, unit, note] : figures) {
    json["figures"].push_back({{"name", label}, {"value", value}, {"unit", unit}, {"note", note}});
  }
  return text_of(json);
}

}  // namespace tessera::cli
