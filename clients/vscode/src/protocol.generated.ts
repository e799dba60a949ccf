// Generated from weft_ls/protocol by `make generate`. Do not edit.

export type Api = "anthropic" | "openai" | "responses";
export type ChangeKind = "added" | "changed" | "fixed" | "removed";
export type Column = "backlog" | "running" | "needs-you" | "review" | "done";
export type Effort = "low" | "medium" | "high" | "xhigh" | "max";
export type Enforcement = "held" | "detected";
export type GitHubState = "off" | "ok" | "offline" | "rate-limited" | "logged-out" | "no-gh" | "failed";
export type ItemKind = "user" | "text" | "thinking" | "tool" | "todos" | "task" | "prompt" | "command" | "note" | "problem";
export type MarkLevel = "resting" | "live" | "warning" | "clash";
export type Mode = "ask" | "edits" | "auto" | "plan" | "yolo";
export type NoticeKind = "needs-you" | "finished";
export type PromptKind = "permission" | "question" | "plan" | "clash" | "secret";
export type RunCause = "time" | "catch-up" | "person";
export type RunOutcome = "waiting" | "started" | "sent" | "held" | "missed" | "skipped" | "failed";
export type State = "new" | "queued" | "working" | "finished" | "stopped" | "failed";
export type Verdict = "passed" | "needs_changes";

/** Something a client can offer now. It runs by sending `params` to `method`. */
export interface Action {
  /** Stable across cards, for icons and keys: `stop`, `allow`, `this-first`. */
  id: string;
  title: string;
  method: string;
  params: Record<string, unknown>;
}

export interface AddFactParams {
  text: string;
  /** A file, folder or glob. Agents hear the fact as they touch it. */
  path?: string;
  /** For the person only. */
  pinned?: boolean;
  supersedes?: number;
}

export interface AddScheduleParams {
  prompt: string;
  /** Run once, at this ISO 8601 time. Give this or `cron`. */
  at?: string;
  /** Five fields, or a name such as `@daily`. */
  cron?: string;
  /** A name such as `Europe/Paris`; by default the client's. */
  zone?: string;
  /** Also the title of its cards; by default from the prompt. */
  name?: string;
  /** Wake this card instead of starting new ones. The fields below are then refused. */
  card?: number;
  agent?: string;
  model?: string;
  mode?: Mode;
  persona?: string;
  /** For each card; by default `unattended_budget`. */
  budget?: number;
  tags?: string[];
}

export interface AddWebhookParams {
  name: string;
  prompt: string;
  /** CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none. */
  filter?: string;
  /** CEL for what the agent gets in place of the body. Empty for none. */
  payload?: string;
  /** CEL for a new card's title. Empty for none. */
  title?: string;
  /** The card to feed. With 0, or by default, each delivery starts a card. */
  card?: number;
  agent?: string;
  model?: string;
  mode?: Mode;
  budget?: number;
  enabled?: boolean;
  /** Also accept what GitHub signs with the token. */
  github?: boolean;
}

export interface AdoptParams {
  /** Stored for the repository. After a yes, new conversations keep arriving. */
  agree?: boolean;
  /** With a no: also delete the adopted cards that nothing was done with. A later yes brings them back. */
  remove?: boolean;
}

export interface Adopted {
  answer: "yes" | "no";
  /** The new cards. */
  adopted: number[];
  removed: number[];
}

export interface Adoption {
  /** Absent until the person has been asked. */
  answer?: "yes" | "no";
  /** How many conversations a yes would make cards of now. */
  found: number;
  /** Present while there is something to ask: no answer yet, and some were found. */
  question?: string;
  /** Newest first. */
  conversations?: Conversation[];
}

export interface AdoptionParams {
  /** Also list the conversations. */
  listed?: boolean;
}

export interface AgentInfo {
  name: string;
  title: string;
  enforcement: Enforcement;
  /** Absent where it is not installed. */
  program?: string;
  /** How to get it. */
  install: string;
  /** Why it could not be asked for its models. */
  problem?: Problem;
}

export interface AnswerParams {
  prompt?: number;
  /** Without `prompt`: the card's only prompt, or the order of a clash that was already answered. */
  card?: number;
  /** The id of one of the prompt's choices, or the answer to its question. */
  choice?: string;
  /** Goes to the agent with `deny`. */
  reason?: string;
  /** One for each question, where there are several. */
  answers?: string[];
}

export interface ArchivePadParams {
  name: string;
  archived?: boolean;
}

export interface AssignParams {
  card?: number;
  /** Instead of a card: the `author` of one of the pile's shares, such as `person` or `unknown`. */
  author?: string;
  hunk: string;
  /** A card's id, or `person`. */
  to: string;
}

export interface AttemptsParams {
  /** May be empty only with a selection. */
  prompt?: string;
  title?: string;
  backlog?: boolean;
  /** A folder of this repository; by default the client's work tree. */
  folder?: string;
  /** By default the model's, or else as the settings say. */
  agent?: string;
  /** An id from `weft/models`, or a name that the agent knows. */
  model?: string;
  effort?: Effort;
  mode?: Mode;
  /** 0 is no budget; by default as the settings say. */
  budget?: number;
  tags?: string[];
  images?: Image[];
  selection?: Selection;
  /** Give the card a worktree of its own; by default as the `worktree` setting says. */
  worktree?: boolean;
  /** The worktree's branch, new or not; by default a new `weft/…` one. It implies `worktree`. */
  branch?: string;
  /** The branch that it starts from and lands on. It implies `worktree`. */
  base?: string;
  /** It waits in Backlog until these cards are Done, then starts with their reports. */
  after?: number[];
  /** An id from `weft/personas`, or `none`; by default as the settings say. */
  persona?: string;
  /** Confine its agent; by default as the `sandbox` setting says. */
  sandbox?: boolean;
  /** Whether commands in its sandbox reach the network; by default as the settings say. */
  network?: boolean;
  /** One card for each. A model may be named twice. */
  models: string[];
}

/** A plan that Weft takes forward by itself. */
export interface AutoRun {
  /** It is `stuck` while only the person can move it on, and `spent` at one of its limits. */
  state: "running" | "finished" | "stuck" | "stopped" | "spent";
  /** The same as a sentence, with what it has used of its limits. */
  text: string;
  steps: number;
  costUsd: number;
}

export interface Blame {
  /** Absent where Weft knows of nobody. */
  holder?: Holder;
  turn?: number;
  inferred: boolean;
  commit?: string;
  text: string;
}

export interface BlameParams {
  path: string;
  line: number;
  /** The line as an editor shows it. The nearest line of the file with this text is meant. */
  text?: string;
}

export interface BoardChanged {
  /** New or changed, archived ones included. */
  cards: Card[];
  removed: number[];
  /** Present where it changed. */
  overview?: Overview;
}

export interface BoardPage {
  /** By column, then by `order`. */
  cards: Card[];
  next?: string;
  /** On the first page, unless it is empty. */
  overview?: Overview;
}

export interface BoardParams {
  limit?: number;
  cursor?: string;
  column?: Column;
  /** Words that must all occur in the title, tags or messages. */
  search?: string;
  tag?: string;
  starred?: boolean;
  /** List the archive instead of the board. */
  archived?: boolean;
}

/** A tool call by the agent, or a `!command` by the person. */
export interface Call {
  name: string;
  status: "running" | "done" | "failed";
  input?: Record<string, unknown>;
  path?: string;
  output?: string;
  /** A unified diff of what it wrote. */
  diff?: string;
}

