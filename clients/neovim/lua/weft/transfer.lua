-- `:Weft export` and `:Weft import`, which move a whole board.

local flags = require("weft.flags")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

---@param method string
---@param known string[] Its flags.
---@param words { usage: string, working: string, done: string }
---@return weft.BoardCommand
local function transfer(method, known, words)
  return {
    complete = function(_, lead)
      return vim.startswith(lead, "-") and known or vim.fn.getcompletion(lead, "file")
    end,
    run = function(call)
      local params, file = flags.take(call.text, known)
      if not params then
        return
      elseif file == "" or file:match("%s%-%-%a") then
        return messages.fail(words.usage)
      end
      params.path = flags.path(file)
      messages.say(words.working)
      call.repository.connection:request(method, params, function(problem, moved)
        messages.forget()
        if problem then
          return messages.fail(text.own_commands(problem))
        end
        messages.report(
          words.done:format(moved.contents, moved.path),
          vim.tbl_map(text.own_commands, moved.notes)
        )
      end)
    end,
  }
end

return {
  export = transfer(requests.exportBoard, { "--replace" }, {
    usage = "export takes a file, after any flag, as in :Weft export --replace ~/shop.weft",
    working = "Exporting the board…",
    done = "Exported %s to %s.",
  }),
  import = transfer(requests.importBoard, {}, {
    usage = "import takes a file that :Weft export wrote.",
    working = "Importing the board…",
    done = "Imported %s from %s.",
  }),
}
