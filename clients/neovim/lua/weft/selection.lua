-- The code that goes with a prompt.

local text = require("weft.text")

local M = {}

---What other language servers and linters report in these lines.
---@param buffer integer
---@param first integer From 1.
---@param last integer
---@return string[]
function M.problems(buffer, first, last)
  local problems = {}
  for _, found in ipairs(vim.diagnostic.get(buffer)) do
    if found.source ~= "weft" and found.lnum < last and (found.end_lnum or found.lnum) + 1 >= first then
      local source = found.source and (" (%s)"):format(found.source) or ""
      table.insert(problems, ("line %d: %s%s"):format(found.lnum + 1, found.message, source))
    end
  end
  return problems
end

---Whole lines of the current buffer, as they are now, saved or not.
---@param repository weft.Repository
---@param first integer
---@param last integer
---@return weft.Selection
function M.of_lines(repository, first, last)
  local path = require("weft.files").path_of(0)
  local name = vim.api.nvim_buf_get_name(0)
  return {
    path = path and (vim.fs.relpath(repository.root, path) or path)
      or name ~= "" and name
      or "an unnamed buffer",
    startLine = first,
    endLine = last,
    text = table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, false), "\n") .. "\n",
    diagnostics = M.problems(0, first, last),
  }
end

---For a draft, where it can be read, trimmed and kept like the rest of the text.
---@param selection weft.Selection
---@return string[]
function M.as_markdown(selection)
  local fence = text.fence(selection.text)
  local lines =
    { ("Selected in %s, lines %d-%d:"):format(selection.path, selection.startLine, selection.endLine), fence }
  table.insert(vim.list_extend(lines, text.lines(selection.text)), fence)
  for _, problem in ipairs(selection.diagnostics) do
    table.insert(lines, "- " .. text.one_line(problem))
  end
  return lines
end

return M
