-- Confirms a checkpoint that PostgreSQL has committed. Returns 1 if a new one is due, or a restore.
if has_lost_data() then return {1} end

if counter(counters, 'archived') ~= head.values then redis.call('HSET', counters, 'archived', head.values) end
redis.call('XTRIM', unarchived, 'MINID', successor(head.last))
for _, group in ipairs(configured) do
  local cursors = head.cursors[group.name]
  -- The last removal stays, as part of the digest.
  if cursors then redis.call('XTRIM', group.removed, 'MINID', cursors.removed) end
end
return {digest() ~= head.digest and 1 or 0}
