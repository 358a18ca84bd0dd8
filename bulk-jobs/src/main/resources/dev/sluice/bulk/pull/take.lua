-- Gives a worker the oldest offers, or notes that it waits for some.
-- ARGV: worker, most jobs, most bytes, timeout, the ask's name, how long it stands, and the channel for asks.
-- Returns the jobs' JSON.
local worker, most, budget, timeout, ask = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]
redis.call('ZADD', workers, now, worker)
redis.call('ZREMRANGEBYRANK', workers, 0, -1001)

local tokens, taken = redis.call('ZRANGEBYSCORE', offers, now, '+inf', 'LIMIT', 0, most), {}
-- A few at a time, since a job may be large.
while #taken < #tokens and budget > 0 do
  for _, job in ipairs(redis.call('HMGET', jobs, unpack(tokens, #taken + 1, math.min(#tokens, #taken + 16)))) do
    if budget > 0 then taken[#taken + 1], budget = job, budget - #job end
  end
end

if #taken > 0 then
  redis.call('ZREM', offers, unpack(tokens, 1, #taken))
  redis.call('HDEL', jobs, unpack(tokens, 1, #taken))
  score_all(running, now + timeout, {unpack(tokens, 1, #taken)})
  redis.call('ZREM', asks, ask)
elseif redis.call('ZADD', asks, now + ARGV[6], ask) == 1 then
  redis.call('PUBLISH', ARGV[7], '')
end
keep(workers, running, asks)
return taken
