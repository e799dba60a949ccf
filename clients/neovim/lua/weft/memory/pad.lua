-- A scratchpad as a Markdown buffer. `:w` compares and swaps, and typed text is never replaced.

local answers = require("weft.answers")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")
local windows = require("weft.windows")

local FOLLOW_MS = 2000
local PATIENCE_MS = 5000

---@class weft.PadView: weft.View
---@field package repository weft.Repository
---@field package buffer integer
---@field package name string
---@field package base? weft.Pad What the buffer's text began as. Nil for a new one.
---@field package latest? weft.Pad
---@field package rival? integer The revision that refused a write, and was shown beside it.
---@field package beside? integer The buffer of the revision that it is compared with.
---@field package clock uv.uv_timer_t
---@field package reading? boolean
---@field package writing? boolean
---@field package closed? boolean
local Pad = {}
Pad.__index = Pad

---@param repository weft.Repository
---@param name string
---@param modifiers? string
function Pad.open(repository, name, modifiers)
  windows.pad(repository, "pad:" .. name:gsub("[%%/]", { ["%"] = "%25", ["/"] = "%2F" }), modifiers)
end

---@param pad weft.Pad
---@return string
function Pad.describe(pad)
  return ("revision %d · %s · %s"):format(
    pad.revision,
    text.one_line(text.holder(pad.author)),
    text.age(pad.updatedAt)
  )
end

---@param repository weft.Repository
---@param name string
function Pad.pick_revision(repository, name)
  local function compare(pad)
    Pad.open(repository, name)
    require("weft.buffers").current_view():compare(pad)
  end
  repository:call(requests.padHistory, { name = name }, function(history)
    local options = vim.tbl_map(function(pad)
      local function press()
        repository:call(requests.readPad, { name = name, revision = pad.revision }, compare)
      end
      return { title = Pad.describe(pad), press = press }
    end, history.pads)
    answers.pick(repository, ("Compare %s with"):format(name), options)
  end)
end

---@param repository weft.Repository
---@param buffer integer
---@param escaped string Its name, as the buffer's name has it.
---@return weft.PadView
function Pad.new(repository, buffer, escaped)
  local self = setmetatable({ repository = repository, buffer = buffer, name = vim.uri_decode(escaped) }, Pad)
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].buflisted = "acwrite", "hide", true
  vim.bo[buffer].filetype, vim.bo[buffer].modified = "markdown", false
  self.clock = assert(vim.uv.new_timer())
  self.clock:start(
    FOLLOW_MS,
    FOLLOW_MS,
    vim.schedule_wrap(function()
      if #vim.fn.win_findbuf(buffer) > 0 then
        self:connected()
      end
    end)
  )
  local group = vim.api.nvim_create_augroup("weft.pad " .. buffer, {})
  vim.api.nvim_create_autocmd("BufWinEnter", {
    group = group,
    buffer = buffer,
    callback = function()
      self:connected()
      self:board_changed()
    end,
  })
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    group = group,
    buffer = buffer,
    callback = function(event)
      if event.match == vim.api.nvim_buf_get_name(buffer) then
        self:write(vim.v.cmdbang == 1)
      else
        require("weft.notepad").copy_to(buffer, event.match)
      end
    end,
  })
  -- Keys that were typed ahead must find the text there.
  self:read()
  vim.wait(PATIENCE_MS, function()
    return not self.reading
  end, 5)
  return self
end

function Pad:close()
  self.closed = true
  self.clock:close()
  vim.api.nvim_del_augroup_by_name("weft.pad " .. self.buffer)
  self:end_comparison()
end

function Pad:connected()
  if self.repository.connection.client and not (self.reading or self.writing or self.closed) then
    self:read()
  end
end

function Pad:board_changed()
  local latest = self.latest
  local is_behind = latest and latest.revision ~= (self.base or {}).revision
  local news = self.rival
      and ("Not written: :w! writes over revision %d, :e! drops your text"):format(self.rival)
    or latest and latest.archived and "archived"
    or is_behind and "changed since you began; :w merges"
  windows.set_bar(self.buffer, {
    { " " .. self.name .. "  " },
    { news and news .. "  " or "", self.rival and "WeftProblem" or "WeftPrompt" },
    { self.rival and "" or latest and Pad.describe(latest) or "new: :w makes it", "WeftMuted" },
  })
end

