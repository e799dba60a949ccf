import pytest

from weft_ls.board.names import Name, read_name


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ('```json\n{"title": "Fix tax", "tags": ["Tax", "tax"]}\n```', Name("Fix tax", ["tax"])),
        ('{"title": "A\\u001b[2J\\n\\u202eB\\ud800"}', Name("A [2J B", [])),
        ('{"title": "T", "tags": [7, "$(rm)", "--all", "%s", "ok"]}' % ("x" * 25), Name("T", ["ok"])),
        ('{"title": "T", "tags": "tax"}', Name("T", [])),
        ("Done.", None),
        ('"Fix tax"', None),
        ('Here it is: {"title": "Fix tax"}', None),
        ('{"title": " "}', None),
        ('{"title": ["Fix"]}', None),
        ('{"title": "%s"}' % ("x" * 73), None),
        ("[" * 1999, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_an_answer_in_the_form_asked_for_is_a_name(answer, name):
    assert read_name(answer) == name
