"""Lines that someone deleted, and that their card wrote again and committed, are in nobody's diff."""

import pytest

FUNCTION = "def total(items):\n    spare = 0\n    result = 0\n    return result\n"


@pytest.mark.parametrize(
    ("lines", "again_above"),
    [
        ("    mark = 1\n", "    below"),
        ("    mark = 1\n    other = 2\n", "    below"),
        ("    mark = 1\n", "    return"),
    ],
)
async def test_lines_that_a_program_deleted_leave_the_diff_with_their_copies(bench, lines, again_above):
    bench.begin({"a.py": FUNCTION})
    await bench.edit(1, "a.py", "    return", lines + "    return")
    await bench.edit("person", "a.py", lines, f"    above = 1\n{lines}    below = 1\n")
    (bench.folder / "a.py").write_text(bench.read("a.py").replace(lines, ""))
    await bench.see("a.py")
    await bench.edit(1, "a.py", again_above, lines + again_above, turn=2)
    await bench.edit(2, "a.py", "    spare = 0\n", "")
    before = bench.read("a.py")

    await bench.commit(1)

    assert bench.at_head("a.py") == FUNCTION.replace("    return", lines + "    return")
    assert bench.read("a.py") == before
    assert await bench.changes(1) == await bench.changes("unknown") == []
    assert await bench.changes(2) == ["-    spare = 0"]
    assert await bench.changes("person") == ["+    above = 1", "+    below = 1"]
