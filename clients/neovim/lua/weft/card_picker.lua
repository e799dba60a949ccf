-- Choosing a card through `vim.ui.select`.

local protocol = require("weft.protocol_generated")
local text = require("weft.text")

local M = {}

---@param cards weft.Card[]
---@param label string
---@param callback fun(card: weft.Card)
function M.pick(cards, label, callback)
  if #cards == 0 then
    return require("weft.messages").say(label .. ": there is no such card.")
  end
  local titles = {}
  for _, column in ipairs(protocol.columns) do
    titles[column.id] = column.title
  end
  vim.ui.select(cards, {
    prompt = label .. " which card?",
    kind = "weft.card",
    format_item = function(card)
      return ("%-9s  %s"):format(
        card.archived and "Archived" or titles[card.column] or card.column,
        text.card(card)
      )
    end,
  }, function(card)
    if card then
      callback(card)
    end
  end)
end

return M
