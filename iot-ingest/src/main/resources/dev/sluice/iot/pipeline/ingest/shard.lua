-- Shared by the scripts of a shard's owner.
-- KEYS: stream, counters, sources (each entry's source, scored by when it entered the stream). ARGV: the lease's epoch,
-- then the script's own arguments. An empty reply says that the shard has a later owner.
local stream, counters, sources = KEYS[1], KEYS[2], KEYS[3]
proceed_when_full(counters)
if is_superseded(counters, 'epoch', ARGV[1]) then return {} end
