#include "cli/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "cli/console.hpp"
#include "io/matrix_file.hpp"
#include "io/table.hpp"

namespace tessera::cli {
namespace {

struct Operand : LoadedMatrix {
  Operand(char role, const std::string& path, Format format)
      : LoadedMatrix(read_matrix(path, format)), label(role), file(path) {
    for (const std::string& text : notes) note(text);
    if (const auto text = rounding.describe(format)) note(fmt::format("{}: {}", file, *text));
  }

  std::string shape() const {
    return fmt::format("{} ({}) is {}x{}", label, file, matrix.rows(), matrix.cols());
  }

  void stand_upright() {
    Matrix column(matrix.format(), matrix.cols(), 1);
    for (std::size_t i = 0; i < column.rows(); ++i) {
      column.view().set(i, 0, matrix.view().get(0, i).bits);
    }
    matrix = std::move(column);
  }

  char label;
  std::string file;
};

// Lines like 1,5 are two numbers, unless another of the user's files casts doubt on that.
void check_commas(const std::vector<Operand>& operands) {
  const auto decimal = std::ranges::find_if(operands, &Operand::decimal_commas);
  const auto doubtful = std::ranges::find_if(operands, &Operand::may_be_one_column);
  if (decimal == operands.end() || doubtful == operands.end()) return;
  throw Error(fmt::format(
      "{} is ambiguous: {} has decimal commas, so each line may be one number or two. For two "
      "columns, put a semicolon between them{}",
      doubtful->file, decimal->file, kOneColumnAdvice));
}

}  // namespace

Operands read_operands(const OperandFiles& files, Format accumulate) {
  std::vector<Operand> operands;
  operands.emplace_back('A', files.a, Format::fp16);
  operands.emplace_back('B', files.b, Format::fp16);
  if (files.c) operands.emplace_back('C', *files.c, accumulate);
  check_commas(operands);

  Operand& a = operands[0];
  Operand& b = operands[1];
  if (b.one_dimensional) b.stand_upright();
  if (a.matrix.cols() != b.matrix.rows()) {
    throw Error(fmt::format("the shapes do not agree: {} and {}; A's columns must equal B's rows{}",
                            a.shape(), b.shape(), a.may_be_one_column ? kOneColumnAdvice : ""));
  }
  const std::size_t rows = a.matrix.rows();
  const std::size_t cols = b.matrix.cols();
  check_size("A*B", rows, cols);
  if (!files.c) return {std::move(a.matrix), std::move(b.matrix), std::nullopt};

  Operand& c = operands[2];
  if (c.one_dimensional && cols == 1) c.stand_upright();
  if (c.matrix.rows() != rows || c.matrix.cols() != cols) {
    throw Error(fmt::format("the shapes do not agree: {}, but A*B is {}x{}{}", c.shape(), rows,
                            cols, c.may_be_one_column && cols == 1 ? kOneColumnAdvice : ""));
  }
  return {std::move(a.matrix), std::move(b.matrix), std::move(c.matrix)};
}

}  // namespace tessera::cli
