-- Generated from weft_ls/protocol by `make generate`. Do not edit.

---@alias weft.Api "anthropic"|"openai"|"responses"
---@alias weft.ChangeKind "added"|"changed"|"fixed"|"removed"
---@alias weft.Column "backlog"|"running"|"needs-you"|"review"|"done"
---@alias weft.Effort "low"|"medium"|"high"|"xhigh"|"max"
---@alias weft.Enforcement "held"|"detected"
---@alias weft.GitHubState "off"|"ok"|"offline"|"rate-limited"|"logged-out"|"no-gh"|"failed"
---@alias weft.ItemKind "user"|"text"|"thinking"|"tool"|"todos"|"task"|"prompt"|"command"|"note"|"problem"
---@alias weft.MarkLevel "resting"|"live"|"warning"|"clash"
---@alias weft.Mode "ask"|"edits"|"auto"|"plan"|"yolo"
---@alias weft.NoticeKind "needs-you"|"finished"
---@alias weft.PromptKind "permission"|"question"|"plan"|"clash"|"secret"
---@alias weft.RunCause "time"|"catch-up"|"person"
---@alias weft.RunOutcome "waiting"|"started"|"sent"|"held"|"missed"|"skipped"|"failed"
---@alias weft.State "new"|"queued"|"working"|"finished"|"stopped"|"failed"
---@alias weft.Verdict "passed"|"needs_changes"

---Something a client can offer now. It runs by sending `params` to `method`.
---@class weft.Action
---@field id string # Stable across cards, for icons and keys: `stop`, `allow`, `this-first`.
---@field title string
---@field method string
---@field params table<string, any>

---@class weft.AddFactParams
---@field text string
---@field path? string # A file, folder or glob. Agents hear the fact as they touch it.
---@field pinned? boolean # For the person only.
---@field supersedes? integer

---@class weft.AddScheduleParams
---@field prompt string
---@field at? string # Run once, at this ISO 8601 time. Give this or `cron`.
---@field cron? string # Five fields, or a name such as `@daily`.
---@field zone? string # A name such as `Europe/Paris`; by default the client's.
---@field name? string # Also the title of its cards; by default from the prompt.
---@field card? integer # Wake this card instead of starting new ones. The fields below are then refused.
---@field agent? string
---@field model? string
---@field mode? weft.Mode
---@field persona? string
---@field budget? number # For each card; by default `unattended_budget`.
---@field tags? string[]

---@class weft.AddWebhookParams
---@field name string
---@field prompt string
---@field filter? string # CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none.
---@field payload? string # CEL for what the agent gets in place of the body. Empty for none.
---@field title? string # CEL for a new card's title. Empty for none.
---@field card? integer # The card to feed. With 0, or by default, each delivery starts a card.
---@field agent? string
---@field model? string
---@field mode? weft.Mode
---@field budget? number
---@field enabled? boolean
---@field github? boolean # Also accept what GitHub signs with the token.

---@class weft.AdoptParams
---@field agree? boolean # Stored for the repository. After a yes, new conversations keep arriving.
---@field remove? boolean # With a no: also delete the adopted cards that nothing was done with. A later yes brings them back.

---@class weft.Adopted
---@field answer "yes"|"no"
---@field adopted integer[] # The new cards.
---@field removed integer[]

---@class weft.Adoption
---@field answer? "yes"|"no" # Absent until the person has been asked.
---@field found integer # How many conversations a yes would make cards of now.
---@field question? string # Present while there is something to ask: no answer yet, and some were found.
---@field conversations? weft.Conversation[] # Newest first.

---@class weft.AdoptionParams
---@field listed? boolean # Also list the conversations.

---@class weft.AgentInfo
---@field name string
---@field title string
---@field enforcement weft.Enforcement
---@field program? string # Absent where it is not installed.
---@field install string # How to get it.
---@field problem? weft.Problem # Why it could not be asked for its models.

---@class weft.AnswerParams
---@field prompt? integer
---@field card? integer # Without `prompt`: the card's only prompt, or the order of a clash that was already answered.
---@field choice? string # The id of one of the prompt's choices, or the answer to its question.
---@field reason? string # Goes to the agent with `deny`.
---@field answers? string[] # One for each question, where there are several.

---@class weft.ArchivePadParams
---@field name string
---@field archived? boolean

---@class weft.AssignParams
---@field card? integer
---@field author? string # Instead of a card: the `author` of one of the pile's shares, such as `person` or `unknown`.
---@field hunk string
---@field to string # A card's id, or `person`.

---@class weft.AttemptsParams
---@field prompt? string # May be empty only with a selection.
---@field title? string
---@field backlog? boolean
---@field folder? string # A folder of this repository; by default the client's work tree.
---@field agent? string # By default the model's, or else as the settings say.
---@field model? string # An id from `weft/models`, or a name that the agent knows.
---@field effort? weft.Effort
---@field mode? weft.Mode
---@field budget? number # 0 is no budget; by default as the settings say.
---@field tags? string[]
---@field images? weft.Image[]
---@field selection? weft.Selection
---@field worktree? boolean # Give the card a worktree of its own; by default as the `worktree` setting says.
---@field branch? string # The worktree's branch, new or not; by default a new `weft/…` one. It implies `worktree`.
---@field base? string # The branch that it starts from and lands on. It implies `worktree`.
---@field after? integer[] # It waits in Backlog until these cards are Done, then starts with their reports.
---@field persona? string # An id from `weft/personas`, or `none`; by default as the settings say.
---@field sandbox? boolean # Confine its agent; by default as the `sandbox` setting says.
---@field network? boolean # Whether commands in its sandbox reach the network; by default as the settings say.
---@field models string[] # One card for each. A model may be named twice.

---A plan that Weft takes forward by itself.
---@class weft.AutoRun
---@field state "running"|"finished"|"stuck"|"stopped"|"spent" # It is `stuck` while only the person can move it on, and `spent` at one of its limits.
---@field text string # The same as a sentence, with what it has used of its limits.
---@field steps integer
---@field costUsd number

---@class weft.Blame
---@field holder? weft.Holder # Absent where Weft knows of nobody.
---@field turn? integer
---@field inferred boolean
---@field commit? string
---@field text string

---@class weft.BlameParams
---@field path string
---@field line integer
---@field text? string # The line as an editor shows it. The nearest line of the file with this text is meant.

---@class weft.BoardChanged
---@field cards weft.Card[] # New or changed, archived ones included.
---@field removed integer[]
---@field overview? weft.Overview # Present where it changed.

---@class weft.BoardPage
---@field cards weft.Card[] # By column, then by `order`.
---@field next? string
---@field overview? weft.Overview # On the first page, unless it is empty.

---@class weft.BoardParams
---@field limit? integer
---@field cursor? string
---@field column? weft.Column
---@field search? string # Words that must all occur in the title, tags or messages.
---@field tag? string
---@field starred? boolean
---@field archived? boolean # List the archive instead of the board.

---A tool call by the agent, or a `!command` by the person.
---@class weft.Call
---@field name string
---@field status "running"|"done"|"failed"
---@field input? table<string, any>
---@field path? string
---@field output? string
---@field diff? string # A unified diff of what it wrote.

