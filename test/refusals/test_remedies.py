"""Each remedy that a refusal offers is followed, and leads to an accepted region."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CASES = re.findall(r"^== (.*?)\n(.*?)^--\n(.*?)(?=^== |\Z)", (HERE / "remedies.txt").read_text(), re.M | re.S)


def regions_of(folder, codes):
    """For each piece of code, what `regions` says of its regions."""
    folder.write(
        "vendor/vendor.h",
        "#include <cstdio>\n"
        '#define NAME first\n#include "flavour.h"\n#undef NAME\n'
        '#define AGAIN\n#define NAME tuned\n#include "flavour.h"\n'
        'namespace vendor { inline __device__ float logged(float x) { return printf("%f", x), x; } }\n',
    )
    # Its condition differs between its two inclusions, and so is left to Clang.
    folder.write(
        "vendor/flavour.h",
        "namespace vendor { inline __device__ float NAME(float x) {\n"
        "#if defined(AGAIN) && !defined(__clang__)\nx += 1;\n#endif\nreturn x; } }\n",
    )
    source = "#include <cassert>\n#include <new>\n#include <vendor.h>\n"
    for number, code in enumerate(codes):
        spelt = re.sub(r"@(\S*)", rf"\n#pragma approx name(case{number}) \1\n", code)
        source += f"namespace space{number} {{\n" + re.sub(r"\bF\b", "__device__ float", spelt) + "}\n"
    folder.write("cases.cu", source)
    regions = folder.regions("cases.cu", "--", "--extended-lambda", "-isystem", "vendor")
    return [[region for region in regions if region["name"] == f"case{n}"] for n in range(len(codes))]


@pytest.fixture(scope="module")
def before(new_folder):
    return regions_of(new_folder(), [case[1] for case in CASES])


@pytest.fixture(scope="module")
def after(new_folder):
    return regions_of(new_folder(), [case[2] for case in CASES])


def causes(regions):
    assert regions
    return [cause["message"] for region in regions for cause in region["causes"]]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[0] for case in CASES])
def test_following_a_remedy_gives_an_accepted_region(before, after, number):
    assert CASES[number][0] in "\n".join(causes(before[number]))
    assert causes(after[number]) == []


def test_one_refusal_lists_every_cause(new_folder):
    code = """
__device__ int calls; F hidden(float x);
@ F f(float x, float* total, volatile float& flag) {
  calls = 1;
  atomicAdd(total, x);
  x += flag;
  return hidden(x);
}"""
    (regions,) = regions_of(new_folder(), [code])
    found = sorted((cause["line"], cause["message"]) for cause in regions[0]["causes"])
    assert [line - found[0][0] for line, _ in found] == [0, 1, 2, 3]
    for (_, message), cause in zip(found, ["global state", "atomic", "volatile", "not visible"], strict=True):
        assert cause in message
