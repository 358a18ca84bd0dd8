package dev.sluice.core.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;

/** Loads Redis scripts from the class path. Scripts can't import each other, so files are joined. */
public final class LuaFiles {

    private LuaFiles() {}

    public static <T> RedisScript<T> script(Class<T> result, String... files) {
        return RedisScript.of(source(files), result);
    }

    /** Each is a path under dev/sluice, without its ending. */
    public static String source(String... files) {
        var source = new StringBuilder();
        for (String file : files) {
            try {
                source.append(new ClassPathResource("dev/sluice/" + file + ".lua", LuaFiles.class.getClassLoader())
                        .getContentAsString(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return source.toString();
    }
}
