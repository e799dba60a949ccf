import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from weft_ls.protocol.errors import WeftError
from weft_ls.system import address
from weft_ls.system.address import Repository, find_repository, socket_path, work_tree
from weft_ls.system.locations import state_folder, user_settings_file, user_store_file


def git(folder, *arguments):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "protocol.file.allow=always"]
    subprocess.run(
        ["git", *settings, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )


def make_repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    return folder


def board_of(folder):
    return state_folder(find_repository(folder))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop")


def test_subfolders_links_and_worktrees_find_one_repository(shop, tmp_path):
    (shop / "deep").mkdir()
    (tmp_path / "link").symlink_to(shop / "deep")
    git(shop, "worktree", "add", "../side")

    for folder in (shop, shop / "deep", tmp_path / "link", tmp_path / "side"):
        assert find_repository(folder) == Repository(shop, shop / ".git")
    assert work_tree(tmp_path / "side" / "not" / "yet.py") == tmp_path / "side"


def test_a_submodule_is_a_repository_of_its_own(shop, tmp_path):
    git(shop, "submodule", "add", str(make_repository(tmp_path / "library")), "library")
    git(shop / "library", "worktree", "add", str(tmp_path / "side"))

    expected = Repository(shop / "library", shop / ".git" / "modules" / "library")
    assert find_repository(shop / "library") == find_repository(tmp_path / "side") == expected


def test_the_worktrees_of_a_bare_repository_share_a_host_and_a_board(shop, tmp_path):
    git(tmp_path, "clone", "--bare", "shop", "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", f"../{name}")
    one, two = find_repository(tmp_path / "one"), find_repository(tmp_path / "two")

    assert (socket_path(one), state_folder(one)) == (socket_path(two), state_folder(two))


def test_the_socket_depends_on_the_repository_and_weft_home_alone(shop, tmp_path):
    repository, deep = find_repository(shop), {"WEFT_HOME": "/" + "deep/" * 100}
    path = socket_path(repository, deep)

    assert len(os.fsencode(path.resolve())) < 104
    assert path == socket_path(repository, deep | {"TMPDIR": "/a", "XDG_RUNTIME_DIR": "/b", "HOME": "/c"})
    assert path != socket_path(repository, {"WEFT_HOME": "/other"})
    assert path != socket_path(find_repository(tmp_path), deep)


@pytest.mark.parametrize("fault", ["open to others", "a link"])
def test_a_socket_folder_that_is_not_private_is_refused(shop, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(address, "_SOCKETS_PARENT", tmp_path)
    folder = socket_path(find_repository(shop)).parent
    if fault == "a link":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    else:
        folder.chmod(0o777)

    with pytest.raises(WeftError, match="only you can open"):
        socket_path(find_repository(shop))


def test_weft_home_holds_everything_and_the_state_is_private(shop, home):
    assert {user_store_file().parent, user_settings_file().parent, board_of(shop).parent.parent} == {home}
    assert stat.S_IMODE(board_of(shop).stat().st_mode) == 0o700


def test_a_moved_repository_keeps_its_board_and_a_copy_gets_its_own(shop, tmp_path):
    board = board_of(shop)
    moved = shop.rename(tmp_path / "moved")
    shop.symlink_to(moved)
    assert board_of(moved) == board

    copy = shutil.copytree(moved, tmp_path / "copy")
    assert board_of(copy) == board_of(copy) != board
    assert board_of(moved) == board


def test_a_new_repository_at_an_old_path_starts_afresh(shop):
    board = board_of(shop)
    shutil.rmtree(shop)

    assert board_of(make_repository(shop)) != board


def test_a_plain_folder_keeps_its_board_and_socket_through_git_init(tmp_path):
    folder = tmp_path / "plain"
    folder.mkdir()
    before = board_of(folder), socket_path(find_repository(folder))
    assert list(folder.iterdir()) == []

    make_repository(folder)

    assert (board_of(folder), socket_path(find_repository(folder))) == before


def test_a_repository_cannot_point_its_state_elsewhere(shop, home):
    (shop / ".git" / "weft-board").write_text("../../outside\n")

    assert board_of(shop).resolve().parent == home / "repositories"


def test_twenty_first_uses_at_once_agree(shop):
    with ThreadPoolExecutor(20) as pool:
        assert len(set(pool.map(board_of, [shop] * 20))) == 1


def test_a_home_that_cannot_be_made_says_what_to_do(shop, home):
    home.write_text("a file")

    with pytest.raises(WeftError, match="Set WEFT_HOME"):
        board_of(shop)


def test_without_git_the_settings_file_marks_the_top_of_a_project(tmp_path):
    deep = tmp_path / "plain" / "deep"
    deep.mkdir(parents=True)
    assert find_repository(deep) == Repository(deep, None)
    (deep.parent / ".weft.toml").touch()
    assert find_repository(deep) == Repository(deep.parent, None)
