-- A tenant's pushed values as a debt that its quota pays off. A push is taken unless the debt is past the burst already.
-- KEYS: the tenant's hash. ARGV: values a second, the burst in seconds, the push's values (or 0), and the values that the
-- node has taken in advance.
-- Returns the milliseconds to wait, or 0 if it was taken, the values a second of the last whole slot, and what is left of the burst.
local SLOT = 5
local rate, burst, values, taken = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now, slot = time[1] + time[2] / 1e6, math.floor(time[1] / SLOT)

local held = redis.call('HMGET', KEYS[1], 'debt', 'at', 'slot', 'counted', 'before')
local debt = math.max((held[1] or 0) - rate * math.max(now - (held[2] or now), 0), 0)
local slots_passed = slot - (held[3] or slot)
local counted = slots_passed == 0 and tonumber(held[4]) or 0
local before = tonumber(({[0] = held[5], [1] = held[4]})[slots_passed] or 0)

local wait, excess = 0, debt + taken - rate * burst
if excess >= 0 then
  wait = rate > 0 and 1 + 1000 * excess / rate or 60000
else
  taken = taken + values
end
if taken > 0 then
  redis.call('HSET', KEYS[1], 'debt', debt + taken, 'at', now, 'slot', slot, 'counted', counted + taken, 'before', before)
  redis.call('EXPIRE', KEYS[1], 86400)
end
-- The bound keeps the room of a huge quota an integer.
return {wait, before / SLOT, math.min(math.max(rate * burst - debt - taken, 0), 2 ^ 53)}
