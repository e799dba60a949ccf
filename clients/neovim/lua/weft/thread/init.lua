-- A thread's buffer.

local Block = require("weft.block")
local Canvas = require("weft.canvas")
local highlights = require("weft.highlights")
local keys = require("weft.keys")
local lines = require("weft.thread.lines")
local messages = require("weft.messages")
local paths = require("weft.thread.paths")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")

local PAGE_ITEMS = 50

---@class weft.Thread: weft.View
---@field card integer
---@field canvas weft.Canvas
---@field package repository weft.Repository
---@field package items table<integer, weft.Item> An item that changes is replaced, never altered.
---@field package order integer[]
---@field package drawn table<integer, { items: weft.Item[], block: weft.Block }> By the first item's id.
---@field package older? string The cursor of the page before `oldest`.
---@field package oldest? integer Nil until the first page has come.
---@field package head? weft.Block
---@field package foot? weft.Block
---@field package paging? boolean
---@field package trouble? string
local Thread = {}
Thread.__index = Thread

---@param repository weft.Repository
---@param buffer integer
---@param card integer
---@return weft.Thread
function Thread.new(repository, buffer, card)
  local self =
    setmetatable({ repository = repository, card = card, items = {}, order = {}, drawn = {} }, Thread)
  vim.bo[buffer].filetype = "markdown"
  vim.treesitter.stop(buffer) -- See code_colours.lua.
  self.canvas = Canvas.new(buffer, {
    follows = true,
    blocks = function()
      return self:blocks()
    end,
    winbar = function()
      return self:winbar()
    end,
  })
  keys.set(buffer, self:keys(), keys.FOR_A_CARD)
  local group = vim.api.nvim_create_augroup("weft.thread " .. buffer, {})
  vim.api.nvim_create_autocmd("CursorMoved", {
    group = group,
    buffer = buffer,
    callback = function()
      if vim.fn.line(".") == 1 then
        self:load_older()
      end
    end,
  })
  vim.api.nvim_create_autocmd("BufEnter", {
    group = group,
    buffer = buffer,
    callback = function()
      self:mark_read()
    end,
  })
  return self
end

function Thread:close()
  self.canvas:close()
  vim.api.nvim_del_augroup_by_name("weft.thread " .. self.canvas.buffer)
end

