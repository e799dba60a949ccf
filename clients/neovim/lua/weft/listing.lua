-- A buffer whose lines are asked of the host, and only while it is in sight.

local Block = require("weft.block")
local Canvas = require("weft.canvas")
local keys = require("weft.keys")
local messages = require("weft.messages")
local text = require("weft.text")

local LIVE_MS = 300

---@class weft.ListingOptions
---@field title string
---@field hint string
---@field ask fun(done: fun(problem: string?, block: weft.Block?))
---@field keys [string, string, fun()?][] What a key does on a line whose `on` has nothing for it.
---@field every_ms? integer How often it is asked again.
---@field live? boolean It is asked again when the board changes.
---@field follows? boolean
---@field rests? fun(): boolean While true, it is asked only when it is opened or something is changed.

---@class weft.Listing: weft.View
---@field canvas weft.Canvas
---@field repository weft.Repository
---@field to_top? boolean The cursor goes to the first line once the next answer is drawn.
---@field package options weft.ListingOptions
---@field package block weft.Block
---@field package clock uv.uv_timer_t
---@field package due? boolean
---@field package asking? "once"|"again"
local Listing = {}
Listing.__index = Listing

---@param content string
---@param group string
---@return weft.Block
local function saying(content, group)
  local block = Block.new("word")
  block:add_text(content, group)
  return block
end

---@param repository weft.Repository
---@param buffer integer
---@param options weft.ListingOptions
---@return weft.Listing
function Listing.new(repository, buffer, options)
  local self = setmetatable({ repository = repository, options = options }, Listing)
  self.block, self.clock = saying("Loading…", "WeftMuted"), assert(vim.uv.new_timer())
  self.canvas = Canvas.new(buffer, {
    follows = options.follows,
    blocks = function()
      local problem = repository.connection.problem
      return { problem and saying(problem, "WeftProblem") or self.block }
    end,
    winbar = function()
      return { { " " .. options.title }, { "  " .. options.hint, "WeftMuted" } }
    end,
  })
  local tick = vim.schedule_wrap(function()
    if not (self.asking or options.rests and options.rests()) and #vim.fn.win_findbuf(buffer) > 0 then
      self:connected()
    end
  end)
  if options.every_ms then
    self.clock:start(options.every_ms, options.every_ms, tick)
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "FocusGained" }, {
    group = vim.api.nvim_create_augroup("weft.listing " .. buffer, {}),
    buffer = buffer,
    callback = function()
      tick()
    end,
  })
  keys.set(buffer, self:keys())
  vim.bo[buffer].filetype = "weft-board"
  return self
end

---A request that changes what listings show.
---@param repository weft.Repository
---@param method string
---@param params table
---@param callback? fun(result: any)
function Listing.change(repository, method, params, callback)
  repository.connection:request(method, params, function(problem, result)
    Listing.refresh_all(repository)
    if problem then
      messages.forget()
      messages.fail(text.own_commands(problem))
    elseif callback then
      callback(result)
    end
  end)
end

---@param repository weft.Repository
function Listing.refresh_all(repository)
  for buffer, view in pairs(repository.views) do
    if getmetatable(view) == Listing and #vim.fn.win_findbuf(buffer) > 0 then
      view:connected()
    end
  end
end

---@param repository weft.Repository
---@param page string
---@param modifiers? string
function Listing.open(repository, page, modifiers)
  require("weft.windows").sheet(repository, page, modifiers)
  repository:ready(function()
    Listing.refresh_all(repository)
  end)
end

---@param repository weft.Repository
---@param page string
---@return fun()
function Listing.opener(repository, page)
  return function()
    Listing.open(repository, page)
  end
end

---The `ask` of a listing that one request fills.
---@param repository weft.Repository
---@param method string
---@param params table
---@param draw fun(result: any): weft.Block
---@return fun(done: fun(problem: string?, block: weft.Block?))
function Listing.drawing(repository, method, params, draw)
  return function(done)
    repository.connection:request(method, params, function(problem, result)
      done(problem, not problem and draw(result) or nil)
    end)
  end
end

---@param repository weft.Repository
---@param question string
---@param deed string
---@param go_on fun()
function Listing.confirm(repository, question, deed, go_on)
  local options = { { title = "Leave it", press = function() end }, { title = deed, press = go_on } }
  require("weft.answers").pick(repository, question, options)
end

function Listing:close()
  self.clock:close()
  self.canvas:close()
  vim.api.nvim_del_augroup_by_name("weft.listing " .. self.canvas.buffer)
end

---Asking must not start a host that the user has stopped.
function Listing:connected()
  if not self.repository.connection.client then
    return
  elseif self.asking then
    self.asking = "again"
    return
  end
  self.asking = "once"
  self.options.ask(function(problem, block)
    local again = self.asking == "again"
    self.asking, self.block = nil, problem and saying(problem, "WeftProblem") or block or self.block
    self.canvas:invalidate()
    if again then
      self:connected()
    elseif self.to_top and vim.api.nvim_get_current_buf() == self.canvas.buffer then
      self.to_top = nil
      self.canvas:draw()
      vim.api.nvim_win_set_cursor(0, { 1, 0 })
    end
  end)
end

function Listing:board_changed()
  self.canvas:invalidate()
  if self.options.live and not self.due then
    self.due = true
    vim.defer_fn(function()
      self.due = false
      if #vim.fn.win_findbuf(self.canvas.buffer) > 0 then
        self:connected()
      end
    end, LIVE_MS)
  end
end

---@package
---@return weft.Key[]
function Listing:keys()
  local function press()
    local target = self.canvas:target()
    if target.press then
      target.press(self.repository)
    elseif target.open then
      target.open(self.repository)
    elseif target.card then
      require("weft.windows").thread(self.repository, target.card)
    end
  end
  local all = {
    { "<CR>", "Press the choice, or open what is on the line", press },
    { "<Tab>", "Next choice", self.canvas:jumping(1) },
    { "<S-Tab>", "Previous choice", self.canvas:jumping(-1) },
  }
  for _, key in ipairs(self.options.keys) do
    local function run()
      local deed = (self.canvas:target().on or {})[key[1]] or key[3]
      if deed then
        return deed()
      end
      messages.say(text.one_line(key[2]) .. ": not on this line.")
    end
    table.insert(all, { key[1], key[2], run })
  end
  return all
end

return Listing
