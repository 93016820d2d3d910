#include "cuda/rewrite/rewrite.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "cuda/rewrite/tokens.hpp"

namespace tessera::cuda {
namespace {

bool among(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool three(const Tokens& tokens, std::size_t first, std::string_view symbol) {
  return tokens.is(first, symbol) && tokens.is(first + 1, symbol) && tokens.is(first + 2, symbol);
}

bool is_name(const Tokens& tokens, std::size_t index) {
  return tokens.is_word(index) && !among(tokens[index].text, {"if", "else", "for", "while", "do",
                                                              "switch", "return", "constexpr"});
}

// The `<` that belongs to the `>` at `close`; beyond the tokens if there is none.
std::size_t template_start(const Tokens& tokens, std::size_t close) {
  std::size_t i = close;
  for (int depth = 0; i < tokens.size() && !tokens.is(i, ";"); i = tokens.before(i)) {
    if (tokens.is(i, ">")) ++depth;
    // The left of `1 << 4` is no name, and that tells a shift from a template.
    if (tokens.is(i, "<") && tokens.is_word(i - 1) && !tokens.is(i + 1, "<") && --depth == 0) {
      return i;
    }
  }
  return tokens.size();
}

// The first token of the expression that names the kernel, such as ns::k<T>, table[i] or (*p).
std::size_t callee_start(const Tokens& tokens, std::size_t chevrons) {
  std::size_t start = chevrons;
  while (start < tokens.size()) {
    const std::size_t last = start - 1;
    if (tokens.is(last, ">")) {
      start = template_start(tokens, last);
    } else if (tokens.is(last, "]") || tokens.is(last, ")")) {
      start = tokens[last].partner;
      if (!is_name(tokens, start - 1) && !among(tokens[start - 1].text, {">", "]"})) break;
    } else if (is_name(tokens, last)) {
      start = tokens.is(last - 1, "template") ? last - 1 : last;
      if (!among(tokens[start - 1].text, {"::", ".", "->"})) break;
      --start;
      if (tokens.is(start, "::") && !is_name(tokens, start - 1) && !tokens.is(start - 1, ">"))
        break;
    } else {
      start = tokens.size();
    }
  }
  if (start >= tokens.size()) tokens.fail(chevrons, "no kernel stands before <<<");
  return start;
}

void rewrite_launch(Tokens& tokens, std::size_t open) {
  std::size_t close = open + 3;
  while (!three(tokens, close, ">") || !tokens.is(close + 3, "(")) {
    if (close >= tokens.size() || tokens.is(close, ";") || three(tokens, close, "<")) {
      tokens.fail(open, "<<< is not followed by >>> and the kernel's arguments");
    }
    close = tokens.after(close);
  }
  const std::size_t end = tokens[close + 3].partner;
  if (end == Token::kUnpaired) tokens.fail(close, "the kernel's arguments are not closed");

  const std::size_t start = callee_start(tokens, open);
  std::string callee = tokens.cut(start, open);
  if (tokens[start].line != tokens[close].line) {
    const auto marker = [&](std::size_t i) {
      return "\n# " + std::to_string(tokens[i].line) + "\n";
    };
    callee = marker(start) + callee + marker(close);
  }
  tokens.cut(open, open + 3);
  tokens.cut(close, close + 3);
  tokens.edit(open) = "(::tessera::cuda::Launch(";
  tokens.edit(close) = "), " + callee;
  tokens.edit(end) += ")";
}

void rewrite_kernel(Tokens& tokens, std::size_t keyword) {
  tokens.edit(keyword).clear();
  std::size_t open = keyword + 1;
  while (open < tokens.size() && !among(tokens[open].text, {"{", ";", "__global__"})) {
    open = tokens.after(open);
  }
  if (!tokens.is(open, "{")) return;
  const std::size_t close = tokens[open].partner;
  if (close == Token::kUnpaired) tokens.fail(open, "the kernel's body is not closed");
  tokens.edit(open) =
      "{ static const char* const tessera_kernel = __func__; "
      "::tessera::cuda::run_grid(tessera_kernel, [=]() mutable {";
  tokens.edit(close) += "); }";
  for (std::size_t i = open; i < close; ++i) {
    if (tokens.is(i, "__global__")) tokens.fail(i, "a kernel stands inside another kernel");
    if (among(tokens[i].text, {"__func__", "__FUNCTION__"})) tokens.edit(i) = "tessera_kernel";
  }
}

// The declaration around a __shared__.
struct Declaration {
  std::size_t first = 0;
  std::size_t semicolon = 0;
  std::vector<std::size_t> names;
  std::vector<std::size_t> ends;  ///< the comma or semicolon after each name
};

Declaration parse_declaration(const Tokens& tokens, std::size_t keyword) {
  Declaration found;
  found.first = keyword;
  while (true) {
    const std::size_t last = found.first - 1;
    const std::size_t word = tokens.before(last);
    if (among(tokens[word].text, {"alignas", "__attribute__"}) && tokens.is(last, ")")) {
      found.first = word;
    } else if (is_name(tokens, last) && !tokens.is(last, "__shared__")) {
      found.first = last;
    } else {
      break;
    }
  }
  int depth = 0;
  std::size_t i = keyword + 1;
  for (;; i = tokens.after(i)) {
    if (i >= tokens.size() || tokens.is(i, "__shared__")) {
      tokens.fail(keyword, "the __shared__ declaration does not end");
    }
    const bool shift = tokens.is(i - 1, "<") || tokens.is(i + 1, "<");
    depth += (tokens.is(i, "<") && !shift ? 1 : 0) - (tokens.is(i, ">") ? 1 : 0);
    const bool named = found.names.size() > found.ends.size();
    if (tokens.is(i, ";") || (depth == 0 && tokens.is(i, ","))) {
      if (named) found.ends.push_back(i);
      if (tokens.is(i, ";")) break;
    } else if (depth == 0 && !named && tokens.is_word(i) &&
               among(tokens[i + 1].text, {"[", ",", ";"})) {
      found.names.push_back(i);
    }
  }
  found.semicolon = i;
  return found;
}

void rewrite_shared(Tokens& tokens, std::size_t keyword) {
  const Declaration declaration = parse_declaration(tokens, keyword);
  bool dynamic = false;
  std::string front;  // C++ allows alignas only here; nvcc is less strict
  for (std::size_t i = declaration.first; i < declaration.semicolon; i = tokens.after(i)) {
    dynamic |= tokens.is(i, "extern");
    if (among(tokens[i].text, {"extern", "static", "__shared__"})) tokens.edit(i).clear();
    if (tokens.is(i, "alignas")) front += tokens.cut(i, tokens.after(i + 1)) + " ";
  }
  tokens.edit(declaration.first).insert(0, front + "static __attribute__((aligned(32), unused)) ");

  for (std::size_t n = 0; n < declaration.names.size(); ++n) {
    const std::size_t index = declaration.names[n];
    const std::string name(tokens[index].text);
    if (dynamic) {
      tokens.edit(index) = "(&" + name + ")";
      tokens.edit(declaration.ends[n])
          .insert(0,
                  " = reinterpret_cast<decltype(" + name + ")>(::tessera::cuda::dynamic_shared())");
    } else {
      tokens.edit(declaration.semicolon)
          .append(" static const ::tessera::cuda::SharedBounds tessera_bounds_" + name)
          .append("(__builtin_addressof(" + name + "), sizeof ")
          .append(name + ");");
    }
  }
}

// PTX starts with a declaration or a mnemonic such as mov.u32. The host's assembly has no dot
// there.
bool is_ptx(std::string_view text) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789";
  while (!text.empty() && std::string_view("\"R({ \t\n\\").find(text[0]) != text.npos) {
    text.remove_prefix(text[0] == '\\' && text.size() > 1 ? 2 : 1);
  }
  const std::string_view word = text.substr(0, text.find_first_not_of(kLetters));
  return text.starts_with(".reg") || text.starts_with('@') ||
         among(word, {"trap", "exit", "brkpt"}) ||
         (!word.empty() && text.substr(word.size()).starts_with('.'));
}

// Returns the last token that it dealt with.
std::size_t rewrite_asm(Tokens& tokens, std::size_t keyword) {
  std::size_t open = keyword + 1;
  if (among(tokens[open].text, {"volatile", "__volatile__", "__volatile"})) ++open;
  if (!tokens.is(open, "(") || tokens[open].partner == Token::kUnpaired) return keyword;
  std::string text;
  for (std::size_t i = open + 1; tokens[i].kind == Token::Kind::literal; ++i)
    text += tokens[i].text;
  if (!is_ptx(text)) return keyword;
  const std::string removed = tokens.cut(keyword, tokens.after(open));
  tokens.edit(keyword) = "::tessera::cuda::inline_ptx()";
  tokens.edit(keyword).append(std::ranges::count(removed, '\n'), '\n');
  return tokens[open].partner;
}

}  // namespace

std::string rewrite(std::string_view source) {
  Tokens tokens(source);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (text == "__global__") {
      rewrite_kernel(tokens, i);
    } else if (text == "__shared__") {
      rewrite_shared(tokens, i);
    } else if (among(text, {"asm", "__asm", "__asm__"})) {
      i = rewrite_asm(tokens, i);
    } else if (text == "__noinline__" && !among(tokens[i - 1].text, {"(", ",", "[", "::"})) {
      tokens.edit(i) = "__attribute__((noinline))";  // no macro: the C++ library uses this word
    } else if (three(tokens, i, "<") && !tokens.is(i - 1, "operator")) {
      rewrite_launch(tokens, i);
    }
  }
  return tokens.edited_source();
}

}  // namespace tessera::cuda
