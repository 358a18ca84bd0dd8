-- Acknowledges a stage's entries, and on request trims what every stage has finished.
-- KEYS: stream, counters. ARGV: stage, the names of all stages if it is time to trim, then the ids.
-- Returns Redis's time, 1 if the stage has other entries pending, and when the shard was last seen to be full.
local stream, counters, stage = KEYS[1], KEYS[2], ARGV[1]

local limit = counter(counters, 'limit')
if limit > 0 and counter(counters, 'bytes') - counter(counters, 'trimmed') >= limit then
  redis.call('HSET', counters, 'fullAt', now())
end

ensure_group(stream, stage)
for i = 3, #ARGV do redis.call('XACK', stream, stage, ARGV[i]) end

if ARGV[2] ~= '' then
  local groups, floor = groups_of(stream), nil
  for name in string.gmatch(ARGV[2], '%S+') do
    local needed = needed_from(stream, groups[name])
    if not floor or is_before(needed, floor) then floor = needed end
  end
  redis.call('XTRIM', stream, 'MINID', floor)
  local _, first = entry_from(stream, '-')
  local trimmed = counter(counters, 'bytes')
  if first then trimmed = tonumber(first.position) end
  if trimmed and trimmed ~= counter(counters, 'trimmed') then redis.call('HSET', counters, 'trimmed', trimmed) end
end
return {now(), #redis.call('XPENDING', stream, stage, '-', '+', 1), counter(counters, 'fullAt')}
