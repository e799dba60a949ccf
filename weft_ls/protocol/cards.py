"""A card as clients see it, with its prompts and the actions that apply to it now."""

from typing import Any, Literal

from weft_ls.protocol.base import Model

Column = Literal["backlog", "running", "needs-you", "review", "done"]
State = Literal["new", "queued", "working", "finished", "stopped", "failed"]
Mode = Literal["ask", "edits", "auto", "plan", "yolo"]
MODES_STRICTEST_FIRST: tuple[Mode, ...] = ("plan", "ask", "edits", "auto", "yolo")
Effort = Literal["low", "medium", "high", "xhigh", "max"]
Enforcement = Literal["held", "detected"]
Verdict = Literal["passed", "needs_changes"]
PromptKind = Literal["permission", "question", "plan", "clash", "secret"]

COLUMN_TITLES: dict[Column, str] = {
    "backlog": "Backlog",
    "running": "Running",
    "needs-you": "Needs you",
    "review": "Review",
    "done": "Done",
}


class Holder(Model):
    """Someone who can hold a claim."""

    kind: Literal["card", "outside", "person"]
    id: str
    name: str

    @property
    def label(self) -> str:
        return f"#{self.id} {self.name}" if self.kind == "card" else self.name


class Waiting(Model):
    """Why a card is not making progress."""

    reason: Literal["claim", "unsaved", "slot", "prerequisite", "limit", "paused", "worktree"]
    on: list[Holder] = []
    text: str | None = None
    """The same, as a sentence."""
    until: str | None = None
    """For a limit: when the card goes on, in ISO 8601 with the offset of the client's time zone."""
    blocked: bool | None = None
    """A prerequisite has failed, was stopped or is gone, so waiting alone will not do."""


class Limit(Model):
    """A model cannot be used for now."""

    until: str
    """In ISO 8601, with the offset of the client's time zone."""
    known: bool
    """Otherwise the agent named no reset, and `until` is when Weft tries again."""
    text: str
    """The same, as a sentence."""


class Action(Model):
    """Something a client can offer now. It runs by sending `params` to `method`."""

    id: str
    """Stable across cards, for icons and keys: `stop`, `allow`, `this-first`."""
    title: str
    method: str
    params: dict[str, Any]


class Choice(Model):
    """One answer to a prompt."""

    id: str
    title: str
    description: str | None = None
    limit: Limit | None = None
    """Of a model. Its text also leads `description`."""


ALLOW = Choice(id="allow", title="Allow")
DENY = Choice(id="deny", title="Deny")


class Question(Model):
    """One question of a prompt, or one field of an MCP server's form."""

    text: str
    options: list[Choice] = []
    """Free text is accepted too."""
    multiple: bool = False


class WantedSecret(Model):
    """Ask for its value in a hidden field, and send that to `weft/setSecret` with the prompt's id."""

    name: str
    environment: str


class Prompt(Model):
    """Something a card asks the person. Ids are never reused."""

    id: int
    kind: PromptKind
    text: str
    detail: str | None = None
    """The command, the plan, or the tool's input."""
    diff: str | None = None
    choices: list[Choice] = []
    questions: list[Question] | None = None
    secret: WantedSecret | None = None


class Problem(Model):
    """Why a turn failed."""

    kind: Literal["logged-out", "rate-limit", "billing", "api", "crashed", "setup", "cut-off", "budget"]
    text: str
    advice: str
    """What to do about it."""
    resets_at: str | None = None
    """For a rate limit: when it lifts, in ISO 8601 with an offset, if the agent said."""
    all_models: bool | None = None
    """For a rate limit: it is the account's, and so holds for every model of the agent."""
    login: str | None = None
    """The agent whose own login would mend it."""


class Usage(Model):
    """What a card has spent."""

    cost_usd: float = 0.0
    input_tokens: int = 0
    """Cached input included."""
    output_tokens: int = 0
    unpriced_tokens: int | None = None
    """Those of the tokens whose price is unknown, and which `costUsd` therefore leaves out."""


class Todo(Model):
    """One entry of the agent's own to-do list."""

    text: str
    status: Literal["pending", "active", "done"]


class Task(Model):
    """A subagent or a background command."""

    id: str
    kind: Literal["subagent", "command"]
    title: str
    status: Literal["running", "done", "failed", "stopped"]


class Tally(Model):
    """Uncommitted lines."""

    files: int
    added: int
    removed: int


class Trouble(Model):
    """Why the card's work was not committed, landed or pushed."""

    kind: Literal["tangled", "check", "hook", "git", "push", "conflict", "blocked"]
    """A `conflict` is with the base branch. A landing is `blocked` by uncommitted work where it lands."""
    text: str
    output: str | None = None
    """The end of what the check, the hook or git printed."""


class Conflict(Model):
    """A file that a trial merge could not merge."""

    card: int | None = None
    """The other card; absent for the base branch."""
    path: str
    symbols: list[str]
    """As they are to be shown. Empty where the whole file conflicts."""