---Anything may have changed while there was no connection, so as much as was shown is read again.
function Thread:connected()
  local shown = math.min(math.max(#self.order, PAGE_ITEMS), protocol.limits.PAGE_SIZE)
  self.items, self.order, self.oldest, self.older, self.trouble = {}, {}, nil, nil, nil
  self:load(shown)
end

function Thread:board_changed()
  self.foot = nil
  self:mark_read()
  self.canvas:invalidate()
end

---@param change weft.ThreadChanged
function Thread:thread_changed(change)
  local touched = false
  for _, item in ipairs(change.items) do
    if item.card == self.card then
      self:put(item)
      touched = true
    end
  end
  for _, delta in ipairs(change.deltas) do
    local item = self.items[delta.item]
    if item then
      self.items[item.id] = vim.tbl_extend("force", item, { text = item.text .. delta.text })
      touched = true
    end
  end
  if touched then
    self.canvas:invalidate()
  end
end

---@package
---@param item weft.Item
function Thread:put(item)
  if not self.items[item.id] then
    local place = #self.order + 1
    while place > 1 and self.order[place - 1] > item.id do
      place = place - 1
    end
    table.insert(self.order, place, item.id)
  end
  self.items[item.id] = item
end

---@package
function Thread:load(limit)
  self.paging = true
  local params = { card = self.card, limit = limit, cursor = self.older }
  self.repository.connection:request(protocol.requests.thread, params, function(problem, page)
    self.paging, self.trouble, self.head, self.foot = false, problem, nil, nil
    if page then
      for _, item in ipairs(page.items) do
        -- What was pushed stays: the deltas that follow continue that text, not the page's.
        self:put(self.items[item.id] or item)
      end
      self.older, self.oldest = page.next, page.next and page.items[1].id or 0
      self.repository:apply({ cards = { page.card }, removed = {} })
    end
    self.canvas:invalidate()
  end)
end

---@package
function Thread:load_older()
  if self.older and not self.paging then
    -- Off the first line, so that the cursor stays with what it was reading and asks for no further page.
    vim.api.nvim_win_set_cursor(0, { #self.head.lines + 1, 0 })
    self:load(PAGE_ITEMS)
  end
end

---@package
function Thread:mark_read()
  local card = self.repository.cards[self.card]
  if card and card.unread and self.repository.loaded and vim.fn.bufwinid(self.canvas.buffer) ~= -1 then
    card.unread = false
    self.repository.connection:request(
      protocol.requests.updateCard,
      { card = card.id, unread = false },
      function() end
    )
  end
end

---@package
---@return weft.Item[][] groups Each is one item, or a run that folds together.
function Thread:groups()
  local groups, in_run = {}, false
  for _, id in ipairs(self.order) do
    local item = self.items[id]
    -- An open prompt is drawn at the foot.
    if id >= self.oldest and not (item.prompt and not item.answer) then
      local joins = lines.joins_run(item)
      if joins and in_run then
        table.insert(groups[#groups], item)
      else
        table.insert(groups, { item })
      end
      in_run = joins
    end
  end
  return groups
end

local function same_items(one, other)
  for index = 1, math.max(#one, #other) do
    if one[index] ~= other[index] then
      return false
    end
  end
  return true
end

---@package
---@return weft.Block[]
function Thread:blocks()
  if not self.head then
    self.head = Block.new("head")
    if self.older then
      self.head:add({ { "… older items load when the cursor comes here", "WeftMuted" } })
      self.head:add({})
    end
  end
  local blocks, drawn, after_user = { self.head }, {}, false
  for _, items in ipairs(self.oldest and self:groups() or {}) do
    local known = self.drawn[items[1].id]
    drawn[items[1].id] = known and same_items(known.items, items) and known
      or { items = items, block = lines.block(items, after_user) }
    table.insert(blocks, drawn[items[1].id].block)
    after_user = items[1].kind == "user"
  end
  self.drawn = drawn
  self.foot = self.foot
    or lines.foot(self.repository, self.oldest and self.repository.cards[self.card], self:what_is_wrong())
  table.insert(blocks, self.foot)
  return blocks
end

---@package
---@return string?
function Thread:what_is_wrong()
  local repository = self.repository
  if not repository.loaded then
    return repository.connection.problem or "Connecting…"
  elseif repository.connection.outage then
    return repository.connection.outage
  end
  return self.trouble or (self.oldest and not repository.cards[self.card] and "This card was deleted." or nil)
end

---@package
---@return weft.Chunk[]
function Thread:winbar()
  local card = self.repository.cards[self.card]
  if not card then
    return { { " #" .. self.card } }
  end
  local column = vim.iter(protocol.columns):find(function(each)
    return each.id == card.column
  end)
  local card_lines = require("weft.card_lines")
  local tuning = { card_lines.runner(card), card_lines.gating(card), card.mode, card.effort }
  tuning[#tuning + 1] = text.sandbox(card)
  tuning[#tuning + 1] = text.cost(card)
  tuning[#tuning + 1] = card.persona and "as " .. card.persona
  if card.copilot then
    return { { " Copilot  " }, { table.concat(tuning, " · "), "WeftMuted" } }
  end
  return {
    { " #" .. card.id, highlights.holder(card.id) },
    { " " .. text.shorten(card.title, 48) .. "  " },
    {
      card.archived and "Archived" or column and column.title or card.column,
      highlights.column(card.column),
    },
    { "  " .. table.concat(tuning, " · "), "WeftMuted" },
  }
end

---@package
---@return weft.Key[]
function Thread:keys()
  local function open_path()
    local card = self.repository.cards[self.card]
    return require("weft.remote").is_out_of_reach(self.repository, self.canvas:target().path or "The file")
      or paths.open(card and card.folder or self.repository.root, self.canvas:target())
  end
  local function press()
    local target = self.canvas:target()
    local deed = target.press or target.open
    if deed then
      deed(self.repository)
    elseif vim.fn.foldlevel(".") > 0 then
      vim.cmd("normal! za")
    else
      open_path()
    end
  end
  local function go_to_file()
    if not open_path() then
      messages.say("There is no file under the cursor.")
    end
  end
  local function is_yours(line)
    return line.text == "## You" and line.chunks[1][2] == "WeftUser"
  end
  return {
    { "<CR>", "Press the choice, or open or close the fold", press },
    { "<Tab>", "Next choice", self.canvas:jumping(1) },
    { "<S-Tab>", "Previous choice", self.canvas:jumping(-1) },
    { "gf", "Open the file, at its line", go_to_file },
    { "]]", "Your next message", self.canvas:jumping(1, is_yours) },
    { "[[", "Your previous message", self.canvas:jumping(-1, is_yours) },
    { "i", "Reply", "reply" },
    { "-", "The board", "board" },
  }
end

return Thread
