-- Passes results on to the node that offered their jobs. ARGV: the channel for asks, then token and JSON of each.
-- Returns the tokens that no worker holds.
local refused = {}
for i = 2, #ARGV, 2 do
  if is_held(ARGV[i]) then
    redis.call('ZREM', running, ARGV[i])
    redis.call('RPUSH', results, ARGV[i] .. ' ' .. ARGV[i + 1])
  else
    refused[#refused + 1] = ARGV[i]
  end
end
-- A node that has died leaves its inbox.
redis.call('EXPIRE', results, 600)
redis.call('PUBLISH', ARGV[1], '')
return refused
