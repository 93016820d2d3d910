// A picture of utilisation against memory bandwidth, as SVG.
#pragma once

#include <string>
#include <vector>

namespace tessera {

struct Chart {
  struct Point {
    double bandwidth;
    double utilization;
  };
  struct Curve {
    std::string label;
    std::vector<Point> measured;
    std::vector<Point> roof = {};  ///< if given, this is the line, and the points stand alone
  };

  std::string title;
  std::vector<double> ticks;  ///< bandwidths, from the lowest to the highest
  std::string left_note;      ///< under the two ends of that axis
  std::string right_note;
  std::vector<Curve> curves;  ///< four at most

  std::string svg() const;
};

}  // namespace tessera
