-- The subcommands of `:Weft` for models, money, logins and conversations from outside.

local actions = require("weft.actions")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

local M = {
  ---@type table<string, weft.CardCommand>
  on_card = {},
  ---@type table<string, weft.BoardCommand>
  on_board = {},
}

M.on_card.model = {
  complete = function(repository)
    return vim.tbl_map(function(choice)
      return choice.id
    end, repository.options and repository.options.models or {})
  end,
  run = function(call, card)
    local function use(id)
      call.repository:call(requests.updateCard, { card = card.id, model = id }, function(now)
        local change = now.agent ~= card.agent and "%s is handed to %s, on %s" or "%s runs %s on %s"
        messages.say(change:format(text.card(now), now.agent, now.model or "its default model"))
      end)
    end
    if call.text ~= "" then
      return use(call.text)
    end
    local label = ("The model of #%d (now %s:%s). Another agent's hands it over."):format(
      card.id,
      card.provider or card.agent,
      card.model or "default"
    )
    require("weft.agents.models").pick(call.repository, { label = label, use = use })
  end,
}

M.on_card.budget = {
  complete = function()
    return { "none" }
  end,
  run = function(call, card)
    local function set(typed)
      local dollars = text.dollars(typed)
      if not dollars then
        return messages.fail("A budget is a number of dollars above 0, or none.")
      end
      call.repository:call(requests.updateCard, { card = card.id, budget = dollars })
    end
    if call.text ~= "" then
      return set(call.text)
    end
    local prompt = ("The budget of #%d, in dollars, or none: "):format(card.id)
    vim.ui.input({ prompt = prompt, default = card.budget and tostring(card.budget) }, function(typed)
      if typed then
        set(typed)
      end
    end)
  end,
}

M.on_card["run-anyway"] = {
  fits = actions.offers("try-now", "go-on"),
  run = function(call, card)
    call.repository:call(requests.runAnyway, { card = card.id })
  end,
}

M.on_card.terminal = {
  fits = actions.offers("terminal"),
  complete = function()
    return { "--stop" }
  end,
  run = function(call, card)
    if call.text ~= "" and call.text ~= "--stop" then
      return messages.fail("terminal takes a card, and then nothing, or --stop.")
    end
    require("weft.agents.terminal").continue(
      call.repository,
      { card = card.id, stop = call.text == "--stop" },
      call.modifiers
    )
  end,
}

M.on_board.login = {
  run = function(call)
    local named = call.text ~= "" and call.text or nil
    require("weft.agents.terminal").log_in(
      call.repository,
      { agent = named, card = not named and vim.b.weft_card or nil }
    )
  end,
}

M.on_board.stats = {
  complete = function()
    return { "everywhere" }
  end,
  run = function(call)
    local params = {}
    for word in call.text:gmatch("%S+") do
      if word ~= "everywhere" and not word:match("^%d+$") then
        return messages.fail("stats takes a number of days, and everywhere.")
      end
      params.days, params.everywhere =
        tonumber(word) or params.days, word == "everywhere" or params.everywhere
    end
    require("weft.windows").sheet(call.repository, "stats", call.modifiers)
    local view = require("weft.buffers").current_view()
    view.params = params
    view:connected()
  end,
}

local ADOPTIONS =
  { [""] = { agree = true }, no = { agree = false }, remove = { agree = false, remove = true } }

M.on_board.adopt = {
  complete = function()
    return { "no", "remove" }
  end,
  run = function(call)
    if not ADOPTIONS[call.text] then
      return messages.fail("adopt takes nothing, no, or remove.")
    end
    actions.run(call.repository, requests.adopt, ADOPTIONS[call.text])
  end,
}

return M
