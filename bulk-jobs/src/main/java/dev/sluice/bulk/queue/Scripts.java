package dev.sluice.bulk.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** The Lua scripts of this package. */
final class Scripts {

    static final RedisScript<Long> OPEN = RedisScript.of(source("open"), Long.class);
    static final RedisScript<Long> COMMAND = RedisScript.of(source("command"), Long.class);
    static final RedisScript<List<String>> ADD = guarded("add");
    static final RedisScript<List<String>> CLAIM = guarded("claim");
    static final RedisScript<List<String>> PROMOTE = guarded("promote");
    static final RedisScript<List<String>> DROP = guarded("drop");
    static final RedisScript<List<String>> REPORT = guarded("report");

    private Scripts() {}

    @SuppressWarnings("unchecked") // A script's result type can't be generic.
    private static RedisScript<List<String>> guarded(String name) {
        return RedisScript.of(source("guard") + source(name), (Class<List<String>>) (Class<?>) List.class);
    }

    private static String source(String name) {
        try {
            return new ClassPathResource(name + ".lua", Scripts.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
