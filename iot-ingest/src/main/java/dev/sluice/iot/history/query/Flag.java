package dev.sluice.iot.history.query;

/** What a reader must know about a bucket's figures. */
public enum Flag {
    /** {@code from} or {@code to} cuts it short. */
    PARTIAL,
    /** A gap in the values crosses one of its edges. */
    GAP,
    RESTART,
    STRAYS,
    BREAK,
    DOUBTFUL,
    /** In a report: it has no figure, or values for only a part of its time. */
    INCOMPLETE;

    /** Whether the figure is right all the same. */
    boolean isHarmless() {
        return this == RESTART || this == STRAYS;
    }
}
