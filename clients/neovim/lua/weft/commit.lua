-- The buffer in which a commit's message is edited. `:w` commits.

local Notepad = require("weft.notepad")
local answers = require("weft.answers")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")
local windows = require("weft.windows")

local STATUSES = { added = "new file:", changed = "modified:", deleted = "deleted:" }

---What some cards' diffs come to together.
---@class weft.Outlook
---@field message string
---@field files weft.FileDiff[]
---@field tangles weft.Tangle[]
---@field inferred string[] Paths.

---@class weft.CommitDraft: weft.View
---@field package repository weft.Repository
---@field package buffer integer
---@field package cards integer[]
---@field package notepad weft.Notepad
---@field package drafted? string
---@field package busy? boolean
local Commit = {}
Commit.__index = Commit

---@param repository weft.Repository
---@param cards integer[]
---@param callback fun(problem: string?, outlook: weft.Outlook)
local function look(repository, cards, callback)
  local outlook, drafts = { files = {}, tangles = {}, inferred = {} }, {}
  local function is_other(author)
    return not vim.list_contains(cards, tonumber(author:match("^card:(%d+)$")))
  end
  local function ask(index)
    if not cards[index] then
      outlook.message = table.concat(drafts, "\n\n")
      return callback(nil, outlook)
    end
    repository.connection:request(requests.diff, { card = cards[index] }, function(problem, diff)
      if problem then
        return callback(problem, outlook)
      end
      table.insert(drafts, diff.message)
      for _, file in ipairs(diff.files) do
        table.insert(outlook.files, file)
        local inferred = vim.iter(file.hunks):any(function(hunk)
          return hunk.inferred
        end)
        outlook.inferred[#outlook.inferred + 1] = inferred and not file.ignored and file.path or nil
      end
      for _, tangle in ipairs(diff.tangles) do
        outlook.tangles[#outlook.tangles + 1] = vim.iter(tangle.authors):any(is_other) and tangle or nil
      end
      ask(index + 1)
    end)
  end
  ask(1)
end

---@param repository weft.Repository
---@param label string
---@param choices [string, fun()][]
---@param cancelled fun()
local function choose(repository, label, choices, cancelled)
  local options = vim.tbl_map(function(choice)
    return { title = choice[1], press = choice[2] }
  end, choices)
  answers.pick(repository, label, options, cancelled)
end

---Commit, after asking about tangles and inferred lines unless `params` has the answer.
---@param repository weft.Repository
---@param params weft.CommitParams
---@param callback fun(problem: string?, committed: weft.Committed?) Gets neither if the person backs out.
function Commit.run(repository, params, callback)
  local function again(changes)
    return function()
      Commit.run(repository, vim.tbl_extend("force", params, changes), callback)
    end
  end
  look(repository, params.cards, function(problem, outlook)
    if problem then
      return callback(problem)
    elseif #outlook.inferred > 0 and params.withoutInferred == nil then
      return choose(repository, "Inferred from a command: " .. table.concat(outlook.inferred, ", "), {
        { "Commit them too", again({ withoutInferred = false }) },
        { "Leave them out", again({ withoutInferred = true }) },
      }, callback)
    elseif #outlook.tangles > 0 and not params.withTangled then
      local together, others = vim.deepcopy(params.cards) or {}, {}
      for _, tangle in ipairs(outlook.tangles) do
        for _, author in ipairs(tangle.authors) do
          local card = tonumber(author:match("^card:(%d+)$"))
          if card and not vim.list_contains(together, card) then
            together[#together + 1], others[#others + 1] = card, "#" .. card
          end
        end
      end
      return choose(repository, outlook.tangles[1].text, {
        { "Take just those lines along", again({ withTangled = true }) },
        others[1]
          and { "Commit together with all of " .. table.concat(others, ", "), again({ cards = together }) },
      }, callback)
    end
    repository.connection:request(requests.commit, params, callback)
  end)
end

---@param repository weft.Repository
---@param cards integer[]
---@param committed weft.Committed
function Commit.announce(repository, cards, committed)
  local made = vim.tbl_map(function(commit)
    return ("%s (%s)"):format(commit.id:sub(1, 8), text.count(#commit.paths, "file"))
  end, committed.commits)
  messages.report(("Committed %s."):format(table.concat(made, ", ")), committed.notes)
  local review = require("weft.review").of(repository, cards[1])
  if review then
    review:finish()
  end
end

---@param content string
---@return string
local function message_in(content)
  return vim.trim(table.concat(
    vim.tbl_filter(function(line)
      return not (line .. " "):match("^#%s")
    end, text.lines(content)),
    "\n"
  ))
end

---@param repository weft.Repository
---@param buffer integer
---@param cards integer[]
---@return weft.CommitDraft
function Commit.new(repository, buffer, cards)
  local self = setmetatable({ repository = repository, buffer = buffer, cards = cards }, Commit)
  self.notepad = Notepad.new(repository, buffer, {
    name = "commit-" .. table.concat(cards, "+"),
    filetype = "gitcommit",
    write = function()
      self:write()
    end,
    entered = function()
      self:board_changed()
      self:describe()
    end,
    -- A draft that was left as it came gives way to a newer one.
    worth_keeping = function(content)
      return message_in(content) ~= self.drafted and message_in(content) or ""
    end,
  })
  return self
end

function Commit:close()
  self.notepad:close()
end

function Commit:connected()
  self:board_changed()
end

function Commit:board_changed()
  windows.set_bar(self.buffer, {
    { (" Commit #%s  "):format(table.concat(self.cards, ", #")) },
    self.busy and { "Committing…", "WeftRunning" } or { ":w commits, :q leaves it for later", "WeftMuted" },
  })
end

---Write what would be committed below the message.
---@package
---@param refusal? string
function Commit:describe(refusal)
  look(self.repository, self.cards, function(problem, outlook)
    if self.notepad.closed then
      return
    end
    local notes = {}
    local function add(paragraph)
      vim.list_extend(notes, text.lines(paragraph))
      table.insert(notes, "")
    end
    if refusal or problem then
      add("Not committed. " .. text.without_colours(refusal or problem or ""))
    end
    for _, tangle in ipairs(refusal and {} or outlook.tangles) do
      add(tangle.text)
    end
    table.insert(
      notes,
      #outlook.files > 0 and "Changes to be committed:" or "There are no uncommitted changes."
    )
    for _, file in ipairs(outlook.files) do
      local remark = file.ignored and ", left out as git ignores it"
        or vim.list_contains(outlook.inferred, file.path) and ", inferred from a command"
        or ""
      table.insert(
        notes,
        ("\t%-11s %s  %s%s"):format(
          STATUSES[file.status] or file.status,
          text.one_line(file.path),
          text.changes(file),
          remark
        )
      )
    end
    local typed, lines = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false), { "" }
    local message = message_in(self.notepad:content())
    if not problem and (message == "" or message == self.drafted) then
      typed, self.drafted = {}, message_in(outlook.message)
      lines = vim.list_extend(text.lines(outlook.message), lines)
    end
    -- The person may be typing already, so their lines stay as they are.
    while #typed > 0 and message_in(typed[#typed]) == "" do
      table.remove(typed)
    end
    for _, note in ipairs(notes) do
      table.insert(lines, note:match("^%S") and "# " .. note or "#" .. note)
    end
    self.notepad:replace(#typed, lines)
  end)
end

---@package
function Commit:write()
  local message = message_in(self.notepad:content())
  if self.busy or message == "" then
    return messages.fail(self.busy and "The commit is still on its way." or "The commit message is empty.")
  end
  self.busy = true
  self:board_changed()
  Commit.run(self.repository, { cards = self.cards, message = message }, function(problem, committed)
    self.busy = false
    -- Windows must not change inside the `:w`, or `:wq` would close the wrong one.
    vim.schedule(function()
      self:ended(message, problem, committed)
    end)
  end)
  Notepad.wait_before_exit(function()
    return not self.busy
  end)
end

---@package
---@param message string
---@param problem? string
---@param committed? weft.Committed
function Commit:ended(message, problem, committed)
  if not self.notepad.closed then
    self:board_changed()
  end
  if committed then
    -- What was typed while the hooks ran is in no commit, and stays.
    if self.notepad.closed or message_in(self.notepad:content()) == message then
      pcall(vim.api.nvim_buf_delete, self.buffer, { force = true })
      self.notepad:discard()
    end
    Commit.announce(self.repository, self.cards, committed)
  elseif problem then
    messages.say("Not committed: " .. problem, vim.log.levels.ERROR)
    self:describe(problem)
  end
end

return Commit
