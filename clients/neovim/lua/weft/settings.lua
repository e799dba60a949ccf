-- `vim.g.weft`, over the defaults. It is read at each use, so it may be set at any time.

---@class weft.Settings
---@field cmd? string[] How to start the language server.
---@field autostart? boolean|fun(root: string): boolean Connect without waiting for `:Weft`.
---@field notify? boolean Say when a card needs you, or finishes out of sight.
---@field signs? boolean
---@field lenses? boolean
---@field board_width? integer
---@field reply_height? integer

local M = {}

local DEFAULTS = {
  cmd = { "weft-ls" },
  autostart = true,
  notify = true,
  signs = true,
  lenses = true,
  board_width = 46,
  reply_height = 6,
}

---@return string? expected What the value should have been.
local function fault(name, value)
  local kind = type(DEFAULTS[name])
  if kind == "table" then
    return not (type(value) == "table" and type(value[1]) == "string") and "a list of strings" or nil
  elseif kind == "number" then
    return not (type(value) == "number" and value >= 1 and value % 1 == 0) and "a whole number from 1" or nil
  elseif name == "autostart" then
    return type(value) ~= "boolean" and type(value) ~= "function" and "a boolean or a function" or nil
  end
  return type(value) ~= "boolean" and "a boolean" or nil
end

---A value of the wrong type gives the default; `problems` names it.
---@param name string
---@return any
function M.get(name)
  local given = vim.g.weft
  if type(given) ~= "table" or fault(name, given[name]) then
    return DEFAULTS[name]
  end
  return given[name]
end

---@return string[]
function M.problems()
  local given = vim.g.weft or {}
  if type(given) ~= "table" then
    return { "vim.g.weft must be a table." }
  end
  local problems = {}
  for name, value in pairs(given) do
    if DEFAULTS[name] == nil then
      table.insert(problems, ("vim.g.weft.%s is not a setting. See :help weft-settings."):format(name))
    elseif fault(name, value) then
      table.insert(problems, ("vim.g.weft.%s must be %s."):format(name, fault(name, value)))
    end
  end
  table.sort(problems)
  return problems
end

return M