---A thread with an agent, as it stands on the board.
---@class weft.Card
---@field id integer
---@field uid string
---@field title string
---@field column weft.Column
---@field folder string
---@field state weft.State
---@field agent string
---@field enforcement weft.Enforcement # Whether its agent's edits are `held` before they happen, or only `detected` after.
---@field mode weft.Mode
---@field sandbox? weft.Sandbox
---@field model? string
---@field provider? string # One of those in the settings, through which the model is reached.
---@field effort? weft.Effort
---@field waiting? weft.Waiting
---@field blocks? weft.Holder[] # Who waits for this card.
---@field after? integer[] # Its prerequisites.
---@field plan? weft.PlanTask
---@field persona? string
---@field copilot? boolean # This is the copilot's thread. No page of the board lists it, and clients draw it in no column.
---@field filedBy? weft.Holder # The agent that wrote its task, where the person did not.
---@field origin? weft.Origin
---@field source? string # `origin` as it is to be shown: `From GitHub issue #12`.
---@field pullRequest? weft.PullRequest
---@field held? integer # How many messages from outside wait for the person to send or dismiss them.
---@field pending weft.Prompt[]
---@field problem? weft.Problem
---@field trouble? weft.Trouble
---@field closing? string # The step that it is at on its way to Done, such as running the check.
---@field changes? weft.Tally
---@field worktree? weft.Worktree
---@field attempts? integer[] # The cards that were given the same prompt, this one included, until one is picked.
---@field hint? string # Only in the result of creating it or replying: something to tell the person once.
---@field adopted? boolean # Its conversation began outside Weft.
---@field elsewhere? weft.Elsewhere
---@field comments? integer # How many comments wait to be sent as a review.
---@field stage? string
---@field remaining? string
---@field todos? weft.Todo[]
---@field tasks? weft.Task[] # Those still running.
---@field queued? string[] # The first line of each reply that waits for its own turn.
---@field usage weft.Usage
---@field cost? string # `usage` as it is to be shown: `$1.20`, `<$0.01`, `unknown` or `$1.20 + unknown`.
---@field budget? number # In dollars: its own, or else that of the settings.
---@field warning? string # A budget is nearly spent or cannot count all that the card uses, or an MCP server has failed.
---@field tags string[]
---@field starred boolean
---@field unread boolean
---@field archived boolean
---@field order number # Cards of a column are drawn by ascending order.
---@field createdAt string
---@field updatedAt string
---@field actions weft.Action[]

---@class weft.CardParams
---@field card integer

---@class weft.Cards
---@field cards weft.Card[]

---Fields that are left out stay as they are.
---@class weft.ChangeWebhookParams
---@field name string
---@field prompt? string # What the agent is to do with each delivery.
---@field filter? string # CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none.
---@field payload? string # CEL for what the agent gets in place of the body. Empty for none.
---@field title? string # CEL for a new card's title. Empty for none.
---@field card? integer # The card to feed. With 0, or by default, each delivery starts a card.
---@field agent? string
---@field model? string
---@field mode? weft.Mode
---@field budget? number
---@field enabled? boolean

---@class weft.Changelog
---@field entries weft.ChangelogEntry[]

---@class weft.ChangelogEntry
---@field card integer
---@field kind weft.ChangeKind
---@field text string
---@field commit? string

---One answer to a prompt.
---@class weft.Choice
---@field id string
---@field title string
---@field description? string
---@field limit? weft.Limit # Of a model. Its text also leads `description`.

---A holder's uncommitted or ongoing work on one symbol.
---@class weft.Claim
---@field holder weft.Holder
---@field folder string
---@field path string # Relative to `folder`. An explicit claim's may be a glob.
---@field symbol string # `*` is the whole file.
---@field live boolean
---@field reason? string # What an explicit claim is for.
---@field expiresAt? string

---@class weft.Claims
---@field claims weft.Claim[]

---@class weft.Collected
---@field worktrees weft.DiskUse[]
---@field saved string[] # The refs that hold unlanded work of removed worktrees.

---@class weft.Comment
---@field id integer
---@field path string
---@field line integer
---@field endLine integer
---@field quote string
---@field text string

---@class weft.CommentParams
---@field card integer
---@field path string
---@field line integer # In the work tree's file, from 1, like `endLine`.
---@field endLine? integer
---@field quote? string # The lines commented on, where they are not read from the work tree.
---@field text string

---@class weft.Commit
---@field id string
---@field folder string
---@field paths string[]

---@class weft.CommitParams
---@field cards? integer[] # An agent leaves this out: it commits its own work.
---@field message? string # By default the draft.
---@field withTangled? boolean # Also commit the lines of others that these are tangled with. Not for agents.
---@field withoutInferred? boolean

---@class weft.Committed
---@field commits weft.Commit[] # One for each checkout: a submodule gets its own.
---@field notes string[]

---A file that a trial merge could not merge.
---@class weft.Conflict
---@field card? integer # The other card; absent for the base branch.
---@field path string
---@field symbols string[] # As they are to be shown. Empty where the whole file conflicts.

---What to run in a terminal.
---@class weft.Continuation
---@field command string[] # The program and its arguments, for no shell to read.
---@field folder string
---@field environment table<string, any> # To add to the caller's own. It may hold a provider's key.
---@field unset string[] # Variables to take out of it.
---@field line string # All of that for a POSIX shell, with any key left in its variable.

---@class weft.ConvergeParams
---@field checks? boolean # Also wait for the checks that are due.

---@class weft.Converged
---@field cards weft.Card[] # Each card that has a worktree, with its `worktree.convergence` as of now.
---@field order integer[] # Those with unlanded work, in the order that lets most of them land.

---How a worktree's work, uncommitted changes included, would merge now.
---@class weft.Convergence
---@field state "clean"|"conflicts"|"failing"
---@field text string # The same in one sentence: with whom, and in which symbols.
---@field conflicts weft.Conflict[]
---@field check? "due"|"passed"|"failed" # The project's check, on the merge with the base. Absent where none applies.
---@field output? string # The end of what a failed check printed.

---One of Claude Code's, in this repository, that has no card.
---@class weft.Conversation
---@field session string
---@field title string
---@field folder string
---@field changedAt string

---@class weft.CopilotParams
---@field text? string # A message to send it.
---@field fresh? boolean # Begin a new conversation.

---@class weft.CreateCardParams
---@field prompt? string # May be empty only with a selection.
---@field title? string
---@field backlog? boolean
---@field folder? string # A folder of this repository; by default the client's work tree.
---@field agent? string # By default the model's, or else as the settings say.
---@field model? string # An id from `weft/models`, or a name that the agent knows.
---@field effort? weft.Effort
---@field mode? weft.Mode
---@field budget? number # 0 is no budget; by default as the settings say.
---@field tags? string[]
---@field images? weft.Image[]
---@field selection? weft.Selection
---@field worktree? boolean # Give the card a worktree of its own; by default as the `worktree` setting says.
---@field branch? string # The worktree's branch, new or not; by default a new `weft/…` one. It implies `worktree`.
---@field base? string # The branch that it starts from and lands on. It implies `worktree`.
---@field after? integer[] # It waits in Backlog until these cards are Done, then starts with their reports.
---@field persona? string # An id from `weft/personas`, or `none`; by default as the settings say.
---@field sandbox? boolean # Confine its agent; by default as the `sandbox` setting says.
---@field network? boolean # Whether commands in its sandbox reach the network; by default as the settings say.

---More text for an item that is streaming.
---@class weft.Delta
---@field card integer
---@field item integer
---@field text string

---@class weft.Diff
---@field files weft.FileDiff[]
---@field turns integer[] # Those that have uncommitted changes.
---@field since? number # With `unseen`: the time of the last look.
---@field tangles weft.Tangle[]
---@field comments weft.Comment[]
---@field message? string # A draft of the commit message.
---@field patch? string # Where asked for: the bytes of a patch that `git apply` takes, in Base64.
---@field maskedPatch? string # In place of a `patch` that would hold a secret: its text with masks, to be read and never applied.

---@class weft.DiffParams
---@field card? integer
---@field author? string # Instead of a card: the `author` of one of the pile's shares, such as `person` or `unknown`.
---@field turn? integer
---@field unseen? boolean # Only what changed since the last diff with `look`.
---@field since? number # Instead of `unseen`: the `since` of an earlier diff, to read that one again after a look.
---@field look? boolean # The person is looking at it now.
---@field path? string # Only this file, with its two texts.
---@field patch? boolean
---@field unlanded? boolean # All that the card's worktree has and its base lacks, committed or not. Its files have no hunks.

---@class weft.DiskUse
---@field folder string
---@field card? integer # Absent for a spare.
---@field text string # Whose it is, and what became of it.
---@field bytes integer
---@field removable boolean # It is one of those that are removed by default.
---@field removed boolean

---@class weft.DraftPlanParams
---@field goal? string # May be empty only with a document.
---@field document? string # A file that says what is wanted.
---@field path? string # Where the plan goes; by default it is named after the goal.
---@field agent? string
---@field model? string

---@class weft.DropCommentParams
---@field card integer
---@field comment integer

---The card's conversation is open in a program that Weft neither runs nor can stop.
---@class weft.Elsewhere
---@field status "busy"|"waiting"|"idle" # `busy` puts the card in Running and `waiting` in Needs you, whatever its `state`.
---@field pid integer
---@field text string # The same, as a sentence.

---No fields.
---@class weft.Empty

---@class weft.EndProcessParams
---@field pid integer
---@field started? number

