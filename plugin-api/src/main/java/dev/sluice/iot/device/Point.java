package dev.sluice.iot.device;

/** A stored point. */
public record Point(PointId id, PointDefinition definition) {

    public String name() {
        return definition.name();
    }
}
