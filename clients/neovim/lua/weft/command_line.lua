-- Reading and completing `:Weft`.

local messages = require("weft.messages")
local repositories = require("weft.repositories")
local requests = require("weft.protocol_generated").requests

local M = {}

local agent_commands = require("weft.agents.commands")
local plan_commands, rule_commands = require("weft.plans.commands"), require("weft.rules.commands")
local safety_commands = require("weft.safety.commands")
local review_commands, worktree_commands = require("weft.review_commands"), require("weft.worktrees.commands")
---@type table<string, weft.BoardCommand>
local board_commands = vim.tbl_extend(
  "error",
  require("weft.board_commands"),
  require("weft.remote").on_board,
  require("weft.transfer"),
  review_commands.on_board,
  worktree_commands.on_board,
  agent_commands.on_board,
  safety_commands.on_board,
  plan_commands.on_board,
  rule_commands.on_board,
  require("weft.arrivals").on_board,
  require("weft.notices").on_board,
  require("weft.github.commands"),
  require("weft.schedules.commands"),
  require("weft.webhooks.commands"),
  require("weft.services.commands"),
  require("weft.memory.commands")
)
---@type table<string, weft.CardCommand>
local card_commands = vim.tbl_extend(
  "error",
  require("weft.card_commands"),
  require("weft.arrivals").on_card,
  review_commands.on_card,
  worktree_commands.on_card,
  agent_commands.on_card,
  safety_commands.on_card,
  plan_commands.on_card,
  rule_commands.on_card
)

---@class weft.Invocation
---@field repository weft.Repository
---@field text string What follows the subcommand and its card.
---@field modifiers string Such as "tab" or "vertical".
---@field selection? weft.Selection

---@param typed string
---@return integer?, string
local function take_card(typed)
  local id, rest = (typed .. " "):match("^#?(%d+)%s+(.*)$")
  return tonumber(id), vim.trim(rest or typed)
end

---That of the thread or the reply, the one under the board's cursor, or the one under review.
---@return integer?
local function card_at_hand()
  local view = require("weft.buffers").current_view()
  return vim.b.weft_card or (view and view.canvas and view.canvas:target().card) or vim.t.weft_card
end

---@param name string
---@param command weft.CardCommand
---@param call weft.Invocation
function M.run_on_card(name, command, call)
  local repository = call.repository
  local id, rest = take_card(call.text)
  id, call.text = id or card_at_hand(), rest
  local function run(card)
    command.run(call, card)
  end
  local function pick(cards)
    cards = command.fits and vim.tbl_filter(command.fits, cards) or cards
    -- The picker of answers names the prompt anyway. Anything that acts at once names its card first.
    if #cards == 1 and name == "answer" and call.text == "" then
      run(cards[1])
    else
      require("weft.card_picker").pick(cards, (name:gsub("^%l", string.upper)), run)
    end
  end
  repository:ready(function()
    if id and repository.cards[id] then
      run(repository.cards[id])
    elseif id then
      repository:call(requests.card, { card = id }, run)
    elseif command.archived then
      repository:list({ archived = true }, pick)
    else
      pick(vim.list_extend(repository:sorted(), { name == "answer" and repository:copilot() or nil }))
    end
  end)
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, rest = command.args:match("^%s*(%S*)%s*(.-)%s*$")
  name = name ~= "" and name or command.range > 0 and "start" or "board"
  local found = card_commands[name] or board_commands[name]
  if not found then
    return messages.fail(("There is no subcommand %s. See :help :Weft."):format(name))
  elseif command.range > 0 and not found.takes_range then
    return messages.fail("Only start, attempt, reply and comment take a range.")
  end
  local placed = command.smods.tab >= 0
    or command.smods.vertical
    or command.smods.horizontal
    or command.smods.split ~= ""
  local call = { repository = repositories.current(), text = rest, modifiers = placed and command.mods or "" }
  if command.range > 0 then
    call.selection = require("weft.selection").of_lines(call.repository, command.line1, command.line2)
  end
  if card_commands[name] then
    M.run_on_card(name, card_commands[name], call)
  else
    board_commands[name].run(call)
  end
end

---@param repository weft.Repository
---@param command weft.CardCommand
---@param typed string
---@return string[]
function M.complete_on_card(repository, command, typed)
  local id, rest = take_card(typed)
  local found = {}
  if typed == "" then
    for _, card in ipairs(repository:sorted()) do
      found[#found + 1] = (not command.fits or command.fits(card)) and tostring(card.id) or nil
    end
  end
  if command.complete and rest == "" then
    vim.list_extend(found, command.complete(repository, repository.cards[id or card_at_hand()]))
  end
  return found
end

---@param name string
---@param typed string The finished words after the subcommand.
---@param lead string
---@return string[]
local function arguments(name, typed, lead)
  local repository = repositories.current()
  if card_commands[name] then
    return M.complete_on_card(repository, card_commands[name], typed)
  end
  local complete = board_commands[name] and board_commands[name].complete
  return complete and complete(repository, lead, typed) or {}
end

---@param lead string
---@param line string Up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, typed = line:sub(1, #line - #lead):match("We?f?t?%s+(%S+)%s+(.*)$")
  local found = name and arguments(name, vim.trim(typed), lead)
    or vim.fn.sort(vim.list_extend(vim.tbl_keys(card_commands), vim.tbl_keys(board_commands)))
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, found)
end

return M