/** A thread with an agent, as it stands on the board. */
export interface Card {
  id: number;
  uid: string;
  title: string;
  column: Column;
  folder: string;
  state: State;
  agent: string;
  /** Whether its agent's edits are `held` before they happen, or only `detected` after. */
  enforcement: Enforcement;
  mode: Mode;
  sandbox?: Sandbox;
  model?: string;
  /** One of those in the settings, through which the model is reached. */
  provider?: string;
  effort?: Effort;
  waiting?: Waiting;
  /** Who waits for this card. */
  blocks?: Holder[];
  /** Its prerequisites. */
  after?: number[];
  plan?: PlanTask;
  persona?: string;
  /** This is the copilot's thread. No page of the board lists it, and clients draw it in no column. */
  copilot?: boolean;
  /** The agent that wrote its task, where the person did not. */
  filedBy?: Holder;
  origin?: Origin;
  /** `origin` as it is to be shown: `From GitHub issue #12`. */
  source?: string;
  pullRequest?: PullRequest;
  /** How many messages from outside wait for the person to send or dismiss them. */
  held?: number;
  pending: Prompt[];
  problem?: Problem;
  trouble?: Trouble;
  /** The step that it is at on its way to Done, such as running the check. */
  closing?: string;
  changes?: Tally;
  worktree?: Worktree;
  /** The cards that were given the same prompt, this one included, until one is picked. */
  attempts?: number[];
  /** Only in the result of creating it or replying: something to tell the person once. */
  hint?: string;
  /** Its conversation began outside Weft. */
  adopted?: boolean;
  elsewhere?: Elsewhere;
  /** How many comments wait to be sent as a review. */
  comments?: number;
  stage?: string;
  remaining?: string;
  todos?: Todo[];
  /** Those still running. */
  tasks?: Task[];
  /** The first line of each reply that waits for its own turn. */
  queued?: string[];
  usage: Usage;
  /** `usage` as it is to be shown: `$1.20`, `<$0.01`, `unknown` or `$1.20 + unknown`. */
  cost?: string;
  /** In dollars: its own, or else that of the settings. */
  budget?: number;
  /** A budget is nearly spent or cannot count all that the card uses, or an MCP server has failed. */
  warning?: string;
  tags: string[];
  starred: boolean;
  unread: boolean;
  archived: boolean;
  /** Cards of a column are drawn by ascending order. */
  order: number;
  createdAt: string;
  updatedAt: string;
  actions: Action[];
}

export interface CardParams {
  card: number;
}

export interface Cards {
  cards: Card[];
}

/** Fields that are left out stay as they are. */
export interface ChangeWebhookParams {
  name: string;
  /** What the agent is to do with each delivery. */
  prompt?: string;
  /** CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none. */
  filter?: string;
  /** CEL for what the agent gets in place of the body. Empty for none. */
  payload?: string;
  /** CEL for a new card's title. Empty for none. */
  title?: string;
  /** The card to feed. With 0, or by default, each delivery starts a card. */
  card?: number;
  agent?: string;
  model?: string;
  mode?: Mode;
  budget?: number;
  enabled?: boolean;
}

export interface Changelog {
  entries: ChangelogEntry[];
}

export interface ChangelogEntry {
  card: number;
  kind: ChangeKind;
  text: string;
  commit?: string;
}

/** One answer to a prompt. */
export interface Choice {
  id: string;
  title: string;
  description?: string;
  /** Of a model. Its text also leads `description`. */
  limit?: Limit;
}

/** A holder's uncommitted or ongoing work on one symbol. */
export interface Claim {
  holder: Holder;
  folder: string;
  /** Relative to `folder`. An explicit claim's may be a glob. */
  path: string;
  /** `*` is the whole file. */
  symbol: string;
  live: boolean;
  /** What an explicit claim is for. */
  reason?: string;
  expiresAt?: string;
}

export interface Claims {
  claims: Claim[];
}

export interface Collected {
  worktrees: DiskUse[];
  /** The refs that hold unlanded work of removed worktrees. */
  saved: string[];
}

export interface Comment {
  id: number;
  path: string;
  line: number;
  endLine: number;
  quote: string;
  text: string;
}

export interface CommentParams {
  card: number;
  path: string;
  /** In the work tree's file, from 1, like `endLine`. */
  line: number;
  endLine?: number;
  /** The lines commented on, where they are not read from the work tree. */
  quote?: string;
  text: string;
}

export interface Commit {
  id: string;
  folder: string;
  paths: string[];
}

export interface CommitParams {
  /** An agent leaves this out: it commits its own work. */
  cards?: number[];
  /** By default the draft. */
  message?: string;
  /** Also commit the lines of others that these are tangled with. Not for agents. */
  withTangled?: boolean;
  withoutInferred?: boolean;
}

export interface Committed {
  /** One for each checkout: a submodule gets its own. */
  commits: Commit[];
  notes: string[];
}

/** A file that a trial merge could not merge. */
export interface Conflict {
  /** The other card; absent for the base branch. */
  card?: number;
  path: string;
  /** As they are to be shown. Empty where the whole file conflicts. */
  symbols: string[];
}

/** What to run in a terminal. */
export interface Continuation {
  /** The program and its arguments, for no shell to read. */
  command: string[];
  folder: string;
  /** To add to the caller's own. It may hold a provider's key. */
  environment: Record<string, unknown>;
  /** Variables to take out of it. */
  unset: string[];
  /** All of that for a POSIX shell, with any key left in its variable. */
  line: string;
}

export interface ConvergeParams {
  /** Also wait for the checks that are due. */
  checks?: boolean;
}

export interface Converged {
  /** Each card that has a worktree, with its `worktree.convergence` as of now. */
  cards: Card[];
  /** Those with unlanded work, in the order that lets most of them land. */
  order: number[];
}

/** How a worktree's work, uncommitted changes included, would merge now. */
export interface Convergence {
  state: "clean" | "conflicts" | "failing";
  /** The same in one sentence: with whom, and in which symbols. */
  text: string;
  conflicts: Conflict[];
  /** The project's check, on the merge with the base. Absent where none applies. */
  check?: "due" | "passed" | "failed";
  /** The end of what a failed check printed. */
  output?: string;
}

/** One of Claude Code's, in this repository, that has no card. */
export interface Conversation {
  session: string;
  title: string;
  folder: string;
  changedAt: string;
}

export interface CopilotParams {
  /** A message to send it. */
  text?: string;
  /** Begin a new conversation. */
  fresh?: boolean;
}

export interface CreateCardParams {
  /** May be empty only with a selection. */
  prompt?: string;
  title?: string;
  backlog?: boolean;
  /** A folder of this repository; by default the client's work tree. */
  folder?: string;
  /** By default the model's, or else as the settings say. */
  agent?: string;
  /** An id from `weft/models`, or a name that the agent knows. */
  model?: string;
  effort?: Effort;
  mode?: Mode;
  /** 0 is no budget; by default as the settings say. */
  budget?: number;
  tags?: string[];
  images?: Image[];
  selection?: Selection;
  /** Give the card a worktree of its own; by default as the `worktree` setting says. */
  worktree?: boolean;
  /** The worktree's branch, new or not; by default a new `weft/…` one. It implies `worktree`. */
  branch?: string;
  /** The branch that it starts from and lands on. It implies `worktree`. */
  base?: string;
  /** It waits in Backlog until these cards are Done, then starts with their reports. */
  after?: number[];
  /** An id from `weft/personas`, or `none`; by default as the settings say. */
  persona?: string;
  /** Confine its agent; by default as the `sandbox` setting says. */
  sandbox?: boolean;
  /** Whether commands in its sandbox reach the network; by default as the settings say. */
  network?: boolean;
}

/** More text for an item that is streaming. */
export interface Delta {
  card: number;
  item: number;
  text: string;
}

export interface Diff {
  files: FileDiff[];
  /** Those that have uncommitted changes. */
  turns: number[];
  /** With `unseen`: the time of the last look. */
  since?: number;
  tangles: Tangle[];
  comments: Comment[];
  /** A draft of the commit message. */
  message?: string;
  /** Where asked for: the bytes of a patch that `git apply` takes, in Base64. */
  patch?: string;
  /** In place of a `patch` that would hold a secret: its text with masks, to be read and never applied. */
  maskedPatch?: string;
}

export interface DiffParams {
  card?: number;
  /** Instead of a card: the `author` of one of the pile's shares, such as `person` or `unknown`. */
  author?: string;
  turn?: number;
  /** Only what changed since the last diff with `look`. */
  unseen?: boolean;
  /** Instead of `unseen`: the `since` of an earlier diff, to read that one again after a look. */
  since?: number;
  /** The person is looking at it now. */
  look?: boolean;
  /** Only this file, with its two texts. */
  path?: string;
  patch?: boolean;
  /** All that the card's worktree has and its base lacks, committed or not. Its files have no hunks. */
  unlanded?: boolean;
}

export interface DiskUse {
  folder: string;
  /** Absent for a spare. */
  card?: number;
  /** Whose it is, and what became of it. */
  text: string;
  bytes: number;
  /** It is one of those that are removed by default. */
  removable: boolean;
  removed: boolean;
}

