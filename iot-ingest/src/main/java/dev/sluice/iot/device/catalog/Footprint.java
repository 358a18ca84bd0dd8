package dev.sluice.iot.device.catalog;

import dev.sluice.core.wire.TextSize;

/** What some settings take of every api and pipeline node. A watch is one alarm rule on one point. */
public record Footprint(long bytes, long points, long watches) {
    public static final Footprint NONE = new Footprint(0, 0, 0);

    public static Footprint ofBytes(long bytes) {
        return new Footprint(bytes, 0, 0);
    }

    public static Footprint ofDevice() {
        return ofBytes(600);
    }

    public static Footprint ofPoint(String name) {
        return new Footprint(110 + TextSize.bytesOf(name), 1, 0);
    }

    public static Footprint ofWatches(long watches) {
        return new Footprint(300 * watches, 0, watches);
    }

    public Footprint plus(Footprint other) {
        return new Footprint(bytes + other.bytes, points + other.points, watches + other.watches);
    }

    public Footprint minus(Footprint other) {
        return new Footprint(bytes - other.bytes, points - other.points, watches - other.watches);
    }
}
