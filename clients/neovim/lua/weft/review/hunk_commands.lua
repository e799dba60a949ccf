-- Keeping, rejecting and assigning the hunk under the cursor: in a review, or in the file itself.

local Review = require("weft.review")
local actions = require("weft.actions")
local messages = require("weft.messages")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

local M = {}

---@param repository weft.Repository
---@param callback fun(blame: weft.Blame, path: string, line: integer, content: string)
local function blame_cursor(repository, callback)
  local path, line, content =
    require("weft.files").path_of(0), vim.fn.line("."), vim.api.nvim_get_current_line()
  if not path then
    return messages.fail("This works on a line of a file, or of :Weft review.")
  end
  repository:call(requests.blame, { path = path, line = line, text = content }, function(blame)
    callback(blame, path, line, content)
  end)
end

---@param repository weft.Repository
---@param callback fun(whose: weft.Subject, hunk: weft.Hunk)
local function hunk_in_file(repository, callback)
  blame_cursor(repository, function(blame, path, line, content)
    if not blame.holder or blame.holder.kind ~= "card" or blame.commit then
      return messages.say("No card has an uncommitted change on this line.")
    end
    local card = tonumber(blame.holder.id)
    repository:call(requests.diff, { card = card, path = path }, function(diff)
      local found, least = nil, math.huge
      for _, hunk in ipairs(diff.files[1] and diff.files[1].hunks or {}) do
        local distance =
          math.max(hunk.line - line, line - (hunk.line + hunk.after["end"] - hunk.after.start - 1), 0)
        if distance < least and ("\n" .. hunk.diff):find("\n+" .. content .. "\n", 1, true) then
          found, least = hunk, distance
        end
      end
      if not found then
        return messages.say(("This line is in no hunk. :Weft review %d has them all."):format(card))
      end
      callback({ card = card }, found)
    end)
  end)
end

---@param repository weft.Repository
---@param callback fun(whose: weft.Subject, hunk: weft.Hunk, review?: weft.Review, entry?: weft.Entry)
local function with_hunk(repository, callback)
  local review = vim.bo.buftype ~= "" and Review.here()
  if not review then
    return hunk_in_file(repository, callback)
  end
  local entry = review:at_cursor("hunk")
  if review.subject.unlanded then
    return messages.say("This view has no hunks. T shows those that are uncommitted.")
  elseif not entry then
    return messages.say("There is no hunk under the cursor. <Tab> goes to the next.")
  end
  callback(review.subject, entry.hunk, review, entry)
end

---@param hunk weft.Hunk
---@param ... string
---@return weft.Action?
local function action_of(hunk, ...)
  local wanted = { ... }
  local action = vim.iter(hunk.actions):find(function(each)
    return vim.list_contains(wanted, each.id)
  end)
  if not action then
    messages.say("Only a card's hunks are kept or rejected. A assigns this one to a card.")
  end
  return action
end

---@param review weft.Review
---@param entry weft.Entry?
---@return weft.Entry?
local function next_undecided(review, entry)
  return review:hunk_after(entry, 1, function(hunk)
    return not hunk.kept and hunk.id ~= (entry or {}).id
  end)
end

---@param call weft.Invocation
function M.keep(call)
  with_hunk(call.repository, function(_, hunk, review, entry)
    local action = action_of(hunk, "keep", "reopen")
    if not action then
      return
    end
    local following = review and not hunk.kept and next_undecided(review, entry) or nil
    call.repository:call(action.method, action.params, function()
      if not review then
        return messages.say(hunk.kept and "Reopened." or "Kept.")
      elseif not (following or hunk.kept) then
        messages.say(
          "Every hunk is kept. C commits" .. (#review.queue > 1 and "; ]r is the next card." or ".")
        )
      end
      review:refresh()
    end)
    -- At once, so that the next key is for the next hunk.
    if review and following then
      review:go_to(following)
    end
  end)
end

---@param repository weft.Repository
---@param find_reason fun(send: fun(reason: string?))
local function reject(repository, find_reason)
  with_hunk(repository, function(whose, hunk, review, entry)
    local action = action_of(hunk, "reject")
    if not action then
      return
    end
    find_reason(function(reason)
      local params = vim.tbl_extend("error", action.params, { reason = reason ~= "" and reason or nil })
      repository:call(action.method, params, function(undone)
        local way_back = review and "u" or ":Weft redo " .. whose.card
        actions.report_undone("Rejected", undone, way_back .. " puts it back.")
        if review then
          table.insert(review.rejected, entry)
          review:refresh(next_undecided(review, entry))
        end
      end)
    end)
  end)
end

---@param call weft.Invocation
function M.reject(call)
  reject(call.repository, function(send)
    send(call.text)
  end)
end

---@param repository weft.Repository
function M.reject_with_reason(repository)
  reject(repository, function(send)
    vim.ui.input({ prompt = "Reject, and tell the agent: " }, function(reason)
      if reason then
        send(reason)
      end
    end)
  end)
end

---@param call weft.Invocation
function M.assign(call)
  local repository = call.repository
  with_hunk(repository, function(whose, hunk, review)
    local function give(to, name)
      repository:call(
        requests.assign,
        { card = whose.card, author = whose.author, hunk = hunk.id, to = to },
        function()
          messages.say(("The hunk now belongs to %s."):format(name))
          if review then
            review:refresh()
          end
        end
      )
    end
    if call.text ~= "" then
      local card = repository.cards[tonumber(call.text:match("^#?(%d+)$"))]
      return give(call.text, card and text.card(card) or call.text == "person" and "you" or call.text)
    end
    local options = {}
    local function offer(to, title, name)
      table.insert(options, {
        title = title,
        press = function()
          give(to, name or title)
        end,
      })
    end
    if whose.author ~= "person" then
      offer("person", "You", "you")
    end
    for _, card in ipairs(repository:sorted()) do
      if card.id ~= whose.card then
        offer(tostring(card.id), text.card(card))
      end
    end
    require("weft.answers").pick(repository, "Whose hunk is it?", options)
  end)
end

---@param call weft.Invocation
function M.blame(call)
  blame_cursor(call.repository, function(blame)
    messages.say(blame.text)
  end)
end

return M