---Show another revision beside the buffer, in diff mode.
---@param pad weft.Pad
function Pad:compare(pad)
  self:end_comparison()
  if vim.fn.bufwinid(self.buffer) == -1 then
    Pad.open(self.repository, self.name)
  end
  local own, buffer = vim.fn.bufwinid(self.buffer), vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, text.lines(pad.text or ""))
  vim.bo[buffer].modeline, vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, false, "wipe"
  vim.bo[buffer].filetype = "markdown"
  self.beside = buffer
  local other = vim.api.nvim_open_win(buffer, false, { split = "right", win = own })
  vim.wo[other][0].winbar =
    windows.bar({ { " " .. Pad.describe(pad) }, { "  do takes a hunk", "WeftMuted" } })
  for _, window in ipairs({ own, other }) do
    vim.api.nvim_win_call(window, vim.cmd.diffthis)
  end
end

---Later, since `:wq` and `:e!` must find their windows as they left them.
---@package
function Pad:end_comparison()
  local beside, own = self.beside, self.buffer
  self.beside = nil
  vim.schedule(function()
    if beside and vim.api.nvim_buf_is_valid(beside) then
      vim.api.nvim_buf_delete(beside, { force = true })
      for _, window in ipairs(not self.beside and vim.fn.win_findbuf(own) or {}) do
        vim.api.nvim_win_call(window, vim.cmd.diffoff)
      end
    end
  end)
end

---@package
---@param callback? fun()
function Pad:read(callback)
  self.reading = true
  self.repository.connection:request(requests.readPad, { name = self.name }, function(_, pad)
    self.reading = false
    if self.closed then
      return
    elseif pad and pad.revision >= (self.latest or pad).revision then
      self.latest = pad
      local is_typing = vim.api.nvim_get_current_buf() == self.buffer and self.base and vim.fn.mode() ~= "n"
      if pad.revision ~= (self.base or {}).revision and not (vim.bo[self.buffer].modified or is_typing) then
        self:take(pad)
      end
    end
    self:board_changed()
    if callback then
      callback()
    end
  end)
end

---Only the lines that differ are replaced, so cursors and marks stay on their text.
---@package
---@param pad weft.Pad
function Pad:take(pad)
  local options, lines = vim.bo[self.buffer], text.lines(pad.text or "")
  local old = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false)
  local is_first, levels = not self.base and not options.modified, options.undolevels
  ---@diagnostic disable-next-line: deprecated
  local diff = vim.text.diff or vim.diff
  local hunks =
    diff(table.concat(old, "\n") .. "\n", table.concat(lines, "\n") .. "\n", { result_type = "indices" }) --[[@as integer[][] ]]
  options.undolevels = is_first and -1 or levels
  for index = #hunks, 1, -1 do
    local start, removed, first, added = unpack(hunks[index])
    start = removed == 0 and start or start - 1
    vim.api.nvim_buf_set_lines(
      self.buffer,
      start,
      start + removed,
      true,
      vim.list_slice(lines, first, first + added - 1)
    )
  end
  options.undolevels, options.modified = levels, false
  self.base, self.latest, self.rival = pad, pad, nil
end

---The buffer stays modified until the host has the text, so a refused `:wq` does not quit.
---@package
---@param over_rival boolean
function Pad:write(over_rival)
  if self.writing then
    return messages.fail("The last write is still on its way.")
  end
  local typed = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false)
  local revision = over_rival and self.rival or self.base and self.base.revision or 0
  local params =
    { name = self.name, text = table.concat(typed, "\n") .. "\n", revision = revision, merge = true }
  self.writing, vim.bo[self.buffer].modified = true, true
  self.repository.connection:request(requests.writePad, params, function(problem, pad)
    self.writing = false
    if problem then
      return self:refused(problem, revision)
    elseif
      not self.closed and vim.deep_equal(typed, vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false))
    then
      self:take(pad)
      self:end_comparison()
      self:board_changed()
    end
    require("weft.listing").refresh_all(self.repository)
    local merged = pad.revision > revision + 1 and ", merged with what others wrote" or ""
    messages.say(("%s is at revision %d%s"):format(pad.name, pad.revision, merged))
  end)
  vim.wait(PATIENCE_MS, function()
    return not self.writing
  end, 5)
end

---@package
---@param problem string
---@param revision integer The one that the write named.
function Pad:refused(problem, revision)
  if self.closed or not self.repository.connection.client then
    return messages.fail(problem)
  end
  self:read(vim.schedule_wrap(function()
    local latest = self.latest
    if self.closed or not latest or latest.revision == revision or latest.archived then
      return messages.fail(text.with_commands(problem))
    end
    self.rival = latest.revision
    self:compare(latest)
    self:board_changed()
    messages.say(problem, vim.log.levels.WARN)
  end))
end

return Pad
