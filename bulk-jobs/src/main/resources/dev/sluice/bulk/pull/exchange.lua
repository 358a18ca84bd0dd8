-- A node's one call: it adds its offers, takes its results, and learns what has become of its overdue jobs.
-- ARGV: the channel for offers, how long an offer stands, how long a silent worker counts, the number of overdue tokens, those
-- tokens, then token and JSON of each offer.
-- Returns the jobs that workers want, 1 if there is any worker, each overdue token's fate, and then the results. A fate is
-- 'untaken', 'timeout', or the milliseconds after which to ask again.
local last_overdue = 4 + ARGV[4]
if #ARGV > last_overdue then
  score_all(offers, now + ARGV[2], arguments(last_overdue + 1, 2))
  redis.call('HSET', jobs, unpack(ARGV, last_overdue + 1))
  keep(offers, jobs)
  redis.call('PUBLISH', ARGV[1], '')
end

local function fate_of(token)
  local lapses, deadline = redis.call('ZSCORE', offers, token), redis.call('ZSCORE', running, token)
  if tonumber(lapses or deadline or 0) >= now then return tostring((lapses or deadline) - now + 1) end
  redis.call('ZREM', deadline and running or offers, token)
  redis.call('HDEL', jobs, token)
  return deadline and 'timeout' or 'untaken'
end

-- What a node that died has left.
redis.call('ZREMRANGEBYSCORE', running, 0, now - 600000)
for _, token in ipairs(redis.call('ZRANGEBYSCORE', offers, 0, now - 600000, 'LIMIT', 0, 100)) do fate_of(token) end

redis.call('ZREMRANGEBYSCORE', asks, 0, now)
local wanted = -redis.call('ZCOUNT', offers, now, '+inf')
for _, ask in ipairs(redis.call('ZRANGE', asks, 0, 999)) do wanted = wanted + string.match(ask, '^%d+') end
local signs = redis.call('ZCOUNT', workers, now - ARGV[3], '+inf') + redis.call('ZCOUNT', running, now, '+inf') + redis.call('ZCARD', asks)

local reply = {tostring(wanted), signs > 0 and '1' or '0'}
for i = 5, last_overdue do reply[#reply + 1] = fate_of(ARGV[i]) end
for _, result in ipairs(redis.call('LRANGE', results, 0, -1)) do reply[#reply + 1] = result end
redis.call('DEL', results)
return reply
