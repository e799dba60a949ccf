"""A look at what Claude Code keeps about this repository. It blocks, and touches no store."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from weft_ls.agents.claude import transcripts
from weft_ls.agents.claude.open_sessions import OpenSession, open_sessions
from weft_ls.agents.claude.transcripts import Glance, Transcript
from weft_ls.board.names import title_of
from weft_ls.workspace.trees import Trees


@dataclass
class Survey:
    transcripts: dict[str, Transcript] = field(default_factory=dict)
    """By session, newest first."""
    elsewhere: dict[str, OpenSession] = field(default_factory=dict)
    ours: set[str] = field(default_factory=set)
    """The sessions that this host's own processes have open."""
    folders: set[str] = field(default_factory=set)
    """Any change to all this shows in one of these."""


class Candidate(NamedTuple):
    transcript: Transcript
    glance: Glance
    folder: str
    title: str


class Surveyor:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._judged: dict[str, tuple[Transcript, Candidate | None]] = {}

    def look(self, homes: Iterable[str]) -> Survey:
        survey, trees = Survey(), self._work_trees()
        found: list[Transcript] = []
        for home in homes:
            projects = transcripts.project_folders(home, trees)
            found += [each for folder in projects for each in transcripts.transcripts_in(home, folder)]
            survey.folders |= {*projects, *(_nearest(Path(home, name)) for name in ("projects", "sessions"))}
            for session in open_sessions(home):
                if session.is_ours:
                    survey.ours.add(session.session)
                else:
                    survey.elsewhere[session.session] = session
        for transcript in sorted(found, key=lambda each: -each.changed_at):
            survey.transcripts.setdefault(transcript.session, transcript)
        return survey

    def candidates(self, found: Iterable[Transcript]) -> list[Candidate]:
        """Those that hold a conversation in this repository. An unchanged one is not read again."""
        judged = []
        for transcript in found:
            known = self._judged.get(transcript.session)
            if known is None or known[0] != transcript:
                known = self._judged[transcript.session] = transcript, self._judge(transcript)
            judged.append(known[1])
        return list(filter(None, judged))

    def forget(self, session: str) -> None:
        self._judged.pop(session, None)

    def _judge(self, transcript: Transcript) -> Candidate | None:
        try:
            glance = transcripts.glance_at(transcript)
            if glance is None or not Path(glance.folder).is_absolute():
                return None
            folder = Path(os.path.realpath(glance.folder))
            if (tree := self._trees.tree_of(folder)) is None:
                return None
            # The store holds only names that are UTF-8.
            f"{folder}{transcript.file}".encode()
            opening = glance.opening.entries[-1].text if glance.opening else ""
            title = title_of(glance.name or glance.title or opening)
            return Candidate(transcript, glance, str(folder if folder.is_dir() else tree), title)
        except (OSError, ValueError):
            return None

    def _work_trees(self) -> list[Path]:
        repository = self._trees.repository
        trees = [repository.root]
        for link in repository.common.glob("worktrees/*/gitdir") if repository.common else []:
            with contextlib.suppress(OSError, ValueError):
                entry = link.parent / os.fsdecode(link.read_bytes().strip())
                trees.append(Path(os.path.realpath(entry.parent)))
        return trees


def _nearest(folder: Path) -> str:
    """One that is not there yet will appear in this."""
    return next(str(each) for each in (folder, *folder.parents) if os.access(each, os.F_OK))
