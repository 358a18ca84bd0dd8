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

-- Whether a worker still holds the job. Only the node that offered it removes one that has timed out.
local function is_held(token)
  return tonumber(redis.call('ZSCORE', running, token) or 0) >= now
end
