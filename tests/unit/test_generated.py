"""The generated client types and reference agree with the table of operations."""

import re

import pytest

from scripts import client_types, reference, schema
from scripts.generate import generated_files


def test_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated_files().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `make generate` and commit the result."


@pytest.mark.parametrize(
    ("shape", "field", "optional"),
    [
        ("Card", "id", False),
        ("Card", "tags", False),
        ("Card", "waiting", True),
        ("CreateCardParams", "tags", True),
        ("ReplyParams", "text", False),
    ],
)
def test_a_field_is_optional_only_where_its_sender_may_leave_it_out(shape, field, optional):
    fields = {each.name: each.fields for each in schema.shapes()}[shape]
    assert {each.name: each.optional for each in fields}[field] is optional


def test_clients_are_not_offered_the_agents_operations():
    for types in (client_types.typescript(), client_types.lua()):
        assert "weft/createCard" in types
        assert "weft/release" not in types


def test_every_link_to_a_type_has_its_anchor():
    page = reference.markdown()
    links = set(re.findall(r"\]\(#(\w+)\)", page))
    assert "Card" in links
    assert links <= set(re.findall(r'<a id="(\w+)">', page))
