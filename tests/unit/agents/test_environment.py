from weft_ls.system.environment import for_card, for_host

OWN = {
    "PATH": "/bin",
    "ANTHROPIC_API_KEY": "key",
    "CLAUDE_CONFIG_DIR": "/config",
    "CLAUDE_CODE_USE_BEDROCK": "1",
    "CLAUDE_CODE_OAUTH_TOKEN": "token",
    "GIT_SSH_COMMAND": "ssh -4",
    "GIT_CONFIG_GLOBAL": "/gitconfig",
    "WEFT_HOME": "/weft",
    "LC_ALL": "C",
}


def test_a_card_keeps_the_user_s_own_variables_only():
    inherited = {
        "GIT_DIR": ".git",
        "GIT_INDEX_FILE": "i",
        "CLAUDE_CODE_SIMPLE": "1",
        "PWD": "/",
        "SHLVL": "2",
    }
    assert for_card({**OWN, **inherited}) == OWN


def test_git_s_editor_is_dropped_only_where_an_agent_set_it():
    assert for_card({"GIT_EDITOR": "true"}) == {"GIT_EDITOR": "true"}
    assert for_card({"GIT_EDITOR": "true", "CLAUDECODE": "1"}) == {}
    assert for_card({"GIT_EDITOR": "vi", "CLAUDECODE": "1"}) == {"GIT_EDITOR": "vi"}


def test_the_host_keeps_no_keys():
    assert set(for_host({**OWN, "GIT_DIR": ".git"})) == {"PATH", "GIT_CONFIG_GLOBAL", "WEFT_HOME", "LC_ALL"}
