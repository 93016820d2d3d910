// Catch2 version 2 has no library with a main() of its own. Version 3 has, and lacks this header.
#if __has_include(<catch2/catch.hpp>)
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
