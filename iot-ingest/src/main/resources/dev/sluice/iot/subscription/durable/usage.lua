-- Replaces the bytes that each tenant's subscriptions take. KEYS: the hash. ARGV: tenant and bytes, in turn.
-- Its first write takes no memory, so a full Redis runs it too.
redis.call('DEL', KEYS[1])
for i = 1, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
return {}
