-- Publishes a partition's load, checkpoints its worker count and collects the coordinator's commands.
-- KEYS: state, checkpoint, commands, samples
-- ARGV from 3: state lifetime in ms, load, workers, sample ('' for none), samples to keep
redis.call('HSET', KEYS[1], 'load', ARGV[4])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
redis.call('SET', KEYS[2], ARGV[5])
if ARGV[6] ~= '' then
  redis.call('RPUSH', KEYS[4], ARGV[6])
  redis.call('LTRIM', KEYS[4], -tonumber(ARGV[7]), -1)
end
for _, command in ipairs(redis.call('LPOP', KEYS[3], 100) or {}) do
  reply[#reply + 1] = command
end
return reply
