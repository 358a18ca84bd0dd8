-- Returns 1 if the router has acknowledged everything up to an entry. KEYS: stream. ARGV: the entry's id.
return {is_before(ARGV[1], needed_from(KEYS[1], groups_of(KEYS[1]).router)) and 1 or 0}
