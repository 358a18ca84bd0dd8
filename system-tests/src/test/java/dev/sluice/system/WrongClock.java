package dev.sluice.system;

import dev.sluice.testing.Programs;
import java.util.Map;

/** Sets the wall clock of a process off, with faketime. */
public final class WrongClock {

    private WrongClock() {}

    /** The environment for a shift such as {@code -3d}. */
    public static Map<String, String> by(String shift) {
        String library = Programs.run(
                        Project.program("faketime").toString(), "-m", "-f", "+0", "printenv", "LD_PRELOAD")
                .strip();
        return Map.of(
                "LD_PRELOAD",
                library,
                "FAKETIME",
                shift,
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0");
    }
}
