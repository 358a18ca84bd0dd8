-- Shared by the scripts of a pull action. KEYS:
--   offers    tokens that no worker has taken, scored by when they lapse
--   jobs      each offer's JSON
--   running   tokens that a worker holds, scored by when they time out
--   asks      the waiting pulls as <most jobs>:<random>, scored by when they lapse
--   workers   their names, scored by when each was last heard
--   results   one node's inbox, as token and JSON apart by a space
local offers, jobs, running, asks, workers, results = unpack(KEYS)
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Each key goes by itself once nobody uses the action.
local function keep(...)
  for _, key in ipairs({...}) do redis.call('EXPIRE', key, 86400) end
end

-- Gives all the tokens one score. A command for each job would cost Redis several times as much.
local function score_all(key, score, tokens)
  local members, text = {}, string.format('%d', score)
  for i, token in ipairs(tokens) do members[2 * i - 1], members[2 * i] = text, token end
  if #tokens > 0 then redis.call('ZADD', key, unpack(members)) end
end

-- Every nth argument from the first on.
local function arguments(first, n)
  local picked = {}
  for i = first, #ARGV, n do picked[#picked + 1] = ARGV[i] end
  return picked
end

-- Parts the tokens into those that a worker still holds, with their places, and the others. Only the node that offered a job
-- removes one that has timed out.
local function part_by_held(tokens)
  local held, places, refused = {}, {}, {}
  for i, deadline in ipairs(#tokens > 0 and redis.call('ZMSCORE', running, unpack(tokens)) or {}) do
    if tonumber(deadline or 0) >= now then
      held[#held + 1], places[#places + 1] = tokens[i], i
    else
      refused[#refused + 1] = tokens[i]
    end
  end
  return held, places, refused
end
