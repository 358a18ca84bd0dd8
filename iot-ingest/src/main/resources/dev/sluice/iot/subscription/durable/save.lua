-- Gives what a subscription holds beyond a checkpoint, a page at a time. The last page completes the next checkpoint.
-- Own arguments: the head, maxBacklog, a new token, a source below which its shard's may be forgotten (or nothing),
-- then sources to look for.
-- If Redis has lost data, returns 'lost' and its token. Otherwise returns 'more' or 'done', the new head, the first of the
-- new entries, the id of the last, the key that has them, and letters as {group, kind, entries}, with the kind
-- 'removed' for removals. With 'done' there follow the groups as JSON, the stream's first offset, the offset below which
-- the archive need not outlast the retention, and the missing sources.
-- The caller reads the other entries up to that id, so a save ends however fast the stream grows.
local ENTRY_BYTES, LETTER_BYTES, MOST_PENDING = 8 * 1024, 256 * 1024, 10000
local max_backlog = tonumber(ARGV[3])
if has_lost_data() then return {'lost', redis.call('HGET', counters, 'token') or ''} end

head.sequence, head.token = counter(counters, 'sequence') + 1, ARGV[4]
redis.call('HSET', counters, 'sequence', head.sequence, 'token', head.token)

local budget = ENTRY_BYTES
local function entries_after(key, id)
  local entries = {}
  while budget > 0 do
    local some = redis.call('XRANGE', key, successor(id), '+', 'COUNT', 8)
    for _, entry in ipairs(some) do
      if budget <= 0 then break end
      entries[#entries + 1], id = entry, entry[1]
      for _, field in ipairs(entry[2]) do budget = budget - #field - 16 end
    end
    if #some < 8 then break end
  end
  return entries, id
end

-- The packed copies are much smaller and outlast a trim, but begin too late after an upgrade, or when PostgreSQL has
-- gone back in time.
local first, first_packed = entry_from(stream, successor(head.last)), entry_from(unarchived, successor(head.last))
local begin_too_late = not first_packed or (first and is_before(first, first_packed))
local copied = begin_too_late and stream or unarchived

local entries, letters, cursors = nil, {}, {}
entries, head.last = entries_after(copied, head.last)
if budget <= 0 then head.last = redis.call('XREVRANGE', copied, '+', '-', 'COUNT', 1)[1][1] end

budget = LETTER_BYTES
for _, group in ipairs(configured) do
  cursors[group.name] = head.cursors[group.name] or {dead = '0-0', replays = '0-0', removed = '0-0'}
  for _, kind in ipairs({'dead', 'replays', 'removed'}) do
    local found
    found, cursors[group.name][kind] = entries_after(group[kind], cursors[group.name][kind])
    if #found > 0 then letters[#letters + 1] = {group.name, kind, found} end
  end
end
head.cursors = cursors
if budget <= 0 then return {'more', cjson.encode(head), entries, head.last, copied, letters} end

-- Deliveries from the archive that are still pending are simply owed again.
local function all_owed(group)
  local ranges = {}
  if redis.call('XLEN', group.catch_up) > 0 then
    local _, oldest = entry_from(group.catch_up, '-')
    for _, pending in ipairs(redis.call('XPENDING', group.catch_up, group.name, '-', '+', 2 * MOST_PENDING)) do
      local from, to = range_of(pending[1])
      add_range(ranges, from, to, tonumber(oldest.at))
    end
  end
  for _, range in ipairs(owed_to(group)) do add_range(ranges, range.from, range.to, range.at) end
  return ranges
end

local function state_of(group, position)
  local state = {ledger = as_map(redis.call('HGETALL', group.ledger)), owed = all_owed(group), position = '0-0', pending = {}}
  if position then
    for i, pending in ipairs(redis.call('XPENDING', stream, group.name, '-', '+', MOST_PENDING)) do
      state.pending[i] = {pending[1], pending[2], pending[4], redis.call('ZSCORE', group.delays, pending[1])}
    end
    state.position = position.pending > MOST_PENDING and state.pending[MOST_PENDING][1] or position['last-delivered-id']
  end
  return state
end

local start, positions, states = stream_start(), groups_of(stream), {}
head.values, head.digest = counter(counters, 'values'), digest()
local first_owed = start
for _, group in ipairs(configured) do
  local state = state_of(group, positions[group.name])
  states[group.name] = state
  if state.owed[1] then first_owed = math.min(first_owed, state.owed[1].from) end
end

local settled, shard = string.match(ARGV[5], '((%d+:).*)')
if settled then
  redis.call('ZREMRANGEBYLEX', sources, '[' .. shard, '(' .. settled)
  head.settled[shard] = settled
end
local missing = {}
for i = 6, #ARGV do
  if not redis.call('ZSCORE', sources, ARGV[i]) then missing[#missing + 1] = ARGV[i] end
end

local removable = math.min(start, math.max(first_owed, head.values - max_backlog))
return {'done', cjson.encode(head), entries, head.last, copied, letters, cjson.encode(states), start, removable, missing}