---@class weft.EndSessionParams
---@field session? string # The id of an outside agent's holder; by default the caller's own.

---@class weft.Explanation
---@field card integer
---@field text string # Why it is or is not running, in one sentence.
---@field details string[] # What it waits for in turn, and what would move it on.

---@class weft.ExportParams
---@field path string
---@field replace? boolean # Write over a file that is there.

---@class weft.Fact
---@field id integer
---@field text string
---@field path? string # The file, folder or glob that it is about; absent for the whole project.
---@field pinned boolean # Every thread hears it at its start.
---@field forgotten boolean
---@field supersededBy? integer
---@field author weft.Holder
---@field createdAt string
---@field actions weft.Action[]

---@class weft.FactParams
---@field fact integer

---@class weft.Facts
---@field facts weft.Fact[]
---@field more? integer # How many were left out of an agent's list, which is bounded.

---@class weft.FactsParams
---@field path? string # Only those that bear on this file.
---@field search? string
---@field all? boolean # Forgotten and superseded ones too.

---@class weft.FileDiff
---@field folder string
---@field path string
---@field status "added"|"changed"|"deleted"
---@field opaque boolean # Binary, over 2 MiB or secret: it has one hunk and no text.
---@field ignored boolean # No commit can hold it.
---@field added integer
---@field removed integer
---@field hunks weft.Hunk[]
---@field before? string
---@field after? string # The whole file without and with the changes, where `path` was asked for. Other work is left out.

---@class weft.FilesChanged
---@field paths string[] # The real paths of files whose claims, or whose text on disk, may have changed.

---@class weft.FollowPullRequestParams
---@field card integer
---@field pullRequest string # Its number, `#12`, or its address.

---@class weft.GcParams
---@field cards? integer[] # Remove these cards' worktrees. By default, those of cards that are Done or archived, and the spares.
---@field dryRun? boolean # Only report.

---How Weft's last look at GitHub went.
---@class weft.GitHubStatus
---@field state weft.GitHubState
---@field text string # The same as a sentence, with what to do about it.
---@field repository? string # As `owner/name`.
---@field issues "off"|"backlog"|"needs-you"|"run" # Where open issues go.
---@field following weft.Card[] # The cards whose pull requests are followed.
---@field notes string[] # What was left out, and why.
---@field syncedAt? string # When a look last succeeded.
---@field nextAt? string

---@class weft.GrantSecretParams
---@field name string
---@field environment? string
---@field to string
---@field revoke? boolean

---Read it again on `weft/boardChanged`.
---@class weft.Graph
---@field plan? weft.Plan
---@field nodes weft.Node[] # Each after its prerequisites.
---@field lines weft.GraphLine[] # The same, drawn in text.

---@class weft.GraphLine
---@field text string
---@field key? string

---@class weft.GraphParams
---@field path? string # A plan; by default every card that waits for another, or is waited for.

---@class weft.Held
---@field messages string[] # Oldest first, each saying who sent it, with the outsider's words as quoted lines.

---@class weft.HeldParams
---@field card integer
---@field through? integer # The last that the person was shown, as the card's action names it. By default, all.

---Someone who can hold a claim.
---@class weft.Holder
---@field kind "card"|"outside"|"person"
---@field id string
---@field name string

---@class weft.HostStatus
---@field pid integer
---@field version string
---@field folder string
---@field store string
---@field log string
---@field clients integer
---@field turns integer
---@field agents integer

---A change that is kept or rejected as a whole.
---@class weft.Hunk
---@field id string # Stays the same until the hunk itself changes.
---@field symbols string[]
---@field turn? integer # The latest that has a part in it.
---@field inferred boolean # It appeared while the card's command ran, so someone else may have made it.
---@field kept boolean
---@field added integer
---@field removed integer
---@field before weft.LineRange
---@field after weft.LineRange # Its lines in the file's `before` and `after`.
---@field line integer # Where it is in the work tree's file, from 1.
---@field diff string # Its lines, each after a `-`, a `+` or a space.
---@field actions weft.Action[]

---A picture in a prompt or a tool's result.
---@class weft.Image
---@field mediaType "image/png"|"image/jpeg"|"image/gif"|"image/webp"
---@field data string # Base64.

---@class weft.ImportPlanParams
---@field path string # The plan's file.
---@field dryRun? boolean
---@field allowMode? weft.Mode # The loosest mode that a task may ask for; by default that of the settings. Only the person gives it.

---@class weft.ImportSecretsParams
---@field path string # A `.env` file.
---@field environment? string
---@field apply? boolean # Otherwise it is a preview, and nothing is stored.
---@field overwrite? boolean # Store the `different` ones too.

---One entry of a thread. Ids ascend; an item that changes is sent again under its id.
---@class weft.Item
---@field id integer
---@field card integer
---@field turn integer
---@field kind weft.ItemKind
---@field text string # The whole text, or a one-line summary for `tool`, `task` and `command`.
---@field at string
---@field parent? integer # The tool call whose subagent produced it.
---@field sender? string # Of a `user` or `command` item that is not the person's, such as `Rule lint`.
---@field streaming? boolean
---@field images? weft.Image[]
---@field call? weft.Call
---@field todos? weft.Todo[]
---@field task? weft.Task
---@field prompt? weft.Prompt
---@field answer? string # How the prompt ended.

---@class weft.KeepParams
---@field card integer
---@field hunk string
---@field kept? boolean

---@class weft.LandParams
---@field cards? integer[] # Landed in this order.
---@field all? boolean # Every worktree card that has finished and is in Review, in the landing order.
---@field onto? string # A branch that is to be their base from now on.

---@class weft.Landings
---@field outcomes weft.Outcome[] # One card's failure does not keep the next from landing.

---A model cannot be used for now.
---@class weft.Limit
---@field until string # In ISO 8601, with the offset of the client's time zone.
---@field known boolean # Otherwise the agent named no reset, and `until` is when Weft tries again.
---@field text string # The same, as a sentence.

---@class weft.LineRange
---@field start integer # From 0.
---@field end integer # Not included.

---@class weft.ListServicesParams
---@field card? integer # Whose work tree; by default the caller's.
---@field folder? string # The same, as a folder.
---@field everywhere? boolean # Also those of every card's worktree. Not for a card.

---@class weft.ListenParams
---@field address string # `PORT` on loopback, or `IP:PORT`.

---@class weft.LoginParams
---@field agent? string # By default the card's; or else the one that cards are logged out of; or else the usual one.
---@field card? integer

---The `data` of each of Weft's diagnostics.
---@class weft.MarkData
---@field level weft.MarkLevel
---@field holder weft.Holder
---@field symbol string
---@field lines weft.LineRange[] # Each place where the symbol stands.

---One `[mcp_servers.NAME]` of the settings.
---@class weft.McpServer
---@field name string
---@field command? string # As a shell would take it. Absent where it has a `url`.
---@field url? string
---@field file string # The settings file that sets it.
---@field enabled boolean
---@field secrets string[] # The names of those that it takes from the vault, where it is `mcp:NAME`.
---@field lacks string[] # Those of them that have no value, or are not granted to it.
---@field problem? string # Why it cannot start, or why it failed the last time, and what to do.

---@class weft.McpServers
---@field servers weft.McpServer[]

---@class weft.ModelInfo
---@field id string # `AGENT:NAME` or `PROVIDER:NAME`, to pass as a card's `model`.
---@field agent string
---@field provider? string
---@field name string
---@field title string
---@field description? string
---@field limit? weft.Limit

---@class weft.Models
---@field agents weft.AgentInfo[]
---@field models weft.ModelInfo[]

---@class weft.ModelsParams
---@field search? string # Words that must all occur in a model's id, title or description.
---@field refresh? boolean # Ask every agent again. Otherwise only those that have not reported for a day are started.

---@class weft.MoveParams
---@field card integer
---@field column weft.Column
---@field before? integer # In Backlog, the card to stand in front of; by default the end.
---@field withoutCommit? boolean # To Done: close the card and leave its changes uncommitted.
---@field withTangled? boolean # To Done: commit the lines of others that its own are tangled with.

---@class weft.MuteParams
---@field name string # `desktop`, or a target in the person's own settings.
---@field kind weft.NoticeKind
---@field muted boolean

