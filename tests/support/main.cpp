// Catch2 version 2 has no library with a main() of its own.
#define CATCH_CONFIG_MAIN
#include "support/catch.hpp"
