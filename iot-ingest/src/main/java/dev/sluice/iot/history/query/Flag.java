package dev.sluice.iot.history.query;

/** What a reader must know about a bucket's figures. */
enum Flag {
    /** {@code from} or {@code to} cuts it short. */
    PARTIAL,
    /** A gap in the values crosses one of its edges. */
    GAP,
    RESTART,
    STRAYS,
    BREAK,
    DOUBTFUL
}
