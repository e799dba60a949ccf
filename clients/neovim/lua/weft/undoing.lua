-- Taking a card's work back: all of it, one turn, or all since a message.

local actions = require("weft.actions")
local answers = require("weft.answers")
local messages = require("weft.messages")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")

local requests = protocol.requests

local M = {}

---The server undoes inferred changes only once the person has confirmed them.
---@param repository weft.Repository
---@param card weft.Card
---@param is_meant fun(turn: integer): boolean
---@param go_on fun(inferred: boolean)
local function confirm_inferred(repository, card, is_meant, go_on)
  local paths = {}
  local function ask(turns)
    local turn = table.remove(turns)
    if turn then
      return repository:call(requests.diff, { card = card.id, turn = turn }, function(diff)
        for _, file in ipairs(diff.files) do
          for _, hunk in ipairs(file.hunks) do
            paths[file.path] = paths[file.path] or hunk.inferred or nil
          end
        end
        ask(turns)
      end)
    elseif next(paths) == nil then
      return go_on(false)
    end
    local listed = table.concat(vim.fn.sort(vim.tbl_keys(paths)), ", ")
    answers.pick(repository, ("Inferred from a command, so perhaps not by #%d: %s"):format(card.id, listed), {
      {
        title = "Review them first",
        press = function()
          require("weft.review").show(repository, { card = card.id })
        end,
      },
      {
        title = "Undo them too",
        press = function()
          go_on(true)
        end,
      },
    })
  end
  repository:call(requests.diff, { card = card.id }, function(diff)
    ask(vim.tbl_filter(is_meant, diff.turns))
  end)
end

---@param repository weft.Repository
---@param card weft.Card
---@param turn? integer
function M.undo(repository, card, turn)
  confirm_inferred(repository, card, function(each)
    return turn == nil or each == turn
  end, function(inferred)
    repository:call(requests.undo, { cards = { card.id }, turn = turn, inferred = inferred }, function(undone)
      actions.report_undone("Undone", undone, (":Weft redo %d puts it back."):format(card.id))
    end)
  end)
end

---@param repository weft.Repository
---@param card integer
---@param callback fun(items: weft.Item[]) The first of the person's messages in each turn, newest first.
local function opening_messages(repository, card, callback)
  local found = {}
  local function ask(cursor)
    repository:call(
      requests.thread,
      { card = card, limit = protocol.limits.PAGE_SIZE, cursor = cursor },
      function(page)
        for item in vim.iter(page.items):rev() do
          if item.kind == "user" then
            found[#found + ((found[#found] or {}).turn == item.turn and 0 or 1)] = item
          end
        end
        if page.next then
          ask(page.next)
        else
          callback(found)
        end
      end
    )
  end
  ask()
end

---@param repository weft.Repository
---@param card weft.Card
function M.rewind(repository, card)
  local function rewind_to(item)
    confirm_inferred(repository, card, function(turn)
      return turn >= item.turn
    end, function(inferred)
      repository:call(
        requests.rewind,
        { card = card.id, item = item.id, inferred = inferred },
        function(undone)
          actions.report_undone(("Rewound to before turn %d,"):format(item.turn), undone)
          require("weft.windows").draft(repository, card.id)
          require("weft.buffers").current_view():offer(item.text)
        end
      )
    end)
  end
  opening_messages(repository, card.id, function(items)
    if #items == 0 then
      return messages.say(text.card(card) .. " has had no turn yet.")
    end
    local options = vim.tbl_map(function(item)
      return {
        title = ("Turn %d: %s"):format(item.turn, text.shorten(item.text, 70)),
        press = function()
          rewind_to(item)
        end,
      }
    end, items)
    answers.pick(
      repository,
      ("Rewind #%d to before which message? The agent forgets all since."):format(card.id),
      options
    )
  end)
end

return M
