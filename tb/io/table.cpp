#include "io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "io/cells.hpp"

namespace tessera {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::size_t kMaxHeadings = 100;

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == kNowhere;
}

std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

// Text, as opposed to a number, a mistyped number or the mark of a missing one.
bool is_word(std::string_view cell) {
  const auto letters = std::ranges::count_if(
      cell, [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; });
  if (letters == 0 || is_number(cell) || cell.starts_with('#')) return false;
  if (letters == 1 && all_digits(without_sign(cell).substr(0, 1))) return false;
  const std::string word = lower_case(cell);
  return word != "na" && word != "n/a" && word != "null" && word != "none";
}

// 0, 1, 2 and so on: the names that pandas gives to columns that have none.
bool counts_from_zero(std::span<const std::string_view> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return true;
}

// 1,234 or 1.234: a decimal mark to some, a thousands separator to others.
bool may_group_thousands(std::string_view cell) {
  cell = without_sign(cell);
  const std::size_t mark = cell.find_first_of(",.");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell.front() != '0' &&
         all_digits(cell.substr(mark + 1));
}

// One cell, kept for a message.
struct Witness {
  std::size_t line = 0;
  std::string_view cell;
  explicit operator bool() const { return line != 0; }
};

class TableReader {
 public:
  TableReader(const Text& text, Format format) : text_(text), format_(format), rows_(text) {}

  LoadedMatrix read() {
    skip_headings();
    Row row = first_;
    do {
      check_cells(row);
      for (std::size_t i = labels_; i < row.cells.size(); ++i) add(row, i);
      check_size(text_.name(), ++height_, width_);
    } while (rows_.next(row));
    check_decimal_marks();

    LoadedMatrix loaded{.matrix = Matrix(format_, height_, width_),
                        .rounding = rounding_,
                        .decimal_commas = static_cast<bool>(comma_),
                        .may_be_one_column = may_be_one_column_,
                        .notes = notes_};
    const View view = loaded.matrix.view();
    for (std::size_t i = 0; i < bits_.size(); ++i) view.set(i / view.cols, i % view.cols, bits_[i]);
    return loaded;
  }

 private:
  [[noreturn]] void fail(std::size_t line, std::string_view cause) const {
    throw Error(text_.at(line, cause));
  }
  void note(const Row& row, std::string_view what) {
    notes_.push_back(text_.at(row.line.number, what));
  }

  // The width of the next row that has numbers and no words; 0 if none is near.
  std::size_t width_ahead() const {
    Rows ahead = rows_;
    Row row;
    for (std::size_t i = 0; i < kMaxHeadings && ahead.next(row); ++i) {
      if (std::ranges::any_of(row.cells, is_number) && std::ranges::none_of(row.cells, is_word)) {
        return row.filled();
      }
    }
    return 0;
  }

  // Words alone make a title. Anything else does only if it cannot be data with a mistake in it.
  bool is_title(const Row& row) const {
    const bool numbers = std::ranges::any_of(row.cells, is_number);
    if (!numbers && std::ranges::any_of(row.cells, is_word)) return true;
    if (numbers && !is_word(row.cells.front())) return false;
    const std::size_t data_width = width_ahead();
    return data_width != 0 && row.filled() != data_width;
  }

  // pandas and R leave the corner above their row labels empty.
  bool heads_labelled_rows(const Row& row) const {
    Rows ahead = rows_;
    Row below;
    return row.cells.front().empty() && ahead.next(below) && !below.cells.front().empty() &&
           below.cells.size() == row.cells.size() &&
           (is_title(row) || counts_from_zero(std::span(row.cells).subspan(1)));
  }

  void skip_headings() {
    while (notes_.size() < kMaxHeadings && rows_.next(first_)) {
      if (labels_ == 0 && heads_labelled_rows(first_)) {
        labels_ = 1;
        note(first_, "skipped as a header, and the first column as row labels");
      } else if (labels_ == 0 && is_title(first_)) {
        note(first_, fmt::format("skipped {} as a title or header", excerpt(first_.line.text)));
      } else {
        return start_data();
      }
    }
    throw Error(fmt::format(
        "{}: found no row of numbers{}", text_.name(),
        notes_.size() < kMaxHeadings ? "" : fmt::format(" in its first {} rows", kMaxHeadings)));
  }

