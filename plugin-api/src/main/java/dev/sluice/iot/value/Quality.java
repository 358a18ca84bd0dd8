package dev.sluice.iot.value;

import java.util.List;
import java.util.Optional;

/** How far a value can be trusted. Stored formats use {@link #code()}, so codes never change. */
public enum Quality {
    GOOD(0, "good"),
    UNCERTAIN(1, "uncertain"),
    BAD(2, "bad");

    private static final List<Quality> ALL = List.of(values());

    private final int code;
    private final String wireName;

    Quality(int code, String wireName) {
        this.code = code;
        this.wireName = wireName;
    }

    public int code() {
        return code;
    }

    public String wireName() {
        return wireName;
    }

    public static Quality ofCode(int code) {
        return switch (code) {
            case 0 -> GOOD;
            case 1 -> UNCERTAIN;
            case 2 -> BAD;
            default -> throw new IllegalArgumentException("unknown quality code " + code);
        };
    }

    public static Optional<Quality> named(String name) {
        for (Quality quality : ALL) {
            if (quality.wireName.equalsIgnoreCase(name)) {
                return Optional.of(quality);
            }
        }
        return Optional.empty();
    }
}