---@class weft.Node
---@field key string
---@field title string
---@field state "planned"|"waiting"|"blocked"|"running"|"reviewing"|"needs-you"|"review"|"done"
---@field text string # The same, in a few words.
---@field after string[] # The keys of its prerequisites.
---@field layer integer # From 0, and past those of all its prerequisites.
---@field lane integer # Its place within the layer.
---@field card? integer
---@field actions weft.Action[]

---@class weft.NotifyTarget
---@field name string
---@field format "desktop"|"slack"|"json"
---@field where? string # The URL's host, or the secret that holds the URL.
---@field kinds weft.NoticeKind[] # Those that are not muted.
---@field problem? string # Why it is told nothing, or why the last notification did not arrive.

---@class weft.NotifyTargets
---@field targets weft.NotifyTarget[]

---@class weft.NotifyTestParams
---@field name? string # By default, every target that is on.

---@class weft.OpenPullRequestParams
---@field card integer
---@field title? string # By default, the card's.
---@field body? string # By default, the agent's last words, and a line that closes the card's issue.
---@field base? string # By default, the base of its worktree.
---@field draft? boolean

---The models and commands are those that the agents last reported; `weft/models` asks them.
---@class weft.Options
---@field models weft.Choice[] # Of every agent, that of the card first.
---@field efforts weft.Choice[]
---@field modes weft.Choice[]
---@field commands weft.Choice[] # Each id is a slash command without its slash.
---@field worktree? "unavailable"|"available"|"suggested"|"default" # Whether a new card can have one. It is `suggested` while the client's tree is busy.

---@class weft.OptionsParams
---@field card? integer # Whose agent's commands to list; by default those of a new card's.

---What started a card, or sent it a message, while nobody was there.
---@class weft.Origin
---@field kind "github"|"schedule"|"webhook"
---@field name string # Which one: `issue #12`, or the name of the schedule or the hook.
---@field url? string

---@class weft.Outcome
---@field card weft.Card
---@field landed boolean
---@field text string # Where it landed, or why it did not.

---An agent, or a person at a terminal, that works in the repository without a card.
---@class weft.OutsideAgent
---@field holder weft.Holder
---@field folder string
---@field intent? string # Its task.
---@field working boolean # False between its turns.
---@field files string[] # The files and globs in which it holds live claims.
---@field blocks? weft.Holder[] # Who waits for it.
---@field startedAt string
---@field actions weft.Action[]

---What the board shows besides its cards.
---@class weft.Overview
---@field outside weft.OutsideAgent[]
---@field paused boolean # Every agent's writes are held.
---@field services? string[] # A line for each dev server that runs. It changes whenever `weft/services` would.
---@field schedules? string[] # A line for each that has yet to end. The overview is sent again whenever `weft/schedules` changes.
---@field copilot? integer # The copilot's card, which no page lists. Later it comes as a changed card.
---@field github? string # What is wrong with GitHub, such as being offline. `weft/githubStatus` has more.

---@class weft.Pad
---@field name string
---@field revision integer
---@field text? string # In a list, only the line that a search matched. Absent after an agent's write.
---@field archived boolean
---@field author weft.Holder
---@field updatedAt string
---@field actions weft.Action[]

---@class weft.PadParams
---@field name string

---@class weft.Pads
---@field pads weft.Pad[]

---@class weft.PadsParams
---@field search? string
---@field archived? boolean

---@class weft.PathParams
---@field path string

---@class weft.Persona
---@field id string
---@field name string
---@field description? string
---@field file string
---@field default boolean # New cards of this project take it.

---@class weft.Personas
---@field personas weft.Persona[]
---@field faults string[] # Why files were refused, each with its path and line.

---@class weft.Pile
---@field total weft.Tally
---@field shares weft.Share[]
---@field order integer[] # The cards with changes, each after those whose lines it rests on.

---@class weft.PinFactParams
---@field fact integer
---@field pinned? boolean

---@class weft.Plan
---@field path string # From the top of the work tree.
---@field file? string # The same in full, to open.
---@field title string
---@field tasks integer
---@field done integer
---@field imported boolean
---@field errors? integer # How many the file of a plan that is not imported has.
---@field changed? boolean # Its file has changed since it was imported, and all else here is as it was then.
---@field run? weft.AutoRun
---@field actions weft.Action[]

---@class weft.PlanCheck
---@field path string
---@field valid boolean
---@field tasks integer
---@field faults weft.PlanFault[]

---@class weft.PlanCommands
---@field untrusted string[] # Show each in full, and send those that the person accepts as `trust`.

---@class weft.PlanDraft
---@field path string
---@field card weft.Card # The card that writes it.

---@class weft.PlanFault
---@field line integer # From 1.
---@field severity "error"|"warning"
---@field text string

---@class weft.PlanImport
---@field path string
---@field dryRun boolean
---@field tasks weft.TaskChange[]
---@field warnings? weft.PlanFault[]

---@class weft.PlanParams
---@field path string # The plan's file.

---A card's place in a plan.
---@class weft.PlanTask
---@field path string
---@field task string
---@field verdict? weft.Verdict # Of its last review.
---@field text string # Where it stands, as a sentence.

---@class weft.PlanTaskParams
---@field path string # The plan's file.
---@field task? string # Only this task, after those that it needs.

---@class weft.Plans
---@field plans weft.Plan[]

---Why a turn failed.
---@class weft.Problem
---@field kind "logged-out"|"rate-limit"|"billing"|"api"|"crashed"|"setup"|"cut-off"|"budget"
---@field text string
---@field advice string # What to do about it.
---@field resetsAt? string # For a rate limit: when it lifts, in ISO 8601 with an offset, if the agent said.
---@field allModels? boolean # For a rate limit: it is the account's, and so holds for every model of the agent.
---@field login? string # The agent whose own login would mend it.

---One that Weft started, or that one of those did.
---@class weft.Process
---@field pid integer
---@field started number # In seconds since 1970. It tells this process from a later one with its pid.
---@field parent? integer # Absent for one that Weft started itself.
---@field kind "agent"|"service"|"command"|"helper"
---@field command string
---@field card? integer
---@field service? string
---@field cpu number # In percent of one core.
---@field memory integer # Resident, in bytes.
---@field actions weft.Action[]

---@class weft.Processes
---@field processes weft.Process[] # By card, each after its parent.
---@field services weft.Service[] # Those that run, in any work tree.

---Something a card asks the person. Ids are never reused.
---@class weft.Prompt
---@field id integer
---@field kind weft.PromptKind
---@field text string
---@field detail? string # The command, the plan, or the tool's input.
---@field diff? string
---@field choices weft.Choice[]
---@field questions? weft.Question[]
---@field secret? weft.WantedSecret

---The pull request that a card follows, as Weft last saw it.
---@class weft.PullRequest
---@field number integer
---@field url string
---@field state "open"|"draft"|"merged"|"closed"
---@field checks? "pending"|"passed"|"failed"
---@field review? "approved"|"changes-requested"
---@field text string # The same, in one line.

---One question of a prompt, or one field of an MCP server's form.
---@class weft.Question
---@field text string
---@field options weft.Choice[] # Free text is accepted too.
---@field multiple boolean

---@class weft.ReadPadParams
---@field name string
---@field revision? integer
---@field section? string # A heading.

---@class weft.RejectParams
---@field card integer
---@field hunk string
---@field reason? string # The agent hears it, with the hunk.

---@class weft.ReplyParams
---@field card integer
---@field text string # Steers a running turn. `++` first queues it, `!!` interrupts, and `!` runs it as a command.
---@field images? weft.Image[]
---@field selection? weft.Selection

---@class weft.RewindParams
---@field card integer
---@field item integer # One of the person's messages that began a turn.
---@field inferred? boolean
---@field text? string # Sent in that message's place.

---@class weft.Rule
---@field name string
---@field text string # When it fires and what it does, as a sentence.
---@field file string
---@field active boolean # False until the project is trusted, or while its skill is off.
---@field problem? string # Why it is not active.

---@class weft.Rules
---@field rules weft.Rule[]

---@class weft.RunPlanParams
---@field path string # The plan's file.
---@field task? string # Only this task, after those that it needs.
---@field trust? string[] # Review commands that the person has seen, and trusts from now on. Any other that is new refuses it.
---@field parallel? integer
---@field steps? integer # How many turns and reviews it may begin.
---@field minutes? number
---@field budget? number

