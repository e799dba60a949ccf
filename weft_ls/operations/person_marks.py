"""The marks that are about the person: whom they hold up, what they overwrote, and where they type."""

from collections.abc import Iterator

from weft_ls.authorship import PERSON
from weft_ls.board.actions import SAVE, prompt_actions, save_action
from weft_ls.claims import File
from weft_ls.gate import Gatehouse
from weft_ls.protocol.claims import Mark
from weft_ls.symbols import WHOLE_FILE, label
from weft_ls.workspace.cards import card_of, holder_key
from weft_ls.workspace.workspace import Workspace


def holds_in(workspace: Workspace, file: File) -> Iterator[Mark]:
    for hold in workspace.holds.all:
        if hold.file != file or (holder := workspace.holders.get(hold.holder)) is None:
            continue
        symbol = min(hold.symbols or {WHOLE_FILE})
        if hold.reason == "unsaved":
            message = f"{holder.label} is waiting to change this file until you save it."
            save = save_action(str(file.location))
            yield Mark(symbol, "warning", holder, f"{holder.label} waits for you to save", message, (save,))
            continue
        asked = [found for found in workspace.prompts.of(card_of(hold.holder) or 0) if found.clash is None]
        for prompt in (found.prompt for found in asked if found.prompt.detail == file.path):
            if prompt.kind == "clash" and SAVE not in prompt.choices:
                message = prompt.text.replace("This card", holder.label, 1)
                yield Mark(symbol, "clash", holder, hold.text, message, tuple(prompt_actions(prompt)))


def offers_in(workspace: Workspace, file: File) -> Iterator[Mark]:
    for found in workspace.prompts.all():
        offer = found.offer
        if offer and offer.file == file and (holder := workspace.holders.get(holder_key(found.card))):
            symbol, actions = min(offer.symbols or {WHOLE_FILE}), tuple(prompt_actions(found.prompt))
            yield Mark(symbol, "warning", holder, f"{holder.label} lost lines", found.prompt.text, actions)


def typing_in(gatehouse: Gatehouse, file: File) -> Iterator[Mark]:
    workspace = gatehouse.workspace
    for key, met in workspace.live.rules.rivals(PERSON, file, gatehouse.typing.typed.get(file, ())).items():
        if holder := workspace.holders.get(key):
            for symbol in sorted(met):
                message = f"You are typing in {label(symbol)}, where {holder.label} is working."
                yield Mark(symbol, "warning", holder, f"{holder.label} is working here", message)
