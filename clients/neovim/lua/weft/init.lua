-- The plugin's public Lua interface. See `:help weft-lua`.

local M = {}

---Optional: the same as setting `vim.g.weft`.
---@param options? weft.Settings
function M.setup(options)
  vim.g.weft = options
end

---How many cards stand in each column of the current buffer's board. Nil while there is no connection.
---@return table<weft.Column, integer>?
function M.counts()
  local repository = require("weft.repositories").existing()
  return repository and repository.loaded and repository:counts() or nil
end

---Such as "1 needs you · 2 running", or "" when nothing is going on. It starts nothing.
---@return string
function M.statusline()
  local repository = require("weft.repositories").existing()
  return repository and repository:summary() or ""
end

---Run an operation of the protocol on the current buffer's board.
---@param method string Such as "weft/createCard".
---@param params table
---@param callback? fun(problem: string?, result: any)
function M.request(method, params, callback)
  local repository = require("weft.repositories").current()
  if callback then
    repository.connection:request(method, params, callback)
  else
    repository:call(method, params)
  end
end

return M
