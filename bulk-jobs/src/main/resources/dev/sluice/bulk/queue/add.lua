-- Adds jobs to a ready or a delayed set.
-- KEYS: state, registry, set
-- ARGV from 3: score, job, score, job...
local pairsToAdd = {}
for i = 3, #ARGV do
  pairsToAdd[i - 2] = ARGV[i]
end
redis.call('SADD', KEYS[2], KEYS[3])
inSlices('ZADD', KEYS[3], pairsToAdd)
return reply
