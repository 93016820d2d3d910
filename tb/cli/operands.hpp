// A, B and C from the user's files.
#pragma once

#include <optional>
#include <string>

#include "model/matrix.hpp"

namespace tessera::cli {

struct OperandFiles {
  std::string a;
  std::string b;
  std::optional<std::string> c;
};

struct Operands {
  Matrix a;
  Matrix b;
  std::optional<Matrix> c;
};

/// Notes what was skipped or rounded, and throws an Error that names the files unless their shapes
/// agree. As in NumPy, a one-dimensional A is a row and a one-dimensional B is a column.
Operands read_operands(const OperandFiles& files, Format accumulate);

}  // namespace tessera::cli
