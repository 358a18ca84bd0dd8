-- Takes jobs out of ready sets.
-- KEYS: state, then the ready set of each claim
-- ARGV from 3, for each claim: lowest score, highest score, count, 'head' or 'tail'
-- Returns the jobs, claim after claim.
for claim = 2, #KEYS do
  local low, high, count, side = unpack(ARGV, 4 * claim - 5, 4 * claim - 2)
  local jobs
  if side == 'head' then
    jobs = redis.call('ZRANGEBYSCORE', KEYS[claim], low, high, 'LIMIT', 0, count)
  else
    jobs = redis.call('ZREVRANGEBYSCORE', KEYS[claim], high, low, 'LIMIT', 0, count)
  end
  inSlices('ZREM', KEYS[claim], jobs)
  for _, job in ipairs(jobs) do
    reply[#reply + 1] = job
  end
end
return reply
