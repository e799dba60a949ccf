-- One `weft-ls`, run through `vim.lsp`, and started again when its host goes away.

local messages = require("weft.messages")
local settings = require("weft.settings")

local FIRST_RETRY_MS = 200
local RETRIES = 5
local STEADY_MS = 10000

---@class weft.ConnectionEvents
---@field connected fun(client: vim.lsp.Client)
---@field disconnected fun()
---@field link_changed fun()
---@field notifications table<string, fun(params: any)>

---@class weft.Connection
---@field root string
---@field machine? string Where the host is, if not here.
---@field outage? string Set while SSH is down. Requests wait, and are sent once it is back.
---@field client? vim.lsp.Client Set while it is connected.
---@field problem? string Why it is not connected, and will not be until it is asked again.
---@field package events weft.ConnectionEvents
---@field package running boolean
---@field package retries integer
---@field package unsent function[]
---@field package unanswered table<function, true>
local Connection = {}
Connection.__index = Connection

---@param root string
---@param events weft.ConnectionEvents
---@return weft.Connection
function Connection.new(root, events)
  local fields = { root = root, events = events, running = false, retries = 0, unsent = {}, unanswered = {} }
  fields.machine = require("weft.remote").machine_of(root)
  return setmetatable(fields, Connection)
end

function Connection:start()
  if self.running then
    return
  end
  local program = settings.get("cmd")[1]
  if vim.fn.executable(program) == 0 then
    self:give_up(program .. " is not on PATH. See :checkhealth weft.")
    return
  elseif not self.machine and vim.fn.isdirectory(self.root) == 0 then
    self:give_up(self.root .. " no longer exists.")
    return
  end
  self.running, self.problem = true, nil
  local started = vim.lsp.start(self:config(), {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if not started then
    self.running = false
    self:give_up(program .. " could not be started. See :checkhealth weft.")
  end
end

---Connects first if need be. The callback is always called, once.
---@param method string
---@param params table
---@param callback fun(problem: string?, result: any)
function Connection:request(method, params, callback)
  local function settle(problem, result)
    if self.unanswered[settle] then
      self.unanswered[settle] = nil
      callback(problem, result)
    end
  end
  local function send()
    ---@diagnostic disable-next-line: param-type-mismatch
    local sent = self.client
      and self.client:request(method, params, function(failure, result)
        settle(failure and failure.message, result)
      end)
    if not sent then
      settle("The connection to the host was lost. Try again.")
    end
  end
  self.unanswered[settle] = true
  if self.client then
    send()
  else
    table.insert(self.unsent, send)
    self:start()
  end
end

---Several requests at once. The callback gets the first problem, or else every result.
---@param calls [string, table?][] Each a method and its parameters.
---@param callback fun(problem: string?, ...: any)
function Connection:request_all(calls, callback)
  local results, left, first_problem = {}, #calls, nil
  for index, call in ipairs(calls) do
    self:request(call[1], call[2] or {}, function(problem, result)
      results[index], left, first_problem = result, left - 1, first_problem or problem
      if left == 0 then
        callback(first_problem, unpack(results, 1, #calls))
      end
    end)
  end
end

---Do not come back when the host next goes away.
function Connection:expect_end()
  self.problem = "The host was stopped. Any :Weft command starts it again."
end

---@package
---@return vim.lsp.ClientConfig
function Connection:config()
  local handlers = {
    ["window/showMessage"] = function(_, params)
      if self.client and not self.problem then
        local level = ({ vim.log.levels.ERROR, vim.log.levels.WARN })[params.type]
        messages.say(params.message:gsub("^Weft: ", ""), level)
      end
    end,
    ["_weft/link"] = function(_, params)
      self.outage = params.problem
      messages.say(
        self.outage or ("Reconnected to " .. self.machine),
        self.outage and vim.log.levels.WARN or nil
      )
      self.events.link_changed()
    end,
    ["workspace/codeLens/refresh"] = function()
      require("weft.marks").renew_plans(self.client)
      return vim.NIL
    end,
  }
  for method, handle in pairs(self.events.notifications) do
    handlers[method] = function(_, params)
      handle(params)
    end
  end
  local function act(command)
    local method = command.command:gsub("%.", "/")
    require("weft.actions").run(require("weft.repositories").at(self.root), method, command.arguments[1])
  end
  return {
    name = "weft",
    root_dir = not self.machine and self.root or nil,
    init_options = { savesBuffers = not self.machine, reconnects = true },
    handlers = handlers,
    cmd = function(dispatchers)
      return self:spawn(dispatchers)
    end,
    commands = {
      ["weft.createCard"] = function(command, context)
        require("weft.starting").from_code_action(command.arguments[1] --[[@as table]], context.bufnr)
      end,
      ["weft.runPlan"] = act,
      ["weft.importPlan"] = act,
      ["weft.stopPlan"] = act,
    },
    on_init = function(client)
      -- The plugin draws the lenses itself: Neovim 0.11 cannot turn on one server's lenses alone.
      client.server_capabilities.codeLensProvider = nil
      -- It also asks before a save itself, since Neovim would wait only a second for the answer.
      client.server_capabilities.textDocumentSync.willSaveWaitUntil = false
      self.client, self.running, self.problem = client, true, nil
      self.events.connected(client)
      local unsent = self.unsent
      self.unsent = {}
      for _, send in ipairs(unsent) do
        send()
      end
    end,
  }
end

---Neovim would report a lost host and a refused `initialize` with long errors that wait for a key.
---@package
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
function Connection:spawn(dispatchers)
  local began, refusal = vim.uv.now(), nil
  local quiet = vim.tbl_extend("force", dispatchers, {
    on_exit = function(code)
      dispatchers.on_exit(0, 0)
      vim.schedule(function()
        self:on_exit(code, refusal, vim.uv.now() - began)
      end)
    end,
  })
  local command =
    vim.list_extend(vim.deepcopy(settings.get("cmd")), self.machine and { "--remote", self.root } or {})
  local rpc = vim.lsp.rpc.start(command, quiet, { cwd = not self.machine and self.root or nil })
  local request = rpc.request
  rpc.request = function(method, params, callback, ...)
    return request(method, params, function(failure, ...)
      if failure and method == "initialize" then
        refusal = failure.message
      else
        callback(failure, ...)
      end
    end, ...)
  end
  return rpc
end

---@package
function Connection:on_exit(code, refusal, lifetime)
  if vim.v.exiting ~= vim.NIL or (self.client and not self.client:is_stopped()) then
    return -- Neovim is leaving, or `:lsp restart` has already put another client in this one's place.
  end
  local was_connected = self.client ~= nil
  self.client, self.running, self.outage = nil, false, nil
  self.retries = lifetime > STEADY_MS and 0 or self.retries
  if self.problem or (code == 0 and was_connected) then
    self.problem = self.problem or "The language server was stopped. Any :Weft command starts it again."
    self:fail_requests(self.problem)
  elseif self.retries >= RETRIES or (refusal and self.retries == 0) then
    self:give_up(refusal or "weft-ls keeps ending. See :checkhealth weft.")
  else
    self:fail_requests(refusal or "The connection to the host was lost. Try again.")
    vim.defer_fn(function()
      self:start()
    end, FIRST_RETRY_MS * 2 ^ self.retries)
    self.retries = self.retries + 1
  end
  self.events.disconnected()
end

---@package
function Connection:give_up(problem)
  self.problem, self.retries = problem, 0
  if next(self.unanswered) == nil then
    messages.say(problem, vim.log.levels.WARN)
  end
  self:fail_requests(problem)
end

---@package
function Connection:fail_requests(problem)
  self.unsent = {}
  for _, settle in ipairs(vim.tbl_keys(self.unanswered)) do
    settle(problem)
  end
end

return Connection