  void start_data() {
    width_ = first_.filled() - (first_.cells.front().empty() ? 0 : labels_);
    if (width_ == 0) fail(first_.line.number, "this row has a label and no numbers");
    if (first_.filled() < first_.cells.size()) note(first_, "skipped the empty columns");
    Rows ahead = rows_;
    Row below;
    const auto has_point = [](std::string_view cell) { return cell.find('.') != kNowhere; };
    if (notes_.empty() && width_ > 1 && counts_from_zero(first_.cells) && ahead.next(below) &&
        std::ranges::all_of(below.cells, has_point)) {
      note(first_, "read as numbers; if these are pandas' column names, save with header=False");
    }
  }

  // Every row must fill the columns that the first one fills, and no others.
  void check_cells(const Row& row) {
    const bool commas = rows_.separator() == ',';
    for (std::size_t i = labels_; i < std::max(row.cells.size(), first_.cells.size()); ++i) {
      if (row.cell(i).empty() == first_.cell(i).empty()) continue;
      const Row& lacking = row.cell(i).empty() ? row : first_;
      if (i < lacking.cells.size()) {
        fail(lacking.line.number, fmt::format("column {} is empty", i + 1));
      }
      const std::size_t count = row.cells.size() - labels_;
      const std::size_t expected = first_.cells.size() - labels_;
      fail(row.line.number,
           fmt::format("ragged rows: this one has {} value{}, and line {} has {}{}", count,
                       count == 1 ? "" : "s", first_.line.number, expected,
                       commas && count + expected == 3 ? kOneColumnAdvice : ""));
    }
    const bool pair = commas && row.cells.size() == 2 && is_number(trim(row.line.text));
    may_be_one_column_ &= pair;
    if (pair && !padded_ && row.cells[1].size() > 1 && row.cells[1].starts_with('0')) {
      padded_ = {row.line.number, trim(row.line.text)};
    }
  }

  void add(const Row& row, std::size_t column) {
    const Witness here{row.line.number, row.cells[column]};
    if (here.cell.empty()) return;
    const std::optional<Rounded> number = parse_cell(here.cell, format_);
    if (!number) {
      fail(here.line, fmt::format("column {}: {}", column + 1, why_not_a_number(here.cell)));
    }
    if (const std::size_t mark = here.cell.find_first_of(",."); mark != kNowhere) {
      Witness& first = here.cell[mark] == ',' ? comma_ : point_;
      if (!first) first = here;
      marks_are_decimal_ |= !may_group_thousands(here.cell);
    }
    bits_.push_back(rounding_.add(*number).bits);
  }

  void check_decimal_marks() {
    if (comma_ && point_) {
      fail(comma_.line,
           fmt::format("ambiguous: {} has a comma, and {} on line {} has a point. Use one decimal "
                       "mark, and no thousands separators",
                       excerpt(comma_.cell), excerpt(point_.cell), point_.line));
    }
    if (comma_ && !marks_are_decimal_ && rows_.separator() != ';') {
      fail(comma_.line, fmt::format("{} is ambiguous: the comma may be a decimal mark or a "
                                    "thousands separator. Write a point, or leave it out",
                                    excerpt(comma_.cell)));
    }
    if (point_ && !marks_are_decimal_ && rows_.separator() == ';') {
      notes_.push_back(text_.at(
          point_.line,
          fmt::format("the point in {} is read as a decimal point, not as a thousands separator",
                      excerpt(point_.cell))));
    }
    if (may_be_one_column_ && padded_) {
      fail(padded_.line, fmt::format("{} is ambiguous: it may be two numbers or one{}",
                                     excerpt(padded_.cell), kOneColumnAdvice));
    }
  }

  const Text& text_;
  Format format_;
  Rows rows_;
  Row first_;               // the first row of data
  std::size_t labels_ = 0;  // columns of row labels
  std::size_t width_ = 0;
  std::size_t height_ = 0;
  std::vector<std::uint32_t> bits_;
  RoundingTally rounding_;
  std::vector<std::string> notes_;
  Witness comma_;   // the first cell with a comma
  Witness point_;   // the first with a point
  Witness padded_;  // the first line like 1,05
  bool marks_are_decimal_ = false;
  bool may_be_one_column_ = true;
};

}  // namespace

LoadedMatrix parse_table(const Text& text, Format format) {
  return TableReader(text, format).read();
}

void write_csv(const ConstView& matrix, const Sink& sink) {
  std::string text;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < matrix.cols; ++j) {
      text += to_decimal(matrix.get(i, j));
      text += j + 1 < matrix.cols ? ',' : '\n';
      drain_if_full(text, sink);
    }
  }
  sink(text);
}

}  // namespace tessera