export interface DraftPlanParams {
  /** May be empty only with a document. */
  goal?: string;
  /** A file that says what is wanted. */
  document?: string;
  /** Where the plan goes; by default it is named after the goal. */
  path?: string;
  agent?: string;
  model?: string;
}

export interface DropCommentParams {
  card: number;
  comment: number;
}

/** The card's conversation is open in a program that Weft neither runs nor can stop. */
export interface Elsewhere {
  /** `busy` puts the card in Running and `waiting` in Needs you, whatever its `state`. */
  status: "busy" | "waiting" | "idle";
  pid: number;
  /** The same, as a sentence. */
  text: string;
}

/** No fields. */
export type Empty = Record<string, never>;

export interface EndProcessParams {
  pid: number;
  started?: number;
}

export interface EndSessionParams {
  /** The id of an outside agent's holder; by default the caller's own. */
  session?: string;
}

export interface Explanation {
  card: number;
  /** Why it is or is not running, in one sentence. */
  text: string;
  /** What it waits for in turn, and what would move it on. */
  details: string[];
}

export interface ExportParams {
  path: string;
  /** Write over a file that is there. */
  replace?: boolean;
}

export interface Fact {
  id: number;
  text: string;
  /** The file, folder or glob that it is about; absent for the whole project. */
  path?: string;
  /** Every thread hears it at its start. */
  pinned: boolean;
  forgotten: boolean;
  supersededBy?: number;
  author: Holder;
  createdAt: string;
  actions: Action[];
}

export interface FactParams {
  fact: number;
}

export interface Facts {
  facts: Fact[];
  /** How many were left out of an agent's list, which is bounded. */
  more?: number;
}

export interface FactsParams {
  /** Only those that bear on this file. */
  path?: string;
  search?: string;
  /** Forgotten and superseded ones too. */
  all?: boolean;
}

export interface FileDiff {
  folder: string;
  path: string;
  status: "added" | "changed" | "deleted";
  /** Binary, over 2 MiB or secret: it has one hunk and no text. */
  opaque: boolean;
  /** No commit can hold it. */
  ignored: boolean;
  added: number;
  removed: number;
  hunks: Hunk[];
  before?: string;
  /** The whole file without and with the changes, where `path` was asked for. Other work is left out. */
  after?: string;
}

export interface FilesChanged {
  /** The real paths of files whose claims, or whose text on disk, may have changed. */
  paths: string[];
}

export interface FollowPullRequestParams {
  card: number;
  /** Its number, `#12`, or its address. */
  pullRequest: string;
}

export interface GcParams {
  /** Remove these cards' worktrees. By default, those of cards that are Done or archived, and the spares. */
  cards?: number[];
  /** Only report. */
  dryRun?: boolean;
}

/** How Weft's last look at GitHub went. */
export interface GitHubStatus {
  state: GitHubState;
  /** The same as a sentence, with what to do about it. */
  text: string;
  /** As `owner/name`. */
  repository?: string;
  /** Where open issues go. */
  issues: "off" | "backlog" | "needs-you" | "run";
  /** The cards whose pull requests are followed. */
  following: Card[];
  /** What was left out, and why. */
  notes: string[];
  /** When a look last succeeded. */
  syncedAt?: string;
  nextAt?: string;
}

export interface GrantSecretParams {
  name: string;
  environment?: string;
  to: string;
  revoke?: boolean;
}

/** Read it again on `weft/boardChanged`. */
export interface Graph {
  plan?: Plan;
  /** Each after its prerequisites. */
  nodes: Node[];
  /** The same, drawn in text. */
  lines: GraphLine[];
}

export interface GraphLine {
  text: string;
  key?: string;
}

export interface GraphParams {
  /** A plan; by default every card that waits for another, or is waited for. */
  path?: string;
}

export interface Held {
  /** Oldest first, each saying who sent it, with the outsider's words as quoted lines. */
  messages: string[];
}

export interface HeldParams {
  card: number;
  /** The last that the person was shown, as the card's action names it. By default, all. */
  through?: number;
}

/** Someone who can hold a claim. */
export interface Holder {
  kind: "card" | "outside" | "person";
  id: string;
  name: string;
}

export interface HostStatus {
  pid: number;
  version: string;
  folder: string;
  store: string;
  log: string;
  clients: number;
  turns: number;
  agents: number;
}

/** A change that is kept or rejected as a whole. */
export interface Hunk {
  /** Stays the same until the hunk itself changes. */
  id: string;
  symbols: string[];
  /** The latest that has a part in it. */
  turn?: number;
  /** It appeared while the card's command ran, so someone else may have made it. */
  inferred: boolean;
  kept: boolean;
  added: number;
  removed: number;
  before: LineRange;
  /** Its lines in the file's `before` and `after`. */
  after: LineRange;
  /** Where it is in the work tree's file, from 1. */
  line: number;
  /** Its lines, each after a `-`, a `+` or a space. */
  diff: string;
  actions: Action[];
}

/** A picture in a prompt or a tool's result. */
export interface Image {
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  /** Base64. */
  data: string;
}

export interface ImportPlanParams {
  /** The plan's file. */
  path: string;
  dryRun?: boolean;
  /** The loosest mode that a task may ask for; by default that of the settings. Only the person gives it. */
  allowMode?: Mode;
}

export interface ImportSecretsParams {
  /** A `.env` file. */
  path: string;
  environment?: string;
  /** Otherwise it is a preview, and nothing is stored. */
  apply?: boolean;
  /** Store the `different` ones too. */
  overwrite?: boolean;
}

/** One entry of a thread. Ids ascend; an item that changes is sent again under its id. */
export interface Item {
  id: number;
  card: number;
  turn: number;
  kind: ItemKind;
  /** The whole text, or a one-line summary for `tool`, `task` and `command`. */
  text: string;
  at: string;
  /** The tool call whose subagent produced it. */
  parent?: number;
  /** Of a `user` or `command` item that is not the person's, such as `Rule lint`. */
  sender?: string;
  streaming?: boolean;
  images?: Image[];
  call?: Call;
  todos?: Todo[];
  task?: Task;
  prompt?: Prompt;
  /** How the prompt ended. */
  answer?: string;
}

export interface KeepParams {
  card: number;
  hunk: string;
  kept?: boolean;
}

export interface LandParams {
  /** Landed in this order. */
  cards?: number[];
  /** Every worktree card that has finished and is in Review, in the landing order. */
  all?: boolean;
  /** A branch that is to be their base from now on. */
  onto?: string;
}

export interface Landings {
  /** One card's failure does not keep the next from landing. */
  outcomes: Outcome[];
}

/** A model cannot be used for now. */
export interface Limit {
  /** In ISO 8601, with the offset of the client's time zone. */
  until: string;
  /** Otherwise the agent named no reset, and `until` is when Weft tries again. */
  known: boolean;
  /** The same, as a sentence. */
  text: string;
}

export interface LineRange {
  /** From 0. */
  start: number;
  /** Not included. */
  end: number;
}

export interface ListServicesParams {
  /** Whose work tree; by default the caller's. */
  card?: number;
  /** The same, as a folder. */
  folder?: string;
  /** Also those of every card's worktree. Not for a card. */
  everywhere?: boolean;
}

export interface ListenParams {
  /** `PORT` on loopback, or `IP:PORT`. */
  address: string;
}

export interface LoginParams {
  /** By default the card's; or else the one that cards are logged out of; or else the usual one. */
  agent?: string;
  card?: number;
}

/** The `data` of each of Weft's diagnostics. */
export interface MarkData {
  level: MarkLevel;
  holder: Holder;
  symbol: string;
  /** Each place where the symbol stands. */
  lines: LineRange[];
}

/** One `[mcp_servers.NAME]` of the settings. */
export interface McpServer {
  name: string;
  /** As a shell would take it. Absent where it has a `url`. */
  command?: string;
  url?: string;
  /** The settings file that sets it. */
  file: string;
  enabled: boolean;
  /** The names of those that it takes from the vault, where it is `mcp:NAME`. */
  secrets: string[];
  /** Those of them that have no value, or are not granted to it. */
  lacks: string[];
  /** Why it cannot start, or why it failed the last time, and what to do. */
  problem?: string;
}

export interface McpServers {
  servers: McpServer[];
}

