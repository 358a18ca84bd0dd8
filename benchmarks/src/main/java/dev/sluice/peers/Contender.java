package dev.sluice.peers;

import java.util.List;

interface Contender {

    /** Submits the items, and returns once the outcome of the last is recorded. */
    void run(List<String> items) throws InterruptedException;
}
