-- A buffer of fields above a longer text, as in a mail. `:w` sends it, and a refusal leaves it as it is.

local Notepad = require("weft.notepad")
local fields = require("weft.fields")
local flags = require("weft.flags")
local messages = require("weft.messages")
local text = require("weft.text")
local windows = require("weft.windows")

local NAMESPACE = vim.api.nvim_create_namespace("weft.form")
local BODY_LINES = 7

---@class weft.FormKind
---@field page string
---@field title string
---@field deed string What `:w` does.
---@field fields weft.Field[]
---@field body string The hint for the text below them.
---@field send fun(params: table, body: string, done: fun(problem: string?, result: any))
---@field sent fun(result: any)
---@field load? fun(offer: fun(typed: weft.Typed, body: string): boolean) What it holds to begin with.
---@field is_whole? fun(typed: weft.Typed): any Whether a command with these and a text needs no form.

---@class weft.FormBuffer: weft.View
---@field package buffer integer
---@field package kind weft.FormKind
---@field package notepad weft.Notepad
---@field package untouched string Its text, where that was not typed.
---@field package busy? boolean
local Form = {}
Form.__index = Form

---@param kind weft.FormKind
---@param typed weft.Typed
---@param body string
---@param done fun(problem: string?, result: any)
local function send(kind, typed, body, done)
  local params, problem = fields.params(kind.fields, typed)
  if params then
    kind.send(params, body, done)
  else
    done(problem)
  end
end

---@param repository weft.Repository
---@param buffer integer
---@param kind weft.FormKind
---@return weft.FormBuffer
function Form.new(repository, buffer, kind)
  local self = setmetatable({ buffer = buffer, kind = kind, untouched = "" }, Form)
  self.notepad = Notepad.new(repository, buffer, {
    name = kind.page:gsub("[^%w_-]", "-"),
    filetype = "weft-form",
    write = function()
      self:write()
    end,
    changed = function()
      self:board_changed()
    end,
    entered = function()
      self:board_changed()
      if kind.load then
        kind.load(function(typed, body)
          return self:offer(typed, body)
        end)
      end
    end,
    worth_keeping = function(content)
      return content ~= self.untouched and content or ""
    end,
  })
  self:offer({}, "")
  return self
end

---@param repository weft.Repository
---@param kind weft.FormKind
---@param typed? weft.Typed
---@param body? string
---@param modifiers? string
function Form.open(repository, kind, typed, body, modifiers)
  windows.form(repository, kind.page, #kind.fields + BODY_LINES, modifiers)
  if not kind.load then
    require("weft.buffers").current_view():fill(typed or {}, body or "")
  end
end

---Flags fill the fields. A command that says all that is needed is sent at once.
---@param call weft.Invocation
---@param kind weft.FormKind
---@param typed? weft.Typed
function Form.from_command(call, kind, typed)
  local given, body = flags.take(call.text, fields.flags(kind.fields))
  if not given then
    return
  end
  typed = typed or {}
  for name, value in pairs(given) do
    typed[name] = value == true and "yes" or value
  end
  if body == "" or not (kind.is_whole and kind.is_whole(typed)) then
    return Form.open(call.repository, kind, typed, body, call.modifiers)
  end
  send(kind, typed, body, function(problem, result)
    if problem then
      return messages.fail(text.with_commands(problem))
    end
    kind.sent(result)
  end)
end

---@param kind_fields weft.Field[]
---@return fun(repository: weft.Repository, lead: string): string[]
function Form.completion(kind_fields)
  return function(repository, lead)
    return lead:match("^%-%-%a+=") and require("weft.starting").complete(repository, lead)
      or vim.startswith(lead, "-") and fields.flags(kind_fields)
      or {}
  end
end

function Form:close()
  self.notepad:close()
end

function Form:connected()
  self:board_changed()
end

function Form:board_changed()
  windows.set_bar(self.buffer, {
    { (" %s  "):format(self.kind.title) },
    self.busy and { "Sending…", "WeftRunning" }
      or { (":w %s, :q leaves it for later"):format(self.kind.deed), "WeftMuted" },
  })
  self:draw_hints()
end

---Add to what has been typed here, and lose none of its text.
---@param typed weft.Typed
---@param body string
function Form:fill(typed, body)
  local was_untouched = self:offer(typed, body)
  if not was_untouched and (next(typed) or body ~= "") then
    local earlier, rest = fields.parse(self.kind.fields, self.notepad:content())
    if not earlier then
      return messages.fail("This form is as you left it. " .. rest)
    end
    local both = vim.trim(rest .. (body ~= rest and "\n\n" .. body or ""))
    self.notepad:replace(0, fields.lines(self.kind.fields, vim.tbl_extend("force", earlier, typed), both))
    self:draw_hints()
  end
  if was_untouched then
    vim.api.nvim_win_set_cursor(0, { 1, vim.v.maxcol - 1 })
  end
end

---@package
---@param typed weft.Typed
---@param body string
---@return boolean taken Not where something has been typed.
function Form:offer(typed, body)
  local content = not self.notepad.closed and self.notepad:content()
  if content ~= "" and content ~= self.untouched then
    return false
  end
  local lines = fields.lines(self.kind.fields, typed, body)
  self.untouched = table.concat(lines, "\n")
  self.notepad:replace(0, lines)
  self:draw_hints()
  return true
end

---@package
function Form:draw_hints()
  vim.api.nvim_buf_clear_namespace(self.buffer, NAMESPACE, 0, -1)
  local function hint(row, words)
    vim.api.nvim_buf_set_extmark(self.buffer, NAMESPACE, row, 0, { virt_text = { { words, "WeftMuted" } } })
  end
  local lines = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false)
  for number, line in ipairs(lines) do
    if not line:match("%S") then
      if not table.concat(lines, "", number):match("%S") then
        hint(math.min(number, #lines - 1), self.kind.body)
      end
      return
    end
    for _, field in ipairs(self.kind.fields) do
      if vim.startswith(line, field[1] .. ":") then
        local name = { end_col = #field[1] + 1, hl_group = "WeftTitle" }
        vim.api.nvim_buf_set_extmark(self.buffer, NAMESPACE, number - 1, 0, name)
      end
      if vim.trim(line) == field[1] .. ":" then
        hint(number - 1, field[2])
      end
    end
  end
end

---@package
function Form:write()
  local content = self.notepad:content()
  local typed, body = fields.parse(self.kind.fields, content)
  if self.busy or not typed then
    return messages.fail(self.busy and "It is still on its way." or body)
  end
  self.busy = true
  self:board_changed()
  send(self.kind, typed, body, function(problem, result)
    self.busy = false
    if not problem then
      self.untouched = content
      self.notepad:keep()
    end
    -- Windows must not change inside the `:w`, or `:wq` would close the wrong one.
    vim.schedule(function()
      self:ended(problem, result)
    end)
  end)
  Notepad.wait_before_exit(function()
    return not self.busy
  end)
end

---@package
---@param problem? string
---@param result any
function Form:ended(problem, result)
  if not self.notepad.closed then
    self:board_changed()
  end
  if problem then
    local is_in_sight = #vim.fn.win_findbuf(self.buffer) > 0
    return messages.fail(text.with_commands(problem) .. (is_in_sight and "" or " The form is kept."))
  end
  -- What was typed while it was on its way stays.
  if self.notepad.closed or self.notepad:content() == self.untouched then
    pcall(vim.api.nvim_buf_delete, self.buffer, { force = true })
    self.notepad:discard()
  end
  self.kind.sent(result)
end

return Form
