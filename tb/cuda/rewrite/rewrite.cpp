#include "cuda/rewrite/rewrite.hpp"

#include "cuda/rewrite/passes.hpp"

namespace tessera::cuda {
namespace {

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
  DynamicNames dynamic_names;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (text == "__global__") {
      rewrite_kernel(tokens, i);
    } else if (text == "__shared__") {
      rewrite_shared(tokens, i, dynamic_names);
    } else if (text == "volatile" && !tokens[i].in_library) {
      rewrite_volatile(tokens, i);
    } else if (among(text, {"asm", "__asm", "__asm__"})) {
      i = rewrite_asm(tokens, i);
    } else if (text == "__noinline__" && !among(tokens[i - 1].text, {"(", ",", "[", "::"})) {
      tokens.edit(i) = "__attribute__((noinline))";  // no macro: the C++ library uses this word
    } else if (starts_launch(tokens, i)) {
      rewrite_launch(tokens, i);
    }
  }
  return tokens.edited_source();
}

}  // namespace tessera::cuda
