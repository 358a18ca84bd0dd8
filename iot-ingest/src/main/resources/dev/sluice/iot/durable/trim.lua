-- Trims a subscription's stream: what is past the retention and needed by no group, then what exceeds maxBacklog.
-- KEYS: stream, counters, then the ledger of each configured group. ARGV: retention, maxBacklog, then those groups.
-- Returns 1 if there is more to trim.
local stream, max_backlog = KEYS[1], tonumber(ARGV[2])
local groups = groups_of(stream)

local floor = string.format('%.0f-0', math.max(now() - ARGV[1], 0))
for i = 3, #ARGV do
  local needed = needed_from(stream, groups[ARGV[i]])
  if is_before(needed, floor) then floor = needed end
end
redis.call('XTRIM', stream, 'MINID', floor)

local appended = counter(KEYS[2], 'values')
for _ = 1, 200 do
  local id, entry = entry_from(stream, '-')
  -- The newest entry stays, even if it alone exceeds the limit.
  if not id or appended - entry.offset <= max_backlog or appended - entry.offset == tonumber(entry.count) then
    return {0}
  end
  for i = 3, #ARGV do
    local group = groups[ARGV[i]]
    local undelivered = not group or is_before(group['last-delivered-id'], id)
    if undelivered or (group.pending > 0 and redis.call('XACK', stream, group.name, id) == 1) then
      record_loss(KEYS[i], entry)
    end
  end
  redis.call('XTRIM', stream, 'MINID', successor(id))
end
return {1}
