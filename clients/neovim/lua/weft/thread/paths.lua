-- `gf` in a thread.

local M = {}

---The path under the cursor, with the line that follows it as `:12` or `#L12`.
---@param line string
---@param column integer From 1, in bytes.
---@return string?, integer?
local function under_cursor(line, column)
  for start, path, stop in line:gmatch("()([%w_./~@+\128-\255-]+)()") do
    local suffix = line:match("^:%d+", stop) or line:match("^#L%d+", stop) or ""
    if column < stop + #suffix then
      return start <= column and path:gsub("^@", ""):gsub("%.+$", "") or nil, tonumber(suffix:match("%d+"))
    end
  end
end

---@param folder string
---@param path? string
---@return string?
local function existing(folder, path)
  if not path then
    return nil
  end
  path = vim.fs.normalize(path, { expand_env = false })
  path = vim.startswith(path, "/") and path or vim.fs.joinpath(folder, path)
  return vim.fn.filereadable(path) == 1 and path or nil
end

---@param folder string The card's.
---@param target weft.Target
---@return boolean opened
function M.open(folder, target)
  local named, line = under_cursor(vim.api.nvim_get_current_line(), vim.fn.col("."))
  local path = existing(folder, named)
  if not path then
    path, line = existing(folder, target.path), target.line
  end
  if path then
    require("weft.windows").file(path, line)
  end
  return path ~= nil
end

return M
