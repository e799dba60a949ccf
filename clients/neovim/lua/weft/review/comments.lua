-- Comments on lines. The host keeps them until they are sent as one review.

local Review = require("weft.review")
local entries = require("weft.review.entries")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

local M = {}

local QUOTED_LINES = 40

---@param repository weft.Repository
---@param card integer
local function redraw(repository, card)
  local review = Review.of(repository, card)
  if review then
    review:refresh()
  end
end

---@param repository weft.Repository
---@param params table All but the text.
---@param typed string
local function add(repository, params, typed)
  local function send(words)
    if words and vim.trim(words) ~= "" then
      repository:call(requests.comment, vim.tbl_extend("error", params, { text = words }), function()
        if not Review.here() then
          messages.say(("Noted. :Weft send %d sends the review."):format(params.card))
        end
        redraw(repository, params.card)
      end)
    end
  end
  if typed ~= "" then
    return send(typed)
  end
  vim.ui.input({ prompt = ("Comment for #%d: "):format(params.card) }, send)
end

---@param buffer integer
---@param first integer
---@param last integer
---@return string
local function quote(buffer, first, last)
  local lines = vim.api.nvim_buf_get_lines(buffer, first - 1, math.min(last, first - 1 + QUOTED_LINES), false)
  return table.concat(lines, "\n") .. "\n"
end

---@param review weft.Review
---@param first integer
---@param last integer
---@return table? params
local function place_in(review, first, last)
  local side, file = review.sides:current_side(), review.file
  local entry = review:at_cursor("hunk")
  if side == "after" and file and file.after then
    local line = entries.in_work_tree(file, first)
    return {
      path = entries.location(file),
      line = line,
      endLine = line + last - first,
      quote = quote(0, first, last),
    }
  elseif entry then
    -- These lines are in no file, so the agent is shown the change itself.
    local shown = table.concat(vim.list_slice(text.lines(entry.hunk.diff), 1, QUOTED_LINES), "\n") .. "\n"
    return { path = entries.location(entry.file), line = entry.hunk.line, quote = shown }
  end
end

---@param call weft.Invocation
function M.comment(call)
  local repository, selection = call.repository, call.selection
  local first = selection and selection.startLine or vim.fn.line(".")
  local last = selection and selection.endLine or first
  local review, path = Review.here(), require("weft.files").path_of(0)
  if review and not path then
    local params = place_in(review, first, last)
    if not review.subject.card then
      return messages.say("Comments go to a card. A assigns this hunk to one.")
    elseif not params then
      return messages.say("Comment on a hunk, or on any line of the right side.")
    end
    params.card = review.subject.card
    return add(repository, params, call.text)
  elseif not path then
    return messages.fail("This works on lines of a file, or of :Weft review.")
  end
  local params = { path = path, line = first, endLine = last, quote = quote(0, first, last) }
  local function add_for(card, typed)
    add(repository, vim.tbl_extend("error", params, { card = card }), typed)
  end
  local named, rest = (call.text .. " "):match("^#(%d+)%s+(.*)$")
  if named then
    return add_for(tonumber(named), vim.trim(rest))
  end
  repository:call(requests.blame, { path = path, line = first, text = vim.fn.getline(first) }, function(blame)
    local author = blame.holder
      and blame.holder.kind == "card"
      and repository.cards[tonumber(blame.holder.id)]
    if author and not blame.commit then
      return add_for(author.id, call.text)
    end
    require("weft.card_picker").pick(repository:sorted(), "Comment for", function(card)
      add_for(card.id, call.text)
    end)
  end)
end

---@param call weft.Invocation
---@param card weft.Card
function M.uncomment(call, card)
  local repository, review = call.repository, Review.here()
  local function drop(comment)
    repository:call(requests.dropComment, { card = card.id, comment = comment.id }, function()
      messages.say("Took back: " .. comment.text)
      redraw(repository, card.id)
    end)
  end
  local entry = review and review.subject.card == card.id and review:at_cursor("comment")
  if entry then
    return drop(entry.comment)
  end
  repository:call(requests.diff, { card = card.id }, function(diff)
    if #diff.comments == 0 then
      return messages.say(text.card(card) .. " has no unsent comments.")
    end
    local options = vim.tbl_map(function(comment)
      return {
        title = ("%s:%d %s"):format(comment.path, comment.line, comment.text),
        press = function()
          drop(comment)
        end,
      }
    end, diff.comments)
    require("weft.answers").pick(repository, "Take which comment back?", options)
  end)
end

---@param repository weft.Repository
---@param card integer
---@param words string Go above the comments.
function M.send(repository, card, words)
  if words == "" and repository.cards[card] and not repository.cards[card].comments then
    return messages.say(("#%d has no comments to send. :Weft comment adds one."):format(card))
  end
  local review = Review.of(repository, card)
  if review then
    review:note_look() -- Before the turn that answers them.
  end
  repository:call(requests.sendReview, { card = card, text = words }, function(sent)
    messages.say("Sent the review to " .. text.card(sent))
  end)
end

return M