---@class weft.RunSkillParams
---@field card integer
---@field name string
---@field text? string # Goes to the agent after the skill's own words.

---Something that a project's files would have Weft or an agent run.
---@class weft.Runnable
---@field file string
---@field kind "setting"|"hook"|"mcp"|"plugin"
---@field text string
---@field trusted boolean

---How a card that asked for a sandbox is held.
---@class weft.Sandbox
---@field confined boolean # False where no sandbox can be had.
---@field network boolean # Whether its commands reach the network.
---@field text string # The same as a sentence, with the reason where it is unconfined.

---@class weft.Schedule
---@field id integer
---@field name string
---@field prompt string
---@field at? string
---@field cron? string
---@field zone string
---@field card? integer # The card that it wakes.
---@field agent? string
---@field model? string
---@field mode? weft.Mode
---@field persona? string
---@field budget? number
---@field tags string[]
---@field state "active"|"paused"|"ended"
---@field next? string # In ISO 8601, with the offset of its zone.
---@field text string # When it runs and what it does, as a sentence.
---@field status string # Its state and next time, in a few words.
---@field last? weft.ScheduleRun
---@field actions weft.Action[]

---@class weft.ScheduleParams
---@field schedule integer

---@class weft.ScheduleRun
---@field id integer
---@field schedule integer
---@field due string # In ISO 8601, with the offset of the schedule's zone.
---@field outcome weft.RunOutcome
---@field cause weft.RunCause
---@field count integer # How many times in a row, from `due` on, were missed or skipped. Otherwise 1.
---@field card? integer # It may have been deleted since.
---@field when string # `due`, for people.
---@field text string # What happened, as a sentence.

---@class weft.ScheduleRuns
---@field runs weft.ScheduleRun[] # Newest first.

---@class weft.ScheduleRunsParams
---@field schedule? integer # By default, those of all.
---@field limit? integer

---@class weft.Schedules
---@field schedules weft.Schedule[]

---@class weft.Secret
---@field name string
---@field environment string
---@field ending? string # Its last four characters; absent for a value so short that they would give it away.
---@field source "keyring"|"variable"
---@field grants string[] # Whom it reaches: `command:TEXT`, `service:NAME`, `provider:NAME`, `mcp:NAME` or `notify:NAME`.
---@field missing? boolean # Its value cannot be had now: the keyring is locked or has lost it, or its variable is not set.
---@field unmasked? boolean # Its value is too short, or too common a word, to be masked.

---@class weft.SecretParams
---@field name string
---@field environment? string

---@class weft.Secrets
---@field secrets weft.Secret[]
---@field environment string # The one that cards use, and the default of every operation.
---@field problem? string # Why the keyring cannot be used, and what to do instead.

---Names only.
---@class weft.SecretsImport
---@field environment string
---@field new string[]
---@field same string[]
---@field different string[]
---@field missing string[] # In the vault, and not in the file.
---@field stored string[]
---@field warnings string[]

---@class weft.SecretsParams
---@field environment? string # By default all are listed.

---Code that goes with a prompt.
---@class weft.Selection
---@field path string
---@field startLine integer # From 1, like `endLine`, which is included.
---@field endLine integer
---@field text string
---@field symbol? string # The definition around it.
---@field diagnostics? string[]

---@class weft.SendReviewParams
---@field card integer
---@field text? string # Goes above the comments.

---A command that runs on, such as a dev server. There is one of each name in a work tree.
---@class weft.Service
---@field name string
---@field command string
---@field source string # The file in which it was found or set.
---@field folder string # Its work tree.
---@field state "stopped"|"starting"|"running"|"exited" # It is `starting` until it listens. One that `exited` did so by itself.
---@field card? integer # The card that started it, or whose worktree it runs in.
---@field pid? integer
---@field port? integer
---@field url? string
---@field exitCode? integer
---@field actions weft.Action[]

---@class weft.ServiceLogs
---@field service weft.Service
---@field text string
---@field cursor string

---@class weft.ServiceLogsParams
---@field card? integer # Whose work tree; by default the caller's.
---@field folder? string # The same, as a folder.
---@field name? string # May be left out where only one fits.
---@field lines? integer
---@field cursor? string # From an earlier result: only what was printed since.

---@class weft.ServiceParams
---@field card? integer # Whose work tree; by default the caller's.
---@field folder? string # The same, as a folder.
---@field name? string # May be left out where only one fits.

---@class weft.Services
---@field services weft.Service[]
---@field problems? string[] # Why some may be missing.

---@class weft.SetSecretParams
---@field name string
---@field environment? string
---@field value string
---@field grants? string[] # Added to those that it has.
---@field prompt? integer # The `secret` prompt that this answers.

---@class weft.Share
---@field author string # Names its diff in `weft/diff`.
---@field holder? weft.Holder
---@field changes weft.Tally

---@class weft.Skill
---@field name string
---@field description string
---@field source "weft"|"user"|"project"
---@field file string
---@field enabled boolean
---@field actions weft.Action[]

---@class weft.Skills
---@field skills weft.Skill[]
---@field faults string[] # Why files were refused, each with its path and line.

---@class weft.SkillsParams
---@field card? integer # Whose switches to show; by default the project's.

---What one day, model or card accounts for.
---@class weft.Spend
---@field name string # A day as `2026-12-26`, a model's id, or a card's title.
---@field card? integer
---@field deleted? boolean
---@field usage weft.Usage
---@field cost string # As it is to be shown: `$1.20`, `<$0.01`, `unknown` or `$1.20 + unknown`.

---@class weft.StartServiceParams
---@field card? integer # Whose work tree; by default the caller's.
---@field folder? string # The same, as a folder.
---@field name? string # May be left out where only one fits.
---@field restart? boolean # If it runs, stop it first.

---@class weft.Stats
---@field total weft.Spend
---@field days weft.Spend[] # Oldest first, with those on which nothing was spent.
---@field models weft.Spend[] # Dearest first, like `cards`.
---@field cards weft.Spend[]
---@field today weft.Spend # In all of the user's repositories, which is what the daily budget counts.
---@field dailyBudget? number

---@class weft.StatsParams
---@field days? integer # How many of the client's local days, today included.
---@field everywhere? boolean # All of the user's repositories, with no list of cards.

---One run of an implementing thread, or of a review.
---@class weft.Step
---@field card integer
---@field round integer
---@field kind "work"|"command"|"reviewer"
---@field reviewer? integer # The reviewer's own card, which is archived afterwards.
---@field prompt string
---@field report? string
---@field verdict? weft.Verdict
---@field beganAt string
---@field endedAt? string

---@class weft.Steps
---@field steps weft.Step[]

---@class weft.StepsParams
---@field card? integer
---@field path? string # Instead of a card: every task of this plan.

---@class weft.StopTaskParams
---@field card integer
---@field task string

---@class weft.SwitchSkillParams
---@field card? integer # Whose switches to show; by default the project's.
---@field name string
---@field enabled boolean

---Uncommitted lines.
---@class weft.Tally
---@field files integer
---@field added integer
---@field removed integer

---Why a file's lines cannot be committed alone.
---@class weft.Tangle
---@field path string
---@field authors string[]
---@field text string

---A subagent or a background command.
---@class weft.Task
---@field id string
---@field kind "subagent"|"command"
---@field title string
---@field status "running"|"done"|"failed"|"stopped"

---@class weft.TaskChange
---@field task string
---@field title string
---@field change "new"|"updated"|"same"|"kept"|"dropped" # A task that has begun is `kept` as it was. One that left the file is `dropped`.
---@field card? integer

---@class weft.TerminalParams
---@field card integer
---@field stop? boolean # Stop its turn first. Otherwise a card in a turn is refused.

---@class weft.ThreadChanged
---@field items weft.Item[] # New or changed. Apply these before `deltas`.
---@field deltas weft.Delta[]

---@class weft.ThreadPage
---@field card weft.Card
---@field items weft.Item[] # The newest items before the cursor, oldest first.
---@field next? string # The cursor of the older page.

---@class weft.ThreadParams
---@field card integer
---@field limit? integer
---@field cursor? string

---One entry of the agent's own to-do list.
---@class weft.Todo
---@field text string
---@field status "pending"|"active"|"done"

