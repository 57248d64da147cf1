"""Two types with one name link without a word, and an unoptimised build then mixes up their members."""

import re
from collections import defaultdict
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tool"
SCOPE_OR_TYPE = re.compile(
    r"^(?:(?:inline )?namespace ([\w:]*) ?\{|(\} // namespace)|"
    r"(?:struct|class|enum class) (\w+) (?:final )?[{:])",
    re.M,
)


def types_in(source):
    """The qualified names of those that other files can see."""
    scopes = []
    for match in SCOPE_OR_TYPE.finditer(source):
        opened, closed, name = match.groups()
        if name and all(scopes):
            yield "::".join([*scopes, name])
        elif closed:
            scopes.pop()
        elif not name:
            scopes.append(opened)


def test_types_are_found_with_their_namespaces():
    source = (
        "namespace a::b {\nnamespace {\nstruct X {};\n} // namespace\nclass Y : Z {};\n} // namespace a::b\n"
    )
    assert list(types_in(source)) == ["a::b::Y"]


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for file in sorted(TOOL.glob("*/**/*.[ch]*")):
        for name in types_in(file.read_text()):
            homes[name].append(str(file.relative_to(TOOL)))
    assert len(homes) > 100
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