export interface ModelInfo {
  /** `AGENT:NAME` or `PROVIDER:NAME`, to pass as a card's `model`. */
  id: string;
  agent: string;
  provider?: string;
  name: string;
  title: string;
  description?: string;
  limit?: Limit;
}

export interface Models {
  agents: AgentInfo[];
  models: ModelInfo[];
}

export interface ModelsParams {
  /** Words that must all occur in a model's id, title or description. */
  search?: string;
  /** Ask every agent again. Otherwise only those that have not reported for a day are started. */
  refresh?: boolean;
}

export interface MoveParams {
  card: number;
  column: Column;
  /** In Backlog, the card to stand in front of; by default the end. */
  before?: number;
  /** To Done: close the card and leave its changes uncommitted. */
  withoutCommit?: boolean;
  /** To Done: commit the lines of others that its own are tangled with. */
  withTangled?: boolean;
}

export interface MuteParams {
  /** `desktop`, or a target in the person's own settings. */
  name: string;
  kind: NoticeKind;
  muted: boolean;
}

export interface Node {
  key: string;
  title: string;
  state: "planned" | "waiting" | "blocked" | "running" | "reviewing" | "needs-you" | "review" | "done";
  /** The same, in a few words. */
  text: string;
  /** The keys of its prerequisites. */
  after: string[];
  /** From 0, and past those of all its prerequisites. */
  layer: number;
  /** Its place within the layer. */
  lane: number;
  card?: number;
  actions: Action[];
}

export interface NotifyTarget {
  name: string;
  format: "desktop" | "slack" | "json";
  /** The URL's host, or the secret that holds the URL. */
  where?: string;
  /** Those that are not muted. */
  kinds: NoticeKind[];
  /** Why it is told nothing, or why the last notification did not arrive. */
  problem?: string;
}

export interface NotifyTargets {
  targets: NotifyTarget[];
}

export interface NotifyTestParams {
  /** By default, every target that is on. */
  name?: string;
}

export interface OpenPullRequestParams {
  card: number;
  /** By default, the card's. */
  title?: string;
  /** By default, the agent's last words, and a line that closes the card's issue. */
  body?: string;
  /** By default, the base of its worktree. */
  base?: string;
  draft?: boolean;
}

/** The models and commands are those that the agents last reported; `weft/models` asks them. */
export interface Options {
  /** Of every agent, that of the card first. */
  models: Choice[];
  efforts: Choice[];
  modes: Choice[];
  /** Each id is a slash command without its slash. */
  commands: Choice[];
  /** Whether a new card can have one. It is `suggested` while the client's tree is busy. */
  worktree?: "unavailable" | "available" | "suggested" | "default";
}

export interface OptionsParams {
  /** Whose agent's commands to list; by default those of a new card's. */
  card?: number;
}

/** What started a card, or sent it a message, while nobody was there. */
export interface Origin {
  kind: "github" | "schedule" | "webhook";
  /** Which one: `issue #12`, or the name of the schedule or the hook. */
  name: string;
  url?: string;
}

export interface Outcome {
  card: Card;
  landed: boolean;
  /** Where it landed, or why it did not. */
  text: string;
}

/** An agent, or a person at a terminal, that works in the repository without a card. */
export interface OutsideAgent {
  holder: Holder;
  folder: string;
  /** Its task. */
  intent?: string;
  /** False between its turns. */
  working: boolean;
  /** The files and globs in which it holds live claims. */
  files: string[];
  /** Who waits for it. */
  blocks?: Holder[];
  startedAt: string;
  actions: Action[];
}

/** What the board shows besides its cards. */
export interface Overview {
  outside: OutsideAgent[];
  /** Every agent's writes are held. */
  paused: boolean;
  /** A line for each dev server that runs. It changes whenever `weft/services` would. */
  services?: string[];
  /** A line for each that has yet to end. The overview is sent again whenever `weft/schedules` changes. */
  schedules?: string[];
  /** The copilot's card, which no page lists. Later it comes as a changed card. */
  copilot?: number;
  /** What is wrong with GitHub, such as being offline. `weft/githubStatus` has more. */
  github?: string;
}

export interface Pad {
  name: string;
  revision: number;
  /** In a list, only the line that a search matched. Absent after an agent's write. */
  text?: string;
  archived: boolean;
  author: Holder;
  updatedAt: string;
  actions: Action[];
}

export interface PadParams {
  name: string;
}

export interface Pads {
  pads: Pad[];
}

export interface PadsParams {
  search?: string;
  archived?: boolean;
}

export interface PathParams {
  path: string;
}

export interface Persona {
  id: string;
  name: string;
  description?: string;
  file: string;
  /** New cards of this project take it. */
  default: boolean;
}

export interface Personas {
  personas: Persona[];
  /** Why files were refused, each with its path and line. */
  faults: string[];
}

export interface Pile {
  total: Tally;
  shares: Share[];
  /** The cards with changes, each after those whose lines it rests on. */
  order: number[];
}

export interface PinFactParams {
  fact: number;
  pinned?: boolean;
}

export interface Plan {
  /** From the top of the work tree. */
  path: string;
  /** The same in full, to open. */
  file?: string;
  title: string;
  tasks: number;
  done: number;
  imported: boolean;
  /** How many the file of a plan that is not imported has. */
  errors?: number;
  /** Its file has changed since it was imported, and all else here is as it was then. */
  changed?: boolean;
  run?: AutoRun;
  actions: Action[];
}

export interface PlanCheck {
  path: string;
  valid: boolean;
  tasks: number;
  faults: PlanFault[];
}

export interface PlanCommands {
  /** Show each in full, and send those that the person accepts as `trust`. */
  untrusted: string[];
}

export interface PlanDraft {
  path: string;
  /** The card that writes it. */
  card: Card;
}

export interface PlanFault {
  /** From 1. */
  line: number;
  severity: "error" | "warning";
  text: string;
}

export interface PlanImport {
  path: string;
  dryRun: boolean;
  tasks: TaskChange[];
  warnings?: PlanFault[];
}

export interface PlanParams {
  /** The plan's file. */
  path: string;
}

/** A card's place in a plan. */
export interface PlanTask {
  path: string;
  task: string;
  /** Of its last review. */
  verdict?: Verdict;
  /** Where it stands, as a sentence. */
  text: string;
}

export interface PlanTaskParams {
  /** The plan's file. */
  path: string;
  /** Only this task, after those that it needs. */
  task?: string;
}

export interface Plans {
  plans: Plan[];
}

/** Why a turn failed. */
export interface Problem {
  kind: "logged-out" | "rate-limit" | "billing" | "api" | "crashed" | "setup" | "cut-off" | "budget";
  text: string;
  /** What to do about it. */
  advice: string;
  /** For a rate limit: when it lifts, in ISO 8601 with an offset, if the agent said. */
  resetsAt?: string;
  /** For a rate limit: it is the account's, and so holds for every model of the agent. */
  allModels?: boolean;
  /** The agent whose own login would mend it. */
  login?: string;
}

/** One that Weft started, or that one of those did. */
export interface Process {
  pid: number;
  /** In seconds since 1970. It tells this process from a later one with its pid. */
  started: number;
  /** Absent for one that Weft started itself. */
  parent?: number;
  kind: "agent" | "service" | "command" | "helper";
  command: string;
  card?: number;
  service?: string;
  /** In percent of one core. */
  cpu: number;
  /** Resident, in bytes. */
  memory: number;
  actions: Action[];
}

export interface Processes {
  /** By card, each after its parent. */
  processes: Process[];
  /** Those that run, in any work tree. */
  services: Service[];
}

/** Something a card asks the person. Ids are never reused. */
export interface Prompt {
  id: number;
  kind: PromptKind;
  text: string;
  /** The command, the plan, or the tool's input. */
  detail?: string;
  diff?: string;
  choices: Choice[];
  questions?: Question[];
  secret?: WantedSecret;
}

/** The pull request that a card follows, as Weft last saw it. */
export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "draft" | "merged" | "closed";
  checks?: "pending" | "passed" | "failed";
  review?: "approved" | "changes-requested";
  /** The same, in one line. */
  text: string;
}

/** One question of a prompt, or one field of an MCP server's form. */
export interface Question {
  text: string;
  /** Free text is accepted too. */
  options: Choice[];
  multiple: boolean;
}