---@class weft.Transferred
---@field path string
---@field cards integer
---@field items integer # Of all threads.
---@field files integer # Those with a journal in the ledger.
---@field plans integer
---@field facts integer
---@field pads integer
---@field schedules integer
---@field webhooks integer
---@field contents string # The counts in words, such as `2 cards, 1 plan`.
---@field notes string[] # What stayed behind, or is left for the person to do.

---Why the card's work was not committed, landed or pushed.
---@class weft.Trouble
---@field kind "tangled"|"check"|"hook"|"git"|"push"|"conflict"|"blocked" # A `conflict` is with the base branch. A landing is `blocked` by uncommitted work where it lands.
---@field text string
---@field output? string # The end of what the check, the hook or git printed.

---@class weft.Trust
---@field file string
---@field trusted boolean
---@field settings string[] # The settings in the file that need trust.
---@field runs weft.Runnable[] # All that needs trust, those settings included.
---@field digest? string
---@field due boolean # Something is not trusted, and the person has not been asked about it.

---@class weft.TrustFolderParams
---@field path string
---@field access? "read"|"write"
---@field card? integer
---@field revoke? boolean

---@class weft.TrustParams
---@field revoke? boolean
---@field decline? boolean # Go on without what is not trusted yet, and be asked no more until it changes.
---@field digest? string # From `weft/trustStatus`: refuse if the project has changed since that was shown.

---Cards reach it, and all below it, without asking.
---@class weft.TrustedFolder
---@field path string # Its real path.
---@field access "read"|"write" # `write` includes reading.
---@field card? integer # The only card that it is trusted for; absent for every card of this repository.

---@class weft.TrustedFolders
---@field folders weft.TrustedFolder[]

---@class weft.UndoParams
---@field cards integer[]
---@field turn? integer # Only this turn, of one card.
---@field inferred? boolean # Confirms the undoing of inferred changes, without which an undo that has any is refused.

---@class weft.Undone
---@field paths string[]
---@field notes string[]

---@class weft.UpdateCardParams
---@field card integer
---@field title? string
---@field tags? string[]
---@field starred? boolean
---@field unread? boolean
---@field agent? string # Hands the card to that agent, with a summary of the thread.
---@field model? string # `default` returns to the agent's own choice. Another agent's model hands the card to that agent.
---@field effort? weft.Effort
---@field mode? weft.Mode
---@field budget? number # 0 is no budget. A card that its budget had paused carries on, if this leaves it room.
---@field after? integer[] # Replaces its prerequisites. A loop is refused.
---@field persona? string
---@field sandbox? boolean
---@field network? boolean

---What a card has spent.
---@class weft.Usage
---@field costUsd number
---@field inputTokens integer # Cached input included.
---@field outputTokens integer
---@field unpricedTokens? integer # Those of the tokens whose price is unknown, and which `costUsd` therefore leaves out.

---@class weft.ValidatePlanParams
---@field path string # The plan's file.
---@field text? string # Checked in place of the file.

---@class weft.WaitParams
---@field cards? integer[] # By default every card.
---@field timeout? number # In seconds.

---@class weft.WaitResult
---@field cards weft.Card[]
---@field timedOut boolean

---Why a card is not making progress.
---@class weft.Waiting
---@field reason "claim"|"unsaved"|"slot"|"prerequisite"|"limit"|"paused"|"worktree"
---@field on weft.Holder[]
---@field text? string # The same, as a sentence.
---@field until? string # For a limit: when the card goes on, in ISO 8601 with the offset of the client's time zone.
---@field blocked? boolean # A prerequisite has failed, was stopped or is gone, so waiting alone will not do.

---Ask for its value in a hidden field, and send that to `weft/setSecret` with the prompt's id.
---@class weft.WantedSecret
---@field name string
---@field environment string

---@class weft.WatchParams
---@field board? boolean
---@field threads? integer[]
---@field files? boolean

---@class weft.Webhook
---@field name string
---@field prompt string
---@field filter? string # CEL over `body` and `headers`. A delivery for which it is false is dropped. Empty for none.
---@field payload? string # CEL for what the agent gets in place of the body. Empty for none.
---@field title? string # CEL for a new card's title. Empty for none.
---@field card? integer # The card to feed. With 0, or by default, each delivery starts a card.
---@field agent? string
---@field model? string
---@field mode? weft.Mode
---@field budget? number
---@field enabled boolean
---@field github boolean # Also accept what GitHub signs with the token.
---@field url string
---@field last? string # How this host answered the last request to it.

---@class weft.WebhookParams
---@field name string

---@class weft.WebhookRun
---@field id integer
---@field webhook string
---@field receivedAt string
---@field delivery? string # The sender's id for it.
---@field state "waiting"|"started"|"fed"|"failed"
---@field card? integer
---@field problem? string # Why it waits, or failed.

---@class weft.WebhookRuns
---@field runs weft.WebhookRun[]

---@class weft.WebhookRunsParams
---@field name? string
---@field limit? integer

---@class weft.WebhookToken
---@field webhook weft.Webhook
---@field token string # It cannot be had again.

---@class weft.Webhooks
---@field webhooks weft.Webhook[]
---@field address? string # Where the host listens, if it does.
---@field problem? string # Why it does not, although a webhook is on.

---A card's own checkout.
---@class weft.Worktree
---@field state "planned"|"ready"|"missing"|"switched"|"removed" # A `planned` one is made as the card's first turn begins, and a `removed` one as its next does.
---@field branch string
---@field base string # The branch that it lands on.
---@field folder? string # Absent while there is none to open.
---@field name? string # For databases and Compose projects.
---@field port? integer # The first of its ten.
---@field notice? string # What was done to it by hand, and what to do now.
---@field saved? string # The ref that holds the work which had not landed when it was removed.
---@field unlanded? weft.Tally # All that its base lacks, committed or not.
---@field convergence? weft.Convergence

---@class weft.WritePadParams
---@field name string
---@field text string
---@field section? string # Write only under this heading.
---@field append? boolean
---@field revision? integer # The one that was read, or 0 for a new pad. Refused if what it replaces has changed since.
---@field merge? boolean # Merge with later changes to other lines.

