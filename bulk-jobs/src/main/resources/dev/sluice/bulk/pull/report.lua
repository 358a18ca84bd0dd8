-- Passes results on to the node that offered their jobs. ARGV: the channel for asks, then token and JSON of each.
-- Returns the tokens that no worker holds.
local held, places, refused = part_by_held(arguments(2, 2))
if #held > 0 then
  local lines = {}
  for i, token in ipairs(held) do lines[i] = token .. ' ' .. ARGV[2 * places[i] + 1] end
  redis.call('ZREM', running, unpack(held))
  redis.call('RPUSH', results, unpack(lines))
end
-- A node that has died leaves its inbox.
redis.call('EXPIRE', results, 600)
redis.call('PUBLISH', ARGV[1], '')
return refused