export interface ReadPadParams {
  name: string;
  revision?: number;
  /** A heading. */
  section?: string;
}

export interface RejectParams {
  card: number;
  hunk: string;
  /** The agent hears it, with the hunk. */
  reason?: string;
}

export interface ReplyParams {
  card: number;
  /** Steers a running turn. `++` first queues it, `!!` interrupts, and `!` runs it as a command. */
  text: string;
  images?: Image[];
  selection?: Selection;
}

export interface RewindParams {
  card: number;
  /** One of the person's messages that began a turn. */
  item: number;
  inferred?: boolean;
  /** Sent in that message's place. */
  text?: string;
}

export interface Rule {
  name: string;
  /** When it fires and what it does, as a sentence. */
  text: string;
  file: string;
  /** False until the project is trusted, or while its skill is off. */
  active: boolean;
  /** Why it is not active. */
  problem?: string;
}

export interface Rules {
  rules: Rule[];
}

export interface RunPlanParams {
  /** The plan's file. */
  path: string;
  /** Only this task, after those that it needs. */
  task?: string;
  /** Review commands that the person has seen, and trusts from now on. Any other that is new refuses it. */
  trust?: string[];
  parallel?: number;
  /** How many turns and reviews it may begin. */
  steps?: number;
  minutes?: number;
  budget?: number;
}

export interface RunSkillParams {
  card: number;
  name: string;
  /** Goes to the agent after the skill's own words. */
  text?: string;
}

/** Something that a project's files would have Weft or an agent run. */
export interface Runnable {
  file: string;
  kind: "setting" | "hook" | "mcp" | "plugin";
  text: string;
  trusted: boolean;
}

/** How a card that asked for a sandbox is held. */
export interface Sandbox {
  /** False where no sandbox can be had. */
  confined: boolean;
  /** Whether its commands reach the network. */
  network: boolean;
  /** The same as a sentence, with the reason where it is unconfined. */
  text: string;
}

export interface Schedule {
  id: number;
  name: string;
  prompt: string;
  at?: string;
  cron?: string;
  zone: string;
  /** The card that it wakes. */
  card?: number;
  agent?: string;
  model?: string;
  mode?: Mode;
  persona?: string;
  budget?: number;
  tags: string[];
  state: "active" | "paused" | "ended";
  /** In ISO 8601, with the offset of its zone. */
  next?: string;
  /** When it runs and what it does, as a sentence. */
  text: string;
  /** Its state and next time, in a few words. */
  status: string;
  last?: ScheduleRun;
  actions: Action[];
}

export interface ScheduleParams {
  schedule: number;
}

export interface ScheduleRun {
  id: number;
  schedule: number;
  /** In ISO 8601, with the offset of the schedule's zone. */
  due: string;
  outcome: RunOutcome;
  cause: RunCause;
  /** How many times in a row, from `due` on, were missed or skipped. Otherwise 1. */
  count: number;
  /** It may have been deleted since. */
  card?: number;
  /** `due`, for people. */
  when: string;
  /** What happened, as a sentence. */
  text: string;
}

export interface ScheduleRuns {
  /** Newest first. */
  runs: ScheduleRun[];
}

export interface ScheduleRunsParams {
  /** By default, those of all. */
  schedule?: number;
  limit?: number;
}

export interface Schedules {
  schedules: Schedule[];
}

export interface Secret {
  name: string;
  environment: string;
  /** Its last four characters; absent for a value so short that they would give it away. */
  ending?: string;
  source: "keyring" | "variable";
  /** Whom it reaches: `command:TEXT`, `service:NAME`, `provider:NAME`, `mcp:NAME` or `notify:NAME`. */
  grants: string[];
  /** Its value cannot be had now: the keyring is locked or has lost it, or its variable is not set. */
  missing?: boolean;
  /** Its value is too short, or too common a word, to be masked. */
  unmasked?: boolean;
}

export interface SecretParams {
  name: string;
  environment?: string;
}

export interface Secrets {
  secrets: Secret[];
  /** The one that cards use, and the default of every operation. */
  environment: string;
  /** Why the keyring cannot be used, and what to do instead. */
  problem?: string;
}

/** Names only. */
export interface SecretsImport {
  environment: string;
  new: string[];
  same: string[];
  different: string[];
  /** In the vault, and not in the file. */
  missing: string[];
  stored: string[];
  warnings: string[];
}

export interface SecretsParams {
  /** By default all are listed. */
  environment?: string;
}

/** Code that goes with a prompt. */
export interface Selection {
  path: string;
  /** From 1, like `endLine`, which is included. */
  startLine: number;
  endLine: number;
  text: string;
  /** The definition around it. */
  symbol?: string;
  diagnostics?: string[];
}

export interface SendReviewParams {
  card: number;
  /** Goes above the comments. */
  text?: string;
}

/** A command that runs on, such as a dev server. There is one of each name in a work tree. */
export interface Service {
  name: string;
  command: string;
  /** The file in which it was found or set. */
  source: string;
  /** Its work tree. */
  folder: string;
  /** It is `starting` until it listens. One that `exited` did so by itself. */
  state: "stopped" | "starting" | "running" | "exited";
  /** The card that started it, or whose worktree it runs in. */
  card?: number;
  pid?: number;
  port?: number;
  url?: string;
  exitCode?: number;
  actions: Action[];
}

export interface ServiceLogs {
  service: Service;
  text: string;
  cursor: string;
}

export interface ServiceLogsParams {
  /** Whose work tree; by default the caller's. */
  card?: number;
  /** The same, as a folder. */
  folder?: string;
  /** May be left out where only one fits. */
  name?: string;
  lines?: number;
  /** From an earlier result: only what was printed since. */
  cursor?: string;
}

export interface ServiceParams {
  /** Whose work tree; by default the caller's. */
  card?: number;
  /** The same, as a folder. */
  folder?: string;
  /** May be left out where only one fits. */
  name?: string;
}

export interface Services {
  services: Service[];
  /** Why some may be missing. */
  problems?: string[];
}

export interface SetSecretParams {
  name: string;
  environment?: string;
  value: string;
  /** Added to those that it has. */
  grants?: string[];
  /** The `secret` prompt that this answers. */
  prompt?: number;
}

export interface Share {
  /** Names its diff in `weft/diff`. */
  author: string;
  holder?: Holder;
  changes: Tally;
}

export interface Skill {
  name: string;
  description: string;
  source: "weft" | "user" | "project";
  file: string;
  enabled: boolean;
  actions: Action[];
}

export interface Skills {
  skills: Skill[];
  /** Why files were refused, each with its path and line. */
  faults: string[];
}

export interface SkillsParams {
  /** Whose switches to show; by default the project's. */
  card?: number;
}

/** What one day, model or card accounts for. */
export interface Spend {
  /** A day as `2026-12-26`, a model's id, or a card's title. */
  name: string;
  card?: number;
  deleted?: boolean;
  usage: Usage;
  /** As it is to be shown: `$1.20`, `<$0.01`, `unknown` or `$1.20 + unknown`. */
  cost: string;
}

export interface StartServiceParams {
  /** Whose work tree; by default the caller's. */
  card?: number;
  /** The same, as a folder. */
  folder?: string;
  /** May be left out where only one fits. */
  name?: string;
  /** If it runs, stop it first. */
  restart?: boolean;
}

export interface Stats {
  total: Spend;
  /** Oldest first, with those on which nothing was spent. */
  days: Spend[];
  /** Dearest first, like `cards`. */
  models: Spend[];
  cards: Spend[];
  /** In all of the user's repositories, which is what the daily budget counts. */
  today: Spend;
  dailyBudget?: number;
}

export interface StatsParams {
  /** How many of the client's local days, today included. */
  days?: number;
  /** All of the user's repositories, with no list of cards. */
  everywhere?: boolean;
}

/** One run of an implementing thread, or of a review. */
export interface Step {
  card: number;
  round: number;
  kind: "work" | "command" | "reviewer";
  /** The reviewer's own card, which is archived afterwards. */
  reviewer?: number;
  prompt: string;
  report?: string;
  verdict?: Verdict;
  beganAt: string;
  endedAt?: string;
}

export interface Steps {
  steps: Step[];
}

export interface StepsParams {
  card?: number;
  /** Instead of a card: every task of this plan. */
  path?: string;
}

