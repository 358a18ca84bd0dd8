-- Moves jobs that have come due from a group's delayed set to its ready set. A job starts with its ready score.
-- KEYS: state, registry, delayed set, ready set
-- ARGV from 3: now in ms, most jobs to move
-- Returns how many moved, and when the next is due (-1 for never).
local due = redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', ARGV[3], 'LIMIT', 0, ARGV[4])
local scored = {}
for i, job in ipairs(due) do
  scored[2 * i - 1] = string.match(job, '^%d+')
  scored[2 * i] = job
end
redis.call('SADD', KEYS[2], KEYS[4])
inSlices('ZADD', KEYS[4], scored)
inSlices('ZREM', KEYS[3], due)
return {'ok', tostring(#due), redis.call('ZRANGE', KEYS[3], 0, 0, 'WITHSCORES')[2] or '-1'}
