-- Trims a subscription's stream: what is past the retention and needed by no group, then what exceeds maxBacklog.
-- KEYS: stream, counters, then ledger and dead letters of each configured group. ARGV: retention, maxBacklog, then
-- those groups.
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
    local group, ledger, dead = groups[ARGV[i]], KEYS[2 * i - 3], KEYS[2 * i - 2]
    if not group or is_before(group['last-delivered-id'], id) then
      record_loss(ledger, entry)
    elseif group.pending > 0 then
      -- The group may be keeping up apart from this delivery, so it must not lose it.
      local pending = redis.call('XPENDING', stream, group.name, id, id, 1)[1]
      if pending then
        add_dead_letter(ledger, dead, entry, pending[4], max_backlog)
        redis.call('XACK', stream, group.name, id)
      end
    end
  end
  redis.call('XTRIM', stream, 'MINID', successor(id))
end
return {1}