export interface StopTaskParams {
  card: number;
  task: string;
}

export interface SwitchSkillParams {
  /** Whose switches to show; by default the project's. */
  card?: number;
  name: string;
  enabled: boolean;
}

/** Uncommitted lines. */
export interface Tally {
  files: number;
  added: number;
  removed: number;
}

/** Why a file's lines cannot be committed alone. */
export interface Tangle {
  path: string;
  authors: string[];
  text: string;
}

/** A subagent or a background command. */
export interface Task {
  id: string;
  kind: "subagent" | "command";
  title: string;
  status: "running" | "done" | "failed" | "stopped";
}

export interface TaskChange {
  task: string;
  title: string;
  /** A task that has begun is `kept` as it was. One that left the file is `dropped`. */
  change: "new" | "updated" | "same" | "kept" | "dropped";
  card?: number;
}

export interface TerminalParams {
  card: number;
  /** Stop its turn first. Otherwise a card in a turn is refused. */
  stop?: boolean;
}

export interface ThreadChanged {
  /** New or changed. Apply these before `deltas`. */
  items: Item[];
  deltas: Delta[];
}

export interface ThreadPage {
  card: Card;
  /** The newest items before the cursor, oldest first. */
  items: Item[];
  /** The cursor of the older page. */
  next?: string;
}

export interface ThreadParams {
  card: number;
  limit?: number;
  cursor?: string;
}

/** One entry of the agent's own to-do list. */
export interface Todo {
  text: string;
  status: "pending" | "active" | "done";
}

export interface Transferred {
  path: string;
  cards: number;
  /** Of all threads. */
  items: number;
  /** Those with a journal in the ledger. */
  files: number;
  plans: number;
  facts: number;
  pads: number;
  schedules: number;
  webhooks: number;
  /** The counts in words, such as `2 cards, 1 plan`. */
  contents: string;
  /** What stayed behind, or is left for the person to do. */
  notes: string[];
}

/** Why the card's work was not committed, landed or pushed. */
export interface Trouble {
  /** A `conflict` is with the base branch. A landing is `blocked` by uncommitted work where it lands. */
  kind: "tangled" | "check" | "hook" | "git" | "push" | "conflict" | "blocked";
  text: string;
  /** The end of what the check, the hook or git printed. */
  output?: string;
}

export interface Trust {
  file: string;
  trusted: boolean;
  /** The settings in the file that need trust. */
  settings: string[];
  /** All that needs trust, those settings included. */
  runs: Runnable[];
  digest?: string;
  /** Something is not trusted, and the person has not been asked about it. */
  due: boolean;
}

export interface TrustFolderParams {
  path: string;
  access?: "read" | "write";
  card?: number;
  revoke?: boolean;
}

export interface TrustParams {
  revoke?: boolean;
  /** Go on without what is not trusted yet, and be asked no more until it changes. */
  decline?: boolean;
  /** From `weft/trustStatus`: refuse if the project has changed since that was shown. */
  digest?: string;
}

/** Cards reach it, and all below it, without asking. */
export interface TrustedFolder {
  /** Its real path. */
  path: string;
  /** `write` includes reading. */
  access: "read" | "write";
  /** The only card that it is trusted for; absent for every card of this repository. */
  card?: number;
}

export interface TrustedFolders {
  folders: TrustedFolder[];
}

export interface UndoParams {
  cards: number[];
  /** Only this turn, of one card. */
  turn?: number;
  /** Confirms the undoing of inferred changes, without which an undo that has any is refused. */
  inferred?: boolean;
}

export interface Undone {
  paths: string[];
  notes: string[];
}

export interface UpdateCardParams {
  card: number;
  title?: string;
  tags?: string[];
  starred?: boolean;
  unread?: boolean;
  /** Hands the card to that agent, with a summary of the thread. */
  agent?: string;
  /** `default` returns to the agent's own choice. Another agent's model hands the card to that agent. */
  model?: string;
  effort?: Effort;
  mode?: Mode;
  /** 0 is no budget. A card that its budget had paused carries on, if this leaves it room. */
  budget?: number;
  /** Replaces its prerequisites. A loop is refused. */
  after?: number[];
  persona?: string;
  sandbox?: boolean;
  network?: boolean;
}

/** What a card has spent. */
export interface Usage {
  costUsd: number;
  /** Cached input included. */
  inputTokens: number;
  outputTokens: number;
  /** Those of the tokens whose price is unknown, and which `costUsd` therefore leaves out. */
  unpricedTokens?: number;
}

export interface ValidatePlanParams {
  /** The plan's file. */
  path: string;
  /** Checked in place of the file. */
  text?: string;
}

export interface WaitParams {
  /** By default every card. */
  cards?: number[];
  /** In seconds. */
  timeout?: number;
}

export interface WaitResult {
  cards: Card[];
  timedOut: boolean;
}

/** Why a card is not making progress. */
export interface Waiting {
  reason: "claim" | "unsaved" | "slot" | "prerequisite" | "limit" | "paused" | "worktree";
  on: Holder[];
  /** The same, as a sentence. */
  text?: string;
  /** For a limit: when the card goes on, in ISO 8601 with the offset of the client's time zone. */
  until?: string;
  /** A prerequisite has failed, was stopped or is gone, so waiting alone will not do. */
  blocked?: boolean;
}

/** Ask for its value in a hidden field, and send that to `weft/setSecret` with the prompt's id. */
export interface WantedSecret {
  name: string;
  environment: string;
}

export interface WatchParams {
  board?: boolean;
  threads?: number[];
  files?: boolean;
}

export interface Webhook {
  name: string;
  prompt: string;
  /** CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none. */
  filter?: string;
  /** CEL for what the agent gets in place of the body. Empty for none. */
  payload?: string;
  /** CEL for a new card's title. Empty for none. */
  title?: string;
  /** The card to feed. With 0, or by default, each delivery starts a card. */
  card?: number;
  agent?: string;
  model?: string;
  mode?: Mode;
  budget?: number;
  enabled: boolean;
  /** Also accept what GitHub signs with the token. */
  github: boolean;
  url: string;
  /** How this host answered the last request to it. */
  last?: string;
}

export interface WebhookParams {
  name: string;
}

export interface WebhookRun {
  id: number;
  webhook: string;
  receivedAt: string;
  /** The sender's id for it. */
  delivery?: string;
  state: "waiting" | "started" | "fed" | "failed";
  card?: number;
  /** Why it waits, or failed. */
  problem?: string;
}

export interface WebhookRuns {
  runs: WebhookRun[];
}

export interface WebhookRunsParams {
  name?: string;
  limit?: number;
}

export interface WebhookToken {
  webhook: Webhook;
  /** It cannot be had again. */
  token: string;
}

export interface Webhooks {
  webhooks: Webhook[];
  /** Where the host listens, if it does. */
  address?: string;
  /** Why it does not, although a webhook is on. */
  problem?: string;
}

/** A card's own checkout. */
export interface Worktree {
  /** A `planned` one is made as the card's first turn begins, and a `removed` one as its next does. */
  state: "planned" | "ready" | "missing" | "switched" | "removed";
  branch: string;
  /** The branch that it lands on. */
  base: string;
  /** Absent while there is none to open. */
  folder?: string;
  /** For databases and Compose projects. */
  name?: string;
  /** The first of its ten. */
  port?: number;
  /** What was done to it by hand, and what to do now. */
  notice?: string;
  /** The ref that holds the work which had not landed when it was removed. */
  saved?: string;
  /** All that its base lacks, committed or not. */
  unlanded?: Tally;
  convergence?: Convergence;
}

export interface WritePadParams {
  name: string;
  text: string;
  /** Write only under this heading. */
  section?: string;
  append?: boolean;
  /** The one that was read, or 0 for a new pad. Refused if what it replaces has changed since. */
  revision?: number;
  /** Merge with later changes to other lines. */
  merge?: boolean;
}

