package dev.sluice.iot.device.pointlist;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Another program's form of point list. */
interface Dialect {

    Dialect OWN = new Dialect() {
        @Override
        public boolean recognises(Set<String> headerKeys) {
            return true;
        }

        @Override
        public Map<String, String> columns(Set<String> headerKeys) {
            return Map.of();
        }

        @Override
        public void translate(List<ListedRow> rows, Report report) {}
    };

    static Dialect of(Set<String> headerKeys) {
        return Stream.of(new IoBroker(), new Volttron(), new Ede())
                .filter(dialect -> dialect.recognises(headerKeys))
                .findFirst()
                .orElse(OWN);
    }

    /** The keys are those of {@link Fields#key}. */
    boolean recognises(Set<String> headerKeys);

    /** For the key of each column that it spells differently, Sluice's column, or a name that {@link #translate} reads. */
    Map<String, String> columns(Set<String> headerKeys);

    default boolean isComment(String firstCell) {
        return false;
    }

    /** Rewrites the rows of one device in Sluice's terms, and removes any that are not points. */
    void translate(List<ListedRow> rows, Report report);
}
