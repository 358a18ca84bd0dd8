package dev.sluice.bulk.queue;

import dev.sluice.core.redis.LuaFiles;
import java.util.List;
import org.springframework.data.redis.core.script.RedisScript;

/** The Lua scripts of this package. */
final class Scripts {

    static final RedisScript<Long> OPEN = LuaFiles.script(Long.class, "bulk/queue/open");
    static final RedisScript<Long> COMMAND = LuaFiles.script(Long.class, "bulk/queue/command");
    static final RedisScript<List<String>> ADD = guarded("add");
    static final RedisScript<List<String>> CLAIM = guarded("claim");
    static final RedisScript<List<String>> PROMOTE = guarded("promote");
    static final RedisScript<List<String>> DROP = guarded("drop");
    static final RedisScript<List<String>> REPORT = guarded("report");

    private Scripts() {}

    @SuppressWarnings("unchecked") // A script's result type can't be generic.
    private static RedisScript<List<String>> guarded(String name) {
        return LuaFiles.script((Class<List<String>>) (Class<?>) List.class, "bulk/queue/guard", "bulk/queue/" + name);
    }
}
