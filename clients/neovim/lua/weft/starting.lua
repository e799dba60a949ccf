-- Starting a thread: from `:Weft start`, a draft or a code action.

local messages = require("weft.messages")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")
local windows = require("weft.windows")

local M = {}

M.FLAGS = { "--backlog", "--effort=", "--mode=", "--model=", "--tag=" }

---@param typed string Flags, and then the prompt.
---@return table? params
---@return string? problem
local function parse(typed)
  local params = { tags = {} }
  while typed:match("^%-%-%a") do
    local flag, value, rest = typed:match("^(%-%-[^%s=]+=?)(%S*)%s*(.*)$")
    if not vim.list_contains(M.FLAGS, flag) then
      return nil, ("start has no flag %s. It has %s."):format(flag, table.concat(M.FLAGS, ", "))
    elseif flag == "--tag=" then
      table.insert(params.tags, value)
    else
      params[flag:match("%a+")] = flag == "--backlog" or value
    end
    typed = rest
  end
  params.prompt = typed
  return params
end

---The new thread opens beside the code, and the cursor stays where it is.
---@param repository weft.Repository
---@param card weft.Card
function M.announce(repository, card)
  if card.column == "backlog" then
    return messages.say(text.card(card) .. " is in Backlog")
  end
  local window = vim.api.nvim_get_current_win()
  if vim.api.nvim_get_mode().mode ~= "n" or vim.fn.getcmdwintype() ~= "" then
    return messages.say("Started " .. text.card(card))
  end
  windows.thread(repository, card.id)
  if vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

---@param repository weft.Repository
---@param params table
local function create(repository, params)
  repository:call(protocol.requests.createCard, params, function(card)
    M.announce(repository, card)
  end)
end

---@param repository weft.Repository
---@param params table With a selection.
local function ask_and_create(repository, params)
  if params.prompt and params.prompt ~= "" then
    return create(repository, params)
  end
  local default = #(params.selection.diagnostics or {}) > 0 and "Fix this" or nil
  vim.ui.input({ prompt = "What should the agent do here? ", default = default }, function(prompt)
    if prompt then
      create(repository, vim.tbl_extend("force", params, { prompt = prompt }))
    end
  end)
end

---@param call weft.Invocation
function M.from_command(call)
  local params, problem = parse(call.text)
  if not params then
    return messages.fail(problem --[[@as string]])
  end
  params.selection = call.selection
  if params.selection then
    ask_and_create(call.repository, params)
  elseif params.prompt ~= "" then
    create(call.repository, params)
  else
    windows.draft(call.repository)
    local draft = require("weft.buffers").current_view()
    draft.params = params
    draft:board_changed()
    vim.cmd("startinsert!")
  end
end

---@param params table
---@param buffer integer
function M.from_code_action(params, buffer)
  -- Neovim tells a server only of that server's own diagnostics.
  local selection = params.selection
  selection.diagnostics = require("weft.selection").problems(buffer, selection.startLine, selection.endLine)
  ask_and_create(require("weft.repositories").at(vim.b[buffer].weft_root), params)
end

return M
