package dev.sluice.iot.driver;

import java.time.InstantSource;

/** A value that swings smoothly with the time of day, for simulators. */
public record Wave(double middle, double swing, int periodSeconds) {

    public double now() {
        double turns = InstantSource.system().millis() % (periodSeconds * 1000L) / (periodSeconds * 1000.0);
        return Math.round((middle + swing * Math.sin(2 * Math.PI * turns)) * 100) / 100.0;
    }
}
