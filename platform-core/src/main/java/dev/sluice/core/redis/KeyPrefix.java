package dev.sluice.core.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.springframework.web.util.UriUtils;

/** Prefixes every key and channel, so that several installations can share one Redis. */
public record KeyPrefix(String name) {
    /** Joins parts into {@code /<stage>/part/part}. Pass users' text through {@link #escape} first. */
    public String key(Object... parts) {
        StringBuilder key = new StringBuilder("/").append(name);
        for (Object part : parts) {
            key.append('/').append(part);
        }
        return key.toString();
    }

    /** Keeps slashes, braces and glob characters in a name from changing a key's meaning or slot. */
    public static String escape(String text) {
        return UriUtils.encode(text, UTF_8);
    }
}
