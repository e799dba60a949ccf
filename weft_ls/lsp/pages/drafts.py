"""The documents that the person writes in: how each begins, and how it is read back."""

import re

from weft_ls.board.prose import one_line
from weft_ls.board.wording import fenced
from weft_ls.protocol.cards import Card, Prompt, Question
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.messages import Selection
from weft_ls.protocol.review import Diff

_NOTE = re.compile(r"\A\s*<!-- Weft: .*-->$", re.MULTILINE)
_HEADING = re.compile(r"^## Question (\d{1,4}):.*$", re.MULTILINE)
_OPTION = re.compile(r"\s*- \[\s*(\S?)\s*\] (.*)")


def blank(purpose: str) -> str:
    return f'<!-- Weft: {one_line(purpose)} Write below, then run the code action "Send". -->\n\n'


def about_selection(selection: Selection) -> str:
    place = f"Selected in {selection.path}, lines {selection.start_line}-{selection.end_line}:"
    problems = "".join(f"- {one_line(line)}\n" for line in selection.diagnostics)
    return f"{blank('A new thread.')}\n{place}\n{fenced(selection.text)}\n{problems}"


def commit_message(card: Card, diff: Diff) -> str:
    inferred = [file.path for file in diff.files if any(hunk.inferred for hunk in file.hunks)]
    notes = [f"The commit of #{card.id}.", *(tangle.text for tangle in diff.tangles)]
    notes += [f"Inferred from a command: {', '.join(inferred)}."] if inferred else []
    return f'<!-- Weft: {one_line(" ".join(notes))} Run the code action "Commit". -->\n{diff.message}\n'


def form(prompt: Prompt) -> str:
    if not prompt.questions:
        return blank(f"Why you say no to: {prompt.text[:200]}.")
    text = '<!-- Weft: Put an x in a box, or write under a question. Then run the code action "Send". -->\n'
    for number, question in enumerate(prompt.questions, 1):
        text += f"\n## Question {number}: {one_line(question.text)}{' (any of these)' * question.multiple}\n"
        text += "".join(f"- [ ] {title}\n" for title in _options(question))
    return text + "\n"


def written(text: str) -> str:
    """Without Weft's note at the top."""
    return _NOTE.sub("", text.removeprefix("\ufeff").replace("\r\n", "\n"), count=1).strip()


def answers(text: str, questions: list[Question]) -> list[str]:
    """Raises `Misuse` unless every question has an answer and all that was written belongs to one."""
    stray, *parts = _HEADING.split(written(text))
    sections = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    if len(questions) == 1:
        sections, stray = {1: "\n".join([stray, *parts[1::2]])}, ""
    elif stray.strip() or sorted(map(int, parts[::2])) != list(range(1, len(questions) + 1)):
        raise Misuse('Keep each "## Question" line, and write each answer under its own.')
    return [_answer(sections[number], question, number) for number, question in enumerate(questions, 1)]


def _answer(section: str, question: Question, number: int) -> str:
    options, ticked, words = _options(question), [], []
    for line in section.split("\n"):
        box = _OPTION.fullmatch(line)
        if box is None:
            words.append(line)
        elif box[1]:
            ticked.append(options.get(box[2].strip(), box[2].strip()))
    if len(ticked) > 1 and not question.multiple:
        raise Misuse(f"Question {number} takes one option, and {len(ticked)} are ticked.")
    if not (parts := list(filter(None, [*ticked, "\n".join(words).strip()]))):
        raise Misuse(f"Question {number} has no answer yet: {one_line(question.text)}")
    return ", ".join(parts)


def _options(question: Question) -> dict[str, str]:
    """The id of each, by its line in the form."""
    return {
        one_line(option.title + (f": {option.description}" if option.description else "")): option.id
        for option in question.options
    }
