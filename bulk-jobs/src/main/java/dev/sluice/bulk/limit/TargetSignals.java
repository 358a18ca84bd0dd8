package dev.sluice.bulk.limit;

/** What a target has answered since the last report to its resource's key. Workers write it. */
public final class TargetSignals {

    record Report(int accepted, int refused, int callingAtRefusal, long pauseMillis) {

        boolean isAlarming() {
            return refused > 0 || pauseMillis > 0;
        }
    }

    private int accepted;
    private int refused;
    private int callingAtRefusal;
    private long pauseMillis;
    private volatile boolean alarmed;

    public synchronized void accepted() {
        accepted++;
    }

    public synchronized void refused(int stillCalling) {
        refused++;
        callingAtRefusal = stillCalling;
        alarmed = true;
    }

    public synchronized void askedToPause(long millis) {
        pauseMillis = Math.max(pauseMillis, millis);
        alarmed = true;
    }

    /** While true no call starts, since the permits that it was claimed under may be void. */
    public boolean isAlarmed() {
        return alarmed;
    }

    /** Ends the alarm, unless there is a newer one that hasn't been reported. */
    public synchronized void calm() {
        alarmed = refused > 0 || pauseMillis > 0;
    }

    synchronized Report take() {
        Report report = new Report(accepted, refused, callingAtRefusal, pauseMillis);
        accepted = 0;
        refused = 0;
        pauseMillis = 0;
        return report;
    }
}
