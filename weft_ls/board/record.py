"""A card as it is stored, and where that puts it on the board."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from weft_ls.protocol.cards import (
    COLUMN_TITLES,
    Column,
    Effort,
    Elsewhere,
    Enforcement,
    Holder,
    Mode,
    Origin,
    Problem,
    State,
    Task,
    Todo,
    Trouble,
    Usage,
)

COLUMNS = tuple(COLUMN_TITLES)
TITLE_LENGTH = 72
CUT_OFF_RESUMES = 3


class SetAside(BaseModel):
    """A conversation that a card was handed away from."""

    agent: str
    folder: str
    memory: dict[str, Any]
    briefing: str | None
    enforcement: Enforcement


class RuleState(BaseModel):
    """What the rules remember of a card."""

    started: bool = False
    armed: bool = False
    """It has had a message that is no rule's or card's since `turn-end` last fired."""
    returns_to: Column | None = None
    """Where the person moved it, while it takes the turns that rules asked for at that move."""
    done_asked: bool = False
    """The person has moved it to Done, and has said nothing since."""


class CardRecord(BaseModel):
    # Factories, since pydantic deep-copies a plain default, which took a third of a page's time.
    id: int = 0
    uid: str
    title: str
    folder: str
    agent: str
    mode: Mode
    enforcement: Enforcement = "held"
    sandbox: bool = False
    network: bool = False
    """Whether commands in its sandbox reach the network."""
    unconfined: str | None = None
    """Why the sandbox that it asked for does not hold it, as a clause."""
    model: str | None = None
    provider: str | None = None
    effort: Effort | None = None
    persona: str | None = None
    persona_changed: bool = False
    skills: dict[str, bool] = Field(default_factory=dict)
    """Its own switches."""
    rules: RuleState = Field(default_factory=RuleState)
    tags: list[str] = Field(default_factory=list)
    starred: bool = False
    unread: bool = False
    archived: bool = False
    named: bool = False
    """Its title is not to be replaced: the person gave it, or the model has been asked for one."""
    tagged: bool = False
    """The person has set its tags, if only to none."""
    adopted_at: float | None = None
    config_folder: str | None = None
    """Where Claude Code keeps its conversation, once that has been outside Weft."""
    elsewhere: Elsewhere | None = None

    state: State = "new"
    rests_in: Column = "backlog"
    """Its column whenever no turn runs or is due."""
    position: float = 0.0
    """Its place in Backlog."""
    turn: int = 0
    turn_began_at: float = 0.0
    cut_offs: int = 0
    """How many times in a row the host has died under this turn."""
    resuming: bool = False
    """It is queued to carry on a turn that was cut off, whose claims are still live."""
    problem: Problem | None = None
    trouble: Trouble | None = None
    failed_checks: int | None = None
    """Set while it is being sent back and forth on its way to Done."""
    attempts: list[int] = Field(default_factory=list)
    after: list[int] = Field(default_factory=list)
    """Its prerequisites."""
    awaiting: bool = False
    """It has been told to start, and does once its prerequisites are Done."""
    briefed_on: list[int] = Field(default_factory=list)
    """The prerequisites whose reports it has been given."""
    reviews: int | None = None
    """The card whose work it is to judge. It can only read, and asks the person nothing."""
    copilot: bool = False
    """It is the copilot's thread, which is not on the board."""
    filed_by: Holder | None = None
    origin: Origin | None = None
    messages_taken: int = 0
    """From other agents, since the person's last reply."""
    comments: int = 0
    stage: str | None = None
    remaining: str | None = None
    todos: list[Todo] = Field(default_factory=list)
    tasks: list[Task] = Field(default_factory=list)
    failed_servers: list[str] = Field(default_factory=list)
    """The MCP servers that its agent has to do without."""
    usage: Usage = Usage()
    budget: float | None = None
    """0 is none. By default it is that of the settings."""
    allowance: float | None = None
    """The cost up to which this turn may go in spite of a spent budget."""
    memory: dict[str, Any] = Field(default_factory=dict)
    briefing: str | None = None
    """Goes ahead of each message until the agent has received one: a summary, or news of a move."""
    needs_recap: bool = False
    """Its thread was imported, so its agent remembers none of it."""
    set_aside: SetAside | None = None
    """A card that is handed back before the next agent has begun gets this back."""
    rewound: list[tuple[int, int]] = Field(default_factory=list)
    """The first and last item of each part of the thread that no agent is to hear of again."""

    created_at: float
    updated_at: float
    moved_at: float
    """When it last joined the queue for a slot, or came to rest."""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "working")

    @property
    def working_elsewhere(self) -> bool:
        return self.elsewhere is not None and self.elsewhere.status != "idle"

    def column(self, *, asking: bool) -> Column:
        if not self.active and self.elsewhere and self.working_elsewhere:
            return "running" if self.elsewhere.status == "busy" else "needs-you"
        if not self.active:
            return "needs-you" if asking and self.rests_in == "review" else self.rests_in
        return "needs-you" if asking else "running"

    def order(self, column: Column) -> float:
        """Backlog as arranged, work in hand oldest first, finished work newest first."""
        if column == "backlog":
            return self.position
        return -self.moved_at if column in ("review", "done") else float(self.id)

    def queue(self, now: float) -> None:
        self.state = "queued"
        self.moved_at = now
        self.archived = False
        self.problem = None

    def call_person(self) -> None:
        """Of news that is no prompt. Only a card at rest in Review moves for it."""
        self.unread = True
        if self.rests_in == "review" and not self.active:
            self.rests_in = "needs-you"

    def begin_turn(self, now: float) -> None:
        if not self.resuming:
            self.turn += 1
            self.turn_began_at = now
            self.cut_offs = 0
            self.stage = self.remaining = self.trouble = None
            self.rests_in = "review"
        self.state = "working"
        self.resuming = self.archived = False
        self.problem = None

    def end_turn(
        self, ending: Literal["finished", "stopped"] | Problem, now: float, *, withdrawn: bool = True
    ) -> None:
        """A card that never ran returns to Backlog only if it was `withdrawn` from the queue by itself."""
        if isinstance(ending, Problem):
            self.state, self.problem, self.rests_in = "failed", ending, "needs-you"
        elif self.turn == 0 and withdrawn:
            self.state, self.rests_in = "new", "backlog"
        else:
            self.state = ending
            if ending == "stopped":
                self.rests_in = "review"
        if ending != "finished" or self.rests_in != "review":
            self.failed_checks = None
        if (ending == "stopped" and withdrawn) or (ending == "finished" and self.rests_in != "review"):
            self.rules.returns_to = None
        self.unread = self.unread or ending != "stopped"
        self.resuming = False
        self.allowance = None
        self.tasks = []
        self.moved_at = now

    def return_after_rules(self) -> None:
        """Done takes more than a move, so that is left to whoever closes cards."""
        if self.rules.returns_to and self.rules.returns_to != "done":
            self.rests_in, self.rules.returns_to = self.rules.returns_to, None


def title_from(prompt: str) -> str:
    first_line = " ".join(prompt.lstrip()[: TITLE_LENGTH * 4].partition("\n")[0].split())
    if len(first_line) <= TITLE_LENGTH:
        return first_line
    return first_line[:TITLE_LENGTH].rsplit(" ", 1)[0][: TITLE_LENGTH - 1] + "…"
