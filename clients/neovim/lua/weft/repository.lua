-- The editor's copy of one board, kept equal to the host's.

local Connection = require("weft.connection")
local messages = require("weft.messages")
local protocol = require("weft.protocol_generated")
local settings = require("weft.settings")
local text = require("weft.text")

---A buffer that draws part of the board.
---@class weft.View
---@field card? integer The thread that it shows.
---@field connected fun(self: weft.View)
---@field board_changed fun(self: weft.View)
---@field files_changed? fun(self: weft.View)
---@field thread_changed? fun(self: weft.View, change: weft.ThreadChanged)

---@class weft.Repository
---@field root string
---@field folder string The root, as the host names it.
---@field machine? string Where the host is, if not here.
---@field connection weft.Connection
---@field cards table<integer, weft.Card> Archived ones too, once they have been seen.
---@field overview weft.Overview
---@field loaded boolean
---@field adoption_question? string
---@field options? weft.Options
---@field views table<integer, weft.View> By buffer.
---@field package copilot_id? integer
---@field package tally? table<string, integer>
---@field package stale table<integer, true> Cards that this connection has not yet confirmed.
---@field package when_loaded function[]
local Repository = {}
Repository.__index = Repository

local COMPLETION_MS = 500
local NO_OVERVIEW = { outside = {}, paused = false }

---@param root string
---@return weft.Repository
function Repository.new(root)
  local self = setmetatable({ root = root, cards = {}, views = {}, stale = {}, when_loaded = {} }, Repository)
  self.overview, self.loaded = NO_OVERVIEW, false
  local files, names = require("weft.files"), protocol.notifications
  self.connection = Connection.new(root, {
    connected = function(client)
      if not self.machine then
        files.attach_all(self)
        require("weft.marks").follow(client)
      end
      self:load()
    end,
    disconnected = function()
      self.loaded, self.when_loaded = false, {}
      self:redraw()
      messages.emit("WeftDisconnected", { root = root })
    end,
    link_changed = function()
      self:redraw()
    end,
    notifications = {
      [names.boardChanged] = function(change)
        self:apply(change)
      end,
      [names.threadChanged] = function(change)
        for _, view in pairs(self.views) do
          if view.thread_changed then
            view:thread_changed(change)
          end
        end
      end,
      [names.filesChanged] = function(change)
        files.reload(self.machine and {} or change.paths)
        for _, view in pairs(self.views) do
          if view.files_changed then
            view:files_changed()
          end
        end
      end,
      [names.saveBuffer] = function(params)
        if not self.machine then
          files.save(params.path)
        end
      end,
    },
  })
  self.folder, self.machine = root, self.connection.machine
  require("weft.highlights").define()
  for _, problem in ipairs(settings.problems()) do
    messages.say(problem, vim.log.levels.WARN)
  end
  return self
end

---A request whose failure is shown to the user.
---@param method string
---@param params table
---@param callback? fun(result: any)
function Repository:call(method, params, callback)
  self.connection:request(method, params, function(problem, result)
    if problem then
      messages.fail(problem)
    elseif callback then
      callback(result)
    end
  end)
end

---For completion, which cannot wait long and starts no host.
---@param method string
---@param params table
---@return any result Nil if there was none in time.
function Repository:ask_briefly(method, params)
  local client = self.connection.client
  ---@diagnostic disable-next-line: param-type-mismatch
  local answer = client and client:request_sync(method, params, COMPLETION_MS)
  return answer and answer.result
end

---Run once `cards` is up to date.
---@param callback fun()
function Repository:ready(callback)
  if self.loaded then
    callback()
    return
  end
  self:call(protocol.requests.hostStatus, {}, function()
    if self.loaded then
      callback()
    else
      table.insert(self.when_loaded, callback)
    end
  end)
end

---Every page of a listing.
---@param query table
---@param callback fun(cards: weft.Card[])
function Repository:list(query, callback)
  local found = {}
  local function ask(cursor)
    local params = vim.tbl_extend("force", query, { limit = protocol.limits.PAGE_SIZE, cursor = cursor })
    self:call(protocol.requests.board, params, function(page)
      vim.list_extend(found, page.cards)
      if page.next then
        ask(page.next)
      else
        callback(found)
      end
    end)
  end
  ask()
end

---The cards on the board, by column and then in each column's order.
---@param column? weft.Column
---@return weft.Card[]
function Repository:sorted(column)
  local rank = { ["needs-you"] = 1, running = 2, review = 3, backlog = 4, done = 5 }
  local cards = vim.tbl_filter(function(card)
    return not (card.archived or card.copilot) and (column == nil or card.column == column)
  end, vim.tbl_values(self.cards))
  table.sort(cards, function(one, other)
    if one.column ~= other.column then
      return (rank[one.column] or 6) .. one.column < (rank[other.column] or 6) .. other.column
    end
    return one.order < other.order or (one.order == other.order and one.id < other.id)
  end)
  return cards
end

---Its thread is in no column.
---@return weft.Card?
function Repository:copilot()
  return self.cards[self.copilot_id]
end

---@return table<weft.Column, integer>
function Repository:counts()
  if not self.tally then
    self.tally = {}
    for _, column in ipairs(protocol.columns) do
      self.tally[column.id] = 0
    end
    for _, card in pairs(self.cards) do
      self.tally[card.column] = (self.tally[card.column] or 0) + ((card.archived or card.copilot) and 0 or 1)
    end
  end
  return self.tally