export interface Requests {
  /** Record a lasting fact for later threads. */
  "weft/addFact": { params: AddFactParams; result: Fact };
  /** Run a prompt once, or by cron. */
  "weft/addSchedule": { params: AddScheduleParams; result: Schedule };
  /** Add a webhook, and listen for it. */
  "weft/addWebhook": { params: AddWebhookParams; result: WebhookToken };
  /** Say whether Claude Code conversations become cards, and make those. */
  "weft/adopt": { params: AdoptParams; result: Adopted };
  /** Count the Claude Code conversations that could become cards. */
  "weft/adoption": { params: AdoptionParams; result: Adoption };
  /** Answer a prompt. One that has ended is refused. */
  "weft/answer": { params: AnswerParams; result: Card };
  /** Take a card off the board, keeping its thread. */
  "weft/archive": { params: CardParams; result: Card };
  /** Put a scratchpad away, or bring it back. */
  "weft/archivePad": { params: ArchivePadParams; result: Pad };
  /** Give a hunk to another author. */
  "weft/assign": { params: AssignParams; result: Empty };
  /** Name who is behind a line, committed or not. */
  "weft/blame": { params: BlameParams; result: Blame };
  /** List a page of the board's cards. */
  "weft/board": { params: BoardParams; result: BoardPage };
  /** Read one card. */
  "weft/card": { params: CardParams; result: Card };
  /** Change a webhook. */
  "weft/changeWebhook": { params: ChangeWebhookParams; result: Webhook };
  /** List the entries that threads have recorded. */
  "weft/changelog": { params: Empty; result: Changelog };
  /** List who is working on, or has changed, which symbols. */
  "weft/claims": { params: Empty; result: Claims };
  /** Add a comment to the card's unsent review. */
  "weft/comment": { params: CommentParams; result: Comment };
  /** Commit exactly a card's own lines, leaving all other work in the tree as it is. Use it, not git commit. */
  "weft/commit": { params: CommitParams; result: Committed };
  /** List a card's fellow attempts, with their changes, checks and cost. */
  "weft/compare": { params: CardParams; result: Cards };
  /** Trial-merge each worktree with its base and with the others. */
  "weft/converge": { params: ConvergeParams; result: Converged };
  /** Open the copilot's thread, which is read and answered like a card's. */
  "weft/copilot": { params: CopilotParams; result: Card };
  /** Start a thread, or put it in Backlog. */
  "weft/createCard": { params: CreateCardParams; result: Card };
  /** Delete a card and its thread. Its edits stay. */
  "weft/delete": { params: CardParams; result: Empty };
  /** Read one card's own uncommitted changes. */
  "weft/diff": { params: DiffParams; result: Diff };
  /** Have an agent write a plan. */
  "weft/draftPlan": { params: DraftPlanParams; result: PlanDraft };
  /** Take an unsent comment back. */
  "weft/dropComment": { params: DropCommentParams; result: Empty };
  /** Dismiss the outside messages that wait for you. */
  "weft/dropHeld": { params: HeldParams; result: Card };
  /** End a listed process, and those that it started. */
  "weft/endProcess": { params: EndProcessParams; result: Processes };
  /** Take an outside agent off the board, and end its live claims. */
  "weft/endSession": { params: EndSessionParams; result: Empty };
  /** Say why a card is or is not running. */
  "weft/explain": { params: CardParams; result: Explanation };
  /** Write the whole board to a file. */
  "weft/exportBoard": { params: ExportParams; result: Transferred };
  /** List the project's facts. */
  "weft/facts": { params: FactsParams; result: Facts };
  /** Point a card at a pull request that exists. */
  "weft/followPullRequest": { params: FollowPullRequestParams; result: Card };
  /** Stop telling agents a fact. It can be restored. */
  "weft/forgetFact": { params: FactParams; result: Fact };
  /** Measure the worktrees, and remove some. Unlanded work is saved. */
  "weft/gc": { params: GcParams; result: Collected };
  /** Say how the last look at GitHub went. */
  "weft/githubStatus": { params: Empty; result: GitHubStatus };
  /** Grant a secret, or take that back. */
  "weft/grantSecret": { params: GrantSecretParams; result: Secret };
  /** Read a plan's tasks, or cards' dependencies, as a graph. */
  "weft/graph": { params: GraphParams; result: Graph };
  /** Read the outside messages that wait for you. */
  "weft/held": { params: HeldParams; result: Held };
  /** Describe the host. */
  "weft/hostStatus": { params: Empty; result: HostStatus };
  /** Fill an empty board from an exported file. */
  "weft/importBoard": { params: PathParams; result: Transferred };
  /** Make or update a Backlog card for each task, or for none. */
  "weft/importPlan": { params: ImportPlanParams; result: PlanImport };
  /** Compare a `.env` file with the vault, or import it. */
  "weft/importSecrets": { params: ImportSecretsParams; result: SecretsImport };
  /** Move a card and its own changes out of the shared tree, into a worktree. */
  "weft/isolate": { params: CardParams; result: Card };
  /** Mark a hunk as accepted. */
  "weft/keep": { params: KeepParams; result: Empty };
  /** Commit, rebase, check and fast-forward; then Done. */
  "weft/land": { params: LandParams; result: Landings };
  /** Choose the webhooks' address. */
  "weft/listenForWebhooks": { params: ListenParams; result: Webhooks };
  /** Say that the login ended well: the cards that it had stopped carry on. */
  "weft/loggedIn": { params: LoginParams; result: Cards };
  /** Get the agent's own login command, for a terminal. */
  "weft/login": { params: LoginParams; result: Continuation };
  /** List the MCP servers that every agent is given. */
  "weft/mcpServers": { params: Empty; result: McpServers };
  /** List the agents, and the models of those installed. */
  "weft/models": { params: ModelsParams; result: Models };
  /** Move a card. Done checks and commits, or lands, its work first. */
  "weft/move": { params: MoveParams; result: Card };
  /** Mute or unmute a kind, for one target. */
  "weft/muteNotices": { params: MuteParams; result: NotifyTargets };
  /** List where notifications go. */
  "weft/notifyTargets": { params: Empty; result: NotifyTargets };
  /** Send a test notification, once. */
  "weft/notifyTest": { params: NotifyTestParams; result: NotifyTargets };
  /** Push a card's work, open a pull request and follow it. */
  "weft/openPullRequest": { params: OpenPullRequestParams; result: Card };
  /** List the models, efforts, modes and slash commands. */
  "weft/options": { params: OptionsParams; result: Options };
  /** List a scratchpad's revisions, newest first. */
  "weft/padHistory": { params: PadParams; result: Pads };
  /** List or search the shared scratchpads. */
  "weft/pads": { params: PadsParams; result: Pads };
  /** Hold every agent's writes until `weft/resume`. */
  "weft/pause": { params: Empty; result: Overview };
  /** Let a schedule's times pass. */
  "weft/pauseSchedule": { params: ScheduleParams; result: Schedule };
  /** List the personas. */
  "weft/personas": { params: Empty; result: Personas };
  /** Keep this attempt. The others are stopped, saved and archived. */
  "weft/pick": { params: CardParams; result: Card };
  /** Count the uncommitted lines, by author. */
  "weft/pile": { params: Empty; result: Pile };
  /** Have every thread hear a fact at its start. */
  "weft/pinFact": { params: PinFactParams; result: Fact };
  /** List the commands that running a plan needs trust for. */
  "weft/planCommands": { params: PlanTaskParams; result: PlanCommands };
  /** List the repository's plans. */
  "weft/plans": { params: Empty; result: Plans };
  /** List all that Weft started, with CPU and memory. */
  "weft/processes": { params: Empty; result: Processes };
  /** Commit what a card has left, and push it to its pull request. */
  "weft/pushPullRequest": { params: CardParams; result: Card };
  /** Read a scratchpad, or one section. */
  "weft/readPad": { params: ReadPadParams; result: Pad };
  /** Take back the card's last undo, rewind or rejection. */
  "weft/redo": { params: CardParams; result: Undone };
  /** Undo one hunk, and tell the agent. */
  "weft/reject": { params: RejectParams; result: Undone };
  /** Remove a schedule and its record of runs. Its cards stay. */
  "weft/removeSchedule": { params: ScheduleParams; result: Empty };
  /** Delete a secret and its grants. */
  "weft/removeSecret": { params: SecretParams; result: Secrets };
  /** Remove a webhook. Its cards stay. */
  "weft/removeWebhook": { params: WebhookParams; result: Empty };
  /** Send a message to a thread. */
  "weft/reply": { params: ReplyParams; result: Card };
  /** Bring a card back from the archive. */
  "weft/restore": { params: CardParams; result: Card };
  /** Bring back a forgotten or superseded fact. */
  "weft/restoreFact": { params: FactParams; result: Fact };
  /** End a pause, and accept the branch that is checked out. */
  "weft/resume": { params: Empty; result: Overview };
  /** Continue every stopped or failed card. */
  "weft/resumeAll": { params: Empty; result: Cards };
  /** End a schedule's pause. */
  "weft/resumeSchedule": { params: ScheduleParams; result: Schedule };
  /** Send the last turn's message again. */
  "weft/retry": { params: CardParams; result: Card };
  /** Undo back to a message, and fork the conversation there. */
  "weft/rewind": { params: RewindParams; result: Undone };
  /** Replace a webhook's token. */
  "weft/rotateWebhook": { params: WebhookParams; result: WebhookToken };
  /** List the rules. */
  "weft/rules": { params: Empty; result: Rules };
  /** Start a card from Backlog, or tell its agent to continue. */
  "weft/run": { params: CardParams; result: Card };
  /** Try a card's model before its limit resets, or let the card go past its budget once. */
  "weft/runAnyway": { params: CardParams; result: Card };
  /** Import a plan, and run its tasks as they become ready. */
  "weft/runPlan": { params: RunPlanParams; result: Plan };
  /** Run a schedule now, besides its set times. */
  "weft/runSchedule": { params: ScheduleParams; result: ScheduleRun };
  /** Send a skill to a thread. */
  "weft/runSkill": { params: RunSkillParams; result: Card };
  /** Save a file's unsaved text, so that cards held by it go on. */
  "weft/save": { params: PathParams; result: Empty };
  /** List runs, missed ones too. */
  "weft/scheduleRuns": { params: ScheduleRunsParams; result: ScheduleRuns };
  /** List the schedules. */
  "weft/schedules": { params: Empty; result: Schedules };
  /** List the vault's secrets, without their values. */
  "weft/secrets": { params: SecretsParams; result: Secrets };
  /** Give the agent the outside messages that wait for you. */
  "weft/sendHeld": { params: HeldParams; result: Card };
  /** Send the comments as the card's next turn. */
  "weft/sendReview": { params: SendReviewParams; result: Card };
  /** Send a refused commit's output to the thread. */
  "weft/sendTrouble": { params: CardParams; result: Card };
  /** Read what a dev server has printed. */
  "weft/serviceLogs": { params: ServiceLogsParams; result: ServiceLogs };
  /** List the project's dev servers, and which of them run. */
  "weft/services": { params: ListServicesParams; result: Services };
  /** Store a secret in the keyring. */
  "weft/setSecret": { params: SetSecretParams; result: Secret };
  /** List the skills, and which are on. */
  "weft/skills": { params: SkillsParams; result: Skills };
  /** Run one prompt as several cards, each in a worktree. */
  "weft/startAttempts": { params: AttemptsParams; result: Cards };
  /** Start a dev server, unless it runs already, and wait for its URL. Unlike a shell's background command, it outlives the turn. */
  "weft/startService": { params: StartServiceParams; result: Service };
  /** Add up spend and tokens by day, model and card. */
  "weft/stats": { params: StatsParams; result: Stats };
  /** List the prompt, report and verdict of each unattended run. */
  "weft/steps": { params: StepsParams; result: Steps };
  /** End the card's turn and all its processes. */
  "weft/stop": { params: CardParams; result: Card };
  /** Stop every turn, then the host. */
  "weft/stopHost": { params: Empty; result: Empty };
  /** Start no more of a plan's tasks. */
  "weft/stopPlan": { params: PlanParams; result: Plan };
  /** Stop a dev server. */
  "weft/stopService": { params: ServiceParams; result: Service };
  /** Stop one subagent or background command. */
  "weft/stopTask": { params: StopTaskParams; result: Card };
  /** Switch a skill for a card or a project. */
  "weft/switchSkill": { params: SwitchSkillParams; result: Skills };
  /** Look at issues and pull requests now. */
  "weft/syncGithub": { params: Empty; result: GitHubStatus };
  /** Get the command that continues a card in a terminal. */
  "weft/terminal": { params: TerminalParams; result: Continuation };
  /** Read a page of a thread, newest page first. */
  "weft/thread": { params: ThreadParams; result: ThreadPage };
  /** Trust what the project would run, as it is now. */
  "weft/trust": { params: TrustParams; result: Trust };
  /** Let cards reach a folder, or take that back. */
  "weft/trustFolder": { params: TrustFolderParams; result: TrustedFolders };
  /** Say what the project would run, and if it is trusted. */
  "weft/trustStatus": { params: Empty; result: Trust };
  /** List the folders that cards may reach outside their own. */
  "weft/trustedFolders": { params: Empty; result: TrustedFolders };
  /** Take cards' uncommitted changes out, keeping everyone else's. */
  "weft/undo": { params: UndoParams; result: Undone };
  /** Stop following a card's pull request, which stays as it is. */
  "weft/unfollowPullRequest": { params: CardParams; result: Card };
  /** Change the fields given, mid-turn too. */
  "weft/updateCard": { params: UpdateCardParams; result: Card };
  /** Check a plan file, naming each fault's line. */
  "weft/validatePlan": { params: ValidatePlanParams; result: PlanCheck };
  /** Return once no card is in Running, or on its way to Done. */
  "weft/wait": { params: WaitParams; result: WaitResult };
  /** Replace what this connection is notified about. */
  "weft/watch": { params: WatchParams; result: Empty };
  /** List deliveries, newest first. */
  "weft/webhookRuns": { params: WebhookRunsParams; result: WebhookRuns };
  /** List the webhooks. */
  "weft/webhooks": { params: Empty; result: Webhooks };
  /** Write a scratchpad, or one section. */
  "weft/writePad": { params: WritePadParams; result: Pad };
}

