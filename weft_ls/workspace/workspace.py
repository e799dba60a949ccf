"""The shared state of one repository, put together."""

from weft_ls.system.address import Repository
from weft_ls.system.parsing import Parser
from weft_ls.system.settings import LiveSettings
from weft_ls.system.store import Store
from weft_ls.workspace.account import Account
from weft_ls.workspace.arrivals import Arrivals
from weft_ls.workspace.auto_runs import AutoRuns
from weft_ls.workspace.buffers import Buffers
from weft_ls.workspace.cards import Cards
from weft_ls.workspace.conversations import Conversations
from weft_ls.workspace.copilot import Copilot
from weft_ls.workspace.events import Events
from weft_ls.workspace.facts import Facts
from weft_ls.workspace.follower import Follower
from weft_ls.workspace.github_links import GitHubLinks
from weft_ls.workspace.holders import Holders
from weft_ls.workspace.holds import Holds
from weft_ls.workspace.landed import Landed
from weft_ls.workspace.ledger import Ledger
from weft_ls.workspace.live_claims import LiveClaims
from weft_ls.workspace.locks import FileLocks
from weft_ls.workspace.lull import Lull
from weft_ls.workspace.mail import Inbox, Outbox
from weft_ls.workspace.outsiders import Outsiders
from weft_ls.workspace.overwrites import Overwrites
from weft_ls.workspace.pads import Pads
from weft_ls.workspace.plans import StoredPlans
from weft_ls.workspace.prerequisites import Prerequisites
from weft_ls.workspace.prompts import Prompts
from weft_ls.workspace.recall import Recall
from weft_ls.workspace.remasking import Remasking
from weft_ls.workspace.resting import RestingClaims
from weft_ls.workspace.reviews import Reviews
from weft_ls.workspace.rules import Firings, Rules
from weft_ls.workspace.running import RunningCommands
from weft_ls.workspace.sandboxes import Sandboxes
from weft_ls.workspace.schedules import StoredSchedules
from weft_ls.workspace.secrets import Secrets
from weft_ls.workspace.services.runs import Runs
from weft_ls.workspace.skills import Personas, Skills
from weft_ls.workspace.spawned import Spawned
from weft_ls.workspace.spending import Spending
from weft_ls.workspace.transcript import Transcript
from weft_ls.workspace.trees import Trees
from weft_ls.workspace.undos import Undos
from weft_ls.workspace.wanted_secrets import WantedSecrets
from weft_ls.workspace.worktrees import Worktrees


class Workspace:
    """Parts only, and no behaviour. All but `account` share one store, so a transaction can span them."""

    def __init__(self, repository: Repository, store: Store, parser: Parser) -> None:
        self.store = store
        self.parser = parser
        self.settings = LiveSettings(repository.root)
        self.secrets = Secrets(store, self.settings)
        self.account = Account()
        self.spending = Spending(store, self.account, self.settings)
        self.trees = Trees(repository)
        self.lull = Lull()
        self.events = Events(store, self.lull.is_in_a_run)
        self.remasking = Remasking(store, self.events, self.secrets)
        self.cards = Cards(store, self.events)
        self.plans = StoredPlans(store)
        self.worktrees = Worktrees(store, self.cards)
        self.sandboxes = Sandboxes(
            self.cards, self.worktrees, self.trees, self.settings, self.store.path.parent
        )
        self.outsiders = Outsiders(store, self.events)
        self.conversations = Conversations(store)
        self.holders = Holders(self.cards, self.outsiders, self.conversations)
        self.transcript = Transcript(store, self.events)
        self.prompts = Prompts(store, self.cards, self.transcript)
        self.copilot = Copilot(store, self.cards, self.prompts, self.transcript)
        self.wanted_secrets = WantedSecrets(self.secrets, self.prompts)
        self.outbox = Outbox(store, self.transcript)
        self.prerequisites = Prerequisites(store, self.cards, self.transcript, self.outbox)
        self.auto_runs = AutoRuns(store, self.cards)
        self.arrivals = Arrivals(store, self.cards, self.transcript)
        self.github = GitHubLinks(store, self.cards, self.events)
        self.schedules = StoredSchedules(store, self.events)
        self.inbox = Inbox(store)
        self.skills = Skills(store, self.trees, self.settings)
        self.personas = Personas(self.trees, self.settings)
        self.firings = Firings(store, self.cards, self.events)
        mail = self.outbox, self.inbox
        self.rules = Rules(self.settings, self.cards, self.transcript, mail, self.skills, self.firings)
        self.facts = Facts(store)
        self.recall = Recall(store, self.facts, self.transcript)
        self.pads = Pads(store)
        self.spawned = Spawned(store)
        self.services = Runs(self.events, self.spawned)
        self.locks = FileLocks()
        self.live = LiveClaims(store, self.events, self.cards)
        self.holds = Holds(store, self.events, self.cards)
        self.buffers = Buffers(self.trees)
        self.running = RunningCommands()
        self.ledger = Ledger(store, self.events, self.trees, self.buffers, self.running)
        self.overwrites = Overwrites(store, self.ledger.journal, self.locks, self.running, self.buffers)
        self.buffers.is_contested, self.buffers.on_save = self.overwrites.is_contested, self.overwrites.take
        self.landed = Landed(store, self.ledger, self.holders, self.overwrites.may_need_past)
        self.undos = Undos(store, self.ledger.journal)
        self.reviews = Reviews(store, self.cards)
        self.resting = RestingClaims(
            store, self.events, self.cards, self.trees, self.ledger, self.landed, parser
        )
        self.follower = Follower(
            self.trees, self.locks, self.ledger, self.resting, self.live, self.events, self.lull
        )
