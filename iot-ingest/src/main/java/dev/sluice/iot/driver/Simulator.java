package dev.sluice.iot.driver;

import java.util.Map;

/** A make-believe device on loopback, for the demo. The bean is idle until it is started. */
public interface Simulator {

    Running start();

    /** A simulated device that is answering, with what it takes to register it. */
    interface Running extends AutoCloseable {

        String name();

        /** The body for {@code PUT /devices/{name}}. */
        Map<String, Object> device();

        /** The CSV for {@code PUT /devices/{name}/points}. */
        String pointList();

        /** The query string of that request; it may be empty. */
        String pointListQuery();

        @Override
        void close();
    }

    /** A running simulator that is stopped by a call. */
    record Served(String name, Map<String, Object> device, String pointList, String pointListQuery, Runnable stop)
            implements Running {

        @Override
        public void close() {
            stop.run();
        }
    }
}
