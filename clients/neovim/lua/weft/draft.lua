-- The buffer in which a reply, or a new thread's prompt, is written. `:w` sends it.

local Notepad = require("weft.notepad")
local messages = require("weft.messages")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")
local windows = require("weft.windows")

local SEND_PATIENCE_MS = 3000
local MEDIA_TYPES =
  { png = "image/png", jpg = "image/jpeg", jpeg = "image/jpeg", gif = "image/gif", webp = "image/webp" }

---@class weft.Draft: weft.View
---@field params table Further parameters for a new thread.
---@field options? weft.Options
---@field package repository weft.Repository
---@field package buffer integer
---@field package to? integer
---@field package notepad weft.Notepad
---@field package sending? boolean
local Draft = {}
Draft.__index = Draft

local function read(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local content = file:read("*a")
  file:close()
  return content
end

---@param repository weft.Repository
---@param buffer integer
---@param card? integer
---@return weft.Draft
function Draft.new(repository, buffer, card)
  local self = setmetatable({ repository = repository, buffer = buffer, to = card, params = {} }, Draft)
  self.notepad = Notepad.new(repository, buffer, {
    name = tostring(card or "new"),
    filetype = "markdown",
    write = function()
      self:send()
    end,
    changed = function()
      self:board_changed()
    end,
    entered = function()
      self:connected()
      self:board_changed()
    end,
  })
  vim.bo[buffer].omnifunc = "v:lua.require'weft.draft_completion'.complete"
  return self
end

function Draft:close()
  self.notepad:close()
end

---Each agent has its own commands, so a reply asks for those of its card's.
function Draft:connected()
  self.repository.connection:request(protocol.requests.options, { card = self.to }, function(_, options)
    self.options = options or self.options
    self:board_changed()
  end)
end

function Draft:board_changed()
  windows.set_bar(self.buffer, self:winbar())
end

---Add lines below what is there, leaving a first line for the instruction.
---@param lines string[]
function Draft:append(lines)
  self.notepad:replace(-1, vim.list_extend({ "" }, lines))
end

---Put text there to be edited, below whatever has been typed.
---@param content string
function Draft:offer(content)
  self.notepad:replace(self.notepad:content() == "" and 0 or -1, text.lines(content))
end

---@package
---@return weft.Chunk[]
function Draft:winbar()
  if self.sending and self.repository.connection.outage then
    return { { " Sent once the connection is back, if Neovim is still open", "WeftProblem" } }
  end
  if not self.to then
    local offer, params = (self.options or {}).worktree, self.params
    local apart = params.worktree
      or params.branch
      or params.base
      or (params.worktree == nil and offer == "default")
    local after = (params.after or {})[1] and require("weft.plans.prerequisites").named(params.after)
    local busy = not (apart or params.models) and params.worktree == nil and offer == "suggested"
    return {
      { params.models and (" %d attempts  "):format(#params.models) or " New thread  " },
      { params.model and params.model .. "  " or "", "WeftPrompt" },
      { apart and "in a worktree  " or "", "WeftPrompt" },
      { params.sandbox and "in a sandbox  " or "", "WeftPrompt" },
      { params.persona and ("as %s  "):format(params.persona) or "", "WeftPrompt" },
      { after and ("after %s  "):format(after) or "", "WeftPrompt" },
      { self.params.mode and self.params.mode .. " mode  " or "", "WeftPrompt" },
      { (params.backlog or after) and ":w puts it in Backlog" or ":w starts it", "WeftMuted" },
      { busy and "  The tree is busy: :Weft start --worktree keeps this text" or "", "WeftPrompt" },
    }
  end
  local card = self.repository.cards[self.to]
  if card and vim.iter(card.pending):any(function(prompt)
    return prompt.secret ~= nil
  end) then
    return {
      { (" Reply to #%d  "):format(self.to) },
      { "No secret goes here: use :Weft answer", "WeftProblem" },
    }
  end
  local first = vim.api.nvim_buf_get_lines(self.buffer, 0, 1, false)[1]
  local working = card and card.state == "working"
  local effect = first:match("^!!") and working and "interrupts, then sends"
    or first:match("^![^!%[]") and "runs the command"
    or first:match("^%+%+") and working and "queues it for the next turn"
    or working and "steers; ++ queues, !! interrupts"
    or "starts a turn"
  local whom = card and card.copilot and "the copilot" or "#" .. self.to
  return { { (" Reply to %s  "):format(whom) }, { ":w " .. effect, "WeftMuted" } }
end

---The pictures that the text names as `![](path)` on lines of their own.
---@package
---@param content string
---@return weft.Image[]?, string?
function Draft:images(content)
  local images = {}
  for _, line in ipairs(text.lines(content)) do
    local path, extension = line:match("^!%[[^%]]*%]%((.+%.(%a+))%)%s*$")
    local media_type = path and not path:find("://", 1, true) and MEDIA_TYPES[extension:lower()]
    if media_type then
      path = vim.fs.normalize(path, { expand_env = false })
      local folder = self.repository.machine and vim.fn.getcwd() or self.repository.root
      path = vim.startswith(path, "/") and path or vim.fs.joinpath(folder, path)
      if vim.fn.getfsize(path) > protocol.limits.IMAGE_BYTES then
        return nil, path .. " is larger than the limit of 5 MiB. Scale it down."
      end
      local data = read(path)
      if not data then
        return nil, ("Cannot read the picture %s."):format(path)
      end
      table.insert(images, { mediaType = media_type, data = vim.base64.encode(data) })
    end
  end
  return images
end

---The text leaves the buffer only once the host has stored it.
---@package
function Draft:send()
  local content = self.notepad:content()
  local images, problem = self:images(content)
  if self.sending or not images then
    return messages.fail(problem or "The last message is still on its way.")
  end
  local method, params =
    protocol.requests.reply, { card = self.to, text = vim.trim(content), images = images }
  if not self.to then
    method = require("weft.starting").method(self.params)
    params = vim.tbl_extend("force", self.params, { prompt = vim.trim(content), images = images })
  end
  self.sending = true
  local writing, after_write = true, nil
  self.repository.connection:request(method, params, function(refusal, card)
    self.sending = false
    after_write = refusal and function()
      messages.fail(refusal)
    end or self:sent(content, card)
    if after_write and not writing then
      after_write()
    end
  end)
  -- `:wq` may be about to end Neovim.
  vim.wait(SEND_PATIENCE_MS, function()
    return not self.sending or self.repository.connection.outage ~= nil
  end, 5)
  writing = false
  self:board_changed()
  if after_write then
    vim.schedule(after_write)
  end
end

---@package
---@param content string
---@param card weft.Card
---@return function? afterwards Windows must not change inside the `:w`, or `:wq` would close the wrong one.
function Draft:sent(content, card)
  if self.notepad.closed then
    self.notepad:discard()
    return
  end
  local now = self.notepad:content()
  if vim.startswith(now, content) then
    self.notepad:replace(0, text.lines(now:sub(#content + 1)))
  end
  if self.to then
    return card.hint and function()
      messages.report(card.hint, {})
    end
  end
  self.params = {}
  return function()
    for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
      pcall(vim.api.nvim_win_close, window, false)
    end
    require("weft.starting").announce(self.repository, card)
  end
end

return Draft
