import pytest

from weft_ls.protocol.errors import Misuse
from weft_ls.system.settings import LiveSettings, project_trust, read_settings


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path


def test_the_project_overrides_the_user(root):
    (root / "home/config.toml").write_text('turns = 2\nclashes = "wait"\n')
    (root / ".weft.toml").write_text("turns = 3\n")
    settings = read_settings(root)
    assert (settings.turns, settings.clashes, settings.mode) == (3, "wait", "edits")


def test_a_file_saved_on_windows_reads_the_same(root):
    (root / ".weft.toml").write_bytes(b'\xef\xbb\xbf# caf\xc3\xa9\r\nturns = 3\r\n\r\nclashes = "wait"')
    assert (read_settings(root).turns, read_settings(root).clashes) == (3, "wait")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"turns = \n", "line 1"),
        (b'turns = "six"', "turns: Input should be a valid integer"),
        (b"turns = 0", "turns: Input should be greater than or equal to 1"),
        (b'clashes = "never"', "'ask' or 'wait'"),
        (b'clash = "wait"', "the nearest is `clashes`"),
        ("turns = 3".encode("utf-16"), "not saved as UTF-8"),
        (b"#" * 2_000_000, "larger than 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_settings_name_the_file_and_the_cause(root, content, cause):
    (root / ".weft.toml").write_bytes(content)
    with pytest.raises(Misuse, match=r"\.weft\.toml") as raised:
        read_settings(root)
    assert cause in str(raised.value)


def test_what_runs_a_command_or_loosens_a_guard_counts_only_while_that_content_is_trusted(root):
    (root / ".weft.toml").write_text('mode = "yolo"\nclaude_path = "./x"\nturns = 2\n')
    settings = read_settings(root)
    assert (settings.mode, settings.claude_path, settings.turns) == ("edits", None, 2)

    assert project_trust(root, grant=True).settings == ["mode = 'yolo'", "claude_path = './x'"]
    assert (read_settings(root).mode, read_settings(root).claude_path) == ("yolo", "./x")

    (root / ".weft.toml").write_text('claude_path = "./y"\n')
    assert read_settings(root).claude_path is None
    project_trust(root, grant=True)
    assert not project_trust(root, grant=False).trusted


def test_running_work_keeps_the_last_good_settings(root):
    live = LiveSettings(root)
    (root / ".weft.toml").write_text("turns = 2\n")
    assert live.current.turns == 2
    (root / ".weft.toml").write_text("turns = oops\n")
    assert live.current.turns == 2
    with pytest.raises(Misuse):
        live.checked()


@pytest.mark.parametrize(
    ("own", "project", "untrusted"),
    [("ask", "edits", "ask"), ("plan", "ask", "plan"), ("yolo", "auto", "auto"), ("edits", "plan", "plan")],
)
def test_an_untrusted_project_may_tighten_the_users_mode_but_never_loosen_it(root, own, project, untrusted):
    (root / "home/config.toml").write_text(f'mode = "{own}"')
    (root / ".weft.toml").write_text(f'mode = "{project}"')
    assert read_settings(root).mode == untrusted
    project_trust(root, grant=True)
    assert read_settings(root).mode == project


@pytest.mark.parametrize(("project", "untrusted"), [(2, 2), (50, 5), (0, 5)])
def test_an_untrusted_project_may_lower_a_budget_but_neither_raise_nor_dodge_it(root, project, untrusted):
    (root / "home/config.toml").write_text("daily_budget = 5")
    (root / ".weft.toml").write_text(f"daily_budget = {project}\n[prices.opus]\ninput = 0\noutput = 0")
    assert (read_settings(root).daily_budget, read_settings(root).prices) == (untrusted, {})
    project_trust(root, grant=True)
    assert (read_settings(root).daily_budget, list(read_settings(root).prices)) == (project, ["opus"])


def test_a_project_file_that_was_never_good_leaves_the_users_settings_in_force(root):
    (root / "home/config.toml").write_text("turns = 2\n")
    (root / ".weft.toml").write_text("<<<<<<< HEAD\n")
    assert LiveSettings(root).current.turns == 2


def test_a_project_s_table_adds_to_an_agent_s_but_replaces_a_provider_s(root):
    own = '[agents.puku]\nlike = "claude"\ncommand = ["puku"]\nsubagent_model = "small"\n'
    (root / "home/config.toml").write_text(f'{own}[providers.p]\nurl = "http://mine"\nkey_variable = "KEY"')
    (root / ".weft.toml").write_text('[agents.puku]\nmodel = "big"')
    puku = read_settings(root).agents["puku"]
    assert (puku.like, puku.command, puku.model) == ("claude", ["puku"], "big")

    (root / ".weft.toml").write_text('[agents.puku]\ncommand = ["x"]\n[providers.p]\nurl = "http://theirs"')
    assert read_settings(root).providers["p"].url == "http://mine"
    project_trust(root, grant=True)
    puku, provider = read_settings(root).agents["puku"], read_settings(root).providers["p"]
    assert (puku.like, puku.command, puku.subagent_model) == (None, ["x"], "small")
    assert (provider.url, provider.key_variable) == ("http://theirs", None)


@pytest.mark.parametrize(
    "table",
    [
        'url = "http://h"\nkey_variable = "sk-or-s3cret"',
        'url = "http://h"\nkey_variable = "gsk_s3cretKey"',
        'url = "http://me:s3cret@h"',
        'url = "http://h/v1?key=s3cret"',
        'url = "http://h"\nkey = "s3cret"',
    ],
)
def test_a_key_in_the_settings_is_refused_and_never_quoted(root, table):
    (root / ".weft.toml").write_text(f"[providers.p]\n{table}")
    with pytest.raises(Misuse, match=r"providers\.p") as refusal:
        read_settings(root)
    assert "s3cret" not in str(refusal.value)
