#include "io/vectors.hpp"

#include <array>

#include "io/gpu_data.hpp"
#include "support/catch.hpp"

using namespace tessera;

namespace {

std::vector<Vector> recording(const char* a, const char* b, const char* c, const char* d,
                              Format format = Format::fp32) {
  return parse_recording(Text(a, "a"), Text(b, "b"), Text(c, "c"), Text(d, "d"), format);
}

}  // namespace

TEST_CASE("a vector is the same however it was saved") {
  for (const char* text : {
           "3c00 abcd 0001 4000 3f800000 7bff",
           "\xef\xbb\xbf"
           "3C00\tABCD\t0001\t4000\t3F800000\t7BFF\r\n\r\n",
           "My vectors\na0,a1,b0,b1,c,d\n0x3c00,0XABCD,0x0001,0x4000,0x3f800000,0x7bff\n,,,,,\n",
           "\"3c00\";\"abcd\";\"0001\";\"4000\";\"3f800000\";\"7bff\" # a remark\n",
       }) {
    INFO(text);
    const std::vector<VectorSet> sets = parse_vectors(text, "v.txt");
    REQUIRE(sets.at(0).vectors.size() == 1);
    const Vector& vector = sets[0].vectors[0];
    CHECK(vector.a == std::vector<Half>{{0x3c00}, {0xabcd}});
    CHECK(vector.b == std::vector<Half>{{0x0001}, {0x4000}});
    CHECK(vector.c == Scalar{Format::fp32, 0x3f800000});
    CHECK(vector.d == Scalar{Format::fp16, 0x7bff});
    CHECK_FALSE(sets[0].arch);
  }
}

TEST_CASE("each arch line holds until the next") {
  const std::string line = "3c00 3c00 0000 3c00\n";
  const std::vector<VectorSet> sets = parse_vectors(
      "# arch: hopper\n" + line + "#Arch : Volta,,\n" + line + "# arch: hopper\n" + line, "v.txt");
  REQUIRE(sets.size() == 2);
  CHECK(sets[0].arch == Arch::hopper);
  CHECK(sets[0].vectors.at(1).number == 6);
  CHECK(sets[1].arch == Arch::volta);
}

TEST_CASE("a bad vector file is refused, with the place and the cause") {
  for (const auto& [text, message] : std::initializer_list<std::array<const char*, 2>>{
           {"", "v.txt: no vectors"},
           {"# arch: volta\n\n", "v.txt: no vectors"},
           {"# arch: pascal\n", "v.txt:1: unknown arch 'pascal'"},
           {"3c00 3c00 0000\n", "v.txt:1: 3 words"},
           {"3c0g 3c00 0000 3c00\n", "v.txt:1: word 1: '3c0g'"},
           {"3c00 3c00 0 0\n3c00 3c00 0000 3c00\n", "v.txt:1: word 3: '0'"},
           {"3c00 3f800000 0000 3c00\n", "word 2: '3f800000' is FP32"},
           {"3c00 3c00 0000 3c00\nthe end\n", "v.txt:2: word 1"},
       }) {
    INFO(text);
    CHECK_THROWS_WITH(parse_vectors(text, "v.txt"), ContainsSubstring(message));
  }
}

TEST_CASE("a recording's FP16 case has its c rounded, and its d narrowed") {
  const char* nearly_one = "00111111011111111111111111111111";
  const char* two = "01000000000000000000000000000000";
  const Vector vector = recording("3f800000 \n", "3F800000", nearly_one, two, Format::fp16).at(0);
  CHECK(vector.a == std::vector<Half>{{0x3c00}});
  CHECK(vector.c == Scalar{Format::fp16, 0x3c00});
  CHECK(vector.d == Scalar{Format::fp16, 0x4000});
  CHECK(recording("3f800000", "3f800000", nearly_one, two).at(0).c.bits == 0x3f7fffff);

  CHECK_THROWS_WITH(recording("3f800001", "3f800000", two, two),
                    "a:1: 3f800001 is not an FP16 value");
  CHECK_THROWS_WITH(recording("3f800000", "3f800000", two, ""),
                    "d: ends after 0 cases, but a has more");
  CHECK_THROWS_WITH(recording("3f800000", "3f800000 3f800000", two, two),
                    "b:1: 2 words, but a has 1");
  CHECK_THROWS_WITH(recording("", "", "", ""), "a: no vectors");
}
