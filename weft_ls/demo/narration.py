"""The demo's words. Whatever they show of the board, the file and the editor is read as it is said."""

import difflib
import shlex
import shutil
import sys
from pathlib import Path

from rich.panel import Panel
from rich.rule import Rule

from weft_ls.board.prose import one_line
from weft_ls.cli.output import ask, can_prompt, draw, say, styled
from weft_ls.cli.views.board import print_board, print_claims
from weft_ls.cli.views.long_text import diff_text
from weft_ls.cli.views.prompts import print_commands
from weft_ls.demo.editor import Json
from weft_ls.demo.project import CART, DISCOUNT, TAX, Job
from weft_ls.demo.scene import ANSWERS, Scene
from weft_ls.demo.stage import LIFETIME_MINUTES
from weft_ls.protocol.cards import Card

_SEVERITIES = {1: ("error", "red"), 2: ("warning", "yellow"), 3: ("info", "cyan"), 4: ("hint", "dim")}


def introduce() -> None:
    words = styled(
        ("The model is scripted.", "bold"),
        " A stand-in on this computer plays Claude's part, so no account is used and nothing is spent. "
        "Weft, Claude Code, the files and the LSP connection are real.",
    )
    draw(Panel(words, title="Weft demo", title_align="left", border_style="cyan"))


def act(number: int, title: str) -> None:
    say()
    draw(Rule(styled((f"{number}. {title}", "bold")), align="left", style="dim"))
    say()


def show_start(job: Job, card: Card) -> None:
    say((f"#{card.id} ", "bold cyan"), (card.title, "bold"))
    say((job.prompt, "dim"), indent=3)


def show_both_edits(scene: Scene) -> None:
    say("\nBoth edits landed:\n")
    _show_changes(scene)
    say("\nEach write claimed its function. A claim is live until its card's turn ends:\n")
    print_claims(scene.claims())


def show_hold(scene: Scene) -> None:
    say(f"\nIts write is held, and {CART} is as it was. The board:\n")
    print_board(scene.cards())


def show_editor(scene: Scene, diagnostics: list[Json], actions: list[Json]) -> None:
    act(3, "An editor with only a stock LSP client opens the file")
    lines = scene.file.read_text().split("\n")
    for diagnostic in sorted(diagnostics, key=lambda each: each["range"]["start"]["line"]):
        number = diagnostic["range"]["start"]["line"]
        severity, colour = _SEVERITIES[diagnostic["severity"]]
        say((f"{CART}:{number + 1}  ", "dim"), lines[number].strip())
        say((f"{severity}: ", f"bold {colour}"), (diagnostic["message"], colour), indent=2)
    say("\nCode actions on the warning:")
    for action in actions:
        say(("▸ ", "cyan"), action["title"], indent=2)


def choose(scene: Scene, interactive: bool) -> str:
    act(4, "Who goes first?")
    choices = list(ANSWERS)
    if not (interactive and can_prompt()):
        say("On a terminal you would choose. This run takes the first card's side.")
        return choices[0]
    holder, held = scene.card(DISCOUNT).id, scene.card(TAX).id
    say(("1 ", "bold cyan"), f"Others first: #{held} waits until #{holder} has finished", indent=2)
    say(("2 ", "bold cyan"), f"This first: #{held} writes now, and #{holder} is told", indent=2)
    while (typed := ask("Choose 1 or 2 [1]: ") or "1") not in ("1", "2"):
        pass
    return choices[int(typed) - 1]


def show_ending(scene: Scene, action_title: str) -> None:
    say("\nThe editor ran the code action ", (action_title, "bold"), ".")
    for job in (DISCOUNT, TAX):
        for refused in (call for call in scene.edits(job) if call.status == "failed"):
            say(f"\n#{scene.card(job).id} waited, and was then turned back with these words:\n")
            say((one_line((refused.output or "").partition("\n")[0]), "dim"), indent=2)
    say("\nAll three cards finished, and every edit is in the file:\n")
    _show_changes(scene)
    say()
    print_board(scene.cards())


def close() -> None:
    say("\nThe sample project and its processes are gone. Next:\n")
    weft = _program("weft")
    commands = [
        (f"{weft} demo --keep", "explore the clash in your editor"),
        (f"{weft} doctor", "check your own repository and login"),
    ]
    print_commands(commands, indent=2)


def hand_over(scene: Scene, folder: Path) -> None:
    act(4, "The clash is open")
    say("Folder: ", (str(folder), "bold"), wrap=False)
    say("\nIn a terminal:\n")
    weft, held = _program("weft"), scene.card(TAX).id
    commands = [(f"cd {shlex.quote(str(folder))}", ""), (f"{weft} board", "")]
    print_commands(commands + [(f"{weft} answer {held} {choice}", "") for choice in ANSWERS], indent=2)
    server = _program("weft-ls")
    say(f"\nOr open {CART} in any editor whose LSP client runs {server}. In Neovim 0.11 or newer,")
    say("with the cursor on the warning, `gra` lists the answers:\n")
    start = f"lua vim.lsp.start({{name='weft', cmd={{[[{shlex.split(server)[0]}]]}}, root_dir=vim.uv.cwd()}})"
    print_commands([(f'nvim {CART} -c "{start}"', "")], indent=2)
    say(
        "\nEither answer plays out on the scripted model. A card that you start there yourself is not "
        "scripted: it uses your own Claude login."
    )
    say(f"\nIt clears itself away after {LIFETIME_MINUTES} minutes, or when you run this in its folder:\n")
    print_commands([(f"{weft} host stop", "")], indent=2)


def _show_changes(scene: Scene) -> None:
    before, after = scene.original.splitlines(), scene.file.read_text().splitlines()
    say(diff_text("\n".join(difflib.unified_diff(before, after, CART, CART, n=2, lineterm=""))), indent=2)


def _program(name: str) -> str:
    """The bare name where that finds this installation, as it does not after `make demo`."""
    installed = Path(sys.executable).with_name(name)
    found = shutil.which(name)
    if not installed.exists() or (found and installed.samefile(found)):
        return name
    return shlex.quote(str(installed))
