package dev.sluice.iot.device.catalog;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Some patterns for one name. Those without a wildcard cost one lookup together. */
final class NamePatterns implements Predicate<String> {
    private final Set<String> exact;
    private final List<Glob> globs;

    NamePatterns(Collection<String> patterns) {
        exact = patterns.stream().filter(pattern -> !pattern.contains("*")).collect(Collectors.toUnmodifiableSet());
        globs = patterns.stream()
                .filter(pattern -> pattern.contains("*"))
                .distinct()
                .map(Glob::new)
                .toList();
    }

    @Override
    public boolean test(String name) {
        for (Glob glob : globs) {
            if (glob.matches(name)) {
                return true;
            }
        }
        return exact.contains(name);
    }
}
