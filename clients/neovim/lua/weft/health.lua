-- `:checkhealth weft`.

local repositories = require("weft.repositories")
local requests = require("weft.protocol_generated").requests
local settings = require("weft.settings")

local M = {}

local PATIENCE_MS = 10000

local function check_server()
  local command = settings.get("cmd")
  if vim.fn.executable(command[1]) == 0 then
    vim.health.error(command[1] .. " is not on PATH.", {
      "In a clone of Weft, run `uv tool install .` or `pipx install .`.",
      "Or name it: vim.g.weft = { cmd = { '/path/to/weft-ls' } }",
    })
    return
  end
  local ran =
    vim.system(vim.list_extend(vim.deepcopy(command), { "--version" }), { text = true }):wait(PATIENCE_MS)
  if ran.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(ran.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(("%s --version failed: %s"):format(command[1], vim.trim(ran.stderr)))
  end
end

---@param repository weft.Repository
local function check_host(repository)
  local connection = repository.connection
  if not connection.client then
    vim.health.warn(("%s: %s"):format(repository.root, connection.problem or "connecting"), {
      "`weft host logs` has the host's log, and " .. vim.lsp.log.get_filename() .. " that of weft-ls.",
    })
    return
  end
  local host
  connection:request(requests.hostStatus, {}, function(_, result)
    host = result
  end)
  vim.wait(PATIENCE_MS, function()
    return host ~= nil
  end)
  if host then
    local attached = vim.tbl_count(connection.client.attached_buffers)
    vim.health.ok(
      ("%s: host %s, pid %d, buffers attached: %d"):format(repository.root, host.version, host.pid, attached)
    )
  else
    vim.health.error(repository.root .. ": the host does not answer.", { "See `weft host logs`." })
  end
end

function M.check()
  vim.health.start("Set-up")
  check_server()
  local problems = settings.problems()
  vim.tbl_map(vim.health.error, problems)
  if #problems == 0 then
    vim.health.ok("The settings are valid.")
  end
  vim.health.info("`weft doctor` checks the agent, its login and the project's settings.")

  vim.health.start("Boards")
  vim.tbl_map(check_host, repositories.by_root)
  if next(repositories.by_root) == nil then
    vim.health.info("None is open. Edit a file of a git repository, or run :Weft.")
  end
end

return M
