-- The subcommands of `:Weft` that review, commit and undo.

local actions = require("weft.actions")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

---@type { on_card: table<string, weft.CardCommand>, on_board: table<string, weft.BoardCommand> }
local M = { on_card = {}, on_board = {} }

---@param card weft.Card
local function has_changes(card)
  return card.changes
end

---@param module string Loaded on first use.
---@param name string
local function from(module, name)
  return function(...)
    require(module)[name](...)
  end
end

---@param ... string
local function words(...)
  local found = { ... }
  return function()
    return found
  end
end

M.on_card.review = {
  fits = function(card)
    return card.changes or (card.worktree and card.worktree.unlanded)
  end,
  complete = words("turn", "unlanded", "unseen"),
  run = function(call, card)
    local turn = tonumber(call.text:match("^turn%s+(%d+)$"))
    if not (turn or call.text == "" or call.text == "unseen" or call.text == "unlanded") then
      return messages.fail("review takes a card, and then nothing, unseen, unlanded, or turn and its number.")
    end
    local is_all_committed = not card.changes and card.worktree ~= nil and card.worktree.unlanded ~= nil
    local unlanded = call.text == "unlanded" or (call.text == "" and is_all_committed)
    require("weft.review").show(
      call.repository,
      { card = card.id, turn = turn, unseen = call.text == "unseen", unlanded = unlanded }
    )
  end,
}

M.on_card.send = {
  fits = actions.offers("send-review", "send-trouble"),
  complete = words("--failure"),
  run = function(call, card)
    if call.text == "--failure" then
      return call.repository:call(requests.sendTrouble, { card = card.id })
    end
    require("weft.review.comments").send(call.repository, card.id, call.text)
  end,
}

M.on_card.uncomment =
  { fits = actions.offers("send-review"), run = from("weft.review.comments", "uncomment") }

M.on_card.commit = {
  fits = has_changes,
  run = function(call, card)
    local cards, repository = { card.id }, call.repository
    if call.text:match("^[#%d%s]*$") then
      for id in call.text:gmatch("%d+") do
        cards[#cards + 1] = not vim.list_contains(cards, tonumber(id)) and tonumber(id) or nil
      end
      return require("weft.windows").commit(repository, cards, call.modifiers)
    end
    local commit = require("weft.commit")
    commit.run(repository, { cards = cards, message = call.text }, function(problem, committed)
      if problem then
        messages.fail(problem)
      elseif committed then
        commit.announce(repository, cards, committed)
      end
    end)
  end,
}

M.on_card.done = {
  fits = actions.offers("done"),
  complete = words("--with-tangled", "--without-commit"),
  run = function(call, card)
    local params = { card = card.id, column = "done" }
    params.withTangled, params.withoutCommit = call.text == "--with-tangled", call.text == "--without-commit"
    if call.text ~= "" and not (params.withTangled or params.withoutCommit) then
      return messages.fail("done takes a card, and then nothing, --with-tangled or --without-commit.")
    end
    actions.run(call.repository, requests.move, params)
  end,
}

M.on_card.undo = {
  fits = has_changes,
  complete = words("turn"),
  run = function(call, card)
    local turn = tonumber(call.text:match("^turn%s+(%d+)$"))
    if not (turn or call.text == "") then
      return messages.fail("undo takes a card, and then nothing, or turn and its number.")
    end
    require("weft.undoing").undo(call.repository, card, turn)
  end,
}

M.on_card.redo = {
  fits = actions.offers("redo"),
  run = function(call, card)
    actions.run(call.repository, requests.redo, { card = card.id })
  end,
}

M.on_card.rewind = {
  run = function(call, card)
    require("weft.undoing").rewind(call.repository, card)
  end,
}

M.on_board.keep = { run = from("weft.review.hunk_commands", "keep") }
M.on_board.reject = { run = from("weft.review.hunk_commands", "reject") }
M.on_board.blame = { run = from("weft.review.hunk_commands", "blame") }
M.on_board.comment = { takes_range = true, run = from("weft.review.comments", "comment") }

M.on_board.assign = {
  run = from("weft.review.hunk_commands", "assign"),
  complete = function(repository)
    return vim.list_extend(
      { "person" },
      vim.tbl_map(function(card)
        return tostring(card.id)
      end, repository:sorted())
    )
  end,
}

M.on_board.pile = {
  complete = words("person", "unknown"),
  run = function(call)
    require("weft.pile").open(call.repository, call.text)
  end,
}

M.on_board["review-all"] = {
  run = function(call)
    require("weft.pile").review_all(call.repository)
  end,
}

M.on_board.changelog = {
  run = function(call)
    call.repository:call(requests.changelog, {}, function(changelog)
      local lines = vim.tbl_map(function(entry)
        local commit = entry.commit and entry.commit:sub(1, 8) or "uncommitted"
        return text.one_line(("%s: %s (#%d, %s)"):format(entry.kind, entry.text, entry.card, commit))
      end, changelog.entries)
      messages.report(#lines > 0 and "The changelog:" or "No thread has recorded an entry.", lines)
    end)
  end,
}

return M
