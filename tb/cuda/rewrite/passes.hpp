// The steps of rewrite(). Each takes the index of the token that calls for it.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "cuda/rewrite/tokens.hpp"

namespace tessera::cuda {

inline bool among(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// A word that can be part of a declaration or of an expression.
inline bool is_name(const Tokens& tokens, std::size_t index) {
  return tokens.is_word(index) && !among(tokens[index].text, {"if", "else", "for", "while", "do",
                                                              "switch", "return", "constexpr"});
}

bool starts_launch(const Tokens& tokens, std::size_t index);
void rewrite_launch(Tokens& tokens, std::size_t open);
void rewrite_kernel(Tokens& tokens, std::size_t keyword);

/// The extern __shared__ names so far, each with the brace that opens its scope.
using DynamicNames = std::set<std::pair<std::size_t, std::string>>;

void rewrite_shared(Tokens& tokens, std::size_t keyword, DynamicNames& declared);
void rewrite_volatile(Tokens& tokens, std::size_t keyword);

}  // namespace tessera::cuda
