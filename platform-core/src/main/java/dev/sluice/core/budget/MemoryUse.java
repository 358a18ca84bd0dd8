package dev.sluice.core.budget;

/** What tenants can make a node hold. Each use has its own part of the heap, so that one can't starve another. */
public enum MemoryUse {
    SETTINGS(3, "devices, points, subscriptions and alarm rules"),
    REQUESTS(4, "requests and replies under way"),
    LIVE_FEEDS(6, "the points that live clients follow"),
    ITEMS(8, "items under way"),
    LIVE_UPDATES(12, "live values on their way"),
    LIVE_EVENTS(16, "events that live clients have yet to read");

    private final int partsOfHeap;
    private final String what;

    MemoryUse(int partsOfHeap, String what) {
        this.partsOfHeap = partsOfHeap;
        this.what = what;
    }

    /** One tenant may take two thirds. */
    public Allowance allowance(long heap) {
        long perNode = heap / partsOfHeap;
        return new Allowance(
                "memory-budget",
                bytes -> (bytes >> 20) + " MB of memory for " + what,
                perNode,
                tenant -> perNode * 2 / 3);
    }
}
