#include <fmt/format.h>

#include <array>
#include <cmath>

#include "bench/bench.hpp"
#include "bench/cycles.hpp"

namespace tessera {
namespace {

constexpr std::array<double, 10> kBandwidths{7, 10, 16, 24, 32, 48, 64, 80, 96, 128};

struct Curve {
  const char* label;
  const char* colour;
};

// By the number of factors that each mma loads.
constexpr std::array<Curve, 3> kCurves{
    {{"operands resident", "#1b7f5c"}, {"A streamed", "#2166ac"}, {"A and B streamed", "#c8501e"}}};

constexpr double kLeft = 70;
constexpr double kRight = 610;
constexpr double kTop = 60;
constexpr double kBottom = 340;

double x_of(double bandwidth) {
  return kLeft + (kRight - kLeft) * std::log(bandwidth / kBandwidths.front()) /
                     std::log(kBandwidths.back() / kBandwidths.front());
}

double y_of(double utilization) { return kBottom - (kBottom - kTop) * utilization; }

std::string text(double x, double y, std::string_view anchor, std::string_view words,
                 std::string_view more = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' {}>{}</text>\n", x, y, anchor,
                     more, words);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour = "#ddd") {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}'/>\n", x1, y1, x2, y2,
                     colour);
}

std::string axes() {
  const double middle = (kLeft + kRight) / 2;
  std::string svg =
      text(middle, 30, "middle", "Tensor core utilisation of one SM, measured on the RTL",
           "font-size='16' font-weight='bold'");
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg += line(kLeft, y_of(tick), kRight, y_of(tick));
    svg += text(kLeft - 10, y_of(tick) + 4, "end", fmt::format("{}%", 100 * tick));
  }
  for (const double tick : {7, 16, 32, 64, 128}) {
    svg += line(x_of(tick), kTop, x_of(tick), kBottom);
    svg += text(x_of(tick), kBottom + 18, "middle", fmt::format("{}", tick));
  }
  svg += text(kLeft, kBottom + 35, "middle", "a V100 SM's HBM2", "fill='#666'");
  svg += text(kRight - 8, kBottom + 35, "middle", "its shared memory", "fill='#666'");
  return svg +
         text(middle, kBottom + 50, "middle", "memory bandwidth, bytes a cycle (logarithmic)");
}

std::string curve(unsigned streamed) {
  const auto [label, colour] = kCurves.at(streamed);
  std::string points;
  std::string dots;
  for (const double bandwidth : kBandwidths) {
    EngineOptions options;
    options.backend = Backend::rtl_sm;
    options.sim.memory.bandwidth = bandwidth;
    const double utilization = streaming_utilization(*open_device(options), streamed);
    const double x = x_of(bandwidth);
    const double y = y_of(utilization);
    points += fmt::format("{:.1f},{:.1f} ", x, y);
    dots += fmt::format(
        "<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'><title>{} bytes a cycle: "
        "{:.3f}</title></circle>\n",
        x, y, colour, bandwidth, utilization);
  }
  const double key = kTop + 24 + 18 * streamed;
  return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n", points,
                     colour) +
         dots + line(kLeft + 14, key - 4, kLeft + 36, key - 4, colour) +
         text(kLeft + 42, key, "start", label, fmt::format("fill='{}'", colour));
}

}  // namespace

std::string roofline_svg() {
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 680 410' width='680' height='410' "
      "font-family='sans-serif' font-size='13'>\n<rect width='680' height='410' fill='white'/>\n" +
      axes();
  for (unsigned streamed = 0; streamed < kCurves.size(); ++streamed) svg += curve(streamed);
  return svg + "</svg>\n";
}

}  // namespace tessera
