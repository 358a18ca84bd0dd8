-- Empties a partition's queues for a dispatcher that is about to fill them from PostgreSQL.
-- KEYS: state, registry of queue keys (which all share this hash tag)
-- ARGV: lease epoch, first token, state lifetime in ms
-- Returns 0 when a later owner has the partition.
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or 0) > tonumber(ARGV[1]) then
  return 0
end
for _, key in ipairs(redis.call('SMEMBERS', KEYS[2])) do
  redis.call('UNLINK', key)
end
redis.call('DEL', KEYS[2])
redis.call('HSET', KEYS[1], 'epoch', ARGV[1], 'token', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
return 1
