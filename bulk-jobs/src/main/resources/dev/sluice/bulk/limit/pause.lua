-- Reads the pause in a state of permits.lua, and ends it if told to.
-- KEYS: the scope's state
-- ARGV: 'release' or 'read'
-- Returns the time at which it was to end, or 0 if there was none.
local stored = redis.call('GET', KEYS[1])
local state = stored and cjson.decode(stored)
local time = redis.call('TIME')
if not state or state.pausedUntil <= time[1] * 1000 + time[2] / 1000 then
  return 0
end
local pausedUntil = state.pausedUntil
if ARGV[1] == 'release' then
  state.pausedUntil = 0
  redis.call('SET', KEYS[1], cjson.encode(state), 'KEEPTTL')
end
return pausedUntil
