-- Every group is a default link, so a colour scheme or the user has the last word.

local M = {}

local LINKS = {
  WeftBacklog = "Title",
  WeftRunning = "DiagnosticInfo",
  WeftNeedsYou = "DiagnosticWarn",
  WeftReview = "DiagnosticOk",
  WeftDone = "Comment",
  WeftTitle = "Title",
  WeftMuted = "Comment",
  WeftPrompt = "DiagnosticWarn",
  WeftChoice = "Special",
  WeftProblem = "DiagnosticError",
  WeftUser = "Title",
  WeftTool = "Comment",
  WeftAdded = "Added",
  WeftRemoved = "Removed",
  WeftLens = "Comment",
  WeftClash = "DiagnosticWarn",
  WeftHolder1 = "Function",
  WeftHolder2 = "String",
  WeftHolder3 = "Identifier",
  WeftHolder4 = "Constant",
  WeftHolder5 = "Type",
  WeftHolder6 = "Keyword",
}
local HOLDER_COLOURS = 6
local COLUMNS = {
  backlog = "WeftBacklog",
  running = "WeftRunning",
  ["needs-you"] = "WeftNeedsYou",
  review = "WeftReview",
  done = "WeftDone",
}

function M.define()
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

---@param id string|integer A card's, or another holder's.
---@return string
function M.holder(id)
  local number = tostring(id):match("^%d+$") and tonumber(id)
    or tonumber(vim.fn.sha256(tostring(id)):sub(1, 4), 16)
  return "WeftHolder" .. (number - 1) % HOLDER_COLOURS + 1
end

---@param column string
---@return string
function M.column(column)
  return COLUMNS[column] or "WeftTitle"
end

return M
