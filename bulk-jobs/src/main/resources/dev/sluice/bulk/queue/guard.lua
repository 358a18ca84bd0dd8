-- Runs ahead of each queue script. Every call replaces the token, so an unexpected one means that Redis was flushed,
-- went back in time, ran a command twice or has another owner. An empty reply says so.
-- KEYS[1]: state
-- ARGV[1], ARGV[2]: expected token, next token
if redis.call('HGET', KEYS[1], 'token') ~= ARGV[1] then
  return {}
end
-- After a first write that takes no memory, even a full Redis lets the script run, and so lets the queues drain.
redis.call('HDEL', KEYS[1], 'token')
redis.call('HSET', KEYS[1], 'token', ARGV[2])
local reply = {'ok'}

local function inSlices(command, key, values)
  for from = 1, #values, 1000 do
    redis.call(command, key, unpack(values, from, math.min(from + 999, #values)))
  end
end