class Convergence(Model):
    """How a worktree's work, uncommitted changes included, would merge now."""

    state: Literal["clean", "conflicts", "failing"]
    text: str
    """The same in one sentence: with whom, and in which symbols."""
    conflicts: list[Conflict]
    check: Literal["due", "passed", "failed"] | None = None
    """The project's check, on the merge with the base. Absent where none applies."""
    output: str | None = None
    """The end of what a failed check printed."""


class Worktree(Model):
    """A card's own checkout."""

    state: Literal["planned", "ready", "missing", "switched", "removed"]
    """A `planned` one is made as the card's first turn begins, and a `removed` one as its next does."""
    branch: str
    base: str
    """The branch that it lands on."""
    folder: str | None = None
    """Absent while there is none to open."""
    name: str | None = None
    """For databases and Compose projects."""
    port: int | None = None
    """The first of its ten."""
    notice: str | None = None
    """What was done to it by hand, and what to do now."""
    saved: str | None = None
    """The ref that holds the work which had not landed when it was removed."""
    unlanded: Tally | None = None
    """All that its base lacks, committed or not."""
    convergence: Convergence | None = None


class Elsewhere(Model):
    """The card's conversation is open in a program that Weft neither runs nor can stop."""

    status: Literal["busy", "waiting", "idle"]
    """`busy` puts the card in Running and `waiting` in Needs you, whatever its `state`."""
    pid: int
    text: str
    """The same, as a sentence."""


class Sandbox(Model):
    """How a card that asked for a sandbox is held."""

    confined: bool
    """False where no sandbox can be had."""
    network: bool
    """Whether its commands reach the network."""
    text: str
    """The same as a sentence, with the reason where it is unconfined."""


class PlanTask(Model):
    """A card's place in a plan."""

    path: str
    task: str
    verdict: Verdict | None = None
    """Of its last review."""
    text: str
    """Where it stands, as a sentence."""


class Origin(Model):
    """What started a card, or sent it a message, while nobody was there."""

    kind: Literal["github", "schedule", "webhook"]
    name: str
    """Which one: `issue #12`, or the name of the schedule or the hook."""
    url: str | None = None

    @property
    def label(self) -> str:
        return f"{'GitHub' if self.kind == 'github' else self.kind.capitalize()} {self.name}"

    @property
    def text(self) -> str:
        return self.label if self.kind == "github" else f"the {self.kind} {self.name}"


class PullRequest(Model):
    """The pull request that a card follows, as Weft last saw it."""

    number: int
    url: str
    state: Literal["open", "draft", "merged", "closed"]
    checks: Literal["pending", "passed", "failed"] | None = None
    review: Literal["approved", "changes-requested"] | None = None
    text: str
    """The same, in one line."""


class Card(Model):
    """A thread with an agent, as it stands on the board."""

    id: int
    uid: str
    title: str
    column: Column
    folder: str
    state: State
    agent: str
    enforcement: Enforcement = "held"
    """Whether its agent's edits are `held` before they happen, or only `detected` after."""
    mode: Mode
    sandbox: Sandbox | None = None
    model: str | None = None
    provider: str | None = None
    """One of those in the settings, through which the model is reached."""
    effort: Effort | None = None
    waiting: Waiting | None = None
    blocks: list[Holder] | None = None
    """Who waits for this card."""
    after: list[int] | None = None
    """Its prerequisites."""
    plan: PlanTask | None = None
    persona: str | None = None
    copilot: bool | None = None
    """This is the copilot's thread. No page of the board lists it, and clients draw it in no column."""
    filed_by: Holder | None = None
    """The agent that wrote its task, where the person did not."""
    origin: Origin | None = None
    source: str | None = None
    """`origin` as it is to be shown: `From GitHub issue #12`."""
    pull_request: PullRequest | None = None
    held: int | None = None
    """How many messages from outside wait for the person to send or dismiss them."""
    pending: list[Prompt] = []
    problem: Problem | None = None
    trouble: Trouble | None = None
    closing: str | None = None
    """The step that it is at on its way to Done, such as running the check."""
    changes: Tally | None = None
    worktree: Worktree | None = None
    attempts: list[int] | None = None
    """The cards that were given the same prompt, this one included, until one is picked."""
    hint: str | None = None
    """Only in the result of creating it or replying: something to tell the person once."""
    adopted: bool | None = None
    """Its conversation began outside Weft."""
    elsewhere: Elsewhere | None = None
    comments: int | None = None
    """How many comments wait to be sent as a review."""
    stage: str | None = None
    remaining: str | None = None
    todos: list[Todo] | None = None
    tasks: list[Task] | None = None
    """Those still running."""
    queued: list[str] | None = None
    """The first line of each reply that waits for its own turn."""
    usage: Usage = Usage()
    cost: str | None = None
    """`usage` as it is to be shown: `$1.20`, `<$0.01`, `unknown` or `$1.20 + unknown`."""
    budget: float | None = None
    """In dollars: its own, or else that of the settings."""
    warning: str | None = None
    """A budget is nearly spent or cannot count all that the card uses, or an MCP server has failed."""
    tags: list[str] = []
    starred: bool = False
    unread: bool = False
    archived: bool = False
    order: float
    """Cards of a column are drawn by ascending order."""
    created_at: str
    updated_at: str
    actions: list[Action] = []
