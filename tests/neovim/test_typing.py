"""The person types and saves in the very files that eight cards are editing."""

import json
from collections import Counter

import pytest

from tests.neovim.neovim import ESCAPE
from tests.support.project import PATIENCE
from weft_ls.demo.model import Pause, Say, edit

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

CARDS = range(1, 9)
FILES = ["orders.py", "stock.py"]
ROUNDS = range(3)
MOST_LINES_TYPED = 1000
OWNERS = [*(f"card_{card}" for card in CARDS), "shared", "person"]
MODULE = "\n\n".join(f'def {name}():\n    return "{name}"\n' for name in OWNERS)
OVERWRITE = "Do you really want to write to it"


def lines_of(card):
    """Each as (file, function, line). The last is in a function that all the cards want."""
    own = [(name, f"card_{card}", f"# card {card}, line {n}") for n in ROUNDS for name in FILES]
    return [*own, (FILES[card % 2], "shared", f"# card {card}, shared")]


def was_turned_back(request):
    blocks = [b for message in request["messages"] for b in message["content"] if isinstance(b, dict)]
    return [block for block in blocks if block["type"] == "tool_result"][-1].get("is_error")


def steps_of(project, card):
    """It redoes only an edit that it was told had failed, so a line that is lost later stays lost."""
    edits = [
        edit(project.path(name), f'    return "{function}"', f'    {line}\n    return "{function}"')
        for name, function, line in lines_of(card)
    ]

    def following(request):
        if not was_turned_back(request):
            edits.pop(0)
        return edits[0] if edits else Say("Done.")

    return [edits[0], *[following] * 500]


def type_and_save(nvim, name, function, line):
    """Returns whether Neovim warned that the file had changed. The person writes over it anyway."""
    nvim.command(f"buffer {name}")
    nvim.type(f'gg/return "{function}"\rO{line}{ESCAPE}')
    nvim.shows(line)
    nvim.command(f"write | echo 'saved' {json.dumps(line)}")
    nvim.until(lambda: (screen := nvim.screen()) and (OVERWRITE in screen or f"saved {line}" in screen))
    if was_warned := OVERWRITE in nvim.screen():
        nvim.type("y")
        nvim.shows(f"saved {line}")
    nvim.type("\r")
    return was_warned


def have_ended(project):
    cards = project.call("board")["cards"]
    assert not [prompt for card in cards for prompt in card["pending"]], "A save needed an answer."
    return all(card["column"] == "review" for card in cards)


def test_no_line_is_lost_while_eight_cards_edit_the_files_being_typed_in(project, neovim):
    project.settings('warm_spare = false\nturns = 8\nclashes = "wait"')
    for name in FILES:
        project.write(name, MODULE)
    project.commit()
    gates = [Pause() for _ in CARDS]
    typed, warnings, are_done = [], 0, False
    with neovim("--cmd", "set shortmess+=sWF", *FILES) as nvim:
        nvim.connected()
        # These keys would come before the buffer is attached, which no person is quick enough for.
        nvim.command(f"buffer {FILES[1]}")
        nvim.wait(f"vim.fn.bufname() == '{FILES[1]}' and #vim.lsp.get_clients({{ bufnr = 0 }}) == 1")
        for card, gate in zip(CARDS, gates, strict=True):
            project.start(f"Work of card {card}", gate, *steps_of(project, card))
        assert all(gate.reached.wait(PATIENCE * 3) for gate in gates)
        for gate in gates:
            gate.release()
        for number in range(MOST_LINES_TYPED):
            # Every third line goes into a function that a card is working on.
            function = "person" if number % 3 else f"card_{CARDS[number % len(CARDS)]}"
            typed.append((FILES[number // 2 % 2], function, f"# typed {number}."))
            warnings += type_and_save(nvim, *typed[-1])
            # The host follows saves up in order, so the last line, typed alone, comes after any stale one.
            were_done, are_done = are_done, have_ended(project)
            if were_done and are_done:
                break
        else:
            pytest.fail(f"The cards never ended:\n{project.weft('board').stdout}")
        for name in FILES:
            nvim.until(lambda name=name: nvim.lines(name) == project.read(name).splitlines(), name)
        merges = nvim.lua("vim.fn.execute('messages')").count("Merged your save")

    print(f"{len(typed)} saves: Neovim warned of {warnings}, and the host merged {merges} afterwards")
    assert len(typed) > len(FILES), "The cards had ended before the person typed in both files."
    written = [*typed, *(line for card in CARDS for line in lines_of(card))]
    for name in FILES:
        wanted = [*MODULE.splitlines(), *(f"    {line}" for file, _, line in written if file == name)]
        assert Counter(project.read(name).splitlines()) == Counter(wanted)
    for card in CARDS:
        added = [
            line[1:].strip() for line in project.weft("diff", card).stdout.splitlines() if line[:2] == "+ "
        ]
        assert sorted(added) == sorted(line for *_, line in lines_of(card))
