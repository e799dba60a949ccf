"""What a typed target means."""

from types import SimpleNamespace

import pytest

from tests.support.project import CART_TEXT
from weft_ls.claims import Area, File
from weft_ls.outside.targets import area_of
from weft_ls.protocol.errors import Misuse
from weft_ls.system.address import Repository
from weft_ls.system.parsing import Parser
from weft_ls.workspace.trees import Trees

FILES = {
    "shop/cart.py": CART_TEXT + "\n\nclass Till:\n    def count(self):\n        return 0\n",
    "app/[id]/page.tsx": "",
    "notes #1.txt": "text\n",
}


@pytest.fixture
async def resolve(tmp_path):
    root = tmp_path.resolve()
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "link.py").symlink_to("shop/cart.py")
    workspace = SimpleNamespace(trees=Trees(Repository(root, None)), parser=Parser())
    yield lambda target, folder=".": area_of(workspace, root / folder, target)
    await workspace.parser.close()


@pytest.mark.parametrize(
    ("target", "folder", "inside", "outside"),
    [
        ("*.py", ".", "a/b/new.py", "a.pyc"),
        ("*.py", "shop", "shop/deep/new.py", "top.py"),
        ("./*.py", ".", "top.py", "shop/cart.py"),
        ("shop/*.py", ".", "shop/new.py", "shop/deep/new.py"),
        ("../shop/**/*.py", "app", "shop/deep/new.py", "app/shop/new.py"),
        ("shop", ".", "shop/deep/new.py", "shopping.py"),
        ("later", ".", "later/new.py", "a/later"),
        (".", "shop", "shop/.hidden", "top.py"),
        ("app/[id]/page.tsx", ".", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("app/[id]/*.tsx", ".", "app/[id]/new.tsx", "app/i/new.tsx"),
        ("!*.txt", ".", "!a.txt", "a.txt"),
        ("notes #1.txt", ".", "notes #1.txt", "notes "),
        ("link.py", ".", "shop/cart.py", "link.py"),
    ],
)
async def test_which_files_a_target_covers(resolve, target, folder, inside, outside):
    area = await resolve(target, folder)
    assert area.includes(File(area.tree, inside))
    assert not area.includes(File(area.tree, outside))
    assert not area.includes(File("/another/worktree", inside))


@pytest.mark.parametrize(
    ("target", "symbols"),
    [
        ("shop/cart.py#Cart.total", {"Cart.total"}),
        ("link.py#total", {"Cart.total"}),
        ("shop/cart.py#Till", {"Till", "Till.count"}),
        ("shop/cart.py#discount", {"discount"}),
        ("shop/new.py#discount", {"discount"}),
        ("notes #1.txt#anything", {"*"}),
    ],
)
async def test_which_symbols_a_target_covers(resolve, target, symbols):
    assert (await resolve(target)).symbols == symbols


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("shop/cart.py#count", "Cart.count, Till.count"),
        ("shop/cart.py#", "one symbol"),
        ("shop/cart.py:14", "shop/cart.py#NAME"),
        ("shop/cart.py::Cart::total", "shop/cart.py#NAME"),
        ("shop#Cart", "one file"),
        ("../*.py", "not in this repository"),
        ("*/../a.py", "after a wildcard"),
        ("*a*a*a*a*a*a*b", "limit of 6"),
        ("*.py\\", "not a glob"),
    ],
)
async def test_a_bad_target_is_explained(resolve, target, cause):
    with pytest.raises(Misuse, match=cause):
        await resolve(target)


async def test_a_path_from_the_top_is_not_taken_for_a_new_file_further_down(resolve):
    with pytest.raises(Misuse, match=r"Give \.\./shop/cart\.py#total"):
        await resolve("shop/cart.py#total", "app")
    assert (await resolve("./shop/cart.py", "app")).path == "app/shop/cart.py"


def test_two_globs_meet_by_their_text_or_in_a_file():
    sources, tests = Area("/repo", "src/**", glob=True), Area("/repo", "test_*.py", glob=True)
    assert sources.meets(Area("/repo", "src/*.py", glob=True))
    assert not sources.meets(tests, [File("/repo", "src/a.py"), File("/repo", "test_a.py")])
    assert sources.meets(tests, [File("/repo", "src/test_a.py")])
