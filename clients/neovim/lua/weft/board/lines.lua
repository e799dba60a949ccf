-- The board as blocks: one for each column.

local Block = require("weft.block")
local card_lines = require("weft.card_lines")
local highlights = require("weft.highlights")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")

local M = {}

local INDENT = "    "
local CARDS_IN_A_COLUMN = 100

---@param card weft.Card
---@return boolean
local function only_blocks_cards(card)
  return card.blocks ~= nil
    and card.column ~= "needs-you"
    and vim.iter(card.blocks):all(function(waiter)
      return waiter.kind == "card"
    end)
end

---@param block weft.Block
---@param repository weft.Repository
---@param card weft.Card
local function add_card(block, repository, card)
  block.anchor, block.target = "card " .. card.id, { card = card.id }
  block:add({
    { card.unread and "• " or "  ", "WeftNeedsYou" },
    { "#" .. card.id, highlights.holder(card.id) },
    { " " .. text.one_line(card.title), card.unread and "WeftTitle" or nil },
    { card.starred and " ★" or "", "WeftNeedsYou" },
  })
  block:add({ { INDENT .. card_lines.facts(card), "WeftMuted" } })
  card_lines.add_standing(block, card, INDENT)
  for _, prompt in ipairs(card.pending) do
    -- A clash is asked on both of its cards. Here the held one asks for the two.
    if not (prompt.kind == "clash" and only_blocks_cards(card)) then
      card_lines.add_prompt(block, repository, prompt, INDENT)
    end
  end
end

---@param block weft.Block
---@param agent weft.OutsideAgent
local function add_outside_agent(block, agent)
  block.anchor, block.target = "outside " .. agent.holder.id, { actions = agent.actions }
  local function add(line, group)
    block:add({ { INDENT .. text.one_line(line), group or "WeftMuted" } })
  end
  block:add({
    { "  " .. text.one_line(agent.holder.name), highlights.holder(agent.holder.id) },
    { agent.intent and " " .. text.shorten(agent.intent, 80) or "" },
  })
  add(("%s · outside Weft · %s"):format(agent.working and "working" or "idle", text.age(agent.startedAt)))
  if #agent.files > 0 then
    add("Holds " .. table.concat(agent.files, ", "))
  end
  if agent.blocks then
    add("Blocks " .. table.concat(vim.tbl_map(text.holder, agent.blocks), ", "), "WeftPrompt")
  end
  for _, action in ipairs(agent.actions) do
    card_lines.add_action(block, action, INDENT)
  end
end

---@param repository weft.Repository
---@param cards weft.Card[]
---@param filtered boolean
---@return weft.Block
local function head(repository, cards, filtered)
  local block = Block.new("head")
  if not repository.loaded then
    local problem = repository.connection.problem
    block:add_text(problem or "Connecting…", problem and "WeftProblem" or "WeftMuted")
  elseif repository.connection.outage then
    block:add_text(repository.connection.outage, "WeftProblem")
  elseif repository.overview.paused then
    block:add({ { "Paused: every agent's writes are held.", "WeftPrompt" } })
    card_lines.add_action(
      block,
      { id = "resume", title = "Resume", method = protocol.requests.resume, params = {} },
      "  "
    )
  elseif #cards == 0 and filtered then
    block:add_text("No card matches. F clears the filter.", "WeftMuted")
  elseif #cards == 0 then
    block:add_text(
      "No cards yet. cc starts a thread.\n:Weft import brings in an exported board.",
      "WeftMuted"
    )
  end
  if repository.loaded and repository.overview.github then
    block:add({ { "⚠ " .. text.with_commands(repository.overview.github), "WeftPrompt" } })
    block:add_choice("Look at GitHub again", require("weft.github.status").sync)
  end
  if repository.loaded and repository.adoption_question then
    block:add({ { "? " .. text.one_line(repository.adoption_question), "WeftPrompt" } })
    for _, agree in ipairs({ true, false }) do
      local title, params = agree and "Yes" or "No", { agree = agree }
      card_lines.add_action(
        block,
        { id = "adopt", title = title, method = protocol.requests.adopt, params = params },
        "  "
      )
    end
  end
  if #block.lines > 0 then
    block:add({})
  end
  return block
end

---@param repository weft.Repository
---@param card weft.Card
---@return weft.Block
local function copilot(repository, card)
  local block = Block.new("copilot")
  block.target = { card = card.id }
  local state = card.column == "needs-you" and "needs you" or card.state == "working" and "working"
  block:add({
    { "Copilot", state and highlights.column(card.column) or "WeftTitle" },
    { card.unread and " •" or "", "WeftNeedsYou" },
    { state and " " .. state or "", "WeftMuted" },
  })
  card_lines.add_standing(block, card, INDENT)
  for _, prompt in ipairs(card.pending) do
    card_lines.add_prompt(block, repository, prompt, INDENT)
  end
  block.target = {}
  block:add({})
  return block
end

---@param page string The listing that its lines open.
---@param title string
---@param entries string[]
---@return weft.Block
local function summary(page, title, entries)
  local block = Block.new(page)
  block:add({ { title, "WeftTitle" }, { " " .. #entries, "WeftMuted" } })
  for _, line in ipairs(entries) do
    block:add_choice(line, function(repository)
      require("weft.listing").open(repository, page)
    end)
  end
  block:add({})
  return block
end

---@param repository weft.Repository
---@param cards weft.Card[] In their order.
---@param filtered boolean
---@return weft.Block[]
function M.blocks(repository, cards, filtered)
  local columns, by_column = vim.deepcopy(protocol.columns), {}
  for _, column in ipairs(columns) do
    by_column[column.id] = {}
  end
  for _, card in ipairs(cards) do
    if not by_column[card.column] then
      by_column[card.column] = {}
      table.insert(columns, { id = card.column, title = card.column })
    end
    table.insert(by_column[card.column], card)
  end

  local blocks, aside = { head(repository, cards, filtered) }, not filtered and repository:copilot()
  blocks[2] = aside and copilot(repository, aside) or nil
  for _, column in ipairs(columns) do
    local own = by_column[column.id]
    local outside = column.id == "running" and not filtered and repository.overview.outside or {}
    local block, count = Block.new("column " .. column.id), #own + #outside
    block:fold(column.id, true, function()
      block:add({
        { column.title, count > 0 and highlights.column(column.id) or "WeftMuted" },
        { " " .. count, "WeftMuted" },
      })
      for index = 1, math.min(#own, CARDS_IN_A_COLUMN) do
        add_card(block, repository, own[index])
      end
      for _, agent in ipairs(outside) do
        add_outside_agent(block, agent)
      end
      block.anchor, block.target = "after " .. column.id, {}
      if #own > CARDS_IN_A_COLUMN then
        block:add({ { ("  … %d more; f filters"):format(#own - CARDS_IN_A_COLUMN), "WeftMuted" } })
      end
    end)
    block:add({})
    table.insert(blocks, block)
  end
  for _, part in ipairs(filtered and {} or { { "services", "Dev servers" }, { "schedules", "Schedules" } }) do
    local entries = repository.overview[part[1]]
    blocks[#blocks + 1] = entries and summary(part[1], part[2], entries)
  end
  return blocks
end

return M