end

---@return string
function Repository:summary()
  if not self.loaded then
    return ""
  elseif self.connection.outage then
    return "offline"
  end
  local counts, parts = self:counts(), { self.overview.paused and "paused" or nil }
  if counts["needs-you"] > 0 then
    table.insert(parts, counts["needs-you"] .. (counts["needs-you"] == 1 and " needs you" or " need you"))
  end
  if (self:copilot() or {}).column == "needs-you" then
    table.insert(parts, "copilot needs you")
  end
  if counts.running > 0 then
    table.insert(parts, counts.running .. " running")
  end
  return table.concat(parts, " · ")
end

---@param buffer integer
---@param view? weft.View Nil once the buffer has gone.
function Repository:set_view(buffer, view)
  self.views[buffer] = view
  if self.connection.client then
    self:watch()
    if view then
      view:connected()
    end
  elseif view then
    self.connection:start()
  end
end

---The agent reports its models and commands once it has run, so they are asked for at each use.
---@param callback? fun(options: weft.Options)
function Repository:refresh_options(callback)
  self.connection:request(protocol.requests.options, {}, function(_, options)
    self.options = options or self.options
    if callback and self.options then
      callback(self.options)
    end
  end)
end

---@param question? string
function Repository:set_adoption_question(question)
  self.adoption_question = question
  self:redraw()
end

---@param change weft.BoardChanged
function Repository:apply(change)
  for _, card in ipairs(change.cards) do
    local before = self.cards[card.id]
    self.cards[card.id], self.stale[card.id], self.tally = card, nil, nil
    self.copilot_id = card.copilot and card.id or self.copilot_id
    if self.loaded then
      self:announce(before, card)
    end
  end
  for _, id in ipairs(change.removed) do
    self.cards[id], self.tally = nil, nil
  end
  self.overview = change.overview or self.overview
  self:redraw()
  require("weft.marks").renew_plans(self.connection.client)
  if self.loaded then
    messages.emit("WeftBoardChanged", { root = self.root, cards = change.cards, removed = change.removed })
  end
end

---@package
function Repository:watch()
  local threads = {}
  for _, view in pairs(self.views) do
    threads[#threads + 1] = view.card
  end
  self.connection:request(
    protocol.requests.watch,
    { board = true, files = true, threads = threads },
    function() end
  )
end

---@package
function Repository:load()
  self.stale = vim.tbl_map(function()
    return true
  end, self.cards)
  if self.machine then
    self.connection:request(protocol.requests.hostStatus, {}, function(_, host)
      self.folder = host and host.folder or self.folder
    end)
  end
  self:watch()
  self:refresh_options()
  local function ask(cursor)
    local params = { limit = protocol.limits.PAGE_SIZE, cursor = cursor }
    self.connection:request(protocol.requests.board, params, function(_, page)
      if not page then
        return
      end
      self:apply({
        cards = page.cards,
        removed = {},
        overview = not cursor and (page.overview or NO_OVERVIEW) or nil,
      })
      if page.next then
        ask(page.next)
      elseif self.overview.copilot then
        self.connection:request(protocol.requests.card, { card = self.overview.copilot }, function(_, card)
          if self.connection.client then
            self:apply({ cards = { card }, removed = {} })
            self:finish_loading()
          end
        end)
      else
        self:finish_loading()
      end
    end)
  end
  ask()
  for _, view in pairs(self.views) do
    view:connected()
  end
end

---@package
function Repository:finish_loading()
  self.loaded = true
  self:apply({ cards = {}, removed = vim.tbl_keys(self.stale) })
  messages.emit("WeftConnected", { root = self.root })
  local callbacks = self.when_loaded
  self.when_loaded = {}
  for _, callback in ipairs(callbacks) do
    callback()
  end
end

---@package
function Repository:redraw()
  for _, view in ipairs(vim.tbl_values(self.views)) do
    view:board_changed()
  end
  vim.cmd("redrawstatus! | redrawtabline")
end

---@package
---@param before? weft.Card
---@param card weft.Card
function Repository:announce(before, card)
  local prompt, earlier = card.pending[#card.pending], before and before.pending[#before.pending]
  local asks_anew = prompt and prompt.id > (earlier and earlier.id or 0)
  local message, level
  if card.column == "needs-you" and (asks_anew or not before or before.column ~= card.column) then
    messages.emit("WeftNeedsYou", { root = self.root, card = card })
    local why = prompt and prompt.text
      or card.problem and card.problem.text
      or card.elsewhere and card.elsewhere.text
      or require("weft.arrivals").held(card)
      or card.remaining
      or card.source
    message = ("%s needs you%s"):format(text.shorten(text.card(card), 40), why and ": " .. why or "")
    level = vim.log.levels.WARN
  end
  if before and before.state == "working" and card.state ~= "working" and card.state ~= "queued" then
    messages.emit("WeftTurnEnded", { root = self.root, card = card })
    message = message or (card.state == "finished" and text.card(card) .. " has finished" or nil)
  end
  if message and settings.get("notify") and not self:is_in_sight(card.id) then
    messages.say(message, level, function()
      return self:is_in_sight(card.id)
    end)
  end
end

---@package
function Repository:is_in_sight(card)
  for buffer, view in pairs(self.views) do
    if view.card == card and vim.fn.bufwinid(buffer) ~= -1 then
      return true
    end
  end
  return false
end

return Repository
