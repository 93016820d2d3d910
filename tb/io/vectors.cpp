#include "io/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "io/gpu_data.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"

namespace tessera {
namespace {

// Besides white space. A spreadsheet adds these, and they can mean nothing else here.
constexpr std::string_view kSeparators = ",;\"";

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = take_word(text, kSeparators); !word.empty();
       word = take_word(text, kSeparators)) {
    words.push_back(word);
  }
  return words;
}

// The generation that a comment such as "arch: volta" names.
std::optional<Arch> named_arch(const Text& text, std::size_t line, std::string_view comment) {
  if (lower_case(take_word(comment, "#:=")) != "arch") return std::nullopt;
  if (!trim(comment).starts_with(':') && !trim(comment).starts_with('=')) return std::nullopt;
  try {
    return parse_arch(lower_case(take_word(comment, ":=,;\"").substr(0, 40)));
  } catch (const Error& error) {
    throw Error(text.at(line, error.what()));
  }
}

// Before the first vector, a line is a title or a header if under half of its words look like hex.
bool is_title(const std::vector<std::string_view>& words) {
  const auto like_hex = [](std::string_view word) {
    const bool column_name = word.size() <= 3 && word.front() > '9';  // a0, b15, c
    return !column_name &&
           word.find_first_not_of("0123456789abcdefABCDEFxX") == std::string_view::npos;
  };
  const std::ptrdiff_t hex = std::ranges::count_if(words, like_hex);
  return 2 * hex < std::ssize(words) || (hex == 1 && words.size() == 2);  // "Run 2"
}

Vector parse_vector(const Text& text, std::size_t line,
                    const std::vector<std::string_view>& words) {
  std::vector<Scalar> values;
  for (const std::string_view word : words) {
    const std::optional<Scalar> value = parse_word(word);
    if (!value) {
      throw Error(text.at(line, fmt::format("word {}: {} is not 4 hex digits (FP16) or 8 (FP32)",
                                            values.size() + 1, excerpt(word))));
    }
    values.push_back(*value);
  }
  if (values.size() < 4 || values.size() % 2 != 0) {
    throw Error(text.at(
        line, fmt::format("{} words: a vector is K of a, K of b, then c and d", values.size())));
  }
  const std::size_t k = values.size() / 2 - 1;
  Vector vector{.a = {}, .b = {}, .c = values[2 * k], .d = values[2 * k + 1], .number = line};
  for (std::size_t i = 0; i < 2 * k; ++i) {
    if (values[i].format != Format::fp16) {
      throw Error(text.at(line, fmt::format("word {}: {} is FP32, but a and b are FP16 (K is {})",
                                            i + 1, excerpt(words[i]), k)));
    }
    (i < k ? vector.a : vector.b).push_back({static_cast<std::uint16_t>(values[i].bits)});
  }
  return vector;
}

}  // namespace

std::optional<Scalar> parse_word(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  if (word.size() != 4 && word.size() != 8) return std::nullopt;
  Scalar value{word.size() == 4 ? Format::fp16 : Format::fp32};
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, value.bits, 16).ptr != end) return std::nullopt;
  return value;
}

std::vector<VectorSet> parse_vectors(std::string_view bytes, const std::string& name) {
  const Text text(bytes, name);
  std::vector<VectorSet> sets;
  std::optional<Arch> arch;
  Lines lines = text.lines();
  while (const std::optional<Line> line = lines.next()) {
    const std::size_t comment = std::min(line->text.find('#'), line->text.size());
    if (const auto named = named_arch(text, line->number, line->text.substr(comment))) arch = named;
    const std::vector<std::string_view> words = words_of(line->text.substr(0, comment));
    if (words.empty() || (sets.empty() && is_title(words))) continue;
    auto set = std::ranges::find(sets, arch, &VectorSet::arch);
    if (set == sets.end()) set = sets.insert(set, {name, name, arch, {}});
    set->vectors.push_back(parse_vector(text, line->number, words));
  }
  if (sets.empty()) {
    throw Error(fmt::format(
        "{}: no vectors: a vector is a line of hex words, K of a, K of b, then c and d", name));
  }
  return sets;
}

std::vector<VectorSet> read_vectors(const std::filesystem::path& path) {
  std::error_code missing;
  if (std::filesystem::is_directory(path, missing)) return read_folder(path);
  const InputFile file(path);
  return parse_vectors(file.bytes(), path.string());
}

}  // namespace tessera