return {
  requests = {
    ---Record a lasting fact for later threads. (weft.AddFactParams -> weft.Fact)
    addFact = "weft/addFact",
    ---Run a prompt once, or by cron. (weft.AddScheduleParams -> weft.Schedule)
    addSchedule = "weft/addSchedule",
    ---Add a webhook, and listen for it. (weft.AddWebhookParams -> weft.WebhookToken)
    addWebhook = "weft/addWebhook",
    ---Say whether Claude Code conversations become cards, and make those. (weft.AdoptParams -> weft.Adopted)
    adopt = "weft/adopt",
    ---Count the Claude Code conversations that could become cards. (weft.AdoptionParams -> weft.Adoption)
    adoption = "weft/adoption",
    ---Answer a prompt. One that has ended is refused. (weft.AnswerParams -> weft.Card)
    answer = "weft/answer",
    ---Take a card off the board, keeping its thread. (weft.CardParams -> weft.Card)
    archive = "weft/archive",
    ---Put a scratchpad away, or bring it back. (weft.ArchivePadParams -> weft.Pad)
    archivePad = "weft/archivePad",
    ---Give a hunk to another author. (weft.AssignParams -> weft.Empty)
    assign = "weft/assign",
    ---Name who is behind a line, committed or not. (weft.BlameParams -> weft.Blame)
    blame = "weft/blame",
    ---List a page of the board's cards. (weft.BoardParams -> weft.BoardPage)
    board = "weft/board",
    ---Read one card. (weft.CardParams -> weft.Card)
    card = "weft/card",
    ---Change a webhook. (weft.ChangeWebhookParams -> weft.Webhook)
    changeWebhook = "weft/changeWebhook",
    ---List the entries that threads have recorded. (weft.Empty -> weft.Changelog)
    changelog = "weft/changelog",
    ---List who is working on, or has changed, which symbols. (weft.Empty -> weft.Claims)
    claims = "weft/claims",
    ---Add a comment to the card's unsent review. (weft.CommentParams -> weft.Comment)
    comment = "weft/comment",
    ---Commit exactly a card's own lines, leaving all other work in the tree as it is. Use it, not git commit. (weft.CommitParams -> weft.Committed)
    commit = "weft/commit",
    ---List a card's fellow attempts, with their changes, checks and cost. (weft.CardParams -> weft.Cards)
    compare = "weft/compare",
    ---Trial-merge each worktree with its base and with the others. (weft.ConvergeParams -> weft.Converged)
    converge = "weft/converge",
    ---Open the copilot's thread, which is read and answered like a card's. (weft.CopilotParams -> weft.Card)
    copilot = "weft/copilot",
    ---Start a thread, or put it in Backlog. (weft.CreateCardParams -> weft.Card)
    createCard = "weft/createCard",
    ---Delete a card and its thread. Its edits stay. (weft.CardParams -> weft.Empty)
    delete = "weft/delete",
    ---Read one card's own uncommitted changes. (weft.DiffParams -> weft.Diff)
    diff = "weft/diff",
    ---Have an agent write a plan. (weft.DraftPlanParams -> weft.PlanDraft)
    draftPlan = "weft/draftPlan",
    ---Take an unsent comment back. (weft.DropCommentParams -> weft.Empty)
    dropComment = "weft/dropComment",
    ---Dismiss the outside messages that wait for you. (weft.HeldParams -> weft.Card)
    dropHeld = "weft/dropHeld",
    ---End a listed process, and those that it started. (weft.EndProcessParams -> weft.Processes)
    endProcess = "weft/endProcess",
    ---Take an outside agent off the board, and end its live claims. (weft.EndSessionParams -> weft.Empty)
    endSession = "weft/endSession",
    ---Say why a card is or is not running. (weft.CardParams -> weft.Explanation)
    explain = "weft/explain",
    ---Write the whole board to a file. (weft.ExportParams -> weft.Transferred)
    exportBoard = "weft/exportBoard",
    ---List the project's facts. (weft.FactsParams -> weft.Facts)
    facts = "weft/facts",
    ---Point a card at a pull request that exists. (weft.FollowPullRequestParams -> weft.Card)
    followPullRequest = "weft/followPullRequest",
    ---Stop telling agents a fact. It can be restored. (weft.FactParams -> weft.Fact)
    forgetFact = "weft/forgetFact",
    ---Measure the worktrees, and remove some. Unlanded work is saved. (weft.GcParams -> weft.Collected)
    gc = "weft/gc",
    ---Say how the last look at GitHub went. (weft.Empty -> weft.GitHubStatus)
    githubStatus = "weft/githubStatus",
    ---Grant a secret, or take that back. (weft.GrantSecretParams -> weft.Secret)
    grantSecret = "weft/grantSecret",
    ---Read a plan's tasks, or cards' dependencies, as a graph. (weft.GraphParams -> weft.Graph)
    graph = "weft/graph",
    ---Read the outside messages that wait for you. (weft.HeldParams -> weft.Held)
    held = "weft/held",
    ---Describe the host. (weft.Empty -> weft.HostStatus)
    hostStatus = "weft/hostStatus",
    ---Fill an empty board from an exported file. (weft.PathParams -> weft.Transferred)
    importBoard = "weft/importBoard",
    ---Make or update a Backlog card for each task, or for none. (weft.ImportPlanParams -> weft.PlanImport)
    importPlan = "weft/importPlan",
    ---Compare a `.env` file with the vault, or import it. (weft.ImportSecretsParams -> weft.SecretsImport)
    importSecrets = "weft/importSecrets",
    ---Move a card and its own changes out of the shared tree, into a worktree. (weft.CardParams -> weft.Card)
    isolate = "weft/isolate",
    ---Mark a hunk as accepted. (weft.KeepParams -> weft.Empty)
    keep = "weft/keep",
    ---Commit, rebase, check and fast-forward; then Done. (weft.LandParams -> weft.Landings)
    land = "weft/land",
    ---Choose the webhooks' address. (weft.ListenParams -> weft.Webhooks)
    listenForWebhooks = "weft/listenForWebhooks",
    ---Say that the login ended well: the cards that it had stopped carry on. (weft.LoginParams -> weft.Cards)
    loggedIn = "weft/loggedIn",
    ---Get the agent's own login command, for a terminal. (weft.LoginParams -> weft.Continuation)
    login = "weft/login",
    ---List the MCP servers that every agent is given. (weft.Empty -> weft.McpServers)
    mcpServers = "weft/mcpServers",
    ---List the agents, and the models of those installed. (weft.ModelsParams -> weft.Models)
    models = "weft/models",
    ---Move a card. Done checks and commits, or lands, its work first. (weft.MoveParams -> weft.Card)
    move = "weft/move",
    ---Mute or unmute a kind, for one target. (weft.MuteParams -> weft.NotifyTargets)
    muteNotices = "weft/muteNotices",
    ---List where notifications go. (weft.Empty -> weft.NotifyTargets)
    notifyTargets = "weft/notifyTargets",
    ---Send a test notification, once. (weft.NotifyTestParams -> weft.NotifyTargets)
    notifyTest = "weft/notifyTest",
    ---Push a card's work, open a pull request and follow it. (weft.OpenPullRequestParams -> weft.Card)
    openPullRequest = "weft/openPullRequest",
    ---List the models, efforts, modes and slash commands. (weft.OptionsParams -> weft.Options)
    options = "weft/options",
    ---List a scratchpad's revisions, newest first. (weft.PadParams -> weft.Pads)
    padHistory = "weft/padHistory",
    ---List or search the shared scratchpads. (weft.PadsParams -> weft.Pads)
    pads = "weft/pads",
    ---Hold every agent's writes until `weft/resume`. (weft.Empty -> weft.Overview)
    pause = "weft/pause",
    ---Let a schedule's times pass. (weft.ScheduleParams -> weft.Schedule)
    pauseSchedule = "weft/pauseSchedule",
    ---List the personas. (weft.Empty -> weft.Personas)
    personas = "weft/personas",
    ---Keep this attempt. The others are stopped, saved and archived. (weft.CardParams -> weft.Card)
    pick = "weft/pick",
    ---Count the uncommitted lines, by author. (weft.Empty -> weft.Pile)
    pile = "weft/pile",
    ---Have every thread hear a fact at its start. (weft.PinFactParams -> weft.Fact)
    pinFact = "weft/pinFact",
    ---List the commands that running a plan needs trust for. (weft.PlanTaskParams -> weft.PlanCommands)
    planCommands = "weft/planCommands",
    ---List the repository's plans. (weft.Empty -> weft.Plans)
    plans = "weft/plans",
    ---List all that Weft started, with CPU and memory. (weft.Empty -> weft.Processes)
    processes = "weft/processes",
    ---Commit what a card has left, and push it to its pull request. (weft.CardParams -> weft.Card)
    pushPullRequest = "weft/pushPullRequest",
    ---Read a scratchpad, or one section. (weft.ReadPadParams -> weft.Pad)
    readPad = "weft/readPad",
    ---Take back the card's last undo, rewind or rejection. (weft.CardParams -> weft.Undone)
    redo = "weft/redo",
    ---Undo one hunk, and tell the agent. (weft.RejectParams -> weft.Undone)
    reject = "weft/reject",
    ---Remove a schedule and its record of runs. Its cards stay. (weft.ScheduleParams -> weft.Empty)
    removeSchedule = "weft/removeSchedule",
    ---Delete a secret and its grants. (weft.SecretParams -> weft.Secrets)
    removeSecret = "weft/removeSecret",
    ---Remove a webhook. Its cards stay. (weft.WebhookParams -> weft.Empty)
    removeWebhook = "weft/removeWebhook",
    ---Send a message to a thread. (weft.ReplyParams -> weft.Card)
    reply = "weft/reply",
    ---Bring a card back from the archive. (weft.CardParams -> weft.Card)
    restore = "weft/restore",
    ---Bring back a forgotten or superseded fact. (weft.FactParams -> weft.Fact)
    restoreFact = "weft/restoreFact",
    ---End a pause, and accept the branch that is checked out. (weft.Empty -> weft.Overview)
    resume = "weft/resume",
    ---Continue every stopped or failed card. (weft.Empty -> weft.Cards)
    resumeAll = "weft/resumeAll",
    ---End a schedule's pause. (weft.ScheduleParams -> weft.Schedule)
    resumeSchedule = "weft/resumeSchedule",
    ---Send the last turn's message again. (weft.CardParams -> weft.Card)
    retry = "weft/retry",
    ---Undo back to a message, and fork the conversation there. (weft.RewindParams -> weft.Undone)
    rewind = "weft/rewind",
    ---Replace a webhook's token. (weft.WebhookParams -> weft.WebhookToken)
    rotateWebhook = "weft/rotateWebhook",
    ---List the rules. (weft.Empty -> weft.Rules)
    rules = "weft/rules",
    ---Start a card from Backlog, or tell its agent to continue. (weft.CardParams -> weft.Card)
    run = "weft/run",
    ---Try a card's model before its limit resets, or let the card go past its budget once. (weft.CardParams -> weft.Card)
    runAnyway = "weft/runAnyway",
    ---Import a plan, and run its tasks as they become ready. (weft.RunPlanParams -> weft.Plan)
    runPlan = "weft/runPlan",
    ---Run a schedule now, besides its set times. (weft.ScheduleParams -> weft.ScheduleRun)
    runSchedule = "weft/runSchedule",
    ---Send a skill to a thread. (weft.RunSkillParams -> weft.Card)
    runSkill = "weft/runSkill",
    ---Save a file's unsaved text, so that cards held by it go on. (weft.PathParams -> weft.Empty)
    save = "weft/save",
    ---List runs, missed ones too. (weft.ScheduleRunsParams -> weft.ScheduleRuns)
    scheduleRuns = "weft/scheduleRuns",
    ---List the schedules. (weft.Empty -> weft.Schedules)
    schedules = "weft/schedules",
    ---List the vault's secrets, without their values. (weft.SecretsParams -> weft.Secrets)
    secrets = "weft/secrets",
    ---Give the agent the outside messages that wait for you. (weft.HeldParams -> weft.Card)
    sendHeld = "weft/sendHeld",
    ---Send the comments as the card's next turn. (weft.SendReviewParams -> weft.Card)
    sendReview = "weft/sendReview",
    ---Send a refused commit's output to the thread. (weft.CardParams -> weft.Card)
    sendTrouble = "weft/sendTrouble",
    ---Read what a dev server has printed. (weft.ServiceLogsParams -> weft.ServiceLogs)
    serviceLogs = "weft/serviceLogs",
    ---List the project's dev servers, and which of them run. (weft.ListServicesParams -> weft.Services)
    services = "weft/services",
    ---Store a secret in the keyring. (weft.SetSecretParams -> weft.Secret)
    setSecret = "weft/setSecret",
    ---List the skills, and which are on. (weft.SkillsParams -> weft.Skills)
    skills = "weft/skills",
    ---Run one prompt as several cards, each in a worktree. (weft.AttemptsParams -> weft.Cards)
    startAttempts = "weft/startAttempts",
    ---Start a dev server, unless it runs already, and wait for its URL. Unlike a shell's background command, it outlives the turn. (weft.StartServiceParams -> weft.Service)
    startService = "weft/startService",
    ---Add up spend and tokens by day, model and card. (weft.StatsParams -> weft.Stats)
    stats = "weft/stats",
    ---List the prompt, report and verdict of each unattended run. (weft.StepsParams -> weft.Steps)
    steps = "weft/steps",
    ---End the card's turn and all its processes. (weft.CardParams -> weft.Card)
    stop = "weft/stop",
    ---Stop every turn, then the host. (weft.Empty -> weft.Empty)
    stopHost = "weft/stopHost",
    ---Start no more of a plan's tasks. (weft.PlanParams -> weft.Plan)
    stopPlan = "weft/stopPlan",
    ---Stop a dev server. (weft.ServiceParams -> weft.Service)
    stopService = "weft/stopService",
    ---Stop one subagent or background command. (weft.StopTaskParams -> weft.Card)
    stopTask = "weft/stopTask",
    ---Switch a skill for a card or a project. (weft.SwitchSkillParams -> weft.Skills)
    switchSkill = "weft/switchSkill",
    ---Look at issues and pull requests now. (weft.Empty -> weft.GitHubStatus)
    syncGithub = "weft/syncGithub",
    ---Get the command that continues a card in a terminal. (weft.TerminalParams -> weft.Continuation)
    terminal = "weft/terminal",
    ---Read a page of a thread, newest page first. (weft.ThreadParams -> weft.ThreadPage)
    thread = "weft/thread",
    ---Trust what the project would run, as it is now. (weft.TrustParams -> weft.Trust)
    trust = "weft/trust",
    ---Let cards reach a folder, or take that back. (weft.TrustFolderParams -> weft.TrustedFolders)
    trustFolder = "weft/trustFolder",
    ---Say what the project would run, and if it is trusted. (weft.Empty -> weft.Trust)
    trustStatus = "weft/trustStatus",
    ---List the folders that cards may reach outside their own. (weft.Empty -> weft.TrustedFolders)
    trustedFolders = "weft/trustedFolders",
    ---Take cards' uncommitted changes out, keeping everyone else's. (weft.UndoParams -> weft.Undone)
    undo = "weft/undo",
    ---Stop following a card's pull request, which stays as it is. (weft.CardParams -> weft.Card)
    unfollowPullRequest = "weft/unfollowPullRequest",
    ---Change the fields given, mid-turn too. (weft.UpdateCardParams -> weft.Card)
    updateCard = "weft/updateCard",
    ---Check a plan file, naming each fault's line. (weft.ValidatePlanParams -> weft.PlanCheck)
    validatePlan = "weft/validatePlan",
    ---Return once no card is in Running, or on its way to Done. (weft.WaitParams -> weft.WaitResult)
    wait = "weft/wait",
    ---Replace what this connection is notified about. (weft.WatchParams -> weft.Empty)
    watch = "weft/watch",
    ---List deliveries, newest first. (weft.WebhookRunsParams -> weft.WebhookRuns)
    webhookRuns = "weft/webhookRuns",
    ---List the webhooks. (weft.Empty -> weft.Webhooks)
    webhooks = "weft/webhooks",
    ---Write a scratchpad, or one section. (weft.WritePadParams -> weft.Pad)
    writePad = "weft/writePad",
  },
  notifications = {
    ---Cards changed, while watching the board. (weft.BoardChanged)
    boardChanged = "weft/boardChanged",
    ---A watched thread changed. (weft.ThreadChanged)
    threadChanged = "weft/threadChanged",
    ---Files changed, while watching files. (weft.FilesChanged)
    filesChanged = "weft/filesChanged",
    ---Not public. Weft's own editor clients are to save this file. (weft.PathParams)
    saveBuffer = "_weft/saveBuffer",
  },
  ---@type { id: weft.Column, title: string }[]
  columns = {
    { id = "backlog", title = "Backlog" },
    { id = "running", title = "Running" },
    { id = "needs-you", title = "Needs you" },
    { id = "review", title = "Review" },
    { id = "done", title = "Done" },
  },
  limits = {
    MESSAGE_BYTES = 67108864,
    PROMPT_BYTES = 1048576,
    IMAGE_BYTES = 5242880,
    PARSED_FILE_BYTES = 2097152,
    PAGE_SIZE = 500,
    ATTEMPTS = 4,
    RULES = 50,
    MATCHED_CHARACTERS = 20000,
    SKILL_BYTES = 65536,
    SECRET_BYTES = 16384,
    SECRETS = 500,
    DOTENV_BYTES = 1048576,
    MCP_START_SECONDS = 60,
    FACTS = 1000,
    FACT_CHARACTERS = 1000,
    FACT_NOTE_CHARACTERS = 7000,
    FACT_TURN_CHARACTERS = 21000,
    PADS = 200,
    PAD_BYTES = 131072,
    PAD_LINES = 5000,
    PAD_REVISIONS = 100,
    PLAN_BYTES = 262144,
    PLAN_LINES = 10000,
    PLAN_TASKS = 200,
    PLAN_FRONT_MATTER_BYTES = 8192,
    PLAN_CONTEXT_BYTES = 32768,
    PLAN_PATH_LENGTH = 1000,
    GRAPH_CARDS = 2000,
    WEBHOOKS = 50,
    WEBHOOK_BYTES = 262144,
    WEBHOOK_PROMPT_CHARACTERS = 20000,
    WEBHOOK_REQUESTS_A_MINUTE = 300,
    WEBHOOK_RUNS_A_MINUTE = 30,
    WEBHOOK_BACKLOG = 100,
    WEBHOOK_RUNS = 10000,
    WEBHOOK_CONNECTIONS = 64,
    WEBHOOK_SENDER_SECONDS = 10,
    EXPRESSION_CHARACTERS = 2000,
    EXPRESSION_SECONDS = 8,
  },
}
