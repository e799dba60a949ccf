-- One menu of every installed agent's models. Picking a model picks its agent.

local answers = require("weft.answers")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests

local M = {}

-- Neovim's own picker cannot filter, so a longer list begins with a way to.
local SHORT_LIST = 12

---@class weft.ModelMenu
---@field label string
---@field use fun(id: string)
---@field first? weft.Option An entry above the models.

---@param repository weft.Repository
---@param menu weft.ModelMenu
---@param params? weft.ModelsParams
function M.pick(repository, menu, params)
  local function again(changed)
    return function()
      M.pick(repository, menu, changed)
    end
  end
  local function search()
    vim.ui.input({ prompt = "Models with these words: " }, function(words)
      if words then
        M.pick(repository, menu, { search = vim.trim(words) ~= "" and words or nil })
      end
    end)
  end
  messages.say("Asking the agents for their models…")
  repository:call(requests.models, params or {}, function(listed)
    messages.forget()
    repository:refresh_options()
    local options, agents = { menu.first }, {}
    if #listed.models > SHORT_LIST or (params and params.search) then
      table.insert(options, { title = "Search…", press = search })
    end
    for _, agent in ipairs(listed.agents) do
      agents[agent.name] = agent
    end
    for _, model in ipairs(listed.models) do
      local about = { model.limit and "⚠ " .. model.limit.text or nil }
      table.insert(about, model.title)
      about[#about + 1] = (agents[model.agent] or {}).enforcement == "detected" and "edits are only detected"
        or nil
      table.insert(options, {
        title = model.id,
        description = table.concat(about, " · "),
        press = function()
          menu.use(model.id)
        end,
      })
    end
    for _, agent in ipairs(listed.agents) do
      options[#options + 1] = agent.problem
        and {
          title = "✗ " .. agent.title,
          description = agent.problem.text,
          press = function()
            messages.report(agent.problem.text, { agent.problem.advice })
          end,
        }
    end
    table.insert(options, { title = "Ask the agents again", press = again({ refresh = true }) })
    answers.pick(repository, menu.label, options)
  end)
end

return M