export interface Notifications {
  /** Cards changed, while watching the board. */
  "weft/boardChanged": BoardChanged;
  /** A watched thread changed. */
  "weft/threadChanged": ThreadChanged;
  /** Files changed, while watching files. */
  "weft/filesChanged": FilesChanged;
  /** Not public. Weft's own editor clients are to save this file. */
  "_weft/saveBuffer": PathParams;
}

export const COLUMNS: readonly { id: Column; title: string }[] = [
  { id: "backlog", title: "Backlog" },
  { id: "running", title: "Running" },
  { id: "needs-you", title: "Needs you" },
  { id: "review", title: "Review" },
  { id: "done", title: "Done" },
];

export const LIMITS = {
  "MESSAGE_BYTES": 67108864,
  "PROMPT_BYTES": 1048576,
  "IMAGE_BYTES": 5242880,
  "PARSED_FILE_BYTES": 2097152,
  "PAGE_SIZE": 500,
  "ATTEMPTS": 4,
  "RULES": 50,
  "MATCHED_CHARACTERS": 20000,
  "SKILL_BYTES": 65536,
  "SECRET_BYTES": 16384,
  "SECRETS": 500,
  "DOTENV_BYTES": 1048576,
  "MCP_START_SECONDS": 60,
  "FACTS": 1000,
  "FACT_CHARACTERS": 1000,
  "FACT_NOTE_CHARACTERS": 7000,
  "FACT_TURN_CHARACTERS": 21000,
  "PADS": 200,
  "PAD_BYTES": 131072,
  "PAD_LINES": 5000,
  "PAD_REVISIONS": 100,
  "PLAN_BYTES": 262144,
  "PLAN_LINES": 10000,
  "PLAN_TASKS": 200,
  "PLAN_FRONT_MATTER_BYTES": 8192,
  "PLAN_CONTEXT_BYTES": 32768,
  "PLAN_PATH_LENGTH": 1000,
  "GRAPH_CARDS": 2000,
  "WEBHOOKS": 50,
  "WEBHOOK_BYTES": 262144,
  "WEBHOOK_PROMPT_CHARACTERS": 20000,
  "WEBHOOK_REQUESTS_A_MINUTE": 300,
  "WEBHOOK_RUNS_A_MINUTE": 30,
  "WEBHOOK_BACKLOG": 100,
  "WEBHOOK_RUNS": 10000,
  "WEBHOOK_CONNECTIONS": 64,
  "WEBHOOK_SENDER_SECONDS": 10,
  "EXPRESSION_CHARACTERS": 2000,
  "EXPRESSION_SECONDS": 8
} as const;
