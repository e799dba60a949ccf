"""No commit or undo leaves a line under a stranger."""

import pytest

from weft_ls.protocol.errors import Refused

FUNCTION = "def total(items):\n    result = 0\n    return result\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "block", "last"),
    [
        ("a.py", FUNCTION, "    return", "    if items:\n        result = 1\n", "        log()\n"),
        ("a.py", FUNCTION, "    return", "    log(\n        items,\n    )\n", "        result,\n"),
        ("a.yml", "one:\n  a: 1\nlast: 2\n", "last", "two:\n  b: 2\n", "  c: 3\n"),
    ],
)
async def test_a_line_inside_another_s_new_block_is_tangled_with_it(bench, path, text, old, block, last):
    bench.begin({path: text})
    await bench.edit(1, path, old, block + old)
    inner = block.splitlines(keepends=True)[1]
    await bench.edit(2, path, inner, inner + last)
    with pytest.raises(Refused, match="#1 One"):
        await bench.commit(2)
    with pytest.raises(Refused, match="#2 Two"):
        await bench.undo(1)
    await bench.commit(1)
    await bench.commit(2)
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize("header", ["def total(items, tax):  # why", "def total(\n    items,\n    tax,\n):"])
async def test_a_line_under_a_reworded_header_is_not(bench, header):
    bench.begin({"a.py": FUNCTION})
    await bench.edit(1, "a.py", "def total(items):", header)
    await bench.edit(2, "a.py", "    return", "    log()\n    return")
    await bench.undo(1)
    await bench.redo(1)
    await bench.commit(2)
    assert bench.at_head("a.py") == FUNCTION.replace("    return", "    log()\n    return")


async def test_a_line_amid_another_s_rewrite_has_no_place_without_it(bench):
    bench.begin({"a.py": FUNCTION})
    await bench.edit(1, "a.py", "    return result", "    rounded = round(result)\n    return rounded")
    await bench.edit(2, "a.py", "    return", "    log()\n    return")
    with pytest.raises(Refused, match="#1 One"):
        await bench.commit(2)
    with pytest.raises(Refused, match="#2 Two"):
        await bench.undo(1)


async def test_an_import_amid_another_s_rewritten_imports_is_merged_apart(bench):
    bench.begin({"a.py": "import os\n"})
    await bench.write(1, "a.py", "import json\nimport sys\n")
    await bench.edit(2, "a.py", "import sys", "import re\nimport sys")
    await bench.commit(2)
    assert sorted(bench.at_head("a.py").splitlines()) == ["import os", "import re"]


async def test_a_name_in_an_import_that_another_card_wrapped_is_merged_apart(bench):
    bench.begin({"a.py": "from shop import cart\n"})
    await bench.write(1, "a.py", "from shop import (\n    cart,\n    tax,\n)\n")
    await bench.edit(2, "a.py", "    tax,\n", "    price,\n    tax,\n")
    await bench.undo(1)
    assert "".join(bench.read("a.py").split()).strip(",)").replace("(", "") == "fromshopimportcart,price"
    left = bench.read("a.py")
    await bench.redo(1)
    await bench.commit(2)
    assert bench.at_head("a.py") == left
    assert await bench.changes(2) == []


async def test_an_edit_at_a_function_s_end_and_a_new_function_below_it_are_two_changes(bench):
    bench.begin({"a.c": "void a() {\n  old();\n}\n"})
    await bench.write(1, "a.c", "void a() {\n  new();\n}\n\nvoid c() {\n  c();\n}\n")
    await bench.edit(2, "a.c", "void c", "void b() {\n  b();\n}\n\nvoid c")
    await bench.commit(2)
    assert bench.at_head("a.c").strip() == "void a() {\n  old();\n}\n\nvoid b() {\n  b();\n}"
